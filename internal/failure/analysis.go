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
	"slices"

	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/review"
	"github.com/assay-eval/assay/internal/store"
)

// Analysis is what a project knows of its failures at one moment. It serves one
// operation, and is not safe for concurrent use.
type Analysis struct {
	Modes []*Mode

	project *project.Project
	store   *results.Store
	// runs are newest first, without those of regression datasets.
	runs     []store.Run
	reviews  []review.Entry
	codebook *codebook
	found    incidents
	// judged is set once found has the traces that only judges failed.
	judged  bool
	drawnOn []store.Run
}

// Open reads a project's reviews, notes on labels, codes and failure modes.
func Open(ctx context.Context, p *project.Project, st *results.Store) (a *Analysis, err error) {
	a = &Analysis{project: p, store: st}
	runs, err := st.Runs(ctx)
	if err != nil {
		return nil, err
	}
	for _, run := range runs {
		if !run.Manifest.IsRegression() {
			a.runs = append(a.runs, run)
		}
	}
	if a.Modes, err = loadModes(p.Dir); err != nil {
		return nil, err
	}
	if a.codebook, err = readCodebook(ctx, st.Store); err != nil {
		return nil, err
	}
	if a.reviews, err = review.List(ctx, st, a.runs, review.Query{}); err != nil {
		return nil, err
	}
	a.addReviewed()
	if err := a.addLabelled(ctx); err != nil {
		return nil, err
	}
	if err := a.addCoded(ctx); err != nil {
		return nil, err
	}
	_, err = a.Refresh(ctx)
	return a, err
}

// DrawnOn returns the runs whose verdicts have been read so far.
func (a *Analysis) DrawnOn() []store.Run { return a.drawnOn }

func (a *Analysis) drawOn(run store.Run) {
	if !slices.ContainsFunc(a.drawnOn, func(other store.Run) bool { return other.Row == run.Row }) {
		a.drawnOn = append(a.drawnOn, run)
	}
}

// latest returns each arm's latest run of each evaluation, in the project's order of arms.
func (a *Analysis) latest() []store.Run {
	// A run against a label set judges the same traces as the arm's usual run.
	runs := slices.DeleteFunc(store.Latest(a.runs), func(run store.Run) bool { return run.Manifest.LabelSet != nil })
	place := func(run store.Run) int {
		if i := slices.Index(a.project.Arms.Names(), run.Manifest.Arm); i >= 0 {
			return i
		}
		return len(a.project.Arms)
	}
	slices.SortStableFunc(runs, func(x, y store.Run) int { return place(x) - place(y) })
	return runs
}

func (a *Analysis) run(name string) (store.Run, bool) {
	i := slices.IndexFunc(a.runs, func(run store.Run) bool { return run.Name == name })
	if i < 0 {
		return store.Run{}, false
	}
	return a.runs[i], true
}
