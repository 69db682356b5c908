package judge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/tmpl"
)

// When is a criterion's condition. A nil When always holds.
type When struct{ test *condition }

// NewWhen compiles a condition. It returns nil for an empty one.
func NewWhen(source string) (when *When, err error) {
	if source == "" {
		return when, nil
	}
	test, err := newCondition(source, "")
	return &When{test}, err
}

// String returns the condition as it was written.
func (w *When) String() string {
	if w == nil {
		return ""
	}
	return w.test.expr.String()
}

// Needs returns the evidence that the condition reads.
func (w *When) Needs() evidence.Fields {
	if w == nil {
		return evidence.Fields{}
	}
	return w.test.needs
}

// AsksAbout returns the kinds of activity that could change the condition.
func (w *When) AsksAbout() evidence.Activity {
	if w == nil {
		return evidence.Activity{}
	}
	return w.test.expr.AsksAbout()
}

// Holds reports whether the criterion applies. If that rests on what was not
// seen, the error is an [UnseenError].
func (w *When) Holds(view evidence.View) (bool, error) {
	if w == nil {
		return true, nil
	}
	expr, vars := w.test.expr, viewVars(view, w.test.needs)
	hidden := expr.HiddenIn(view)
	if err := w.lostReading(view, vars); err != nil {
		return false, UnseenError{err}
	}
	if !expr.Whole(hidden) {
		return w.test.settled(view, vars, hidden)
	}
	holds, err := expr.Bool(vars)
	if err != nil {
		return false, fmt.Errorf("when: %w", err)
	}
	return holds, nil
}

// lostReading reports an observation that the condition reads and that was lost.
func (w *When) lostReading(view evidence.View, vars tmpl.Vars) error {
	readings, _ := vars["observations"].(map[string]any)
	for _, o := range slices.Backward(view.Observations) {
		read := slices.ContainsFunc(w.test.expr.Variables(), func(name string) bool {
			return strings.HasPrefix(name+".", "observations."+o.Subject+".")
		})
		if o.Lost != "" && read && readings[o.Subject] == nil {
			return errors.New(o.Gap() + " was lost")
		}
	}
	return nil
}

// UnseenError says why a condition cannot be told from what was seen.
type UnseenError struct{ error }

// Rule answers a criterion for one execution. The judge is nil for a criterion
// that only labels answer. An application that failed gets FAIL, unless the item
// alone shows that the criterion does not apply.
func Rule(ctx context.Context, when *When, judge *Adapter, criterion evidence.Criterion, view evidence.View, status evidence.ExecutionStatus) (evidence.Verdict, error) {
	if status == evidence.Interrupted && view.Facts.Has(evidence.FactOutage) {
		return ruleOnInterruption(ctx, when, judge, criterion, view), nil
	}
	if status.Failed() {
		view.Facts |= evidence.FactFailed
	}
	applies, err := when.Holds(view)
	_, unseen := errors.AsType[UnseenError](err)
	switch {
	case unseen && status.Failed():
		return ruleOnFailure(ctx, judge, criterion, view, status)
	case unseen:
		return unknown("cannot tell whether when holds, as %v", err), nil
	case err != nil:
		return evidence.Verdict{}, err
	case !applies:
		return evidence.Verdict{Outcome: evidence.NotApplicable}, nil
	case status.Failed():
		return ruleOnFailure(ctx, judge, criterion, view, status)
	case judge == nil:
		return evidence.Verdict{Outcome: evidence.Unknown}, nil
	}
	return judge.Judge(ctx, criterion, view)
}

// ruleOnFailure fails an application that failed, since silence would pass every
// check on what must not be said. If a check finds a violation in the steps that
// were seen, that is the reason. No model or function is asked.
func ruleOnFailure(ctx context.Context, judge *Adapter, criterion evidence.Criterion, view evidence.View, status evidence.ExecutionStatus) (evidence.Verdict, error) {
	failure := "the application " + strings.ReplaceAll(string(status), "_", " ")
	if judge != nil {
		verdict, err := judge.Judge(ctx, criterion, view)
		if err != nil {
			return evidence.Verdict{}, err
		}
		if verdict.Outcome == evidence.Fail {
			verdict.Reason, verdict.Violation = verdict.Reason+"; then "+failure, true
			return verdict, nil
		}
	}
	verdict := evidence.Verdict{Outcome: evidence.Fail, Reason: failure}
	for i, step := range view.Steps {
		if step.Kind == evidence.StepError {
			verdict.Step = i + 1
		}
	}
	return verdict, nil
}
