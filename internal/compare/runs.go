package compare

import (
	"slices"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/stats"
	"github.com/assay-eval/assay/summary"
)

// Runs tests b against a on every criterion and every metric of the user's, or
// on the measures asked for, as one family. Built-in metrics that were not asked
// for are shown beside them and decide nothing, since timing noise should not.
func Runs(a, b *results.Table, options Options) (summary.Comparison, error) {
	l := newLayout([]*results.Table{a, b})
	sides := sidesOf(l.tables, options.Names)
	c := summary.Comparison{A: sides[0], B: sides[1], Verdict: stats.Inconclusive}
	c.Cases, c.Changed = l.sharedCases()
	if c.Cases == 0 {
		return c, notice.Errorf(notice.Incomplete, "%s and %s have no case in common", c.A.Name, c.B.Name).
			Advise("run both on one dataset, and check any %s or %s", notice.Split, notice.Tag)
	}
	deciding, others := options.Measures, []Measure(nil)
	if len(deciding) == 0 {
		deciding, others = everyMeasure(a, b)
	}
	if err := addFamily(&c, l, deciding, options, true); err != nil {
		return c, err
	}
	for _, m := range others {
		if err := addFamily(&c, l, []Measure{m}, options, false); err != nil {
			return c, err
		}
	}
	for _, r := range c.Results() {
		if r.Decides && r.Verdict != stats.Inconclusive && c.Verdict != stats.Worse {
			c.Verdict = r.Verdict
		}
	}
	return c, nil
}

func everyMeasure(a, b *results.Table) (own, builtin []Measure) {
	for _, name := range slices.Concat(ownMeasures(a), ownMeasures(b)) {
		if m := (Measure{Name: name}); !slices.Contains(own, m) {
			own = append(own, m)
		}
	}
	for _, name := range []string{results.Latency, results.Cost, results.Tokens} {
		if m := (Measure{Name: name}); has(a, name) && has(b, name) && !slices.Contains(own, m) {
			builtin = append(builtin, m)
		}
	}
	return own, builtin
}

func (l *layout) sharedCases() (shared, changed int) {
	a, b := l.tables[0], l.tables[1]
	edited := a.Run.Manifest.Dataset == b.Run.Manifest.Dataset && a.Run.Manifest.DatasetDigest != b.Run.Manifest.DatasetDigest
	for i := range l.ClusterOf {
		if !l.InAll(i) {
			continue
		}
		shared++
		if edited && a.Rows[l.Spans[0][i].First].Item != b.Rows[l.Spans[1][i].First].Item {
			changed++
		}
	}
	return shared, changed
}

func addFamily(c *summary.Comparison, l *layout, measures []Measure, options Options, decides bool) error {
	var pairings []*estimate.Pairing
	var trials []estimate.Trial
	for _, m := range measures {
		// Labels cannot correct "all", which must not outvote the criteria that they do.
		if m.Name == evidence.All && len(options.Measures) == 0 &&
			slices.ContainsFunc(pairings, func(p *estimate.Pairing) bool { return p.DecidedBy == estimate.OwnLabels }) {
			continue
		}
		if m.Name == evidence.All && len(options.Measures) == 0 && checkCombined(l.tables, m.Name) != nil {
			continue
		}
		p, err := l.pair(m, options)
		if err != nil {
			return err
		}
		pairings, trials = append(pairings, p), append(trials, p.Decider)
	}
	tests, err := estimate.Holm(trials)
	if err != nil {
		return err
	}
	for i, p := range pairings {
		if !decides && !tests[i].Difference.Defined() {
			continue
		}
		r, err := p.Result(tests[i], options.Detect)
		r.Decides = decides
		if err == nil && decides && r.Difference.Defined() {
			r.Slices, err = l.slices(p)
		}
		if err != nil {
			return err
		}
		if r.IsRate() {
			c.Criteria = append(c.Criteria, r)
		} else {
			c.Metrics = append(c.Metrics, r)
		}
	}
	return nil
}
