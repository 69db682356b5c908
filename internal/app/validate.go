package app

import (
	"context"
	"errors"
	"os"

	"github.com/assay-eval/assay/internal/contract"
	"github.com/assay-eval/assay/internal/failure"
	"github.com/assay-eval/assay/internal/goal"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// projectChecks run, all of them, on a project that loads. Each joins an error
// for every fault, and makes no call.
var projectChecks = []func(context.Context, *project.Project) error{
	runner.Check,
	contract.Validate,
	failure.Check,
}

// Validation is what is wrong with a project, if anything.
type Validation struct {
	Faults []*Fault
	// Notes are worth knowing, and are no faults.
	Notes []string
	// Arms and Evaluations say what the project expands to.
	Arms, Evaluations []string
}

// Fault is an error with its place in a file, as far as that is known.
type Fault = yamlfile.Error

// Valid reports whether the project has no fault.
func (v Validation) Valid() bool { return len(v.Faults) == 0 }

// Validate checks the project and every data file. It needs no key and calls nothing.
// A fault in the project is part of the result, and no error.
func (a *App) Validate(ctx context.Context) (Validation, error) {
	p, faults := a.Project()
	if errors.Is(faults, project.ErrNotFound) {
		return Validation{}, faults
	}
	if faults != nil {
		return Validation{Faults: yamlfile.Faults(faults)}, nil
	}
	for _, check := range projectChecks {
		faults = errors.Join(faults, check(ctx, p))
	}
	faults = withBadRows(p, faults)
	runs, err := a.runsToValidate(ctx, p)
	if err != nil {
		return Validation{}, err
	}
	notes, goalFaults := goal.Validate(p, runs)
	return Validation{
		Faults: yamlfile.Faults(p.Locate(errors.Join(faults, goalFaults))),
		Notes:  notes, Arms: p.Arms.Names(), Evaluations: p.Evaluations.Names(),
	}, ctx.Err()
}

// runsToValidate makes no store, and reaches a server only for a project with goals.
func (a *App) runsToValidate(ctx context.Context, p *project.Project) ([]Run, error) {
	_, missing := os.Stat(p.Path(store.Folder))
	if p.Database == "" && missing != nil || p.Database != "" && len(p.Goals) == 0 {
		return nil, nil //nolint:nilerr // with no store there are no runs
	}
	st, err := OpenStore(ctx, a.location(p))
	if err != nil {
		return nil, err
	}
	runs, err := st.Runs(ctx)
	return runs, errors.Join(err, st.Close())
}
