package gate

import (
	"iter"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
)

// unitRun shows one side of a [Sample] as an [estimate.Run] with a single measure.
type unitRun struct {
	rules     estimate.Rules
	units     []Unit
	column    Column
	settings  JudgeSettings
	clusterOf []int32
	clusters  estimate.Clusters
	verdicts  estimate.Verdicts
	// traceDecides is as in [Against].
	traceDecides bool
}

var outcomes = [...]evidence.Outcome{Pass: evidence.Pass, Fail: evidence.Fail, Unknown: evidence.Unknown}

func newUnitRun(rules estimate.Rules, column Column, units []Unit, correction Correction) (*unitRun, error) {
	settings, err := column.judgeSettings()
	if err != nil {
		return nil, err
	}
	r := &unitRun{rules: rules, units: units, column: column, settings: settings}
	r.clusterOf = estimate.JoinClusters(len(units), func(row int) (caseKey, group int64) { return units[row].Case, int64(units[row].Cluster) })
	r.clusters = estimate.NewClusters(len(units), r.ClusterOf)
	if column.Kind == "" {
		r.verdicts = r.readVerdicts(correction)
	}
	return r, nil
}

// readVerdicts leaves out the labels, unless they are to correct the rate.
func (r *unitRun) readVerdicts(correction Correction) estimate.Verdicts {
	n := len(r.units)
	v := estimate.Verdicts{
		Rows: r, Criterion: r.column.Name, Outcomes: make([]evidence.Outcome, n),
		HasJudge: !r.settings.NoJudge, Exact: !correction.corrects(), Estimator: r.settings.Estimator,
	}
	for row, u := range r.units {
		v.Outcomes[row] = outcomes[u.State]
	}
	if correction == OwnLabels {
		v.Labels = make([]evidence.Outcome, n)
		v.Sample = &estimate.Sample{Labels: v.Labels, Strata: make([]uint16, n), Uniform: r.settings.Uniform}
		for row, u := range r.units {
			v.Labels[row], v.Sample.Strata[row] = outcomes[u.Label], u.Stratum
		}
	}
	return v
}

// Rules implements [estimate.Versioned].
func (r *unitRun) Rules() estimate.Rules { return r.rules }

// Len implements [estimate.Rows].
func (r *unitRun) Len() int { return len(r.units) }

// CaseOf implements [estimate.Rows].
func (r *unitRun) CaseOf(row int) int64 { return r.units[row].Case }

// ItemOf implements [estimate.Rows].
func (r *unitRun) ItemOf(row int) int64 { return int64(r.units[row].Item) }

// TraceOf implements [estimate.Traced].
func (r *unitRun) TraceOf(row int) int64 {
	if r.rules == estimate.FirstRules {
		return 0 // they knew no ties by trace
	}
	return r.units[row].Trace
}

// TraceDecides implements [estimate.TraceJudged].
func (r *unitRun) TraceDecides(string) bool { return r.traceDecides }

// ClusterOf implements [estimate.Rows].
func (r *unitRun) ClusterOf(row int) int32 { return r.clusterOf[row] }

// Clusters implements [estimate.Rows].
func (r *unitRun) Clusters() iter.Seq[[]int32] { return r.clusters.All() }

// Failed implements [estimate.Rows].
func (r *unitRun) Failed(row int) bool { return r.units[row].Failed }

// StoppedEarly implements [estimate.Run]. A gate takes only whole runs.
func (r *unitRun) StoppedEarly() bool { return false }

// Verdicts implements [estimate.Run].
func (r *unitRun) Verdicts(string) estimate.Verdicts { return r.verdicts }

// Measurements implements [estimate.Run].
func (r *unitRun) Measurements(string) estimate.Measurements {
	one := r.column.AmountOfOne()
	return estimate.Measurements{Rows: r, Unit: r.column.unit(), At: func(row int) (float64, estimate.Presence) {
		return float64(r.units[row].Amount) / one, estimate.Known
	}}
}
