package estimate

import (
	"errors"
	"math"

	"github.com/assay-eval/assay/stats"
)

// Signal is the share of a true difference that a judge shows, if it errs alike on
// both runs: sensitivity + specificity - 1. It refuses a judge that cannot be corrected by.
func (c *Calibration) Signal(rules Rules) (stats.Estimate, error) {
	measure := c.Agreement
	if rules == FirstRules {
		measure = func() (stats.Agreement, error) { return stats.MeasureAgreement(c.Sample) }
	}
	agreement, err := measure()
	if err == nil {
		err = agreement.CheckJudge()
	}
	if err == nil && rules != FirstRules {
		err = checkLender(agreement)
	}
	return signalOf(agreement), err
}

// checkLender refuses a weak judge unless its labels show that it is clearly better than
// guessing. Dividing by its signal would turn any slight unlikeness of two runs into a certainty.
func checkLender(agreement stats.Agreement) error {
	const weak = 0.4
	if signal := signalOf(agreement); signal.Point < weak && signal.Low <= stats.MinInformedness {
		return &stats.RefusalError{Reason: stats.UninformativeJudge, Sensitivity: agreement.Sensitivity.Point, Specificity: agreement.Specificity.Point}
	}
	return nil
}

func signalOf(agreement stats.Agreement) stats.Estimate {
	se, sp := agreement.Sensitivity, agreement.Specificity
	signal := stats.Estimate{Point: se.Point + sp.Point - 1}
	signal.Low = max(signal.Point-math.Hypot(se.Point-se.Low, sp.Point-sp.Low), math.SmallestNonzeroFloat32)
	signal.High = min(signal.Point+math.Hypot(se.High-se.Point, sp.High-sp.Point), 1)
	return signal
}

// BorrowedDifference corrects a judged difference between a candidate and its baseline.
// The judge shows only its [Calibration.Signal] of a true difference, so a real fall
// could otherwise hide inside a margin.
func (c *Calibration) BorrowedDifference(d stats.Estimate, baseline, candidate Verdicts) (stats.Estimate, error) {
	rules := RulesOf(candidate.Rows)
	signal, err := c.Signal(rules)
	if err != nil {
		return d, err
	}
	if c.Strays(candidate.Calibration().Sample.Verdicts) > 0 {
		return d, errors.New("it passes more of this run than it would if every output were right, so it does not err alike on both arms; label pairs instead")
	}
	if rules != FirstRules {
		if newLender(*c).belowFalsePasses(baseline.Calibration().Sample.Verdicts) {
			return d, errors.New("it passes less of the baseline than it would if every output were wrong, so it does not err alike on both arms; label pairs instead")
		}
		return OverSignal(d, signal), nil
	}
	d.Point, d.Low, d.High = d.Point/signal.Point, min(d.Low/signal.Low, d.Low/signal.High), max(d.High/signal.Low, d.High/signal.High)
	return d.Clip(-1, 1), nil
}

// OverSignal divides a judged difference by a [Calibration.Signal], and allows for the errors of both.
func OverSignal(d, signal stats.Estimate) stats.Estimate {
	d.Low, d.High = lowRatio(d.Point, min(d.Low, d.Point), signal), 0-lowRatio(-d.Point, -max(d.High, d.Point), signal)
	d.Point /= signal.Point
	return d.Clip(-1, 1)
}

// lowRatio is the low limit of a difference over a signal. It is the x at which
// difference - x*signal has a low limit of zero, with the two errors added in quadrature.
func lowRatio(point, low float64, signal stats.Estimate) float64 {
	end := signal.Low
	if low > 0 {
		end = signal.High
	}
	// The lesser root of a*x*x - 2*b*x + c, in the form that loses no digits.
	a, b, c := end*(2*signal.Point-end), point*signal.Point, low*(2*point-low)
	root := math.Sqrt(max(b*b-a*c, 0))
	if b > 0 {
		return c / (b + root)
	}
	return (b - root) / a
}
