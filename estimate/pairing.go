package estimate

import (
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/stats"
)

// Pairing is two runs lined up on one measure, with the test that decides between them.
type Pairing struct {
	*Grid
	// Decider is the test that gives the verdict, and DecidedBy what it rests on.
	Decider   Trial
	DecidedBy Basis
	// Source is that of the labels, where they decide.
	Source evidence.Source
	// LabellersDiffer is true if there are labels enough, but other labellers gave one
	// run's than the other's. They then only widen the judge's interval to hold their own.
	LabellersDiffer bool
	// Disputed is true if a run's own labels rule out the difference that the judge, or
	// less trusted labels, gave. The point is then theirs, and the interval holds both.
	Disputed bool
	// Heeded has the rate of each run whose own labels did so, and nil for any other.
	Heeded [2]*stats.Estimate

	// sample is set if only a part of the pairs has labels, and corrected if labels correct the judge.
	sample    *stats.PairedSample
	labelled  int
	corrected bool
	// rates are the runs' own corrected rates, if those decide.
	rates []stats.Estimate
	// contradictedInWhole is set by [Pairing.HeedWhole].
	contradictedInWhole bool
	lenders             *Lenders
}

// PairOptions say which labels may correct a comparison.
type PairOptions struct {
	// AsJudged ignores the labels of a criterion that has a judge.
	AsJudged bool
	// Drawn returns the pairs that were drawn to compare the runs, or nil. It may be nil.
	Drawn func() (*PairLabels, error)
	// Lenders saves work if it is shared by the pairings of a ranking. It may be nil.
	Lenders *Lenders
}

// labelTest is one way in which labels can test a difference: by a sample of pairs, or
// by each run's own corrected rate.
type labelTest struct {
	trial  Trial
	source evidence.Source
	// alike is false if the two sides had different labellers.
	alike    bool
	sample   *stats.PairedSample
	labelled int
	rates    []stats.Estimate
}

// Pair chooses the evidence and the estimator for the layout's second run against its
// first. Labels decide a criterion if they can. Where they are on every case they stand
// in for the verdicts. Otherwise the narrowest test decides: that of the pairs drawn for
// the comparison, of the pairs that the runs' own samples share, or of the runs' own
// corrected rates. Another run's labels are never used.
func (l *Layout) Pair(subject Subject, options PairOptions) (_ *Pairing, err error) {
	if options.AsJudged {
		subject = l.AsJudged(subject)
	}
	p := &Pairing{Grid: l.Read(subject), DecidedBy: subject.Basis, lenders: options.Lenders}
	p.Decider, p.Source = p.Between(0, 1, nil), p.LabelledBy()
	if !subject.IsRate() || options.AsJudged && subject.Basis != LabelsAlone || AllLabelled(l.runs, subject.Criterion) {
		return p, nil
	}
	var drawn *PairLabels
	if options.Drawn != nil {
		if drawn, err = options.Drawn(); err != nil {
			return nil, err
		}
	}
	tests, err := p.labelTests(drawn)
	if err != nil {
		return nil, err
	}
	unaided := p.Decider
	if err := p.choose(tests); err != nil {
		return nil, err
	}
	return p, p.heedOwnRates(unaided)
}

// labelTests lists the tests that there are labels enough for. It notes the larger
// sample of pairs, enough or not.
func (p *Pairing) labelTests(drawn *PairLabels) (tests []labelTest, _ error) {
	overlap, alike := p.overlap(p.Criterion), allLabelledAlike(p.runs, p.Criterion)
	p.sample, p.labelled = overlap, labelledPairs(overlap)
	// Pairs weigh each execution alike, which is wrong where repeats are uneven.
	if p.labelled >= stats.MinLabels && !p.anyUneven(p.Criterion) {
		tests = append(tests, labelTest{trial: p.bySample(*overlap), source: p.Source, alike: alike, sample: overlap, labelled: p.labelled})
	}
	if drawn != nil {
		labels, sample := drawn.Labels, drawn.Sample
		if sample.Weighted() {
			sample.Differences = p.weighedDifferences(p.Criterion)
		} else if p.Rules() > FirstRules {
			sample.Differences = p.judgedDifferences(p.Criterion)
		}
		test := labelTest{trial: p.bySample(sample), source: labels.Source, alike: !drawn.LabellersDiffer, sample: &sample, labelled: labels.Count}
		place := len(tests)
		if labels.Count >= p.labelled {
			p.sample, p.labelled, place = test.sample, test.labelled, 0
		}
		if drawn.Needed == 0 {
			tests = slices.Insert(tests, place, test)
		}
	}
	if len(tests) > 0 && p.Rules() == FirstRules {
		return tests[:1], nil // the larger sample of pairs decided, however wide
	}
	if overlap == nil {
		return tests, nil
	}
	test, err := p.byRates()
	if test.rates != nil {
		test.source, test.alike = p.Source, alike
		tests = append(tests, test)
	}
	return tests, err
}

// choose lets the narrowest test decide, among those of the most trusted source whose
// sides were labelled alike.
func (p *Pairing) choose(tests []labelTest) error {
	if alike := slices.DeleteFunc(slices.Clone(tests), func(t labelTest) bool { return !t.alike }); len(alike) > 0 {
		tests = alike
	}
	best, err := narrowest(tests)
	if err != nil {
		return err
	}
	p.LabellersDiffer = best != nil && !best.alike
	switch {
	case best != nil && best.alike:
		p.correct(best)
	case p.Basis == LabelsAlone:
		p.DecidedBy, p.Decider = NoBasis, p.Trial(nil)
	case best != nil && p.Basis == AsJudged:
		p.Decider = spanning(p.Decider, best.trial)
	}
	return nil
}

// narrowest returns the test with the narrowest interval among those of the most
// trusted source, or nil if there are no tests.
func narrowest(tests []labelTest) (best *labelTest, _ error) {
	var least float64
	for i := range tests {
		test := &tests[i]
		c, err := test.trial.At(stats.DefaultAlpha)
		if err != nil {
			return nil, err
		}
		width := c.Difference.Width()
		switch {
		case best == nil, test.source == best.source && width < least:
		case test.source != best.source && LeastTrusted(test.source, best.source) == best.source:
		default:
			continue
		}
		best, least = test, width
	}
	return best, nil
}

// spanning is [stats.Comparison.Spanning] at any error rate.
func spanning(trial, other Trial) Trial {
	return func(alpha float64) (stats.Comparison, error) {
		c, err := trial(alpha)
		if err != nil {
			return c, err
		}
		held, err := other.At(alpha)
		return c.Spanning(held), err
	}
}

func (p *Pairing) bySample(sample stats.PairedSample) Trial {
	if p.LowerIsBetter {
		sample = mirrored(sample)
	}
	return func(alpha float64) (stats.Comparison, error) { return stats.CompareCorrected(sample, alpha) }
}

// byRates tests the runs' own corrected rates. It has no rates unless both runs have enough labels.
func (p *Pairing) byRates() (test labelTest, err error) {
	if test.rates, err = p.OwnRates(p.Criterion); test.rates == nil {
		return test, err
	}
	test.trial = p.betweenRates(test.rates)
	unknown := slices.ContainsFunc(p.runs, func(run Run) bool {
		return slices.Contains(run.Verdicts(p.Criterion).Sample.Labels, evidence.Unknown)
	})
	if !unknown || p.Rules() == FirstRules {
		return test, nil
	}
	// The rates' limits allow for unknown labels, but not for their erring together.
	fills := [2][2]evidence.Outcome{{evidence.Pass, evidence.Fail}, {evidence.Fail, evidence.Pass}}
	if p.LowerIsBetter {
		slices.Reverse(fills[:])
	}
	var filled [2]Trial
	for n, fill := range fills {
		rates, err := p.ownRates(func(k int) Verdicts { return p.runs[k].Verdicts(p.Criterion).withLabelsFilled(fill[k]) })
		if rates == nil {
			return labelTest{}, err
		}
		filled[n] = p.betweenRates(rates)
	}
	test.trial = withUnknown(test.trial, filled[0], filled[1])
	return test, nil
}

func (p *Pairing) betweenRates(rates []stats.Estimate) Trial {
	a, b := rates[0], rates[1]
	if p.LowerIsBetter {
		a, b = b, a
	}
	return func(alpha float64) (stats.Comparison, error) { return stats.CompareRates(a, b, alpha) }
}

// correct lets a test of the labels decide.
func (p *Pairing) correct(by *labelTest) {
	p.corrected, p.Source, p.rates = true, by.source, by.rates
	if by.sample != nil {
		p.sample, p.labelled = by.sample, by.labelled
	}
	if p.DecidedBy != LabelsAlone {
		p.DecidedBy = OwnLabels
	}
	p.Decider = func(alpha float64) (stats.Comparison, error) {
		c, err := by.trial(alpha)
		if p.DecidedBy == LabelsAlone {
			c.Difference.UnknownRate = 0 // no judge was asked
		}
		return c, err
	}
}
