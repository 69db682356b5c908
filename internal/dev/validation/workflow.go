package main

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"github.com/assay-eval/assay/stats"
)

// runsInProject is how many criteria a workflow's project has. Each has its own truth,
// verdicts and labels, and so is a run of its own at a small part of a project's cost.
const runsInProject = 5

// workflow is something that users do, played through package app in new projects.
// It tests the choice of evidence and estimator, where a [suite] tests the estimator.
type workflow struct {
	name string
	play func(*simulation)
}

func workflows() []workflow {
	return slices.Concat(rateWorkflows(), differenceWorkflows())
}

// target bounds how often something happens, in percent of the runs.
type target struct {
	least, most float64
}

var (
	coverageTarget     = target{floor, 100}
	falseVerdictTarget = target{0, 5}
	powerTarget        = target{80, 100}
)

func (t target) String() string {
	if t.least == 0 {
		return fmt.Sprintf("at most %g", t.most)
	}
	return fmt.Sprintf("at least %g", t.least)
}

// tally counts how often one thing happened in a workflow's runs.
type tally struct {
	what   string
	target target
	// Of the runs, some were answered, and in some of those it happened.
	runs, answered, happened int
	widths                   float64
}

func (t tally) percent() float64 { return 100 * float64(t.happened) / float64(t.answered) }

// met reports whether the target holds, give or take some points. Refusing
// to answer more than a tenth of the runs is a miss too.
func (t tally) met(slack float64) bool {
	return 10*t.answered >= 9*t.runs && t.target.least-slack <= t.percent() && t.percent() <= t.target.most+slack
}

func (t tally) String() string {
	return fmt.Sprintf("%s in %d of %d answered runs, out of %d; want %s%%", t.what, t.happened, t.answered, t.runs, t.target)
}

func (t tally) row(workflow string) string {
	measured, width := percent(t.percent()), ""
	if !t.met(0) {
		measured += " (missed)"
	}
	if t.widths > 0 {
		width = percent(100 * t.widths / float64(t.answered))
	}
	return row(workflow, t.what, strconv.Itoa(t.answered), measured, t.target.String(), width)
}

// tallies are in the order in which they were first counted.
type tallies []tally

func (all *tallies) add(t tally) {
	i := slices.IndexFunc(*all, func(other tally) bool { return other.what == t.what })
	if i < 0 {
		*all = append(*all, t)
		return
	}
	sum := &(*all)[i]
	sum.runs += t.runs
	sum.answered += t.answered
	sum.happened += t.happened
	sum.widths += t.widths
}

// count notes whether something happened in a run.
func (all *tallies) count(what string, goal target, happened bool) {
	all.add(tally{what: what, target: goal, runs: 1, answered: 1, happened: indicator(happened)})
}

// cover notes whether a run's interval holds the truth. It is nil if none was given.
func (all *tallies) cover(what string, e *stats.Estimate, truth float64) {
	t := tally{what: what + " covers", target: coverageTarget, runs: 1}
	if e != nil && e.Defined() {
		t.answered, t.happened, t.widths = 1, indicator(e.Contains(truth)), e.Width()
	}
	all.add(t)
}

// run plays the workflow in some projects, which have their own seeds.
func (w workflow) run(ctx context.Context, projects int, seed uint64) tallies {
	played := make([]tallies, projects)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range played {
		group.Go(func() error {
			s := &simulation{ctx: ctx, random: newRandom(fmt.Sprint(w.name, "/", i), seed)}
			defer s.close()
			w.play(s)
			played[i] = s.tallies
			return nil
		})
	}
	_ = group.Wait() // no project returns an error
	var all tallies
	for _, t := range slices.Concat(played...) {
		all.add(t)
	}
	return all
}
