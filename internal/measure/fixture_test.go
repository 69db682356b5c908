package measure

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/store"
)

const (
	pass    = evidence.Pass
	fail    = evidence.Fail
	unknown = evidence.Unknown
	skipped = evidence.NotApplicable
)

// trial is one row of a run to store.
type trial struct {
	input, name, group string
	tags               []string
	repeat             int
	status             evidence.ExecutionStatus
	notRun             bool
	latency            time.Duration
	usage              evidence.Usage
	// verdicts has one for each criterion; zero stores none.
	verdicts []evidence.Outcome
	// label is for the first criterion.
	label evidence.Outcome
}

func newStore(tb testing.TB) *store.Store {
	tb.Helper()
	st, err := store.OpenSQLite(tb.Context(), tb.TempDir())
	must(tb, err)
	tb.Cleanup(func() { must(tb, st.Close()) })
	return st
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// judged is a criterion with a model judge and, given a sampling, labels.
func judged(name string, sampling evidence.Sampling) evidence.GradedCriterion {
	c := evidence.GradedCriterion{
		Criterion: evidence.Criterion{Name: name}, Version: 1,
		Judge: "grader", JudgeID: evidence.Hash("judge", "grader"), Grading: evidence.Hash("grading", name),
	}
	if sampling != "" {
		c.Labels = &evidence.LabelColumn{Labeller: "human", Source: evidence.ByPerson, Sampling: sampling, Grading: evidence.Hash("labels", name)}
	}
	return c
}

func manifest(arm string, criteria ...evidence.GradedCriterion) evidence.Manifest {
	return evidence.Manifest{Arm: arm, Dataset: "cases", Evaluation: "cases", Estimator: "auto", Criteria: criteria}
}

// putRun stores a finished run as the runner would.
func putRun(tb testing.TB, st *store.Store, m evidence.Manifest, trials iter.Seq[trial]) store.Run {
	tb.Helper()
	run := store.Run{Name: "run-" + m.Arm, Manifest: m, State: store.RunComplete}
	must(tb, st.Write(func(tx *store.Tx) error {
		behaviour, err := tx.PutBehaviour(evidence.Hash("behaviour", m.Arm), "")
		run.Behaviour = behaviour.Row
		if err = errors.Join(err, tx.PutRun(&run)); err != nil {
			return err
		}
		gradings := map[evidence.ID]store.Row{}
		for t := range trials {
			if err := putTrial(tx, run, t, gradings); err != nil {
				return err
			}
		}
		return nil
	}))
	return run
}

func putTrial(tx *store.Tx, run store.Run, t trial, gradings map[evidence.ID]store.Row) error {
	item := store.EncodeItem(evidence.Item{Name: t.name, Case: evidence.Case{Input: evidence.Text(t.input)}, Group: t.group, Tags: t.tags})
	refs, err := tx.PutItems(&item)
	ref := refs[0]
	const plan = `INSERT INTO run_rows (run, case_id, slot, item, execution) VALUES ($1, $2, $3, $4, $5)`
	if err != nil || t.notRun {
		return errors.Join(err, tx.Exec(plan, run.Row, ref.Case, t.repeat, ref.Item, nil))
	}
	execution, _, err := tx.PutExecution(run.Behaviour, ref.Case, int64(t.repeat), store.EncodeExecution(evidence.Execution{
		Repeat: t.repeat, Latency: cmp.Or(t.latency, evidence.NoLatency), Usage: t.usage,
		Trace: evidence.Trace{
			Case: item.CaseID, Execution: cmp.Or(t.status, evidence.Completed), Capture: evidence.CaptureComplete,
			Steps: []evidence.Step{{Kind: evidence.StepUser, Text: t.input}, {Kind: evidence.StepAssistant, Text: "answer to " + t.input}},
		},
	}))
	put := func(grading evidence.ID, outcome evidence.Outcome) {
		if err == nil && gradings[grading] == 0 {
			gradings[grading], err = tx.PutGrading(grading)
		}
		if err == nil && outcome != 0 {
			_, err = tx.PutResult(store.Result{Grading: gradings[grading], Execution: execution, Item: ref.Item, Outcome: outcome})
		}
	}
	for i, outcome := range t.verdicts {
		put(run.Manifest.Criteria[i].Grading, outcome)
	}
	if t.label != 0 {
		put(run.Manifest.Criteria[0].Labels.Grading, t.label)
	}
	return errors.Join(err, tx.Exec(plan, run.Row, ref.Case, t.repeat, ref.Item, execution))
}

// batch is so many independent trials with one verdict and label.
type batch struct {
	n              int
	verdict, label evidence.Outcome
	status         evidence.ExecutionStatus
}

func batches(list ...batch) iter.Seq[trial] {
	var trials []trial
	for _, b := range list {
		for range b.n {
			trials = append(trials, trial{input: fmt.Sprint("question ", len(trials)), verdicts: []evidence.Outcome{b.verdict}, label: b.label, status: b.status})
		}
	}
	return slices.Values(trials)
}

func outcomes(list ...evidence.Outcome) []evidence.Outcome { return list }

func reportOn(tb testing.TB, st *Store, run store.Run) RunReport {
	tb.Helper()
	report, err := NewReport(tb.Context(), st, []store.Run{run}, Options{})
	must(tb, err)
	return report.Runs[0]
}

func near(tb testing.TB, what string, got, want float64) {
	tb.Helper()
	if !(math.Abs(got-want) < 1e-4) {
		tb.Errorf("%s = %.6f, want %.6f", what, got, want)
	}
}
