package failure

import (
	"context"
	"errors"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/report/cases"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/notice"
)

const (
	// leastExamples is what it takes to have compared executions.
	leastExamples = 2
	mostExamples  = 5
	mostContrasts = 3
)

// chooseTraces sets a mode's examples and contrasts.
func (a *Analysis) chooseTraces(ctx context.Context, m *Mode, d Definition) error {
	examples, err := a.Find(ctx, d.Examples...)
	if err != nil {
		return err
	}
	if len(examples) == 0 && len(m.Examples) < leastExamples {
		examples = varied(a.IncidentsOf(m), mostExamples)
	}
	if len(examples) > 0 {
		m.Examples = nil
	}
	for _, in := range examples {
		m.Examples = append(m.Examples, in.At(in.Notes[0]))
	}
	if len(d.Contrasts) == 0 && len(m.Contrasts) > 0 {
		return nil
	}
	passing, err := a.passing(ctx, a.IncidentsOf(m))
	if err != nil {
		return err
	}
	m.Contrasts = nil
	for _, name := range d.Contrasts {
		i := slices.IndexFunc(passing, func(c contrast) bool { return namesTrace(name, c.Trace) })
		if i < 0 {
			return notice.Errorf(notice.InvalidRequest, "%q is not a passing trace of train or dev: give six or more digits of the ID of one that a review passed", name)
		}
		m.Contrasts = append(m.Contrasts, passing[i].Link)
	}
	if len(d.Contrasts) == 0 {
		for _, c := range passing[:min(mostContrasts, len(passing))] {
			m.Contrasts = append(m.Contrasts, c.Link)
		}
	}
	return nil
}

// varied returns the first n incidents, taking one of each case before any second.
func varied(list []*Incident, n int) []*Incident {
	seen := map[evidence.ID]bool{}
	var firsts, others []*Incident
	for _, in := range list {
		if seen[in.Case] {
			others = append(others, in)
		} else {
			firsts, seen[in.Case] = append(firsts, in), true
		}
	}
	return append(firsts, others...)[:min(n, len(list))]
}

// contrast is a passing trace.
type contrast struct {
	Link
	split     evidence.Split
	execution store.Row
	// distance is least for a reviewed trace of one of the incidents' own cases.
	distance int
}

// passing returns the train and dev traces that a review passed, or else every
// judge did, those most like the incidents first.
func (a *Analysis) passing(ctx context.Context, like []*Incident) (found []contrast, err error) {
	cases, evaluations := map[int64]bool{}, map[string]bool{}
	for _, in := range like {
		run, _ := a.run(in.Run)
		cases[in.Case.Key()], evaluations[run.Manifest.Evaluation] = true, true
	}
	seen := map[evidence.ID]bool{}
	add := func(c contrast, of int64) {
		if !cases[of] {
			c.distance += 2
		}
		if a.found.byTrace[c.Trace] == nil && !seen[c.Trace] {
			found, seen[c.Trace] = append(found, c), true
		}
	}
	for _, r := range a.reviews {
		if r.Verdict == evidence.ReviewPass {
			add(contrast{Link: Link{Trace: r.Trace, Run: r.Run, Arm: r.Arm}, split: r.Split, execution: r.ExecutionRow}, r.Case.Key())
		}
	}
	for _, run := range a.latest() {
		if !evaluations[run.Manifest.Evaluation] {
			continue
		}
		t, rows, err := a.passedRows(ctx, run, cases)
		if err != nil {
			return nil, err
		}
		for _, at := range rows {
			row := t.Rows[at]
			execution, err := a.store.Execution(ctx, row.ExecutionRow)
			if errors.Is(err, store.ErrForgotten) {
				continue
			} else if err != nil {
				return nil, err
			}
			if trace := execution.Trace.ID(); !a.found.reviewed[trace] {
				add(contrast{Link{Trace: trace, Run: run.Name, Arm: run.Manifest.Arm}, row.Split, row.ExecutionRow, 1}, row.Case)
			}
		}
	}
	slices.SortStableFunc(found, func(x, y contrast) int { return x.distance - y.distance })
	return found, nil
}

// mostPassed bounds the unreviewed traces of a run that are read as contrasts.
const mostPassed = 100

// passedRows returns some of a run's passing train and dev rows, those of the given cases first.
func (a *Analysis) passedRows(ctx context.Context, run store.Run, list map[int64]bool) (*results.Table, []int32, error) {
	t, _, err := cases.ReadRun(ctx, a.store, run, results.Filter{}, "contrast")
	if err != nil || len(t.Criteria) == 0 {
		return nil, nil, err
	}
	rows, err := cases.Select(t, cases.Query{States: []cases.State{cases.Passed}})
	var same, others []int32
	for _, at := range rows {
		switch row := t.Rows[at]; {
		case row.Split == evidence.Test:
		case list[row.Case]:
			same = append(same, at)
		default:
			others = append(others, at)
		}
	}
	rows = slices.Concat(same, others)
	return t, rows[:min(mostPassed, len(rows))], err
}
