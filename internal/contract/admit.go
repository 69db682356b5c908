package contract

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/notice"
)

// admit binds the contract, and refuses a run that does not describe the arm as
// it is now under the contract's policy.
func (f *File) admit(ctx context.Context, at Place, run store.Run) (*candidate, error) {
	m := run.Manifest
	// reordering is set once it is known why the judges are not those of the run.
	var reordering string
	refuse := func(format string, args ...any) (*candidate, error) {
		again := notice.Eval.With(notice.Arm, m.Arm)
		if len(at.Project.Evaluations) > 1 {
			again = again.With(notice.Evaluation, cmp.Or(f.Evaluation, m.Evaluation))
		}
		return nil, notice.Errorf(notice.OutOfDate, "run %s of %q cannot be gated: %s.%s", run.Name, m.Arm, fmt.Sprintf(format, args...), reordering).
			Advise("Evaluate it again with %s", again)
	}
	if f.Evaluation != "" && f.Evaluation != m.Evaluation {
		return refuse("it is of the evaluation %s, and the contract's is %s", m.Evaluation, f.Evaluation)
	}
	if err := f.checkMetrics(at.Project, m.Evaluation); err != nil {
		return nil, err
	}
	if err := f.refuseConsent(); err != nil {
		return nil, err
	}
	lock, err := f.Lock()
	if err != nil {
		return nil, err
	}
	deleted, err := at.Store.CountForgotten(ctx, run)
	if err != nil {
		return nil, err
	}
	if deleted > 0 {
		return refuse("evidence deleted for %d of its cases", deleted)
	}
	arm := m.Arm
	if _, declared := at.Project.Arms.Get(arm); !declared && m.Recorded {
		arm = "" // an import has no configuration to drift from
	}
	present, err := runner.Describe(ctx, at.Project, at.Store.Store, arm, m.Evaluation)
	if err != nil {
		return nil, err
	}
	prices := f.prices(at.Project, lock)
	policy := policyOf(present.Manifest, prices)
	switch changed := policyOf(m, prices).differences(policy); {
	case m.Split != policy.Split:
		return refuse("it covers %s, and the contract is about %s", population(string(m.Split)), population(string(policy.Split)))
	case changed != "":
		reordering = runner.ExplainReordering(present.Manifest.ReorderedSince(m))
		return refuse("it is out of date, as %s has changed", changed)
	}
	outdated, err := whyOutdated(ctx, at, run, present.Manifest)
	if err != nil {
		return nil, err
	}
	if outdated != "" {
		return refuse("%s", outdated)
	}

	c := &candidate{Place: at, frozen: lock != nil, needs: present.Needs}
	if present.Unversioned {
		switch sign, err := signOfOlderCode(ctx, at, run); {
		case err != nil:
			return nil, err
		case sign != "":
			return refuse("it may be of older code, as %s", sign)
		}
		what := "A judge or a metric"
		if !present.Manifest.Versioned {
			what = "The arm"
		}
		c.notices = append(c.notices, notice.New(notice.Unversioned, m.Arm,
			"%s declares no version: or sources:, so assay cannot prove that this run is of the code you ship.", what))
	}
	if c.bound, err = f.bind(at.Project, present, prices); err != nil {
		return nil, err
	}
	return c, f.refuseDrift(ctx, at.Store.Store, lock, c.bound)
}

// refuseConsent fails on a requirement about consent, which no run can answer.
func (f *File) refuseConsent() error {
	for _, r := range f.contract.Requirements {
		if !r.Consent.IsZero() {
			err := f.locate(invalid(r, "consent", errors.New("a run does not say which manifest it was checked against")))
			return notice.Wrap(err).Advise("gate this with %s", notice.Observations)
		}
	}
	return nil
}

func population(split string) string {
	if split == "" {
		return "all the cases"
	}
	return "the " + split + " split"
}
