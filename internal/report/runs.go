package report

import (
	"context"
	"fmt"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/summary"
)

// Queued is shown as the state of an open run that workers are to finish.
const Queued store.RunState = "queued"

// RunSummary describes a run. [DescribeRuns] leaves out Name, Previous, Changes and Criteria.
type RunSummary struct {
	ID string `json:"id"`
	// Name is "bot" for an arm's latest run and "bot~1" for the one before. It is empty for
	// a run that has been judged again, and for one on regression cases.
	Name string `json:"name,omitempty"`
	Note string `json:"note,omitempty"`
	// Commit is empty outside git. Uncommitted is true if the files differed from it.
	Commit      string         `json:"commit,omitempty"`
	Uncommitted bool           `json:"uncommitted"`
	Arm         string         `json:"arm"`
	Evaluation  string         `json:"evaluation"`
	Dataset     string         `json:"dataset"`
	Split       evidence.Split `json:"split,omitempty"`
	Sample      int            `json:"sample,omitzero"`
	Created     time.Time      `json:"created"`
	State       store.RunState `json:"state"`
	Complete    bool           `json:"complete"`
	Cases       int            `json:"cases"`
	// Rows counts the run's rows, and Executed those of them that have run.
	Rows        int            `json:"rows"`
	Executed    int            `json:"executed"`
	SpentUSD    float64        `json:"spent_usd"`
	Usage       evidence.Usage `json:"usage"`
	Reused      int            `json:"reused"`
	Fingerprint evidence.ID    `json:"fingerprint"`
	// Previous is the ID of the run before it, if there is one, and Changes says how it differs from that.
	Previous string                  `json:"previous,omitempty"`
	Changes  []summary.Change        `json:"changes"`
	Criteria []summary.CriterionRate `json:"criteria"`
	// Progress is set for a run that is open or queued.
	Progress *Progress `json:"progress,omitzero"`
	// Manifest says what was run, well enough to repeat it.
	Manifest evidence.Manifest `json:"manifest"`
}

// DescribeRuns describes some runs.
func DescribeRuns(ctx context.Context, st *results.Store, runs []store.Run) ([]RunSummary, error) {
	summaries := make([]RunSummary, len(runs))
	for i, run := range runs {
		progress, err := st.Progress(ctx, run)
		if err != nil {
			return nil, err
		}
		m := run.Manifest
		summaries[i] = RunSummary{
			ID: run.Name, Arm: m.Arm, Evaluation: m.Evaluation, Dataset: m.Dataset, Split: m.Split, Sample: m.Sample,
			Note: m.Note, Commit: m.GitSHA, Uncommitted: m.Uncommitted,
			Created: run.Created, State: run.State, Complete: run.State == store.RunComplete,
			Cases: progress.Cases, Rows: progress.Rows, Executed: progress.Executed,
			SpentUSD: run.Spent.Cost.USD(), Usage: run.Spent, Reused: run.Reused, Fingerprint: m.Fingerprint(), Manifest: m,
		}
	}
	return summaries, nil
}

// Rates returns the rates that a report on the whole run has, without the rest of it.
func Rates(ctx context.Context, st *results.Store, run store.Run, calibrations *sampling.Calibrations, purpose string) ([]summary.CriterionRate, error) {
	return results.Derive(ctx, st, "rates", []store.Run{run}, results.Filter{}, purpose, func(ctx context.Context, tables []*results.Table) (rates []summary.CriterionRate, _ error) {
		for _, c := range tables[0].Criteria {
			rate, err := sampling.RateOf(ctx, tables[0], c, calibrations)
			if err != nil {
				return nil, fmt.Errorf("measuring run %s: criterion %s: %w", run.Name, c.Name(), err)
			}
			rates = append(rates, summary.CriterionRate{Criterion: c.Name(), Instrument: instrumentOf(c), Rate: rate})
		}
		return rates, nil
	})
}

func instrumentOf(c *results.CriterionColumn) evidence.ID {
	return evidence.Hash("asked", []evidence.ID{c.Criterion.ID(), c.JudgeID})
}

// SplitSizes counts a dataset's cases in each split.
type SplitSizes struct {
	Dataset string `json:"dataset"`
	Train   int    `json:"train"`
	Dev     int    `json:"dev"`
	Test    int    `json:"test"`
	// TestReads counts the logged reads of its test cases.
	TestReads int `json:"test_reads"`
}

// CountSplits counts the cases of a stored dataset, and reads none of them.
func CountSplits(ctx context.Context, st *store.Store, name string, dataset store.Row) (SplitSizes, error) {
	sizes := SplitSizes{Dataset: name}
	var err error
	if sizes.Train, sizes.Dev, sizes.Test, err = st.CountSplits(ctx, dataset); err != nil {
		return sizes, err
	}
	sizes.TestReads, err = st.CountTestReads(ctx, name)
	return sizes, err
}
