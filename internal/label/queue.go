// Package label collects blind labels and says what they show about judges.
//
// [Open] gives a run's [Queue], [Queue.Next] hands out blind items, and
// [Answer] and [Undo] record what a labeller says of them. A queue chooses only
// the stratum: each was shuffled once when its frame was frozen, so the labels
// are a random sample however queues are mixed and whenever labelling stops.
package label

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/stats"
)

// Order is the rule by which a queue chooses strata.
type Order string

// The orders. The zero Order is Default.
const (
	// Default needs the fewest labels for most judges.
	Default Order = "default"
	// Random gives every trace the same chance.
	Random Order = sampling.UniformQueue
	// Uncertain favours verdicts of low confidence.
	Uncertain Order = "uncertain"
	// Disagreement favours verdicts that another judge contradicts.
	Disagreement Order = "disagreement"
)

// Orders lists the orders, for a menu.
func Orders() []Order { return []Order{Default, Random, Uncertain, Disagreement} }

func (o Order) rule() stats.Queue {
	switch o {
	case Random:
		return stats.RandomQueue
	case Uncertain, Disagreement:
		return stats.FlaggedQueue
	default:
		return stats.DefaultQueue
	}
}

// Options say what to label.
type Options struct {
	Run store.Run
	// Versus, if set, makes it a queue of pairs for a corrected comparison: both
	// runs' outputs for each drawn case, handed out apart like any others.
	Versus *store.Run
	// Criterion may be empty if only one could need labels.
	Criterion string
	// SecondOpinion, if set, gives another judge's verdict on each row of the table.
	SecondOpinion func(*results.Table, *results.CriterionColumn) ([]evidence.Outcome, error)
}

// Queue hands out the traces of a run's sample. Opening one reads the whole
// run, so keep it: it serves any number of labellers, concurrently, and stays
// right while other processes label too.
type Queue struct {
	store   *store.Store
	options Options

	mu     sync.Mutex
	design *sampling.Design
	frozen bool
	// drawn counts each stratum's draws, and undrawn is where to look for its next.
	drawn, undrawn []int
	// tasks are in the order of handing out.
	tasks []task
	asked map[evidence.ID]bool
}

// task is one question for a labeller. Equal outputs make one task.
type task struct {
	key  evidence.ID
	side int
	row  results.Row
	// place is the first draw that asks it.
	place store.DrawPlace
}

// Open reads a run's sample, and logs the read of its test cases. It stores
// nothing else until items are drawn. Neither its errors nor the queue's name an arm.
func Open(ctx context.Context, st *results.Store, options Options) (*Queue, error) {
	runs := []store.Run{options.Run}
	if options.Versus != nil {
		runs = append(runs, *options.Versus)
	}
	var tables []*results.Table
	var criterion evidence.Criterion
	for i, run := range runs {
		if run.Manifest.IsRegression() {
			return nil, notice.Errorf(notice.Refused, "this run's cases were chosen for having failed, so they are no sample: label a run of the whole dataset")
		}
		t, err := st.Load(ctx, run, results.Filter{}, "label")
		if err != nil {
			return nil, err
		}
		c, err := column(t, cmp.Or(criterion.Name, options.Criterion), "the run")
		if err != nil {
			return nil, err
		}
		if i > 0 && c.Criterion != criterion {
			return nil, notice.Errorf(notice.Mismatch, "the runs were asked different versions of %s", criterion.Name).
				Advise("judge both again with %s", notice.Judge)
		}
		tables, criterion = append(tables, t), c.Criterion
	}
	design, err := sampling.NewDesign(ctx, st.Store, criterion.Name, tables...)
	if err != nil {
		return nil, err
	}
	q := &Queue{store: st.Store, options: options, design: design, asked: map[evidence.ID]bool{}}
	q.adoptStrata()
	return q, nil
}

// Column finds the criterion to label. Without a name, that is the only one, or
// the only one that is not an exact check.
func Column(t *results.Table, name string) (*results.CriterionColumn, error) {
	return column(t, name, "the run of "+t.Run.Manifest.Arm)
}

// column is [Column], with the words by which its errors call the run.
func column(t *results.Table, name, run string) (*results.CriterionColumn, error) {
	var names, inexact []string
	for _, c := range t.Criteria {
		if len(c.Parts) > 0 || c.Name() == evidence.Expectations {
			continue
		}
		names = append(names, c.Name())
		if !c.Exact {
			inexact = append(inexact, c.Name())
		}
	}
	switch {
	case len(names) == 0:
		return nil, notice.Errorf(notice.Refused, "%s has no criterion to label", run).
			Advise("add one with a question to assay.yaml, then run %s", notice.Judge)
	case slices.Contains(names, name):
		return t.Criterion(name), nil
	case name != "":
		return nil, notice.Errorf(notice.InvalidRequest, "%s has no criterion %q that takes labels%s: it has %q", run, name, yamlfile.Nearest(name, names), names)
	case len(inexact) == 1:
		return t.Criterion(inexact[0]), nil
	case len(names) == 1:
		return t.Criterion(names[0]), nil
	}
	return nil, notice.Errorf(notice.Ambiguous, "several criteria take labels").Advise("choose one of the criteria %q with %s", names, notice.Criterion)
}

// Criterion is the question that the queue asks.
func (q *Queue) Criterion() evidence.Criterion { return q.design.Criterion() }

// adoptStrata takes in the strata that the design has gained, with their draws.
func (q *Queue) adoptStrata() {
	var slots []*sampling.Slot
	for _, stratum := range q.design.Strata[len(q.drawn):] {
		before := len(slots)
		for i := range stratum.Slots {
			if stratum.Slots[i].Draw != nil {
				slots = append(slots, &stratum.Slots[i])
			}
		}
		q.drawn, q.undrawn = append(q.drawn, len(slots)-before), append(q.undrawn, 0)
	}
	slices.SortStableFunc(slots, func(a, b *sampling.Slot) int { return cmp.Compare(a.Position, b.Position) })
	q.enqueue(slots)
}
