package estimate

import (
	"math"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/stats"
)

// Subject describes what was compared. One of Criterion and Metric is set.
type Subject struct {
	Criterion     string `json:"criterion,omitempty"`
	Metric        string `json:"metric,omitempty"`
	Unit          Unit   `json:"unit,omitempty"`
	LowerIsBetter bool   `json:"lower_is_better"`
	// Basis is never Borrowed: a borrowed correction moves both arms alike.
	Basis Basis `json:"basis"`
}

// Name is the criterion's or the metric's name.
func (s Subject) Name() string { return s.Criterion + s.Metric }

// IsRate reports whether the values are pass rates.
func (s Subject) IsRate() bool { return s.Criterion != "" }

// ByLabels reports whether labels decide, and not a judge.
func (s Subject) ByLabels() bool {
	return s.Basis == OwnLabels || s.Basis == LabelsAlone
}

// Score is one run's result on one case. The zero Score is that of a case which
// the run does not have.
type Score struct {
	Total float64
	// Known counts the values in Total, and Unknown those that should be there.
	Known, Unknown int32
}

// Mean is the mean of the known values.
func (s Score) Mean() float64 { return s.Total / float64(s.Known) }

// filled is the mean with a value put in for whatever is unknown or absent.
func (s Score) filled(value float64) float64 {
	if s.Known == 0 {
		return value
	}
	return (s.Total + value*float64(s.Unknown)) / float64(s.Known+s.Unknown)
}

// Grid holds one measure's score for each run and case.
type Grid struct {
	*Layout
	Subject
	// Scores is indexed like Spans.
	Scores [][]Score
	// Shared marks the cases on which every run has a value.
	Shared []bool
	Scale  stats.Scale
	// least and most bound the values: 0 and 1, or the extremes seen.
	least, most float64
}

// Read scores the cases on the subject's basis.
func (l *Layout) Read(s Subject) *Grid {
	g := &Grid{Layout: l, Subject: s, Shared: slices.Repeat([]bool{true}, len(l.ClusterOf)), least: math.Inf(1), most: math.Inf(-1)}
	for k, run := range l.runs {
		scores, valueAt := make([]Score, len(l.Spans[k])), s.Values(run)
		for i, rows := range l.Spans[k] {
			score := &scores[i]
			for row := rows.First; row < rows.End; row++ {
				switch value, presence := valueAt(int(row)); presence {
				case Known:
					score.Total, score.Known = score.Total+value, score.Known+1
					g.least, g.most = min(g.least, value), max(g.most, value)
				case Unknown:
					score.Unknown++
				case Excluded:
				}
			}
			g.Shared[i] = g.Shared[i] && score.Known > 0
		}
		g.Scores = append(g.Scores, scores)
	}
	g.Scale = stats.OpenScale
	if isScore(s.Unit, g.least, g.most) {
		g.Scale, g.least, g.most = stats.UnitScale, 0, 1
	}
	return g
}

// Values returns the subject's value on each row of a run.
func (s Subject) Values(run Run) func(row int) (float64, Presence) {
	if !s.IsRate() {
		return run.Measurements(s.Metric).At
	}
	v := run.Verdicts(s.Criterion)
	if s.ByLabels() {
		return func(row int) (float64, Presence) { return ValueOf(v.drawnLabel(row)) }
	}
	return func(row int) (float64, Presence) { return ValueOf(v.Outcomes[row]) }
}

// ValueOf is 1 for a pass and 0 for a failure.
func ValueOf(outcome evidence.Outcome) (float64, Presence) {
	switch outcome {
	case evidence.Pass:
		return 1, Known
	case evidence.Fail:
		return 0, Known
	case evidence.NotApplicable:
		return 0, Excluded
	default:
		return 0, Unknown
	}
}

// Sign turns a difference into a gain.
func (g *Grid) Sign() float64 {
	if g.LowerIsBetter {
		return -1
	}
	return 1
}

// Gain is how much better arm b did than arm a on a shared case.
func (g *Grid) Gain(a, b, i int) float64 {
	return g.Sign() * (g.Scores[b][i].Mean() - g.Scores[a][i].Mean())
}

// gains sums the gains on the shared cases.
func (g *Grid) gains(a, b int) []stats.Cluster {
	return g.Sum(func(i int) (float64, bool) {
		if !g.Shared[i] {
			return 0, false
		}
		return g.Gain(a, b, i), true
	})
}

// Mean estimates an arm's mean over the shared cases.
func (g *Grid) Mean(k int) stats.Estimate {
	clusters := g.Sum(func(i int) (float64, bool) { return g.Scores[k][i].Mean(), g.Shared[i] })
	if g.Scale == stats.OpenScale {
		if g.least >= 0 {
			return stats.Mean(clusters).Clip(0, math.Inf(1))
		}
		return stats.Mean(clusters)
	}
	mean := stats.MeanScore(clusters)
	if !g.IsRate() {
		return mean
	}
	counts := make([]struct{ pass, known int32 }, g.Clusters)
	for i, s := range g.Scores[k] {
		if c := &counts[g.ClusterOf[i]]; g.Shared[i] {
			c.pass, c.known = c.pass+int32(s.Total), c.known+s.Known
		}
	}
	var tally stats.Tally
	for _, c := range counts {
		tally.Add(stats.Counts{Pass: int(c.pass), Fail: int(c.known - c.pass)})
	}
	// A report's rate weighs executions, which is the same unless repeats are unequal.
	if rate := stats.Rate(tally); math.Abs(rate.Point-mean.Point) < 1e-9 {
		return rate
	}
	return mean
}

// Applies reports whether the measure is meant for a case. A metric that no arm
// has a value of is taken not to be.
func (g *Grid) Applies(i int) bool {
	wanted := false
	for k := range g.Scores {
		s := g.Scores[k][i]
		if g.Spans[k][i].Present() && s.Known+s.Unknown == 0 {
			return false
		}
		wanted = wanted || s.Known > 0 || g.IsRate()
	}
	return wanted
}

// LabelledBy is the least trusted source among the runs' samples.
func (g *Grid) LabelledBy() (source evidence.Source) {
	if !g.IsRate() {
		return ""
	}
	for _, run := range g.runs {
		if sample := run.Verdicts(g.Criterion).Sample; sample != nil {
			source = LeastTrusted(source, sample.Source)
		}
	}
	return source
}

// LeastTrusted returns the source that is trusted less. An empty one is none.
func LeastTrusted(a, b evidence.Source) evidence.Source {
	trust := []evidence.Source{evidence.ByModel, evidence.ByRule, evidence.ByPerson, ""}
	if slices.Index(trust, b) < slices.Index(trust, a) {
		return b
	}
	return a
}
