package cases

import (
	"cmp"
	"slices"

	"github.com/assay-eval/assay/evidence"
)

// Outcome sums a case up. It is FAIL if the application or a criterion failed, 0 while
// something is still to be run or judged, and NOT_APPLICABLE if no criterion applies.
func (c *Case) Outcome() evidence.Outcome {
	has := func(outcome evidence.Outcome) bool {
		return slices.ContainsFunc(c.Verdicts, func(v CaseVerdict) bool { return v.Answer() == outcome })
	}
	switch {
	case has(evidence.Fail) || c.Trace != nil && c.Trace.Execution.Failed():
		return evidence.Fail
	case has(0) || c.Trace == nil && !c.Forgotten:
		return 0
	case has(evidence.Unknown):
		return evidence.Unknown
	case has(evidence.Pass):
		return evidence.Pass
	}
	return evidence.NotApplicable
}

// Explanation returns the verdict that says why a query chose the case, or nil if none does.
// That is the verdict on the query's criterion. Without one it is an UNKNOWN if those were
// asked for, else a violation that came before a failure of the application, else the first
// FAIL, else the first UNKNOWN.
func (c *Case) Explanation(q Query) *CaseVerdict {
	tests := []func(CaseVerdict) bool{
		func(v CaseVerdict) bool { return v.Criterion == q.Criterion },
		func(v CaseVerdict) bool {
			return slices.Contains(q.States, Unknown) && v.Answer() == evidence.Unknown && v.Reason != ""
		},
		func(v CaseVerdict) bool { return v.Violation },
		func(v CaseVerdict) bool { return v.Answer() == evidence.Fail && v.Reason != "" },
		func(v CaseVerdict) bool { return v.Answer() == evidence.Unknown && v.Reason != "" },
	}
	for _, test := range tests {
		if at := slices.IndexFunc(c.Verdicts, test); at >= 0 {
			return &c.Verdicts[at]
		}
	}
	return nil
}

// FailingStep returns the step, counted from 1, at which the case is first known to go
// wrong, or 0. A step that the given criterion's FAIL cites comes before any other.
func (c *Case) FailingStep(criterion string) int {
	if c.Trace == nil {
		return 0
	}
	var cited []int
	var chosen int
	for _, v := range c.Verdicts {
		if v.Outcome != evidence.Fail || v.Step > len(c.Trace.Steps) {
			continue
		}
		cited = append(cited, v.Step)
		if v.Criterion == criterion {
			chosen = v.Step
		}
	}
	for _, review := range c.Reviews {
		cited = append(cited, review.Step)
	}
	if c.Trace.Execution.Failed() {
		cited = append(cited, 1+slices.IndexFunc(c.Trace.Steps, func(s evidence.Step) bool { return s.Kind == evidence.StepError }))
	}
	cited = slices.DeleteFunc(cited, func(step int) bool { return step < 1 || step > len(c.Trace.Steps) })
	if len(cited) == 0 {
		return 0
	}
	return cmp.Or(max(chosen, 0), slices.Min(cited))
}

// Title is what people know the case by: its item's id, or else its input.
func (c *Case) Title() string { return cmp.Or(c.Item.Name, c.Item.Case.Input.String(), c.Name) }
