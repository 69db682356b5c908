// Package goal turns runs into recommendations, and records what a person
// decided: goals, rounds, promotions and label sets.
//
// The gate says who is eligible, a goal's strategy recommends, and a person
// promotes. Every test is made by package compare.
package goal

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/assay-eval/assay/internal/baseline"
	"github.com/assay-eval/assay/internal/compare"
	"github.com/assay-eval/assay/internal/dataset"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/store"
)

// Evaluator is a project's evidence and decisions as they stood when it was opened.
// It serves one command or page, and is not safe for concurrent use.
type Evaluator struct {
	project *project.Project
	store   *results.Store
	purpose string

	// runs are newest first, and baselines oldest first.
	runs      []store.Run
	baselines []*baseline.Baseline
	sets      []*dataset.AnswerSet
	loaded    map[string]*results.Table
	// read holds the runs that have stood for their arms.
	read []store.Run
	// past is the closed round as of which it reads, or nil for the present.
	past *project.Round
}

// Open reads what there is to decide on. Reads of the test
// split are logged under the purpose.
func Open(ctx context.Context, p *project.Project, st *results.Store, purpose string) (*Evaluator, error) {
	ev := &Evaluator{project: p, store: st, purpose: purpose, loaded: map[string]*results.Table{}}
	var faults [3]error
	ev.runs, faults[0] = st.Runs(ctx)
	ev.baselines, faults[1] = baseline.List(p.Dir)
	ev.sets, faults[2] = dataset.AnswerSets(p.Dir)
	return ev, errors.Join(faults[:]...)
}

// RunsRead returns the runs that have stood for their arms in an answer so far.
func (ev *Evaluator) RunsRead() []store.Run { return ev.read }

// tables loads runs in parallel, each once.
func (ev *Evaluator) tables(ctx context.Context, runs []store.Run) ([]*results.Table, error) {
	tables := make([]*results.Table, len(runs))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, run := range runs {
		tables[i] = ev.loaded[run.Name]
		if tables[i] != nil {
			continue
		}
		group.Go(func() (err error) {
			tables[i], err = ev.store.Load(ctx, run, results.Filter{}, ev.purpose)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for _, t := range tables {
		ev.loaded[t.Run.Name] = t
	}
	return tables, nil
}

// baselineTable reads a baseline's results from its file.
func (ev *Evaluator) baselineTable(ctx context.Context, b *baseline.Baseline) (*results.Table, error) {
	return results.Keep(ctx, ev.store, "baseline "+b.Checksum.String()+b.Name, nil, func(ctx context.Context) (*results.Table, error) {
		// The run itself has the labels made since it was promoted.
		switch run, err := ev.store.Run(ctx, b.Run); {
		case err == nil:
			return ev.store.Load(ctx, run, results.Filter{}, "baseline")
		case !errors.Is(err, store.ErrNotFound):
			return nil, err
		}
		snapshot, err := b.Load()
		if err != nil {
			return nil, err
		}
		return snapshot.Table, sampling.AddLaterLabels(ctx, ev.store.Store, snapshot.Table)
	})
}

// newestBaseline returns the last promoted of those that fit, or nil.
func (ev *Evaluator) newestBaseline(fits func(*baseline.Baseline) bool) *baseline.Baseline {
	for _, b := range slices.Backward(ev.baselines) {
		if fits(b) {
			return b
		}
	}
	return nil
}

// baselineOf returns a goal's present baseline on a dataset, or nil.
func (ev *Evaluator) baselineOf(goal, dataset string) *baseline.Baseline {
	return ev.newestBaseline(func(b *baseline.Baseline) bool { return b.Goal == goal && b.Manifest.Dataset == dataset })
}

// GoalOf returns the goal that a run competes for. The goal is no part of what was
// measured, so an arm that names one later brings its stored runs along.
func GoalOf(p *project.Project, run store.Run) string {
	arm, _ := p.Arms.Get(run.Manifest.Arm)
	return cmp.Or(arm.Goal, run.Manifest.Goal)
}

func (ev *Evaluator) formatOf(run store.Run) string {
	arm, _ := ev.project.Arms.Get(run.Manifest.Arm)
	return cmp.Or(run.Manifest.Format, arm.Format)
}

// MeasureOf returns the measure that decides a goal. A guard keeps its measure's
// own direction.
func MeasureOf(goal *project.Goal) compare.Measure {
	if !goal.Ranks() {
		return compare.Measure{Name: goal.Success.Measure}
	}
	return compare.Measure{Name: goal.Success.Measure, Better: compare.Direction(goal.Success.Direction)}
}

func today() string { return time.Now().UTC().Format(time.DateOnly) }
