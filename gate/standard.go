package gate

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/stats"
)

// StandardEstimator is the [Estimator] of assay's own gates. It asks package estimate
// what a report and a comparison ask, so the three cannot disagree.
func StandardEstimator(s Sample) (Estimate, error) {
	candidate, err := newUnitRun(s.rules(), s.Column, s.Units, s.Correction)
	if err != nil {
		return Estimate{}, err
	}
	var e stats.Estimate
	switch {
	case s.BaselineUnits != nil:
		e, err = estimateDifference(s, candidate)
	case s.Metric.Aggregate == Mean:
		e = candidate.Measurements(s.Metric.Column).Distribution().Mean()
	case s.Metric.Aggregate == Quantile:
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
	return r.verdicts.BorrowedRate(estimate.OtherRun{Calibration: by, Arm: "another run"})
}

// estimateDifference returns the candidate less the baseline. Its unfavourable
// limit is the one that a claim of "no worse" rests on.
func estimateDifference(s Sample, candidate *unitRun) (stats.Estimate, error) {
	n, err := noWorse(s, candidate)
	if err != nil {
		return stats.Estimate{}, err
	}
	d := n.Difference
	switch {
	case s.Correction == OwnLabels && !n.ByLabels():
		return d, fmt.Errorf("against a baseline, %d pairs need both outputs labelled: %w", stats.MinLabels, ErrNeedsLabels)
	case n.Identical:
		d.Point, d.Low, d.High = 0, 0, 0
	case s.Better == Higher:
		d.Low = -n.Shortfall
	default:
		d.High = n.Shortfall
	}
	if s.Correction == Borrowed {
		return correctDifference(d, candidate)
	}
	return d, nil
}

func noWorse(s Sample, candidate *unitRun) (estimate.NonInferiority, error) {
	baseline, err := newUnitRun(s.rules(), s.Baseline, s.BaselineUnits, s.Correction)
	if err != nil {
		return estimate.NonInferiority{}, err
	}
	runs := []*unitRun{baseline, candidate}
	name := cmp.Or(s.Column.Name, "the column")
	subject := estimate.Subject{Metric: name, Unit: s.Baseline.unit(), Basis: estimate.Exact}
	if s.Column.Kind == "" {
		subject = estimate.Subject{Criterion: name, Basis: estimate.BasisOf(runs, name)}
	}
	subject.LowerIsBetter = s.Better == Lower
	options := estimate.PairOptions{AsJudged: s.Correction != OwnLabels}
	if drawn := candidate.settings.Drawn; drawn != nil && s.Correction == OwnLabels {
		options.Drawn = func() (*estimate.PairLabels, error) {
			return &estimate.PairLabels{Sample: stats.PairedSample{Strata: drawn, Differences: judgedGains(s)}}, nil
		}
	}
	pairing, err := estimate.NewLayout(runs...).Pair(subject, options)
	if err != nil {
		return estimate.NonInferiority{}, err
	}
	return pairing.NoWorse(estimate.Margin{})
}

// judgedGains sums, for each cluster, the judged wins less the losses.
func judgedGains(s Sample) (clusters []stats.Cluster) {
	places := map[int32]int{}
	gain := map[[2]State]float64{{Pass, Fail}: 1, {Fail, Pass}: -1}
	for candidate, baseline := range s.Pairs() {
		at, seen := places[candidate[0].Cluster]
		if !seen || candidate[0].Cluster == 0 {
			at, places[candidate[0].Cluster], clusters = len(clusters), len(clusters), append(clusters, stats.Cluster{})
		}
		for i := range min(len(candidate), len(baseline)) {
			clusters[at].Total += gain[[2]State{candidate[i].State, baseline[i].State}]
			clusters[at].Size++
		}
	}
	return clusters
}

// correctDifference corrects a judged difference by a borrowed calibration. A judge that
// errs alike on both arms shows only sensitivity + specificity - 1 of a true
// difference, so a real fall could otherwise hide inside the margin. Each limit
// is divided by the end of that factor's interval which takes it further out.
func correctDifference(d stats.Estimate, candidate *unitRun) (stats.Estimate, error) {
	by, err := candidate.column.calibration()
	if err != nil {
		return d, err
	}
	agreement, err := stats.MeasureAgreement(by.Sample)
	if err == nil {
		err = agreement.CheckJudge()
	}
	if err == nil && by.Strays(candidate.verdicts.Calibration().Sample.Verdicts) > 0 {
		err = errors.New("it passes more of this run than it would if every output were right, so it does not err alike on both arms; label pairs instead")
	}
	if err != nil {
		return d, notice.Errorf(notice.Refused, "the grader is at fault: %w", err)
	}
	se, sp := agreement.Sensitivity, agreement.Specificity
	factor := se.Point + sp.Point - 1
	least := max(factor-math.Hypot(se.Point-se.Low, sp.Point-sp.Low), math.SmallestNonzeroFloat32)
	most := min(factor+math.Hypot(se.High-se.Point, sp.High-sp.Point), 1)
	d.Point, d.Low, d.High = d.Point/factor, min(d.Low/least, d.Low/most), max(d.High/least, d.High/most)
	return d.Clip(-1, 1), nil
}
