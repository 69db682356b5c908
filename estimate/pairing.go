package estimate

import (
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

	// sample is set if only a part of the pairs has labels, and corrected if it decides.
	sample    *stats.PairedSample
	labelled  int
	corrected bool
	// rates are the runs' own corrected rates, if those decide.
	rates []stats.Estimate
}

// PairOptions say which labels may correct a comparison.
type PairOptions struct {
	// AsJudged ignores the labels of a criterion that has a judge.
	AsJudged bool
	// Drawn returns the pairs that were drawn to compare the runs, or nil. The larger
	// of that sample and the overlap of the runs' own samples is used. It may be nil.
	Drawn func() (*PairLabels, error)
}

// Pair prepares the test of the layout's second run against its first. Labels decide
// a criterion if they can: on every case, else on a sample of pairs, else through each
// run's own corrected rate.
func (l *Layout) Pair(subject Subject, options PairOptions) (_ *Pairing, err error) {
	if options.AsJudged {
		subject = l.AsJudged(subject)
	}
	p := &Pairing{Grid: l.Read(subject), DecidedBy: subject.Basis}
	p.Decider, p.Source = p.Trial(p.gains(0, 1)), p.LabelledBy()
	if !subject.IsRate() || options.AsJudged && subject.Basis != LabelsAlone || AllLabelled(l.runs, subject.Criterion) {
		return p, nil
	}
	var drawn *PairLabels
	if options.Drawn != nil {
		if drawn, err = options.Drawn(); err != nil {
			return nil, err
		}
	}
	p.sample = l.overlap(subject.Criterion)
	bothSampled := p.sample != nil
	p.labelled = labelledPairs(p.sample)
	enough := p.labelled >= stats.MinLabels
	if drawn != nil && (drawn.Labels.Count >= p.labelled || !enough && drawn.Needed == 0) {
		p.sample, p.labelled, enough = &drawn.Sample, drawn.Labels.Count, drawn.Needed == 0
		p.Source = drawn.Labels.Source
	}
	if enough {
		p.correct(p.bySample())
		return p, nil
	}
	if bothSampled {
		p.rates, err = l.OwnRates(subject.Criterion)
	}
	switch {
	case p.rates != nil:
		p.Source = p.LabelledBy()
		p.correct(p.byRates)
	case subject.Basis == LabelsAlone:
		p.DecidedBy, p.Decider = NoBasis, p.Trial(nil)
	}
	return p, err
}

func (p *Pairing) bySample() Trial {
	sample := *p.sample
	if p.LowerIsBetter {
		sample = mirrored(sample)
	}
	return func(alpha float64) (stats.Comparison, error) { return stats.CompareCorrected(sample, alpha) }
}

func (p *Pairing) byRates(alpha float64) (stats.Comparison, error) {
	if p.LowerIsBetter {
		return stats.CompareRates(p.rates[1], p.rates[0], alpha)
	}
	return stats.CompareRates(p.rates[0], p.rates[1], alpha)
}

// correct lets a test of the labels decide.
func (p *Pairing) correct(by Trial) {
	p.corrected = true
	if p.DecidedBy != LabelsAlone {
		p.DecidedBy = OwnLabels
	}
	p.Decider = func(alpha float64) (stats.Comparison, error) {
		c, err := by(alpha)
		if p.DecidedBy == LabelsAlone {
			c.Difference.UnknownRate = 0 // no judge was asked
		}
		return c, err
	}
}
