package results

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/store"
)

// scanResults fills the columns of the run's criteria and metrics.
func (t *Table) scanResults(ctx context.Context, st *store.Store) error {
	reader := newResultReader(st, t)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, c := range t.Criteria {
		group.Go(func() error { return reader.readVerdicts(ctx, c) })
		group.Go(func() error { return reader.readLabelColumn(ctx, c) })
	}
	for i, graded := range t.Run.Manifest.Metrics {
		m := t.Metrics[len(builtins)+i]
		m.Pending = slices.Repeat([]bool{true}, len(t.Rows))
		group.Go(func() error {
			return reader.read(ctx, graded.Grading, func(row int, r *result) {
				m.Pending[row] = false
				if r.Score.Valid {
					m.Values.set(row, len(t.Rows), r.Score.Float64)
				}
			})
		})
	}
	return group.Wait()
}

// resultReader matches stored results to the rows of a table.
type resultReader struct {
	store *store.Store
	table *Table
	// places lists the rows that have run, in the order of the results' key.
	places []place
}

type place struct {
	execution, item int64
	row             int32
}

func comparePlaces(a, b place) int {
	if a.execution != b.execution {
		return cmp.Compare(a.execution, b.execution)
	}
	return cmp.Compare(a.item, b.item)
}

func newResultReader(st *store.Store, t *Table) resultReader {
	places := make([]place, 0, len(t.Rows))
	for i, row := range t.Rows {
		if row.ExecutionRow != 0 {
			places = append(places, place{int64(row.ExecutionRow), int64(row.ItemRow), int32(i)})
		}
	}
	slices.SortFunc(places, comparePlaces)
	return resultReader{st, t, places}
}

type result struct {
	grading store.Row
	store.ResultRow
}

// read visits the table's results under one grading.
func (r resultReader) read(ctx context.Context, id evidence.ID, visit func(row int, r *result)) error {
	grading, err := r.store.Grading(ctx, id)
	if errors.Is(err, store.ErrNotFound) || len(r.places) == 0 {
		return nil
	}
	if err != nil {
		return err
	}
	// A scan is quicker than a look-up for each row, unless it is mostly of other runs.
	rows := r.store.RunResults(ctx, grading, r.table.Run.Row)
	if first, last := r.places[0].execution, r.places[len(r.places)-1].execution; last-first < 2*int64(len(r.places)) {
		rows = r.store.ResultsBetween(ctx, grading, store.Row(first), store.Row(last))
	}
	cell, next := result{grading: grading}, 0
	for stored, err := range rows {
		if err != nil {
			return err
		}
		cell.ResultRow = stored
		at := place{execution: stored.Execution, item: stored.Item}
		found := next < len(r.places) && comparePlaces(r.places[next], at) == 0
		if !found {
			next, found = slices.BinarySearchFunc(r.places, at, comparePlaces)
		}
		if found {
			visit(int(r.places[next].row), &cell)
			next++
		}
	}
	return nil
}

func (r resultReader) readVerdicts(ctx context.Context, c *CriterionColumn) error {
	rows := len(r.table.Rows)
	c.Outcomes = make([]evidence.Outcome, rows)
	return r.read(ctx, c.Grading, func(row int, r *result) {
		c.Outcomes[row], c.GradingRow = evidence.Outcome(r.Outcome), r.grading
		if r.Score.Valid {
			c.Probability.set(row, rows, r.Score.Float64)
		}
		if r.Cost > 0 {
			c.JudgeCost.setAmount(row, rows, r.Cost, 1)
		}
		if r.LatencyUS > 0 {
			c.JudgeLatency.setAmount(row, rows, r.LatencyUS, 1)
		}
	})
}

func (r resultReader) readLabelColumn(ctx context.Context, c *CriterionColumn) error {
	column := c.GradedCriterion.Labels
	if column == nil {
		return nil
	}
	c.RecordedLabels = make([]evidence.Outcome, len(r.table.Rows))
	return r.read(ctx, column.Grading, func(row int, r *result) {
		if label := evidence.Outcome(r.Outcome); estimate.Answered(label) {
			c.RecordedLabels[row] = label
		}
	})
}

// ReadOutcomes returns the verdicts that another grading has on the table's rows.
func (t *Table) ReadOutcomes(ctx context.Context, st *store.Store, grading evidence.ID) ([]evidence.Outcome, error) {
	c := &CriterionColumn{GradedCriterion: evidence.GradedCriterion{Grading: grading}}
	err := newResultReader(st, t).readVerdicts(ctx, c)
	return c.Outcomes, err
}
