package gate

import (
	"cmp"
	"fmt"
	"math"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/stats"
)

// StandardEstimator is the [Estimator] of assay's own gates. It asks package estimate
// what a report and a comparison ask, so the three cannot disagree.
func StandardEstimator(s Sample) (Estimate, error) {
	if s.BaselineUnits != nil {
		return estimateDifference(s)
	}
	candidate, err := newUnitRun(s.rules(), s.Column, s.Units, s.Correction)
	if err != nil {
		return Estimate{}, err
	}
	var e stats.Estimate
	switch s.Metric.Aggregate {
	case Mean:
		e = candidate.Measurements(s.Metric.Column).Distribution().Mean()
	case Quantile:
		e = candidate.Measurements(s.Metric.Column).Distribution().Quantile(float64(s.Metric.Percent) / 100)
	default:
		e, err = estimateRate(s.Correction, candidate)
	}
	if err != nil {
		return Estimate{}, err
	}
	return inUnitsOf(cmp.Or(s.Column.Kind, KindBasisPoints), e), nil
}

// inUnitsOf rounds an estimate. A limit that is undefined or vast becomes [NoLimit].
func inUnitsOf(kind Kind, e stats.Estimate) Estimate {
	round := func(x, undefined float64) int64 {
		if math.IsNaN(x) {
			x = undefined
		}
		x = math.Round(x * kind.unitsInOne() * Precision)
		if math.Abs(x) < math.MaxInt64/2 {
			return int64(x)
		}
		return int64(math.Copysign(1, x)) * NoLimit
	}
	return Estimate{Point: round(e.Point, 0), Low: round(e.Low, math.Inf(-1)), High: round(e.High, math.Inf(1))}
}

// estimateRate refuses a rate that it was asked to correct, and cannot.
func estimateRate(correction Correction, r *unitRun) (stats.Estimate, error) {
	rate, err := r.rate(correction)
	switch {
	case err != nil || rate.Corrected != nil || correction == "" || correction == AsJudged && r.verdicts.HasJudge:
		return rate.Best(), err
	case rate.Judged.Defined() && r.verdicts.Calibration().Rows == 0:
		return rate.Judged, nil // the application failed every time, which needs no labels
	case correction == Borrowed:
		return rate.Judged, notice.Errorf(notice.Refused, "the grader is at fault. %s", rate.Note)
	}
	return rate.Judged, fmt.Errorf("%d more labels are needed: %w", rate.LabelsNeeded, ErrNeedsLabels)
}

func (r *unitRun) rate(correction Correction) (estimate.Rate, error) {
	if correction != Borrowed {
		return r.verdicts.Rate(nil)
	}
	by, err := r.column.calibration()
	if err != nil {
		return estimate.Rate{}, err
	}
	return r.readVerdicts(OwnLabels).BorrowedRate(estimate.OtherRun{Calibration: by, Arm: "another run"})
}
