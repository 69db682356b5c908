package compare

import (
	"cmp"
	"slices"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/stats"
	"github.com/assay-eval/assay/summary"
)

// duel is one pair of a ranking's arms, tested as [Pair] would test it.
type duel struct {
	a, b int
	*estimate.Pairing
	test stats.Comparison
}

func (d *duel) byLabels() bool { return estimate.Subject{Basis: d.DecidedBy}.ByLabels() }

// heedsLabels reports whether labels decide the duel, or keep the judge from deciding it.
func (d *duel) heedsLabels() bool { return d.byLabels() || d.LabellersDiffer || d.Disputed }

// newDuel prepares the test of the table at b against that at a.
func newDuel(tables []*results.Table, a, b int, m Measure, options Options) (*duel, error) {
	p, err := newLayout([]*results.Table{tables[a], tables[b]}).pair(m, options)
	return &duel{a: a, b: b, Pairing: p}, err
}

// hasLabels reports, without lining anything up, whether labels could bear on two tables.
func hasLabels(a, b *results.Table, criterion string, options Options) (bool, error) {
	if a.Criterion(criterion).Sample != nil || b.Criterion(criterion).Sample != nil {
		return true, nil
	}
	if options.DrawnFor == nil {
		return false, nil
	}
	drawn, err := options.DrawnFor(a, b, criterion)
	return drawn != nil, err
}

// isCorrected reports whether labels bear on any pair of the tables. It stops at the first.
func isCorrected(tables []*results.Table, m Measure, options Options) (bool, error) {
	for a := range tables {
		for b := a + 1; b < len(tables); b++ {
			labelled, err := hasLabels(tables[a], tables[b], m.Name, options)
			if err != nil {
				return false, err
			}
			if !labelled {
				continue
			}
			if d, err := newDuel(tables, a, b, m, options); err != nil || d.heedsLabels() {
				return err == nil, err
			}
		}
	}
	return false, nil
}

// duelsOf tests every pair of tables as one family. It is nil if labels bear on none.
func duelsOf(tables []*results.Table, m Measure, options Options) (duels []*duel, _ error) {
	if corrected, err := isCorrected(tables, m, options); !corrected {
		return nil, err
	}
	var trials []estimate.Trial
	for a := range tables {
		for b := a + 1; b < len(tables); b++ {
			d, err := newDuel(tables, a, b, m, options)
			if err != nil {
				return nil, err
			}
			duels, trials = append(duels, d), append(trials, d.Decider)
		}
	}
	tests, err := estimate.Holm(trials)
	for i, test := range tests {
		duels[i].test = test
	}
	return duels, err
}

// correctedParts names the criteria within a combination that labels correct for some pair.
func correctedParts(tables []*results.Table, parts []string, options Options) (names []string, _ error) {
	for _, part := range parts {
		corrected, err := isCorrected(tables, Measure{Name: part}, options)
		if err != nil {
			return nil, err
		}
		if corrected {
			names = append(names, part)
		}
	}
	return names, nil
}

// addStandingsByLabels is [Ranking.addStandings] for a criterion that has no judge and only
// a sample of labels. An arm with too few of them has no value.
func (r *Ranking) addStandingsByLabels(tables []*results.Table, sides []summary.Side) (*grid, error) {
	var ranked []*results.Table
	for k, t := range tables {
		if own := sampling.CalibrationOf(t, t.Criterion(r.Criterion)); own.Enough() {
			ranked, r.Arms = append(ranked, t), append(r.Arms, Standing{Side: sides[k], Index: k, Axes: AxesOf(t)})
		} else {
			r.Unranked = append(r.Unranked, sides[k])
		}
	}
	var rates []stats.Estimate
	var err error
	g := newLayout(tables).read(r.Subject)
	if ranked != nil {
		g = newLayout(ranked).read(r.Subject)
		rates, err = g.OwnRates(r.Criterion)
	}
	if err == nil && rates == nil {
		err = notice.Errorf(notice.NeedsLabels, "%w: %s has no judge, and an arm needs %d labels on the cases that all of them ran",
			stats.ErrNoData, r.Criterion, stats.MinLabels).Advise("draw more with %s", notice.LabelsDraw)
	}
	for k, rate := range rates {
		r.Arms[k].Mean = rate
	}
	r.countCommon(g)
	return g, err
}

// countCommon counts the cases of a corrected ranking, in which an UNKNOWN verdict
// leaves no case out.
func (r *Ranking) countCommon(g *grid) {
	r.Cases, r.LeftOut = 0, 0
	r.Clusters = len(g.Sum(func(i int) (float64, bool) {
		switch {
		case !g.Applies(i):
			return 0, false
		case !g.InAll(i):
			r.LeftOut++
			return 0, false
		}
		r.Cases++
		return 0, true
	}))
}

// placeByDuels sorts the arms by how few beat them, and then by their mean lead
// over the others. For two arms that is the sign of their comparison.
func (r *Ranking) placeByDuels(g *grid, duels []*duel, detect float64) error {
	rates, err := g.OwnRates(r.Criterion)
	if err != nil {
		return err
	}
	if r.Basis != estimate.LabelsAlone && slices.ContainsFunc(duels, func(d *duel) bool { return d.LabellersDiffer }) {
		rates = nil // side by side they would compare the labellers
	}
	r.countCommon(g)
	leads := make([]float64, len(r.Arms))
	for k := range r.Arms {
		r.Arms[k].BestRank, r.Arms[k].WorstRank = 1, len(r.Arms)
		if rates != nil {
			r.Arms[k].Mean = rates[k]
		}
	}
	for _, d := range duels {
		r.narrowRanks(d.a, d.b, d.test.Verdict)
		if gain := d.test.Difference; gain.Defined() {
			leads[d.b], leads[d.a] = leads[d.b]+gain.Point, leads[d.a]-gain.Point
		}
		for side, k := range [...]int{d.a, d.b} {
			if own := d.Heeded[side]; own != nil {
				r.Arms[k].Mean = *own
			}
		}
		if d.byLabels() {
			r.LabelledBy = estimate.LeastTrusted(r.LabelledBy, d.Source)
		}
	}
	if r.Basis != estimate.LabelsAlone && rates != nil {
		r.MeanBasis = estimate.OwnLabels
	}
	if r.Basis != estimate.LabelsAlone && !slices.ContainsFunc(duels, func(d *duel) bool { return !d.byLabels() }) {
		r.Basis = estimate.OwnLabels
	}
	ahead := func(j, k int) int {
		return cmp.Or(cmp.Compare(r.Arms[j].BestRank, r.Arms[k].BestRank), cmp.Compare(leads[k], leads[j]))
	}
	order := sortedPlaces(len(r.Arms), ahead)
	arms := make([]Standing, len(order))
	for place, k := range order {
		arms[place] = r.Arms[k]
		arms[place].Rank = place + 1
		if place > 0 && ahead(order[place-1], k) == 0 {
			arms[place].Rank = arms[place-1].Rank
		}
		for _, other := range order[place+1:] {
			d := duels[slices.IndexFunc(duels, func(d *duel) bool { return d.a == min(k, other) && d.b == max(k, other) })]
			r.Pairs = append(r.Pairs, d.seenFrom(k, r.Arms[k].Name, r.Arms[other].Name, detect))
		}
	}
	r.Arms = arms
	return nil
}

// seenFrom states the duel with one of its arms as A.
func (d *duel) seenFrom(arm int, a, b string, detect float64) ArmPair {
	var counted estimate.Result
	d.Count(&counted)
	test, pairs := d.test, counted.Pairs
	if arm != d.a {
		test.Difference, pairs.Wins, pairs.Losses = estimate.Negated(test.Difference), pairs.Losses, pairs.Wins
		switch test.Verdict {
		case stats.Better:
			test.Verdict = stats.Worse
		case stats.Worse:
			test.Verdict = stats.Better
		case stats.Inconclusive:
		}
	}
	pair := ArmPair{A: a, B: b, Basis: d.DecidedBy, Pairs: pairs, LabellersDiffer: d.LabellersDiffer, Contradicted: d.Disputed}
	pair.settle(d.Subject, test, detect)
	return pair
}
