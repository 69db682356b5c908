package estimate

import "github.com/assay-eval/assay/stats"

// heedOwnRates checks the deciding test against the runs' own labels, where those are
// trusted more than it but cannot decide: only one run has them, or the labellers differ.
// Judged is the test of the verdicts alone.
func (p *Pairing) heedOwnRates(judged Trial) error {
	if p.Rules() == FirstRules || p.Basis != AsJudged {
		return nil
	}
	own, err := p.trustedRates()
	if err != nil || own[0] == nil && own[1] == nil {
		return err
	}
	rates := make([]stats.Estimate, len(own))
	for k, rate := range own {
		if rate != nil {
			rates[k] = *rate
			continue
		}
		lent, canLend := p.lentTo(k)
		switch {
		case k == 1 && !p.corrected && p.flattersCandidate():
			p.doubtCandidate(own)
			return nil
		case !canLend:
			rates[k] = p.Mean(k)
		case p.corrected:
			rates[k] = lent
		default:
			return nil // a judge that errs alike on both runs still points the right way
		}
	}
	byOwn, other := p.betweenRates(rates), judged
	if p.corrected {
		other = p.Decider
	}
	held, err := byOwn.At(stats.DefaultAlpha)
	if err != nil {
		return err
	}
	given, err := other.At(stats.DefaultAlpha)
	if err != nil {
		return err
	}
	// Runs cannot differ by more than the share of their outputs that changed. A greater
	// gap only shows that the judge errs on both.
	d, most := held.Difference, p.changedShare()
	if (d.High < given.Difference.Low || d.Low > given.Difference.High) && d.Low < most && d.High > -most {
		p.Disputed, p.Heeded, p.Decider = true, own, spanning(byOwn, p.Decider)
	}
	return nil
}

// flattersCandidate reports whether the judge passes more of B than A's labels show that it
// would pass of a flawless run.
func (p *Pairing) flattersCandidate() bool {
	verdicts := p.onCommonCases(1, p.runs[1].Verdicts(p.Criterion)).Calibration().Sample.Verdicts
	return p.lenders.of(p.runs[0], p.Criterion).strays(verdicts) > 0
}

// doubtCandidate widens the deciding test for a B whose verdicts say nothing of its rate:
// every output that changed may be wrong.
func (p *Pairing) doubtCandidate(own [2]*stats.Estimate) {
	candidate := p.Mean(1)
	candidate.Low = min(candidate.Low, max(0, own[0].Low-p.changedShare()))
	byOwn := p.betweenRates([]stats.Estimate{*own[0], candidate})
	p.Disputed, p.Heeded, p.Decider = true, own, spanning(byOwn, p.Decider)
}

// lentTo returns run k's rate as corrected by the other run's labels. It reports false if
// they show a judge too weak to correct by, or one that cannot err alike on both runs.
func (p *Pairing) lentTo(k int) (stats.Estimate, bool) {
	other := p.lenders.of(p.runs[1-k], p.Criterion)
	verdicts := p.onCommonCases(k, p.runs[k].Verdicts(p.Criterion)).Calibration().Sample.Verdicts
	rate, err := other.lend(verdicts)
	return rate, err == nil && other.strays(verdicts) == 0
}

// trustedRates returns each run's own rate, or nil unless it has labels enough from a
// source that is trusted more than the deciding one.
func (p *Pairing) trustedRates() (rates [2]*stats.Estimate, err error) {
	for k := range rates {
		v := p.runs[k].Verdicts(p.Criterion)
		if v.Sample == nil {
			continue
		}
		if source := v.Sample.Source; p.corrected && (source == "" || LeastTrusted(source, p.Source) == source) {
			continue
		}
		if rates[k], err = p.onCommonCases(k, v).ownRate(); err != nil {
			return rates, err
		}
	}
	return rates, nil
}

// changedShare is the weight of the common cases on which the judge may have read
// something else in the two runs, as a share of them all.
func (p *Pairing) changedShare() float64 {
	changed := p.changes()
	if changed == nil {
		return 1
	}
	return stats.Mean(p.Sum(func(i int) (float64, bool) {
		a, b := changed.of(i)
		return float64(min(len(a)+len(b), 1)), p.InAll(i) && p.Applies(i)
	})).Point
}
