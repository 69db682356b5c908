package contract

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/gate"
	"github.com/assay-eval/assay/internal/report/cases"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/summary"
)

// shownOffenders bounds the cases whose text is read for each failure.
const shownOffenders = 5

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

// explain finds the cases behind each failure, and with them what is at fault.
func (c *candidate) explain(ctx context.Context, d *summary.Decision) error {
	for i, r := range d.Report.Contract.Requirements {
		result := &d.Results[i]
		if result.Outcome == gate.Passed {
			continue
		}
		gaps, err := c.failsByGaps(d.Bundle, r, result)
		if err != nil {
			return err
		}
		units, err := d.Bundle.Offenders(r.ID)
		switch {
		case err != nil:
			return err
		case gaps:
			blameGaps(result, r)
			units = slices.DeleteFunc(units, func(u gate.Unit) bool { return u.State != gate.Unknown })
		case result.Reason == gate.BelowFloor:
			continue
		case metricOf(r).Column == captured && c.Criterion(captured) == nil:
			result.Fault, result.Why = summary.Instrumentation, "Some traces are incomplete."
		case result.Fault == summary.Product && len(units) > 0 && !slices.ContainsFunc(units, func(u gate.Unit) bool { return u.Label != gate.Pass }):
			result.Fault, result.Why = summary.Grader, "The labels pass every case that the judge failed."
		}
		result.Against = len(units)
		var causes map[summary.Fault]int
		if result.Cases, causes, err = c.readOffenders(ctx, r, units); err != nil {
			return err
		}
		if gaps && result.Fault == summary.Grader {
			blameMissingEvidence(result, causes)
		}
	}
	return nil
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

// readOffenders reads the text of the worst few, and counts whose fault each would be if it is an UNKNOWN.
func (c *candidate) readOffenders(ctx context.Context, r gate.Requirement, units []gate.Unit) (offenders []summary.Offender, causes map[summary.Fault]int, err error) {
	sign := 1
	if !r.AtLeast.IsZero() {
		sign = -1
	}
	slices.SortStableFunc(units, func(a, b gate.Unit) int {
		return cmp.Or(cmp.Compare(a.State, b.State), compareUnjudged(a, b), sign*cmp.Compare(b.Amount, a.Amount))
	})
	name := metricOf(r).Column
	column, cell, err := c.column(name, r.Kind())
	if err != nil {
		return nil, nil, err
	}
	var rows []int32
	for _, u := range units[:min(len(units), shownOffenders)] {
		rows = append(rows, c.rowOf(u, r, cell, rows))
		offenders = append(offenders, summary.Offender{Value: column.Describe(u.Cell)})
	}
	causes = map[summary.Fault]int{}
	i := 0
	for text, err := range cases.Read(ctx, c.Table, c.Store.Store, rows, "gate "+c.bound.Contract.ID) {
		if err != nil {
			return nil, nil, err
		}
		offenders[i].Case, offenders[i].Trace = text.CaseID, text.TraceID
		offenders[i].Name, offenders[i].Input = text.Name, text.Item.Case.Input.String()
		for _, v := range text.Verdicts {
			stands := name == evidence.All && states[v.Outcome] == units[i].State && (v.Violation || offenders[i].Reason == "")
			if v.Criterion == name || stands {
				offenders[i].Reason = v.Reason
			}
		}
		causes[gapOf(text.Trace, offenders[i].Reason)]++
		i++
	}
	return offenders, causes, nil
}

// compareUnjudged puts a failure that was seen before a failure of the application.
func compareUnjudged(a, b gate.Unit) int {
	switch {
	case a.Unjudged == b.Unjudged:
		return 0
	case a.Unjudged:
		return 1
	}
	return -1
}

// rowOf returns a row of the unit's case that r reads, that has the unit's cell and is not yet taken.
func (c *candidate) rowOf(u gate.Unit, r gate.Requirement, cell cellOf, taken []int32) int32 {
	first, _ := slices.BinarySearchFunc(c.Rows, u.Case, func(row results.Row, key int64) int { return cmp.Compare(row.Case, key) })
	for row := first; row < len(c.Rows) && c.Rows[row].Case == u.Case; row++ {
		if own, _ := cell(row); own == u.Cell && r.SlicesOf(c.Rows[row].Tags) != nil && !slices.Contains(taken, int32(row)) {
			return int32(row)
		}
	}
	return int32(first)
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
