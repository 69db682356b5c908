// Package testrun stores runs with chosen results, for tests of what reads them.
package testrun

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"testing"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/store"
)

// Short names for outcomes.
const (
	Pass    = evidence.Pass
	Fail    = evidence.Fail
	Unknown = evidence.Unknown
	Skipped = evidence.NotApplicable
)

// Trial is one row of a run to store.
type Trial struct {
	Input, Name, Group string
	Tags               []string
	Repeat             int
	status             evidence.ExecutionStatus
	NotRun             bool
	Latency            time.Duration
	Usage              evidence.Usage
	// Verdicts has one for each criterion; zero stores none.
	Verdicts []evidence.Outcome
	// Label is for the first criterion.
	Label evidence.Outcome
}

// NewStore returns an empty store, which is closed when the test ends.
func NewStore(tb testing.TB) *store.Store {
	tb.Helper()
	st, err := store.OpenSQLite(tb.Context(), tb.TempDir())
	testenv.Check(tb, err)
	tb.Cleanup(func() { testenv.Check(tb, st.Close()) })
	return st
}

// Judged is a criterion with a model judge and, given a sampling, labels.
func Judged(name string, sampling evidence.Sampling) evidence.GradedCriterion {
	c := evidence.GradedCriterion{
		Criterion: evidence.Criterion{Name: name}, Version: 1,
		Judge: "grader", JudgeID: evidence.Hash("judge", "grader"), Grading: evidence.Hash("grading", name),
	}
	if sampling != "" {
		c.Labels = &evidence.LabelColumn{Labeller: "human", Source: evidence.ByPerson, Sampling: sampling, Grading: evidence.Hash("labels", name)}
	}
	return c
}

// Manifest describes a run of an arm on the dataset "cases".
func Manifest(arm string, criteria ...evidence.GradedCriterion) evidence.Manifest {
	return evidence.Manifest{Arm: arm, Dataset: "cases", Evaluation: "cases", Estimator: "auto", Criteria: criteria}
}

// PutRun stores a finished run as the runner would.
func PutRun(tb testing.TB, st *store.Store, m evidence.Manifest, trials iter.Seq[Trial]) store.Run {
	tb.Helper()
	run := store.Run{Name: "run-" + m.Arm, Manifest: m, State: store.RunComplete}
	testenv.Check(tb, st.Write(func(tx *store.Tx) error {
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

func putTrial(tx *store.Tx, run store.Run, t Trial, gradings map[evidence.ID]store.Row) error {
	item := store.EncodeItem(evidence.Item{Name: t.Name, Case: evidence.Case{Input: evidence.Text(t.Input)}, Group: t.Group, Tags: t.Tags})
	refs, err := tx.PutItems(&item)
	ref := refs[0]
	at := store.Place{Case: ref.Case, Slot: int64(t.Repeat)}
	if err != nil || t.NotRun {
		return errors.Join(err, tx.PutRunRow(run.Row, at, ref.Item, 0))
	}
	execution, _, err := tx.PutExecution(run.Behaviour, ref.Case, int64(t.Repeat), store.EncodeExecution(evidence.Execution{
		Repeat: t.Repeat, Latency: cmp.Or(t.Latency, evidence.NoLatency), Usage: t.Usage,
		Trace: evidence.Trace{
			Case: item.CaseID, Execution: cmp.Or(t.status, evidence.Completed), Capture: evidence.CaptureComplete,
			Steps: []evidence.Step{{Kind: evidence.StepUser, Text: t.Input}, {Kind: evidence.StepAssistant, Text: "answer to " + t.Input}},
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
	for i, outcome := range t.Verdicts {
		put(run.Manifest.Criteria[i].Grading, outcome)
	}
	if t.Label != 0 {
		put(run.Manifest.Criteria[0].Labels.Grading, t.Label)
	}
	return errors.Join(err, tx.PutRunRow(run.Row, at, ref.Item, execution))
}

// Batch is so many independent trials with one verdict and label.
type Batch struct {
	N              int
	Verdict, Label evidence.Outcome
	Status         evidence.ExecutionStatus
}

// Batches yields the trials of each batch in turn.
func Batches(list ...Batch) iter.Seq[Trial] {
	var trials []Trial
	for _, b := range list {
		for range b.N {
			trials = append(trials, Trial{Input: fmt.Sprint("question ", len(trials)), Verdicts: []evidence.Outcome{b.Verdict}, Label: b.Label, status: b.Status})
		}
	}
	return slices.Values(trials)
}

// Outcomes lists a trial's verdicts.
func Outcomes(list ...evidence.Outcome) []evidence.Outcome { return list }
