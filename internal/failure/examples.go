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

// chooseExamples sets those of the next version of a mode. Other codes bring other
// examples, unless the definition chooses them itself.
func (a *Analysis) chooseExamples(ctx context.Context, was, next *Mode, d Definition) error {
	chosen, err := a.Find(ctx, d.Examples...)
	if err != nil {
		return err
	}
	coded := a.IncidentsOf(&Mode{ModeKeys: ModeKeys{Codes: next.Codes}})
	recoded := !slices.Equal(was.Codes, next.Codes)
	if d.Whole && recoded {
		// The form offered the examples of the codes that the mode had then.
		if sameIncidents(chosen, a.ExamplesOf(was)) {
			chosen = nil
		}
		chosen = slices.DeleteFunc(chosen, func(in *Incident) bool { return !slices.Contains(coded, in) })
	} else if d.Whole && len(chosen) < min(leastExamples, len(coded)) {
		return notice.Errorf(notice.InvalidRequest, "one incident is not a pattern: choose at least %d examples", leastExamples)
	}
	if len(chosen) == 0 && (recoded || d.Whole || !next.Confirmable()) {
		chosen, next.Examples = varied(coded, mostExamples), nil
	}
	if len(chosen) == 0 || sameIncidents(chosen, a.ExamplesOf(next)) && len(chosen) == len(next.Examples) {
		return nil
	}
	next.Examples = nil
	for _, in := range chosen {
		if reason := a.whyNoExample(next, in.Trace); reason != "" {
			return notice.Errorf(notice.InvalidRequest, "incident %s cannot be an example, as %s: choose another", in.ID, reason)
		}
		next.Examples = append(next.Examples, in.At(in.Notes[0]))
	}
	return nil
}

func sameIncidents(some, others []*Incident) bool {
	return len(some) == len(others) && !slices.ContainsFunc(some, func(in *Incident) bool { return !slices.Contains(others, in) })
}

// chooseContrasts sets a mode's contrasts. Those that it has may be kept, wherever they came from.
func (a *Analysis) chooseContrasts(ctx context.Context, m *Mode, d Definition) error {
	if len(d.Contrasts) == 0 && !d.Whole {
		if len(m.Contrasts) > 0 {
			return nil
		}
		return a.refillContrasts(ctx, m, mostContrasts)
	}
	offered, err := a.contrastsFor(ctx, m)
	if err != nil {
		return err
	}
	m.Contrasts = nil
	for _, name := range d.Contrasts {
		i := slices.IndexFunc(offered, func(l Link) bool { return namesTrace(name, l.Trace) })
		if i < 0 {
			return notice.Errorf(notice.InvalidRequest, "%q is not a passing trace of train or dev: give six or more digits of the ID of one that a review passed", name)
		}
		m.Contrasts = append(m.Contrasts, offered[i])
	}
	return nil
}

// contrastsFor returns a mode's contrasts, and then the other passing traces.
func (a *Analysis) contrastsFor(ctx context.Context, m *Mode) ([]Link, error) {
	links := slices.Clone(m.Contrasts)
	passing, err := a.passing(ctx, a.IncidentsOf(m))
	for _, c := range passing {
		if !linksTo(m.Contrasts, c.Trace) {
			links = append(links, c.Link)
		}
	}
	return links, err
}

// Candidates are the traces that a mode has as examples and contrasts, and then some that it could have.
type Candidates struct {
	Examples  []*Incident
	Contrasts []Link
}

// mostOffered bounds the candidates of each kind that a mode does not have.
const mostOffered = 20

// Candidates returns what a mode's examples and contrasts can be chosen from.
func (a *Analysis) Candidates(ctx context.Context, m *Mode) (Candidates, error) {
	others := slices.DeleteFunc(a.IncidentsOf(m), func(in *Incident) bool { return linksTo(m.Examples, in.Trace) })
	examples := append(a.ExamplesOf(m), varied(others, mostOffered)...)
	contrasts, err := a.contrastsFor(ctx, m)
	if err != nil {
		return Candidates{}, err
	}
	return Candidates{examples, contrasts[:min(len(contrasts), len(m.Contrasts)+mostOffered)]}, a.Detail(ctx, examples)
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
