package contract

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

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
	for _, r := range f.contract.Requirements {
		if !r.Consent.IsZero() {
			err := f.locate(invalid(r, "consent", errors.New("a run does not say which manifest it was checked against")))
			return nil, notice.Wrap(err).Advise("gate this with %s", notice.Observations)
		}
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
	if outdated := runner.CheckArm(ctx, at.Project, at.Store.Store, run); outdated != nil {
		return refuse("it is of older code, as %s", outdated.Why())
	}
	module, err := runner.ChangedModule(ctx, at.Project, at.Store.Store, run, m.InstrumentCode(), present.Manifest.InstrumentCode())
	if err != nil {
		return nil, err
	}
	if module != "" {
		return refuse("it is out of date, as %s has changed, which a judge or metric loads", module)
	}
	regraded, err := runner.ChangedVerdicts(ctx, at.Project, at.Store.Store, run)
	if err != nil {
		return nil, err
	}
	if regraded != "" {
		return refuse("an earlier assay gave it verdicts on %s that this one would not", regraded)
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

// signOfOlderCode says why an unversioned run may not be of today's code, if anything does.
func signOfOlderCode(ctx context.Context, at Place, run store.Run) (string, error) {
	ofArm, err := at.Store.RunsOf(ctx, run.Manifest.Arm)
	if err != nil {
		return "", err
	}
	if !slices.ContainsFunc(store.Latest(ofArm), func(latest store.Run) bool { return latest.Row == run.Row }) {
		return "the arm declares no version and has a later run", nil
	}
	if file := codeChangedSince(at.Project.Dir, run.Created); file != "" {
		return file + " changed after it began and no version: or sources: says what matters", nil
	}
	return "", nil
}

func population(split string) string {
	if split == "" {
		return "all the cases"
	}
	return "the " + split + " split"
}

var (
	codeExtensions = strings.Fields(".py .js .mjs .cjs .jsx .ts .mts .cts .tsx .go .rs .rb .java .kt .cs .php .sh .c .cc .cpp .h .swift .ex .lua .pl .r")
	notCode        = strings.Fields("node_modules venv site-packages __pycache__")
)

// codeChangedSince names a source file of the project that was written after a
// time, or none. It is the only sign of change in code that declares no version.
func codeChangedSince(dir string, since time.Time) (changed string) {
	since = since.Add(time.Millisecond) // the store rounds a run's time down
	// A folder that cannot be read is passed over: this can only add a refusal.
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		switch {
		case entry == nil || path == dir:
		case entry.IsDir() && (entry.Name()[0] == '.' || slices.Contains(notCode, entry.Name())):
			return filepath.SkipDir
		case !entry.IsDir() && slices.Contains(codeExtensions, strings.ToLower(filepath.Ext(path))):
			if info, err := entry.Info(); err == nil && info.ModTime().After(since) {
				changed, _ = filepath.Rel(dir, path)
				return filepath.SkipAll
			}
		}
		return nil
	})
	return changed
}
