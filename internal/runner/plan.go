package runner

import (
	"context"
	"iter"

	"github.com/assay-eval/assay/internal/store"
)

// sources returns the rows that the run should have, with the executions that
// are already stored. Before the run is stored, planning reads these.
func (j *Job) sources() []store.RowSource {
	manifest := j.Run.Manifest
	switch {
	case j.recording != nil:
		return []store.RowSource{store.RowsOfImport(j.recording.Row, j.selection)}
	case manifest.Recorded, manifest.StoppedEarly && j.earlier != nil:
		return []store.RowSource{store.UnforgottenRowsOfRun(j.earlier.Row)}
	}
	var earlier store.Row
	if j.earlier != nil {
		earlier = j.earlier.Row
	}
	sources := make([]store.RowSource, manifest.Repeats)
	for repeat := range sources {
		sources[repeat] = store.RowsOfRepeat(j.selection, j.Run.Behaviour, repeat, earlier)
	}
	return sources
}

// stored returns the rows of the run once it has begun.
func (j *Job) stored() store.RowSource { return store.RowsOfRun(j.Run.Row) }

// fill stores the run's rows. Doing it again links the executions made since.
func (j *Job) fill(tx *store.Tx) error {
	for _, source := range j.sources() {
		if err := tx.FillRun(j.Run.Row, source); err != nil {
			return err
		}
	}
	return nil
}

// count returns how many rows are pending, and how many of those have no execution.
func (j *Job) count(ctx context.Context, sources ...store.RowSource) (pending, unrun int, err error) {
	for _, source := range sources {
		rows, lacking, err := j.runner.store.CountPending(ctx, source, j.gradings)
		if err != nil {
			return 0, 0, err
		}
		pending, unrun = pending+rows, unrun+lacking
	}
	return pending, unrun, nil
}

// Unit is one execution to make if it is missing, and to grade for each item
// of its case.
type Unit struct {
	store.Place

	execution store.Row
	items     []pendingItem
	// stop is an outage that ends the run once the unit has been graded.
	stop error
}

type pendingItem struct {
	row store.Row
	// body is the item's JSON, which is decoded by the goroutine that needs it.
	body []byte
	// graded says which of the job's graders already have a result.
	graded []bool
}

// A page of the plan is read at once, so that no read stays open while the
// database is being written.
const (
	pageRows  = 512
	pageBytes = 4 << 20
)

// Units yields the work that is left on the run.
func (j *Job) Units(ctx context.Context) iter.Seq2[Unit, error] { return j.unitsIn(ctx, j.stored()) }

func (j *Job) unitsIn(ctx context.Context, source store.RowSource) iter.Seq2[Unit, error] {
	return func(yield func(Unit, error) bool) {
		var unit Unit
		after := Unit{items: []pendingItem{{}}}
		for {
			page, err := j.page(ctx, source, after)
			if err != nil {
				yield(Unit{}, err)
				return
			}
			if len(page) == 0 {
				break
			}
			for _, row := range page {
				if row.Case == unit.Case && row.Slot == unit.Slot {
					unit.items = append(unit.items, row.items...)
					continue
				}
				if unit.items != nil && !yield(unit, nil) {
					return
				}
				unit = row
			}
			after = page[len(page)-1]
		}
		if unit.items != nil {
			yield(unit, nil)
		}
	}
}

// page returns the next pending rows, each as a unit of one item.
func (j *Job) page(ctx context.Context, source store.RowSource, after Unit) (page []Unit, err error) {
	size := 0
	for row, err := range j.runner.store.PendingRows(ctx, source, j.gradings, after.Place, after.items[0].row, pageRows) {
		if err != nil {
			return nil, err
		}
		page = append(page, Unit{Place: row.Place, execution: row.Execution, items: []pendingItem{{row.Item, row.Body, row.Graded}}})
		size += len(row.Body)
		if size > pageBytes {
			break
		}
	}
	return page, nil
}
