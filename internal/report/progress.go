package report

import (
	"context"
	"slices"

	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/notice"
)

// Activity says why a run is not complete.
type Activity string

// The activities.
const (
	// Running is a run that some process is working on.
	Running Activity = "running"
	// WithWorkers is a run that workers are to finish.
	WithWorkers Activity = "queued"
	// InBatch is a run whose calls wait in a provider's batch, to be collected.
	InBatch Activity = "in_batch"
	// Interrupted is a run that was cut short, and that nothing will finish unasked.
	Interrupted Activity = "interrupted"
	// EndedWithErrors is a run that tried everything.
	EndedWithErrors Activity = "incomplete"
)

// Progress says how far a run that is not complete has come.
type Progress struct {
	Activity Activity `json:"activity"`
	// Total counts its executions, Ran those on which the application has run, and
	// Finished those that also have every verdict and metric.
	Total    int `json:"total"`
	Ran      int `json:"ran"`
	Finished int `json:"finished"`
	// Repeated is true if a case has several executions.
	Repeated bool `json:"-"`
	// Finish is what completes the run.
	Finish notice.Action `json:"-"`
}

// IsLive reports whether the run will go on by itself.
func (p Progress) IsLive() bool { return p.Activity == Running || p.Activity == WithWorkers }

// ProgressOf counts a run's executions as its report does. It leaves Activity to the caller.
func ProgressOf(ctx context.Context, st *results.Store, run store.Run) (Progress, error) {
	t, err := st.Whole(ctx, run)
	if err != nil {
		return Progress{}, err
	}
	p := Progress{Finish: finishing(t)}
	for cluster := range t.Clusters() {
		for rows := range t.Executions(cluster) {
			p.Total++
			if t.Rows[rows[0]].ExecutionRow != 0 {
				p.Ran++
			}
			if !slices.ContainsFunc(rows, func(row int32) bool { return !t.Finished(int(row)) }) {
				p.Finished++
			}
		}
	}
	p.Repeated = p.Total > t.CaseCount()
	return p, nil
}
