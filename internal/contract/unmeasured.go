package contract

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay/gate"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/summary"
)

// refuseUnmeasured returns an error for each requirement that no case gave a value
// for. That says nothing of the candidate, so it is no rejection.
func refuseUnmeasured(d *summary.Decision) error {
	// Advice follows the whole message, so the faults that have some come last.
	var plain, advised []error
	for i, r := range d.Report.Contract.Requirements {
		hasValue, err := measured(d, r, d.Results[i].Observation)
		if err != nil {
			return err
		}
		if hasValue {
			continue
		}
		if fault := neverMeasured(d, r, d.Results[i]); notice.NextAfter(fault) == nil {
			plain = append(plain, fault)
		} else {
			advised = append(advised, fault)
		}
	}
	return errors.Join(append(plain, advised...)...)
}

func measured(d *summary.Decision, r gate.Requirement, o gate.Observation) (bool, error) {
	if o.Cases > 0 || r.WorstSlice == "" || d.Bundle == nil {
		return o.Cases > 0, nil
	}
	// The observation is of the worst slice alone, and another may have cases.
	r.WorstSlice, r.MinCases = "", 1
	whole, err := d.Bundle.Try(r, gate.StandardEstimator)
	if errors.Is(err, gate.ErrNeedsLabels) {
		return true, nil // there was something to correct
	}
	return whole.Reason != gate.BelowFloor, err
}

func neverMeasured(d *summary.Decision, r gate.Requirement, result summary.Requirement) error {
	because := func(why string) *notice.Error {
		return notice.Errorf(notice.Incomplete, "requirement %q was never measured, so the gate cannot decide: %s", r.ID, why)
	}
	switch {
	case d.Bundle == nil:
		return because("its observation has 0 cases. Measure " + r.Metric + ", and gate again")
	case result.Observation.Unknown == 0:
		return because(r.Metric + " applies to none of the run's cases. Check the criterion's when, and the requirement's population and slice")
	}
	if result.Fault == summary.EvidenceFloor {
		blameGaps(&result, r)
	}
	why := fmt.Sprintf("%s has no value. At fault: the %s. %s", r.Metric, result.Fault, result.Why)
	if result.Action != nil {
		return because(strings.TrimSuffix(why, ".")).Advise("run %s first.", *result.Action)
	}
	if len(result.Cases) > 0 && result.Cases[0].Reason != "" {
		const width = 300
		why += " The first says: " + prose.Clip(result.Cases[0].Reason, width)
	}
	return because(why)
}

// alwaysFailed reports whether the application failed on every case. It is then
// the candidate's own doing that nothing was measured.
func alwaysFailed(t *results.Table) bool {
	return !slices.ContainsFunc(t.Rows, func(row results.Row) bool { return !row.Status.Failed() })
}
