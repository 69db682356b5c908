package gate

import (
	"fmt"
	"slices"
)

// Offenders returns, in order of case, the candidate's executions that weigh
// against a requirement, within its worst slice if it has one: UNKNOWNs, failures
// by verdict or label unless the baseline failed that case too, and measurements
// that would miss the threshold by themselves.
func (b *Bundle) Offenders(requirementID string) ([]Unit, error) {
	i, err := b.placeOf(requirementID)
	if err != nil {
		return nil, err
	}
	r := b.Report.Contract.Requirements[i]
	_, candidate, baseline, err := b.observer(r)
	if err != nil {
		return nil, err
	}
	return offenders(r, b.Report.Observations[i].Slice, candidate, baseline), nil
}

// FailedSlice is a part of the cases on which a requirement does not pass.
type FailedSlice struct {
	Result
	// Observation names the slice.
	Observation Observation
	// Offenders are as in [Bundle.Offenders].
	Offenders []Unit
}

// FailedSlices returns every slice that does not meet a requirement, worst first. A report
// holds only the worst. A requirement without WorstSlice has one slice, with no name.
func (b *Bundle) FailedSlices(requirementID string, estimator Estimator) ([]FailedSlice, error) {
	i, err := b.placeOf(requirementID)
	if err != nil {
		return nil, err
	}
	r, observations := b.Report.Contract.Requirements[i], b.Report.Observations[i:i+1]
	if r.WorstSlice != "" {
		if observations, err = b.observeSlices(b.Report.rules(), r, estimator); err != nil {
			return nil, err
		}
	}
	_, candidate, baseline, err := b.observer(r)
	if err != nil {
		return nil, err
	}
	var failed []FailedSlice
	for _, o := range observations {
		if result := decide(r, o); result.Outcome != Passed {
			failed = append(failed, FailedSlice{result, o, offenders(r, o.Slice, candidate, baseline)})
		}
	}
	return failed, nil
}

func (b *Bundle) placeOf(requirementID string) (int, error) {
	i := slices.IndexFunc(b.Report.Contract.Requirements, func(r Requirement) bool { return r.ID == requirementID })
	if i < 0 {
		return 0, fmt.Errorf("the contract has no requirement %q", requirementID)
	}
	return i, nil
}

func offenders(r Requirement, slice string, candidate, baseline view) []Unit {
	accepted, scale := r.accepted(), candidate.column.scale()
	return slices.DeleteFunc(candidate.units(slice), func(u Unit) bool {
		if u.State != Measured {
			return u.State == Pass && u.Label != Fail || u.State != Unknown && r.NoWorseThan != nil && baseline.fails(u.Case, u.Unjudged || aggregateOf(r.Metric) != FailCount)
		}
		alone := span{u.Amount / scale, u.Amount/scale + min(u.Amount%scale, 1)}
		return r.NoWorseThan != nil || accepted.contains(alone)
	})
}
