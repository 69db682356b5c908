package estimate

import (
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/stats"
)

// Traced is implemented by a [Run] that knows which of its rows have the same trace.
type Traced interface {
	// TraceOf returns the key of a row's trace, which is the same in every run, or 0.
	TraceOf(row int) int64
}

// Between tests arm b against arm a on the grid's values, over the listed cases or,
// if the list is nil, over all. The point is that of the shared cases. The interval of
// a rate holds whatever its UNKNOWN verdicts or unknown labels really are.
func (g *Grid) Between(a, b int, cases []int32) Trial {
	known := func(alpha float64) (stats.Comparison, error) { return g.Trial(g.gainsOn(a, b, cases))(alpha) }
	return g.widened(known, a, b, cases)
}

// Widen makes another test of the shared cases allow for what is unknown, as [Grid.Between] does.
func (p *Pairing) Widen(c stats.Comparison) (stats.Comparison, error) {
	return p.widened(func(float64) (stats.Comparison, error) { return c, nil }, 0, 1, nil).At(c.Alpha)
}

func (g *Grid) widened(known Trial, a, b int, cases []int32) Trial {
	if !g.IsRate() || !g.anyOpen || g.Rules() == FirstRules {
		return known
	}
	filled := func(against int) Trial {
		return func(alpha float64) (stats.Comparison, error) {
			return g.Trial(g.filledOn(a, b, against, cases, g.InAll))(alpha)
		}
	}
	return withUnknown(known, filled(b), filled(a))
}

// withUnknown is [stats.Comparison.WithUnknown] at any error rate.
func withUnknown(known, worst, best Trial) Trial {
	return func(alpha float64) (stats.Comparison, error) {
		c, err := known(alpha)
		if err != nil {
			return c, err
		}
		low, err := worst.At(alpha)
		if err != nil {
			return c, err
		}
		high, err := best.At(alpha)
		return c.WithUnknown(low, high), err
	}
}

// filledOn sums b's gains over a on the wanted cases, with all that is unknown or
// absent counted as badly as it could be for one of the two and as well for the other.
func (g *Grid) filledOn(a, b, against int, cases []int32, wanted func(i int) bool) []stats.Cluster {
	forA, forB := g.most, g.least
	if g.LowerIsBetter == (against == b) {
		forA, forB = g.least, g.most
	}
	return g.sum(cases, g.filledWeight, func(i int) (float64, bool) {
		x, y := g.Scores[a][i], g.Scores[b][i]
		switch {
		case !wanted(i) || !g.Applies(i) || x.unreached() || y.unreached():
			return 0, false
		case x.open()+y.open() > 0 && g.IsRate() && g.sameTraces(a, b, i):
			return 0, true
		}
		return g.Sign() * (y.filled(forB) - x.filled(forA)), true
	})
}

// sameTraces reports whether two runs did the very same on a case, so that it is a
// tie whatever its verdict is.
func (l *Layout) sameTraces(a, b, i int) bool {
	var traces [2][]int64
	for side, k := range [...]int{a, b} {
		run, ok := l.runs[k].(Traced)
		for row := l.Spans[k][i].First; ok && row < l.Spans[k][i].End; row++ {
			traces[side] = append(traces[side], run.TraceOf(int(row)))
		}
		slices.Sort(traces[side])
	}
	return traces[0] != nil && !slices.Contains(traces[0], 0) && slices.Equal(traces[0], traces[1])
}

// withLabelsFilled returns the verdicts with an outcome in place of each unknown label.
func (v Verdicts) withLabelsFilled(outcome evidence.Outcome) Verdicts {
	sample := *v.Sample
	sample.Labels = slices.Clone(sample.Labels)
	for row, label := range sample.Labels {
		if label == evidence.Unknown {
			sample.Labels[row] = outcome
		}
	}
	v.Sample = &sample
	return v
}
