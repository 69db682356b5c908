package contract

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/gate"
	"github.com/assay-eval/assay/internal/compare"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/stats"
)

// settings is what a bundle says of a judged column besides its cells.
type settings struct {
	Estimator string `json:"estimator"`
	Uniform   bool   `json:"uniform,omitzero"`
	NoJudge   bool   `json:"no_judge,omitzero"`
	// Drawn counts the labelled pairs that were drawn against the baseline.
	Drawn []stats.PairStratum `json:"drawn_pairs,omitempty"`
}

// lent is a borrowed calibration. It holds counts and no names.
type lent struct {
	Sample    stats.Sample    `json:"sample"`
	Confusion stats.Confusion `json:"confusion"`
	Rows      int             `json:"rows"`
	Uniform   bool            `json:"uniform"`
}

func valueOf(v any) evidence.Value {
	value, _ := evidence.ParseValue(evidence.Canonical(v)) // canonical JSON is valid
	return value
}

// Estimator is assay's [gate.Estimator]. It turns a sample back into tables and
// asks what report and compare ask, so the three cannot disagree.
func Estimator(s gate.Sample) (gate.Estimate, error) {
	kind := s.Column.Kind
	if kind == "" {
		kind = gate.KindBasisPoints
	}
	estimate := estimateOne
	if s.BaselineUnits != nil {
		estimate = estimateDifference
	}
	e, err := estimate(s)
	whole := func(x, undefined float64) int64 {
		if math.IsNaN(x) {
			x = undefined
		}
		if x = math.Round(x * perUnit(kind) * gate.Precision); math.Abs(x) < math.MaxInt64/2 {
			return int64(x)
		}
		return int64(math.Copysign(1, x)) * gate.NoLimit
	}
	return gate.Estimate{Point: whole(e.Point, 0), Low: whole(e.Low, math.Inf(-1)), High: whole(e.High, math.Inf(1))}, err
}

func estimateOne(s gate.Sample) (stats.Estimate, error) {
	t, how, err := tableOf(s.Column, s.Units, s.Correction)
	if err != nil {
		return stats.Estimate{}, err
	}
	switch s.Metric.Aggregate {
	case gate.Mean:
		return report.Summarise(t, t.Metrics[0]).Mean, nil
	case gate.Quantile:
		return quantile(t, float64(s.Metric.Percent)/100), nil
	default:
	}
	c := t.Criteria[0]
	var rate sampling.Rate
	if s.Correction == gate.Borrowed {
		var by lent
		if err = json.Unmarshal(s.Column.Calibration.JSON(), &by); err == nil {
			rate, err = sampling.BorrowedRate(t, c, sampling.Calibration{Sample: by.Sample, Confusion: by.Confusion, Rows: by.Rows, Uniform: by.Uniform})
		}
	} else {
		rate, err = sampling.RateOf(context.Background(), t, c, nil)
	}
	switch {
	case err != nil || rate.Corrected != nil || s.Correction == "" || s.Correction == gate.AsJudged && !how.NoJudge:
		return rate.Best(), err
	case rate.Judged.Defined() && sampling.CalibrationOf(t, c).Rows == 0:
		return rate.Judged, nil // the application failed every time, which needs no labels
	case s.Correction == gate.Borrowed:
		return rate.Judged, fmt.Errorf("the grader is at fault. %s", rate.Note)
	}
	return rate.Judged, fmt.Errorf("%d more labels are needed: %w", rate.LabelsNeeded, gate.ErrNeedsLabels)
}

func quantile(t *results.Table, q float64) stats.Estimate {
	values, sizes := make([]float64, len(t.Rows)), make([]int, 0, len(t.Rows))
	for i := range values {
		values[i], _ = t.Metrics[0].Values.At(i)
	}
	for cluster := range t.Clusters() {
		sizes = append(sizes, len(cluster))
	}
	return stats.ClusteredQuantile(values, sizes, q)
}

// errNeedsPairs is [gate.ErrNeedsLabels] for a comparison.
var errNeedsPairs = fmt.Errorf("against a baseline, %d pairs need both outputs labelled: %w", stats.MinLabels, gate.ErrNeedsLabels)

// estimateDifference returns the candidate less the baseline. Its unfavourable
// limit is the one that a claim of "no worse" rests on.
func estimateDifference(s gate.Sample) (d stats.Estimate, err error) {
	after, how, errAfter := tableOf(s.Column, s.Units, s.Correction)
	before, _, errBefore := tableOf(s.Baseline, s.BaselineUnits, s.Correction)
	if err := errors.Join(errAfter, errBefore); err != nil {
		return d, err
	}
	options := compare.Options{AsJudged: s.Correction != gate.OwnLabels}
	if how.Drawn != nil && s.Correction == gate.OwnLabels {
		sample := stats.PairedSample{Strata: how.Drawn, Differences: judgedGains(s)}
		options.Drawn = map[string]*sampling.PairLabels{columnName: {Sample: sample}}
	}
	n, err := compare.NoWorse(before, after, compare.Measure{Name: columnName, Better: compare.Direction(s.Better)}, compare.Margin{}, options)
	if err != nil {
		return d, err
	}
	d = n.Difference
	switch {
	case s.Correction == gate.OwnLabels && n.Basis != sampling.OwnLabels && n.Basis != sampling.LabelsAlone:
		return d, errNeedsPairs
	case n.Identical:
		d.Point, d.Low, d.High = 0, 0, 0
	case s.Better == gate.Higher:
		d.Low = -n.Shortfall
	default:
		d.High = n.Shortfall
	}
	if s.Correction == gate.Borrowed {
		return unshrink(d, s.Column.Calibration, after)
	}
	return d, nil
}

// judgedGains sums, for each cluster, the judged wins less the losses.
func judgedGains(s gate.Sample) (clusters []stats.Cluster) {
	places := map[int32]int{}
	gain := map[[2]gate.State]float64{{gate.Pass, gate.Fail}: 1, {gate.Fail, gate.Pass}: -1}
	for candidate, baseline := range s.Pairs() {
		at, seen := places[candidate[0].Cluster]
		if !seen || candidate[0].Cluster == 0 {
			at, places[candidate[0].Cluster], clusters = len(clusters), len(clusters), append(clusters, stats.Cluster{})
		}
		for i := range min(len(candidate), len(baseline)) {
			clusters[at].Total += gain[[2]gate.State{candidate[i].State, baseline[i].State}]
			clusters[at].Size++
		}
	}
	return clusters
}

// unshrink corrects a judged difference by a borrowed calibration. A judge that
// errs alike on both arms shows only sensitivity + specificity - 1 of a true
// difference, so a real fall could otherwise hide inside the margin. Each limit
// is divided by the end of that factor's interval which takes it further out.
func unshrink(d stats.Estimate, calibration evidence.Value, candidate *results.Table) (stats.Estimate, error) {
	var by lent
	if err := json.Unmarshal(calibration.JSON(), &by); err != nil {
		return d, err
	}
	agreement, err := stats.MeasureAgreement(by.Sample)
	if err == nil {
		err = agreement.CheckJudge()
	}
	if lender := (sampling.Calibration{Sample: by.Sample}); err == nil && lender.Strays(sampling.CalibrationOf(candidate, candidate.Criteria[0]).Sample.Verdicts) > 0 {
		err = errors.New("it passes more of this run than it would if every output were right, so it does not err alike on both arms; label pairs instead")
	}
	if err != nil {
		return d, fmt.Errorf("the grader is at fault: %w", err)
	}
	se, sp := agreement.Sensitivity, agreement.Specificity
	factor := se.Point + sp.Point - 1
	least := max(factor-math.Hypot(se.Point-se.Low, sp.Point-sp.Low), math.SmallestNonzeroFloat32)
	most := min(factor+math.Hypot(se.High-se.Point, sp.High-sp.Point), 1)
	d.Point, d.Low, d.High = d.Point/factor, min(d.Low/least, d.Low/most), max(d.High/least, d.High/most)
	return d.Clip(-1, 1), nil
}

// columnName is that of the one column of a table made by [tableOf].
const columnName = "x"

var outcomes = [...]evidence.Outcome{gate.Pass: evidence.Pass, gate.Fail: evidence.Fail, gate.Unknown: evidence.Unknown}

// tableOf undoes what a tabulator did to one column. The units are in order of case.
func tableOf(column gate.Column, units []gate.Unit, correction gate.Correction) (_ *results.Table, how settings, err error) {
	if !column.Settings.IsZero() {
		if err := json.Unmarshal(column.Settings.JSON(), &how); err != nil {
			return nil, how, err
		}
	}
	run, rows := store.Run{Manifest: evidence.Manifest{Estimator: how.Estimator}}, rowsOf(units)
	if column.Kind != "" {
		values, per := make([]float64, len(units)), perUnit(column.Kind)*float64(max(column.Scale, 1))
		for i, u := range units {
			values[i] = float64(u.Amount) / per
		}
		m := &results.MetricColumn{Name: columnName, Values: results.NewValues(values)}
		for unit, known := range builtIn {
			if known.Kind == column.Kind && known.Scale == column.Scale {
				m.Unit = unit
			}
		}
		return results.NewTable(run, rows, nil, []*results.MetricColumn{m}), how, nil
	}

	c := &results.CriterionColumn{Outcomes: make([]evidence.Outcome, len(units))}
	c.Criterion.Name, c.Exact = columnName, correction == "" || correction == gate.AsJudged
	if !how.NoJudge {
		c.Judge = "judge"
	}
	for i, u := range units {
		c.Outcomes[i] = outcomes[u.State]
	}
	if correction == gate.OwnLabels {
		c.Labels = make([]evidence.Outcome, len(units))
		c.Sample = &results.Sample{Labels: c.Labels, Strata: make([]uint16, len(units)), Uniform: how.Uniform}
		for i, u := range units {
			c.Labels[i], c.Sample.Strata[i] = outcomes[u.Label], u.Stratum
		}
	}
	return results.NewTable(run, rows, []*results.CriterionColumn{c}, nil), how, nil
}

func rowsOf(units []gate.Unit) []results.Row {
	worked, failed := &results.Traits{Status: evidence.Completed}, &results.Traits{Status: evidence.Crashed}
	results.MakeRoom(len(units))
	rows := make([]results.Row, len(units))
	for i, u := range units {
		rows[i] = results.Row{Case: u.Case, Group: int64(u.Cluster), Slot: int64(i), Traits: worked}
		if u.Failed {
			rows[i].Traits = failed
		}
	}
	return rows
}
