package report

import (
	"context"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
)

// Queued is shown as the state of an open run that workers are to finish.
const Queued store.RunState = "queued"

// RunSummary describes a run without reading its results.
type RunSummary struct {
	ID         string         `json:"id"`
	Arm        string         `json:"arm"`
	Evaluation string         `json:"evaluation"`
	Dataset    string         `json:"dataset"`
	Split      evidence.Split `json:"split,omitempty"`
	Sample     int            `json:"sample,omitzero"`
	Created    time.Time      `json:"created"`
	State      store.RunState `json:"state"`
	Complete   bool           `json:"complete"`
	Cases      int            `json:"cases"`
	// Rows counts the run's rows, and Executed those of them that have run.
	Rows        int            `json:"rows"`
	Executed    int            `json:"executed"`
	SpentUSD    float64        `json:"spent_usd"`
	Usage       evidence.Usage `json:"usage"`
	Reused      int            `json:"reused"`
	Fingerprint evidence.ID    `json:"fingerprint"`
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
			Created: run.Created, State: run.State, Complete: run.State == store.RunComplete,
			Cases: progress.Cases, Rows: progress.Rows, Executed: progress.Executed,
			SpentUSD: run.Spent.Cost.USD(), Usage: run.Spent, Reused: run.Reused, Fingerprint: m.Fingerprint(), Manifest: m,
		}
	}
	return summaries, nil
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
