package contract

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/gate"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/summary"
)

// blame says what is at fault as far as the observation alone can tell.
func blame(result *summary.Requirement, r gate.Requirement) {
	o := result.Observation
	switch result.Reason {
	case gate.ValueMisses:
		result.Fault, result.Why = summary.Product, "It misses the threshold."
	case gate.ApplicationFailed:
		result.Fault, result.Why = summary.Product, "The application crashed, timed out or refused, which is not a pass."
	case gate.BoundMisses, gate.Unbounded:
		result.Fault, result.Why = summary.EvidenceFloor, "The value passes, but its interval does not. More cases or labels may settle it."
	case gate.BelowFloor:
		result.Fault, result.Why = summary.EvidenceFloor, fmt.Sprintf("It needs %d distinct cases, and has %d.", r.MinCases, o.Cases)
	case gate.TooManyUnknown:
		blameGaps(result, r)
	}
}

func blameGaps(result *summary.Requirement, r gate.Requirement) {
	o := result.Observation
	of := fmt.Sprintf("%d of %d", o.Unknown, max(o.Total, o.Cases+o.Unknown))
	switch m := metricOf(r); {
	case readsVerdicts(m):
		result.Fault, result.Why = summary.Grader, of+" verdicts are UNKNOWN."
	case m.Column == results.ReplayMismatches:
		result.Fault, result.Why = summary.Instrumentation, of+" executions were not replayed."
		result.Action = new(notice.Replay.On())
	default:
		result.Fault, result.Why = summary.Instrumentation, of+" executions have no measurement."
	}
}

// explain finds the cases behind each failure, and with them what is at fault. It
// returns the rows that weigh against each requirement.
func (c *candidate) explain(ctx context.Context, d *summary.Decision) (map[string]RowSet, error) {
	offending := map[string]RowSet{}
	for i, r := range d.Report.Contract.Requirements {
		result := &d.Results[i]
		if result.Outcome == gate.Passed {
			continue
		}
		gaps, err := c.failsByGaps(d.Bundle, r, result)
		if err != nil {
			return nil, err
		}
		failed, err := d.Bundle.FailedSlices(r.ID, gate.StandardEstimator)
		if err != nil {
			return nil, err
		}
		var units []gate.Unit
		for n := range failed {
			part := &failed[n]
			if gaps {
				part.Offenders = slices.DeleteFunc(part.Offenders, func(u gate.Unit) bool { return u.State != gate.Unknown })
			} else if part.Reason == gate.BelowFloor {
				part.Offenders = nil
			}
			units = append(units, part.Offenders...)
		}
		switch {
		case gaps:
			blameGaps(result, r)
		case result.Reason == gate.BelowFloor:
		case metricOf(r).Column == captured && c.Criterion(captured) == nil:
			result.Fault, result.Why = summary.Instrumentation, "Some traces are incomplete."
		case result.Fault == summary.Product && len(units) > 0 && !slices.ContainsFunc(units, func(u gate.Unit) bool { return u.Label != gate.Pass }):
			result.Fault, result.Why = summary.Grader, "The labels pass every case that the judge failed."
		}
		if offending[r.ID], err = c.listOffenders(result, r, failed); err != nil {
			return nil, err
		}
		causes, err := readOffenders(ctx, c.Store.Store, c.Table, result, c.purpose)
		if err != nil {
			return nil, err
		}
		if gaps && result.Fault == summary.Grader {
			blameMissingEvidence(result, causes)
		}
	}
	return offending, nil
}

// failsByGaps reports whether the requirement might pass but for its UNKNOWNs.
func (c *candidate) failsByGaps(bundle *gate.Bundle, r gate.Requirement, result *summary.Requirement) (bool, error) {
	o := result.Observation
	switch column := criterion(c.Table, metricOf(r).Column); {
	case o.Unknown == 0 || column != nil && !column.HasJudge():
		return false, nil
	case result.Reason == gate.BelowFloor:
		return o.Cases+o.Unknown >= r.MinCases, nil
	case result.Reason == gate.TooManyUnknown:
		return true, nil
	}
	r.MaxUnknown = gate.BasisPoints(10_000)
	without, err := bundle.Try(r, gate.StandardEstimator)
	if errors.Is(err, gate.ErrNeedsLabels) {
		return false, nil
	}
	return err == nil && without.Outcome == gate.Passed, err
}

// blameMissingEvidence clears a judge that was never shown what it needs.
func blameMissingEvidence(result *summary.Requirement, counts map[summary.Fault]int) {
	switch most := max(counts[summary.Fixture], counts[summary.Instrumentation]); {
	case most <= counts[summary.Grader]:
	case most == counts[summary.Fixture]:
		result.Fault, result.Why = summary.Fixture, result.Why+" Their cases lack what the judge needs."
	default:
		result.Fault, result.Why = summary.Instrumentation, result.Why+" Their traces lack what the judge needs."
	}
}

// gapOf says whose fault an UNKNOWN is, by its trace and the judge's reason.
func gapOf(trace *evidence.Trace, reason string) summary.Fault {
	_, lacking, missing := strings.Cut(reason, "missing evidence: ")
	first, _, _ := strings.Cut(strings.ReplaceAll(lacking, ".", ","), ",")
	switch {
	case slices.Contains([]string{"input", "reference", "relevant", "contexts", "fixtures", "history", "expect", "tags", "metadata"}, first):
		return summary.Fixture
	case missing || strings.Contains(reason, evidence.HowToDeclare) || trace != nil && trace.Capture != evidence.CaptureComplete:
		return summary.Instrumentation
	}
	return summary.Grader
}

// blameErrors says what kept a run from completing, if its errors tell.
func blameErrors(ctx context.Context, st *store.Store, run store.Run) error {
	commonest, err := st.RunErrors(ctx, run.Row, 1)
	if err != nil || len(commonest) == 0 {
		return err
	}
	e := commonest[0]
	if e.Stage == "" {
		return fmt.Errorf("the product was not seen, so a fixture or the connection is at fault (%d times): %s", e.Count, e.Message)
	}
	return fmt.Errorf("the grader of %s is at fault (%d times): %s", e.Stage, e.Count, e.Message)
}
