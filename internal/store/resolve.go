package store

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/assay-eval/assay/internal/text/shell"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// Latest keeps the first run of each arm and evaluation from runs that are
// newest first, and returns them oldest first. It leaves out regression runs.
func Latest(runs []Run) []Run {
	seen := map[[2]string]bool{}
	var latest []Run
	for _, run := range runs {
		if key := [2]string{run.Manifest.Arm, run.Manifest.Evaluation}; !seen[key] && !run.Manifest.IsRegression() {
			seen[key] = true
			latest = append(latest, run)
		}
	}
	slices.Reverse(latest)
	return latest
}

// OfArms leaves out the runs of arms that were renamed or removed, unless there are no others.
func OfArms(runs []Run, arms []string) []Run {
	gone := func(run Run) bool { return !slices.Contains(arms, run.Manifest.Arm) }
	if present := slices.DeleteFunc(slices.Clone(runs), gone); len(present) > 0 {
		return present
	}
	return runs
}

// OfEvaluation keeps the runs of an evaluation. With none named, it leaves out the
// runs against a label set, unless there are no others.
func OfEvaluation(runs []Run, evaluation string) []Run {
	if evaluation != "" {
		return slices.DeleteFunc(runs, func(run Run) bool { return run.Manifest.Evaluation != evaluation })
	}
	if usual := slices.DeleteFunc(slices.Clone(runs), func(run Run) bool { return run.Manifest.LabelSet != nil }); len(usual) > 0 {
		return usual
	}
	return runs
}

// Resolve finds what a user means by a name: an arm's latest run of each
// evaluation, or else one run. An evaluation that is not empty narrows an arm's runs.
func (s *Store) Resolve(ctx context.Context, armOrRun, evaluation string) ([]Run, error) {
	runs, err := s.RunsOf(ctx, armOrRun)
	if err != nil {
		return nil, err
	}
	if runs = Latest(runs); len(runs) > 0 {
		runs = OfEvaluation(runs, evaluation)
		if len(runs) == 0 {
			return nil, fmt.Errorf("a run of %q on %q was %w: make one with %s", armOrRun, evaluation, ErrNotFound, shell.Command("eval", "--arm", armOrRun))
		}
		Consult(ctx, runs...)
		return runs, nil
	}
	run, err := s.Run(ctx, armOrRun)
	if err == nil {
		Consult(ctx, run)
	}
	if !errors.Is(err, ErrNotFound) {
		return []Run{run}, err
	}
	arms, err := Collect(s.Query(ctx, `SELECT DISTINCT arm FROM runs`), ScanOne[string])
	if err != nil {
		return nil, err
	}
	return nil, fmt.Errorf("a run of %q was %w%s: assay eval makes runs, and assay runs lists them",
		armOrRun, ErrNotFound, yamlfile.Nearest(armOrRun, arms))
}

// ResolveOne is [Store.Resolve] for a command that takes exactly one run.
func (s *Store) ResolveOne(ctx context.Context, armOrRun, evaluation string) (Run, error) {
	runs, err := s.Resolve(ctx, armOrRun, evaluation)
	if err != nil {
		return Run{}, err
	}
	if len(runs) > 1 {
		return Run{}, fmt.Errorf("%q has runs of several evaluations, such as %q and %q: choose one with --evaluation",
			armOrRun, runs[0].Manifest.Evaluation, runs[1].Manifest.Evaluation)
	}
	return runs[0], nil
}

// Choose resolves several names, or with none returns each arm's latest runs.
func (s *Store) Choose(ctx context.Context, names []string, evaluation string) (runs []Run, err error) {
	for _, name := range names {
		found, err := s.Resolve(ctx, name, evaluation)
		if err != nil {
			return nil, err
		}
		for _, run := range found {
			if !slices.ContainsFunc(runs, func(other Run) bool { return other.Row == run.Row }) {
				runs = append(runs, run)
			}
		}
	}
	if len(runs) > 0 {
		return runs, nil
	}
	if runs, err = s.Runs(ctx); err != nil {
		return nil, err
	}
	if runs = Latest(runs); len(runs) == 0 {
		return nil, errors.New("there are no runs yet: make one with assay eval")
	}
	runs = OfArms(OfEvaluation(runs, evaluation), s.arms)
	if len(runs) == 0 {
		return nil, fmt.Errorf("no run is of the evaluation %q: assay runs lists them", evaluation)
	}
	Consult(ctx, runs...)
	return runs, nil
}
