package estimate

import (
	"errors"
	"slices"

	"github.com/assay-eval/assay/stats"
)

// OtherRun is a calibration of the same judge and criterion, for rows with too few labels
// of their own. It is not safe for concurrent use.
type OtherRun struct {
	Calibration
	Arm, Run string
	// Earlier is true if the run is not its arm's latest.
	Earlier bool
	// Whole is true if the rows that borrow are a part of this very run.
	Whole bool

	// corrections saves work for a run with thousands of small slices, many of them alike.
	corrections map[stats.Tally]correction
	lender      *lender
}

// correction is what a calibration makes of some verdicts.
type correction struct {
	rate stats.Estimate
	// tooLenient is true if the judge passed more than its measured errors allow.
	tooLenient bool
	err        error
}

func (o *OtherRun) correct(verdicts stats.Tally, rules Rules) correction {
	if known, ok := o.corrections[verdicts]; ok {
		return known
	}
	if o.lender == nil {
		o.lender = newLender(o.Calibration)
	}
	var c correction
	if rules == FirstRules {
		c.rate, c.err = o.roganGladen(verdicts)
	} else {
		c.rate, c.err = o.lender.lend(verdicts)
	}
	c.tooLenient = c.err == nil && o.lender.strays(verdicts) > 0
	if o.corrections == nil {
		o.corrections = map[stats.Tally]correction{}
	}
	o.corrections[verdicts] = c
	return c
}

// borrow sets the rate by another calibration, unless that cannot apply.
func (r *Rate) borrow(v Verdicts, own *Calibration, other *OtherRun) error {
	labelled, borrower := RunInWords(other.Arm, other.Earlier), "this run"
	if other.Whole {
		labelled, borrower = "the whole run", "these cases"
	}
	c := other.correct(v.toCorrect(own.Sample.Verdicts), RulesOf(v.Rows))
	refusal, refused := errors.AsType[*stats.RefusalError](c.err)
	switch {
	case refused:
		r.Refused = refusal.Reason == stats.UninformativeJudge
		r.note("Refused, going by the labels of %s: %v.", labelled, refusal)
	case errors.Is(c.err, stats.ErrNoData): // every verdict is UNKNOWN
	case c.err != nil:
		return c.err
	case c.tooLenient:
		r.Refused = true
		r.note("Refused, going by the labels of %s: the judge passes more of %s than it would if every output were right, so it does not err alike on both.", labelled, borrower)
	default:
		rate := r.heedOwnLabels(v, own, c.rate)
		r.Corrected, r.Basis, r.Labels = new(v.ofAllRows(rate)), Borrowed, other.used()
		r.Labels.Arm, r.Labels.Run, r.Labels.Earlier, r.Labels.WholeRun = other.Arm, other.Run, other.Earlier, other.Whole
		if other.Whole {
			r.note("Calibration borrowed from the whole run (%s): it holds only if the judge errs alike on these cases and the rest.", r.Labels)
		} else {
			r.note("Calibration borrowed from %s (%s): it holds only if the judge errs alike on both runs.", labelled, r.Labels)
		}
	}
	return nil
}

// Borrowed corrects the rate among some decided verdicts by this calibration. Its
// interval holds whatever the calibration's unknown labels should have been.
func (c *Calibration) Borrowed(verdicts stats.Tally) (stats.Estimate, error) {
	rate, err := stats.BorrowedRate(verdicts, c.Sample)
	if err != nil {
		return rate, err
	}
	for _, filled := range c.fillings() {
		extreme, err := stats.BorrowedRate(verdicts, filled)
		if _, refused := errors.AsType[*stats.RefusalError](err); refused {
			extreme.Low, extreme.High = 0, 1
		} else if err != nil {
			return rate, err
		}
		stretch(&rate, extreme)
	}
	return rate, nil
}

// roganGladen takes the closed form where that holds: for independent labels that were
// drawn uniformly. It covers less well than [Calibration.Borrowed] near 0 and 1.
func (c *Calibration) roganGladen(verdicts stats.Tally) (stats.Estimate, error) {
	if c.Uniform && c.Sample.Verdicts.Clusters() == c.Rows {
		return stats.RoganGladen(verdicts, c.Confusion)
	}
	return stats.BorrowedRate(verdicts, c.Sample)
}

// Agreement measures the judge. Its intervals hold whatever the unknown labels should have been.
func (c *Calibration) Agreement() (stats.Agreement, error) {
	a, err := stats.MeasureAgreement(c.Sample)
	if err != nil {
		return a, err
	}
	for _, filled := range c.fillings() {
		extreme, err := stats.MeasureAgreement(filled)
		if err != nil {
			return a, err
		}
		stretch(&a.Sensitivity, extreme.Sensitivity)
		stretch(&a.Specificity, extreme.Specificity)
		stretch(&a.Precision, extreme.Precision)
		stretch(&a.Kappa, extreme.Kappa)
	}
	return a, nil
}

// fillings returns the sample with the unknown labels of the judge's passes, and of its
// fails, all decided one way or the other. It is empty if there are none.
func (c *Calibration) fillings() []stats.Sample {
	samples := []stats.Sample{{Strata: c.Sample.Strata, Verdicts: c.Sample.Verdicts}}
	for _, verdict := range []stats.Outcome{stats.Pass, stats.Fail} {
		if !slices.ContainsFunc(c.Sample.Strata, func(h stats.Stratum) bool { return h.Verdict == verdict && h.Labels.Unknown > 0 }) {
			continue
		}
		var both []stats.Sample
		for _, s := range samples {
			both = append(both, withUnknownAs(s, verdict, stats.Pass), withUnknownAs(s, verdict, stats.Fail))
		}
		samples = both
	}
	if len(samples) == 1 {
		return nil
	}
	return samples
}

// withUnknownAs decides the unknown labels in the strata of one verdict.
func withUnknownAs(s stats.Sample, verdict, label stats.Outcome) stats.Sample {
	s.Strata = slices.Clone(s.Strata)
	for i, h := range s.Strata {
		switch {
		case h.Verdict != verdict:
		case label == stats.Pass:
			s.Strata[i].Labels = stats.Counts{Pass: h.Labels.Pass + h.Labels.Unknown, Fail: h.Labels.Fail}
		default:
			s.Strata[i].Labels = stats.Counts{Pass: h.Labels.Pass, Fail: h.Labels.Fail + h.Labels.Unknown}
		}
	}
	return s
}

// stretch widens an interval to take in another.
func stretch(e *stats.Estimate, other stats.Estimate) {
	e.Low, e.High = min(e.Low, other.Low), max(e.High, other.High)
}
