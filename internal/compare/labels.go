package compare

import (
	"context"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/stats"
)

// nearlyAll is the share of rows with a label from which the labels are compared
// directly, and the few rows without one count as UNKNOWN.
const nearlyAll = 0.95

// DrawnPairs reads, for each criterion, the pairs that were drawn and labelled to
// compare b with a. A table that is not in the store has none.
func DrawnPairs(ctx context.Context, st *store.Store, a, b *results.Table) (map[string]*sampling.PairLabels, error) {
	drawn := map[string]*sampling.PairLabels{}
	for _, c := range a.Criteria {
		if a.Run.Row == 0 || b.Run.Row == 0 || len(c.Parts) > 0 || unlike(a, b, c.Name(), "a", "b") != "" {
			continue
		}
		var err error
		if drawn[c.Name()], err = sampling.LabelledPairs(ctx, st, a, b, c.Name()); err != nil {
			return nil, err
		}
	}
	return drawn, nil
}

// DrawnIn returns an [Options.DrawnFor] that reads a store.
func DrawnIn(ctx context.Context, st *store.Store) func(a, b *results.Table) (map[string]*sampling.PairLabels, error) {
	return func(a, b *results.Table) (map[string]*sampling.PairLabels, error) { return DrawnPairs(ctx, st, a, b) }
}

// labelledBy is the least trusted source among the tables' samples.
func (g *grid) labelledBy() (source evidence.Source) {
	for _, t := range g.tables {
		if c := t.Criterion(g.Criterion); c != nil && c.Sample != nil {
			source = leastTrusted(source, c.Sample.Source)
		}
	}
	return source
}

func leastTrusted(a, b evidence.Source) evidence.Source {
	trust := []evidence.Source{evidence.ByModel, evidence.ByRule, evidence.ByPerson, ""}
	if slices.Index(trust, b) < slices.Index(trust, a) {
		return b
	}
	return a
}

// basisOf says which of a criterion's answers give a value for each case.
func basisOf(tables []*results.Table, name string) sampling.Basis {
	c := tables[0].Criterion(name)
	switch {
	case !c.HasJudge():
		return sampling.LabelsAlone
	case allLabelled(tables, name):
		return sampling.OwnLabels
	case c.Exact:
		return sampling.Exact
	}
	return sampling.AsJudged
}

func allLabelled(tables []*results.Table, name string) bool {
	return !slices.ContainsFunc(tables, func(t *results.Table) bool {
		c := t.Criterion(name)
		if c.Sample == nil {
			return true
		}
		var rows, labels float64
		for row := range t.Rows {
			if label := labelOf(t, c, row); label != evidence.NotApplicable {
				rows++
				if label != 0 {
					labels++
				}
			}
		}
		// What a queue leaves over is not a random part of the rows.
		return labels < rows && (!c.Sample.Uniform || labels < nearlyAll*rows)
	})
}

// common returns the tables with only the cases that all of them have.
func (l *layout) common() []*results.Table {
	tables := slices.Clone(l.tables)
	for k, t := range tables {
		lacked := map[int64]bool{}
		for i, span := range l.spans[k] {
			if span.present() && !l.inAll(i) {
				lacked[t.Rows[span.first].Case] = true
			}
		}
		if len(lacked) > 0 {
			tables[k] = t.Where(func(row results.Row) bool { return !lacked[row.Case] })
		}
	}
	return tables
}

// ownRates returns the rates that a report would give the tables by their own
// labels, or nil unless each has enough.
func ownRates(tables []*results.Table, criterion string) (rates []stats.Estimate, _ error) {
	for _, t := range tables {
		rate, err := sampling.RateOf(context.Background(), t, t.Criterion(criterion), nil) // without lenders it reads nothing
		if err != nil || rate.Corrected == nil {
			return nil, err
		}
		rates = append(rates, *rate.Corrected)
	}
	return rates, nil
}

// labelOf is a row's drawn label, or zero. A failed application needs none.
func labelOf(t *results.Table, c *results.CriterionColumn, row int) evidence.Outcome {
	switch {
	case c.Outcomes[row] == 0 || c.Outcomes[row] == evidence.NotApplicable:
		return c.Outcomes[row]
	case t.Rows[row].Status.Failed():
		return evidence.Fail
	case c.Sample == nil:
		return 0
	}
	return c.Sample.Labels[row]
}

// drawClass holds all that decided a row's chance of a label in its own run.
type drawClass struct {
	failed  bool
	verdict evidence.Outcome
	stratum uint16
}

func classOf(t *results.Table, c *results.CriterionColumn, row int32) drawClass {
	class := drawClass{failed: t.Rows[row].Status.Failed()}
	if !c.Sample.Uniform {
		class.verdict = c.Outcomes[row]
		if c.Sample.Strata != nil {
			class.stratum = c.Sample.Strata[row]
		}
	}
	return class
}

// overlap finds the pairs that both runs' own samples happened to label. Among
// pairs whose rows had the same chances of a label, they are a random sample too.
// A case's repeats are paired in order. It is nil unless both runs have a sample.
func (l *layout) overlap(criterion string) *stats.PairedSample {
	a, b := l.tables[0], l.tables[1]
	ca, cb := a.Criterion(criterion), b.Criterion(criterion)
	if ca.Sample == nil || cb.Sample == nil {
		return nil
	}
	type key struct {
		verdict stats.PairVerdict
		a, b    drawClass
	}
	places := map[key]int{}
	sample := &stats.PairedSample{Differences: make([]stats.Cluster, l.clusters)}
	for i, g := range l.cluster {
		x, y := l.spans[0][i], l.spans[1][i]
		for ra, rb := x.first, y.first; ra < x.end && rb < y.end; ra, rb = ra+1, rb+1 {
			verdict, gain := pairVerdict(ca.Outcomes[ra], cb.Outcomes[rb])
			if verdict == 0 {
				continue
			}
			k := key{verdict, classOf(a, ca, ra), classOf(b, cb, rb)}
			if _, seen := places[k]; !seen {
				places[k], sample.Strata = len(sample.Strata), append(sample.Strata, stats.PairStratum{Verdict: verdict})
			}
			stratum := &sample.Strata[places[k]]
			stratum.Size++
			if labelled, labelGain := pairVerdict(labelOf(a, ca, int(ra)), labelOf(b, cb, int(rb))); labelled != 0 && labelled != stats.Undecided {
				countPair(&stratum.Labels, labelGain)
			}
			sample.Differences[g].Total += gain
			sample.Differences[g].Size++
		}
	}
	return sample
}

// pairVerdict is zero if either outcome is missing or not applicable.
func pairVerdict(a, b evidence.Outcome) (verdict stats.PairVerdict, gain float64) {
	switch {
	case a == 0 || b == 0 || a == evidence.NotApplicable || b == evidence.NotApplicable:
		return 0, 0
	case !a.Decided() || !b.Decided():
		return stats.Undecided, 0
	case a == b:
		return stats.Tie, 0
	case b == evidence.Pass:
		return stats.Win, 1
	}
	return stats.Loss, -1
}

// rounding is the gain below which two means of repeats count as equal.
const rounding = 1e-12

func countPair(pairs *stats.Pairs, gain float64) {
	switch {
	case gain > rounding:
		pairs.Wins++
	case gain < -rounding:
		pairs.Losses++
	default:
		pairs.Ties++
	}
}

// labelledPairs counts a sample's pairs that have both labels.
func labelledPairs(s *stats.PairedSample) (n int) {
	if s != nil {
		for _, h := range s.Strata {
			n += h.Labels.Total()
		}
	}
	return n
}

// mirrored returns the sample as it is when failing is the good outcome.
func mirrored(s stats.PairedSample) stats.PairedSample {
	s.Strata, s.Differences = slices.Clone(s.Strata), slices.Clone(s.Differences)
	for i := range s.Strata {
		h := &s.Strata[i]
		h.Labels.Wins, h.Labels.Losses = h.Labels.Losses, h.Labels.Wins
		if h.Verdict == stats.Win || h.Verdict == stats.Loss {
			h.Verdict = stats.Win + stats.Loss - h.Verdict
		}
	}
	for i := range s.Differences {
		s.Differences[i].Total *= -1
	}
	return s
}
