package web

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/assay-eval/assay/internal/compare"
	"github.com/assay-eval/assay/internal/goal"
	"github.com/assay-eval/assay/internal/report/cases"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/stats"
)

func init() {
	register(feature{
		nav:   navEntry{Title: "Compare", Path: "/compare", Order: 30},
		pages: []page{{path: "/compare", template: "compare", load: loadCompare, catalog: always, keys: []string{"a", "b"}}},
		funcs: map[string]any{"difference": view.DifferenceFigure, "level": view.LevelFigure},
	})
}

// comparePage is B against A.
type comparePage struct {
	compare.Comparison
	Menus []menu
	Swap  string
	// Mismatch says why the runs cannot be compared, and Remedy is the command that mends it.
	Mismatch, Remedy string
	Lead             string
	Notes            []view.Remark
	Axis             axis
	// Focus is the criterion whose slices are shown.
	Focus     *compare.Result
	Focusable []anchor
	SliceAxis axis
	// Pairs leads to labelling pairs, if that would correct a difference.
	Pairs string
	split string
}

// chosenPair reads the parameters a and b. What they leave open is taken from
// the latest runs, and is zero if there is none to take.
func (r *request) chosenPair(latest []store.Run) (pair [2]store.Run, err error) {
	for i, name := range []string{r.FormValue("a"), r.FormValue("b")} {
		if name != "" {
			if pair[i], err = r.store.ResolveOne(r.ctx, name, r.FormValue("evaluation")); err != nil {
				return pair, err
			}
		}
	}
	for _, group := range byEvaluation(latest) {
		given := cmp.Or(pair[0].Manifest.Evaluation, pair[1].Manifest.Evaluation)
		if given == "" && len(group) < 2 || given != "" && given != group[0].Manifest.Evaluation {
			continue
		}
		for _, run := range group {
			if open := slices.IndexFunc(pair[:], sameRun(store.Run{})); open >= 0 && run.Name != pair[1-open].Name {
				pair[open] = run
			}
		}
	}
	return pair, nil
}

func loadCompare(r *request) (content, error) {
	v := content{Title: "Compare"}
	filter, err := r.filter()
	if err != nil {
		return v, err
	}
	latest, err := r.offeredRuns()
	if err != nil {
		return v, err
	}
	pair, err := r.chosenPair(latest)
	a, b := pair[0], pair[1]
	if err != nil || a.Name == "" || b.Name == "" {
		return v, err
	}
	store.Consult(r.ctx, a, b)
	names := runTitles(pair[:])
	v.Title, v.Command = names[1]+" against "+names[0], view.Command(filterFlags(filter, "compare", handle(a, latest), handle(b, latest))...)
	v.Detail = "Case by case, on dataset " + b.Manifest.Dataset
	p := &comparePage{
		Menus: []menu{runMenu("b", "B, the candidate", latest, b), runMenu("a", "A, the incumbent", latest, a), r.splitMenu()},
		Swap:  query("/compare", "a", b.Name, "b", a.Name, "split", string(filter.Split)), split: string(filter.Split),
	}
	v.Data = p
	if a.Name == b.Name {
		p.Mismatch = "choose two different runs"
		return v, nil
	}
	g := goal.SharedGoal(r.project, pair[:]...)
	compared := func(ctx context.Context, t []*results.Table) (compare.Comparison, error) {
		t = goal.Directed(g, t)
		drawn, err := compare.DrawnPairs(ctx, r.store.Store, t[0], t[1])
		if err != nil {
			return compare.Comparison{}, err
		}
		result, err := compare.Runs(t[0], t[1], compare.Options{Drawn: drawn})
		return result, invalid(err)
	}
	p.Comparison, err = results.Derive(r.ctx, r.store, "compare "+goalKey(g), pair[:], filter, readingResults, compared)
	if err != nil && statusOf(err) != http.StatusUnprocessableEntity {
		return v, err
	}
	if err != nil {
		if p.Mismatch = explain(err); isMismatch(err) {
			p.Remedy = view.Command("judge", "--arm", a.Manifest.Arm, "--arm", b.Manifest.Arm)
		}
		return v, nil
	}
	p.describe(r)
	return v, nil
}

// handle is what a command calls a run: its arm, if that means this run alone.
func handle(run store.Run, latest []store.Run) string {
	ofArm := slices.DeleteFunc(slices.Clone(latest), func(other store.Run) bool { return other.Manifest.Arm != run.Manifest.Arm })
	if len(ofArm) == 1 && ofArm[0].Name == run.Name {
		return run.Manifest.Arm
	}
	return run.Name
}

func isMismatch(err error) bool {
	_, ok := errors.AsType[*compare.MismatchError](err)
	return ok
}

func (p *comparePage) describe(r *request) {
	p.Lead, p.Notes = view.ComparisonHeadline(&p.Comparison), view.ComparisonRemarks(&p.Comparison)
	var differences []stats.Estimate
	var sliced []string
	for i, c := range p.Criteria {
		if differences = append(differences, c.Difference); c.Judged != nil {
			differences = append(differences, c.Judged.Difference)
		}
		if p.Pairs == "" && takesLabels(c.Criterion) && (c.Basis == sampling.AsJudged || c.Basis == sampling.NoBasis || c.CorrectedA != nil) {
			p.Pairs = query(link("label", p.A.Run), "versus", p.B.Run, "criterion", c.Criterion)
		}
		if len(c.Slices) > 0 {
			if sliced = append(sliced, c.Criterion); p.Focus == nil || c.Criterion == r.FormValue("slices") {
				p.Focus = new(p.Criteria[i])
			}
		}
	}
	if p.Axis = differenceAxis(differences...); p.Focus == nil {
		return
	}
	const most = 30
	p.Focus.Slices = slices.SortedStableFunc(slices.Values(p.Focus.Slices), func(a, b compare.Slice) int {
		return cmp.Compare(a.Difference.Point, b.Difference.Point)
	})[:min(len(p.Focus.Slices), most)]
	differences = nil
	for _, s := range p.Focus.Slices {
		differences = append(differences, s.Difference)
	}
	p.Focusable, p.SliceAxis = r.among("slices", p.Focus.Criterion, sliced), differenceAxis(differences...)
}

// Bar draws the deciding difference solid if labels or a check decide it, and the judge's hollow.
func (p *comparePage) Bar(result compare.Result) bar {
	switch {
	case result.Judged != nil:
		return p.Axis.Pair(result.Judged.Difference, &result.Difference)
	case result.Basis == sampling.AsJudged:
		return p.Axis.Pair(result.Difference, nil)
	}
	return p.Axis.Bar(result.Difference)
}

// Flips leads to the cases on which the runs differ.
func (p *comparePage) Flips(criterion, tag string) string {
	return query(link("runs", p.A.Run, "cases"), "with", p.B.Run, "state", string(cases.Different), "criterion", criterion, "tag", tag, "split", p.split)
}
