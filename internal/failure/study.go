// Package failure turns failed traces into knowledge that can be used again.
//
// Each link of the chain is a thing of its own, and a person makes each step:
// an [Incident] gets codes, codes that recur become a [Mode], a confirmed mode
// becomes a criterion, and only applying that criterion to a run gives a
// [Prevalence], on which a [Finding] can rest. Discovery reads train and dev
// only and is no random sample, so it yields counts and never a rate.
package failure

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/review"
	"github.com/assay-eval/assay/internal/store"
)

// ErrRefused is matched by the error for a request that breaks a rule or names
// nothing, as against a fault of the store or the disk.
var ErrRefused = errors.New("refused")

type refusal struct{ error }

// Is matches [ErrRefused].
func (refusal) Is(target error) bool { return target == ErrRefused }

func refuse(format string, args ...any) error { return refusal{fmt.Errorf(format, args...)} }

// Analysis is what a project knows of its failures at one moment. It serves one
// command or page, and is not safe for concurrent use.
type Analysis struct {
	Modes []*Mode

	project *project.Project
	store   *results.Store
	// runs are newest first, without those of regression datasets.
	runs    []store.Run
	reviews []review.Entry
	book    *book
	found   incidents
	// judged is set once found has the traces that only judges failed.
	judged bool
}

// Open reads a project's reviews, codes and failure modes.
func Open(ctx context.Context, p *project.Project, st *results.Store) (s *Analysis, err error) {
	s = &Analysis{project: p, store: st}
	runs, err := st.Runs(ctx)
	if err != nil {
		return nil, err
	}
	for _, run := range runs {
		if !run.Manifest.IsRegression() {
			s.runs = append(s.runs, run)
		}
	}
	if s.Modes, err = loadModes(p.Dir); err != nil {
		return nil, err
	}
	if s.book, err = readBook(ctx, st.Store); err != nil {
		return nil, err
	}
	if s.reviews, err = review.List(ctx, st, s.runs, review.Query{}); err != nil {
		return nil, err
	}
	s.addReviewed()
	return s, s.addCoded(ctx)
}

// latest returns each arm's latest run of each evaluation, in the project's order of arms.
func (s *Analysis) latest() []store.Run {
	// A run against a label set judges the same traces as the arm's usual run.
	runs := slices.DeleteFunc(store.Latest(s.runs), func(run store.Run) bool { return run.Manifest.LabelSet != nil })
	place := func(run store.Run) int {
		if i := slices.Index(s.project.Arms.Names(), run.Manifest.Arm); i >= 0 {
			return i
		}
		return len(s.project.Arms)
	}
	slices.SortStableFunc(runs, func(a, b store.Run) int { return place(a) - place(b) })
	return runs
}

func (s *Analysis) run(name string) (store.Run, bool) {
	i := slices.IndexFunc(s.runs, func(run store.Run) bool { return run.Name == name })
	if i < 0 {
		return store.Run{}, false
	}
	return s.runs[i], true
}
