package judge

import (
	"context"
	"slices"

	"github.com/assay-eval/assay/evidence"
)

// ruleOnInterruption answers for an execution that an outage ended. Only a violation
// counts: whatever is merely missing might have come. No model or function is asked.
func ruleOnInterruption(ctx context.Context, when *When, judge *Adapter, criterion evidence.Criterion, view evidence.View) evidence.Verdict {
	undecided := unknown("an outage ended the execution, and the next eval runs it again")
	view.Facts |= evidence.FactFailed
	applies, err := when.Holds(view)
	if err == nil && !applies {
		return evidence.Verdict{Outcome: evidence.NotApplicable}
	}
	if err != nil || judge == nil {
		return undecided
	}
	fails := func(view evidence.View) (evidence.Verdict, bool) {
		verdict, err := judge.Judge(ctx, criterion, view)
		verdict.Reason += "; then an outage ended the execution"
		return verdict, err == nil && verdict.Outcome == evidence.Fail
	}

	stepsAlone := view
	stepsAlone.Observations = nil
	if verdict, failed := fails(stepsAlone); failed {
		return verdict
	}
	// A state that is wrong now, and was wrong from the start, is only a goal not yet reached.
	verdict, failed := fails(view)
	start, known := atStart(view)
	if _, failedAtStart := fails(start); failed && known && !failedAtStart {
		return verdict
	}
	return undecided
}

// atStart returns the view before any step, and whether every subject was read then.
func atStart(view evidence.View) (start evidence.View, known bool) {
	start = view
	start.Steps = nil
	start.Observations = slices.DeleteFunc(slices.Clone(view.Observations), func(o evidence.Observation) bool { return o.After > 0 || o.Lost != "" })
	unread := func(o evidence.Observation) bool {
		return o.Lost == "" && !slices.ContainsFunc(start.Observations, func(first evidence.Observation) bool { return first.Subject == o.Subject })
	}
	return start, !slices.ContainsFunc(view.Observations, unread)
}
