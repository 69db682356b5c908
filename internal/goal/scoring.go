package goal

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/compare"
	"github.com/assay-eval/assay/internal/dataset"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// Kind says what a group's arms are scored against.
type Kind string

// The kinds, most trusted first. A label set that was not promoted has no tier.
const (
	Gold     Kind = "gold"
	Silver   Kind = "silver"
	Judge    Kind = "judge"
	LabelSet Kind = "labels"
)

var kinds = []Kind{Gold, Silver, Judge, LabelSet}

// Scoring is what some runs were scored against.
type Scoring struct {
	// Name is the kind with what it is of, as in labels/DATASET/SET.
	Name string `json:"name"`
	Kind Kind   `json:"kind"`
	// LabelSet is nil for a judge and for a dataset's own references.
	LabelSet   *evidence.LabelSet `json:"label_set"`
	Evaluation string             `json:"evaluation"`
	Split      evidence.Split     `json:"split,omitempty"`
}

// scoredRuns is runs that were scored alike, so that they can be ranked.
type scoredRuns struct {
	Scoring
	tables []*results.Table
}

func (scored scoredRuns) runs() (runs []store.Run) {
	for _, t := range scored.tables {
		runs = append(runs, t.Run)
	}
	return runs
}

// tableOf returns the table of an arm, or nil.
func (scored scoredRuns) tableOf(arm string) *results.Table {
	if i := slices.IndexFunc(scored.tables, func(t *results.Table) bool { return t.Run.Manifest.Arm == arm }); i >= 0 {
		return scored.tables[i]
	}
	return nil
}

// takes reports whether a table was scored as these runs were.
func (scored scoredRuns) takes(t *results.Table, name string) bool {
	m := t.Run.Manifest
	return m.Evaluation == scored.Evaluation && m.Split == scored.Split && compare.Alike(scored.tables[0], t, name)
}

// byScoring sorts runs by how a goal's measure was taken: the most trusted first, and
// then the largest. Unmeasured names the arms that have no run with the measure.
func (ev *Evaluator) byScoring(ctx context.Context, goal *project.Goal, runs []store.Run) (scorings []scoredRuns, unmeasured []string, _ error) {
	if err := ev.checkMeasured(goal); err != nil && ev.past == nil { // the past may measure what the project no longer has
		return nil, nil, ev.project.Locate(yamlfile.At(err, "goals", goal.ID))
	}
	ev.read = append(ev.read, runs...)
	tables, err := ev.tables(ctx, ev.inProjectOrder(runs))
	if err != nil {
		return nil, nil, err
	}
	name := goal.Success.Measure
	for _, t := range tables {
		if i := slices.IndexFunc(scorings, func(scored scoredRuns) bool { return scored.takes(t, name) }); i >= 0 {
			scorings[i].tables = append(scorings[i].tables, t)
		} else if compare.Measures(t, name) {
			scoring, err := ev.scoringOf(ctx, t.Run.Manifest, name)
			if err != nil {
				return nil, nil, err
			}
			scorings = append(scorings, scoredRuns{scoring, []*results.Table{t}})
		}
	}
	for _, t := range tables {
		arm := t.Run.Manifest.Arm
		if !slices.Contains(unmeasured, arm) && !slices.ContainsFunc(scorings, func(scored scoredRuns) bool { return scored.tableOf(arm) != nil }) {
			unmeasured = append(unmeasured, arm)
		}
	}
	slices.SortStableFunc(scorings, func(a, b scoredRuns) int {
		return cmp.Or(slices.Index(kinds, a.Kind)-slices.Index(kinds, b.Kind), len(b.tables)-len(a.tables))
	})
	return scorings, unmeasured, nil
}

// inProjectOrder settles ties as the comparing commands do.
func (ev *Evaluator) inProjectOrder(runs []store.Run) []store.Run {
	places := map[string]int{}
	for i, name := range ev.project.Arms.Names() {
		places[name] = i - len(ev.project.Arms)
	}
	return slices.SortedStableFunc(slices.Values(runs), func(a, b store.Run) int { return places[a.Manifest.Arm] - places[b.Manifest.Arm] })
}

// scoringOf says what a stored run was scored against on a measure.
func (ev *Evaluator) scoringOf(ctx context.Context, m evidence.Manifest, name string) (Scoring, error) {
	summary, err := dataset.SummaryOf(ctx, ev.store.Store, m.DatasetDigest)
	if errors.Is(err, store.ErrNotFound) { // a baseline's dataset need not be in this store
		err = nil
	}
	return ev.scoring(m, name, summary.Present&(evidence.FieldReference|evidence.FieldRelevant) != 0), err
}

// scoring takes a dataset's own references for gold, unless a judge that is no
// exact check stands between them and the result.
func (ev *Evaluator) scoring(m evidence.Manifest, name string, hasReferences bool) Scoring {
	s := Scoring{Kind: Judge, LabelSet: m.LabelSet, Evaluation: m.Evaluation, Split: m.Split}
	if m.LabelSet != nil {
		s.Kind = LabelSet
		for _, set := range ev.sets {
			if set.Dataset == m.Dataset && set.LabelSet == *m.LabelSet && set.Reference != nil {
				s.Kind = Kind(set.Reference.Tier)
			}
		}
		s.Name = string(s.Kind) + "/" + m.Dataset + "/" + m.LabelSet.Name
		return s
	}
	for _, c := range m.Criteria {
		if (c.Criterion.Name == name || name == evidence.All && c.Judge != "") && !c.Exact {
			s.Name = "judge/" + cmp.Or(c.Judge, "labels")
			return s
		}
	}
	s.Name = "judge/" + name
	if hasReferences {
		s.Kind, s.Name = Gold, "gold/"+m.Dataset
	}
	return s
}
