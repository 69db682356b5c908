package estimate

import "github.com/assay-eval/assay/stats"

// Contradicted reports whether labels decide, and rule out the difference that the judge saw.
func (p *Pairing) Contradicted() (bool, error) {
	if p.DecidedBy != OwnLabels {
		return false, nil
	}
	labelled, err := p.Decider.At(stats.DefaultAlpha)
	if err != nil {
		return false, err
	}
	judged, err := p.Read(p.AsJudged(p.Subject)).Between(0, 1, nil).At(stats.DefaultAlpha)
	defined := judged.Difference.Defined() && labelled.Difference.Defined()
	return defined && !labelled.Difference.Contains(judged.Difference.Point), err
}

// WithJudgeError widens a trial of the verdicts on some of the pairing's cases. Its
// interval then also holds itself moved as far as the labels move the whole difference.
func (p *Pairing) WithJudgeError(part Trial) (Trial, error) {
	judged, err := p.Read(p.AsJudged(p.Subject)).Between(0, 1, nil).At(stats.DefaultAlpha)
	return spanning(part, func(alpha float64) (stats.Comparison, error) {
		c, err := part(alpha)
		if err != nil {
			return c, err
		}
		labelled, err := p.Decider.At(alpha)
		c.Difference.Low += labelled.Difference.Low - judged.Difference.Point
		c.Difference.High += labelled.Difference.High - judged.Difference.Point
		c.Difference = c.Difference.Clip(-1, 1)
		c.Floor, c.Identical = c.Difference.Low, false
		if c.Difference.Contains(0) {
			c.PValue = 1
		}
		return c, err
	}), err
}

// HeedWhole widens a pairing that is as judged, if labels contradict the judge on the
// whole runs that its cases were chosen from.
func (p *Pairing) HeedWhole(whole *Pairing) (err error) {
	if p.contradictedInWhole, err = whole.Contradicted(); !p.contradictedInWhole || err != nil {
		return err
	}
	p.Decider, err = whole.WithJudgeError(p.Decider)
	return err
}
