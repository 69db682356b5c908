package app

import (
	"cmp"
	"context"
	"slices"

	"github.com/assay-eval/assay/internal/baseline"
	"github.com/assay-eval/assay/internal/store"
)

// PairRequest names A and B. Either may be empty.
type PairRequest struct {
	A, B string
	// Evaluation narrows the runs of an arm, and those that are chosen for an empty name.
	Evaluation string
}

// Pair is two runs to compare, A first.
type Pair struct {
	// Runs are zero where there is none to choose. One that is only in a baseline's file has no Row.
	Runs [2]Run
	// Selection names them for [App.Compare], by their arms where that means the same runs.
	Selection Selection
}

// ChoosePair completes a pair from the latest runs of one evaluation, for a front end
// that shows a comparison before the user has named both sides.
func (a *App) ChoosePair(ctx context.Context, request PairRequest) (Pair, error) {
	p, st, err := a.open(ctx)
	if err != nil {
		return Pair{}, err
	}
	names := [2]string{request.A, request.B}
	given := slices.DeleteFunc(slices.Compact([]string{request.A, request.B}), func(name string) bool { return name == "" })
	named, err := a.sidesNamed(ctx, given, request.Evaluation, nil)
	if err != nil {
		return Pair{}, err
	}
	var pair Pair
	for i, name := range names {
		if at := slices.Index(given, name); at >= 0 {
			pair.Runs[i] = named[at].run
		}
	}
	runs, err := st.Runs(ctx)
	if err != nil {
		return Pair{}, err
	}
	latest := store.Latest(runs)
	offered := inArmOrder(p.Arms.Names(), store.OfEvaluation(slices.Clone(latest), request.Evaluation))
	pair.complete(offered)
	all := historiesOf(runs)
	pair.completeFromHistory(offered, all)
	pair.Selection = pair.selection(names, request.Evaluation, latest, all)
	return pair, nil
}

// inArmOrder keeps the runs of the project's arms, in its order.
func inArmOrder(arms []string, runs []Run) []Run {
	return slices.SortedStableFunc(slices.Values(store.OfArms(runs, arms)), func(x, y Run) int {
		return slices.Index(arms, x.Manifest.Arm) - slices.Index(arms, y.Manifest.Arm)
	})
}

// complete fills the empty sides from the other side's evaluation, or else from the
// first evaluation that has two runs.
func (p *Pair) complete(offered []Run) {
	for _, run := range offered {
		open := slices.IndexFunc(p.Runs[:], func(chosen Run) bool { return chosen.Name == "" })
		if open < 0 {
			return
		}
		isPeer := func(other Run) bool {
			return other.Name != run.Name && other.Manifest.Evaluation == run.Manifest.Evaluation
		}
		if other := p.Runs[1-open]; isPeer(other) || other.Name == "" && slices.ContainsFunc(offered, isPeer) {
			p.Runs[open] = run
		}
	}
}

// completeFromHistory sets a run against the one before it, where no other arm has run.
func (p *Pair) completeFromHistory(offered []Run, all histories) {
	if p.Runs[0].Name != "" || len(offered) == 0 {
		return
	}
	later := p.Runs[1]
	if later.Name == "" {
		later = offered[0]
	}
	if previous, found := all.of(later).before(later, 1); found {
		p.Runs = [2]Run{previous, later}
	}
}

// selection keeps the name of a baseline, and calls any other run by its place in its
// arm's history, as in bot or bot~1. It names the evaluation if an arm has runs of several.
func (p *Pair) selection(names [2]string, evaluation string, latest []Run, all histories) Selection {
	s := Selection{Evaluation: evaluation}
	for i, run := range p.Runs {
		m, name := run.Manifest, cmp.Or(names[i], run.Name)
		place := slices.IndexFunc(all.of(run), func(other Run) bool { return other.Name == run.Name })
		shared := m.Evaluation == p.Runs[1-i].Manifest.Evaluation && cmp.Or(evaluation, m.Evaluation) == m.Evaluation
		if place >= 0 && shared && !baseline.IsName(name) {
			name = all.of(run).nameAt(place)
			if slices.ContainsFunc(latest, func(other Run) bool { return other.Manifest.Arm == m.Arm && other.Manifest.Evaluation != m.Evaluation }) {
				s.Evaluation = m.Evaluation
			}
		}
		s.Names = append(s.Names, name)
	}
	return s
}
