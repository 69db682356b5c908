package label

import (
	"context"
	"errors"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/store"
)

// commonDrawing extends every criterion's sample by the same traces. Its draws and holds are
// stored in one transaction, since a labeller waits for each. Its queues must be locked.
type commonDrawing struct {
	sample  *commonSample
	request commonRequest
	// drawings and wanted have an entry for each criterion.
	drawings []*drawing
	wanted   [][]task
	// rows are those with something to ask, if nobody else holds it.
	rows []sheetRow
}

func (c *commonSample) newDrawing(r commonRequest) *commonDrawing {
	d := &commonDrawing{sample: c, request: r, wanted: make([][]task, len(c.queues))}
	for _, q := range c.queues {
		d.drawings = append(d.drawings, q.newDrawing(Random, r.By.source()))
	}
	return d
}

// take draws one of the first side's rows for every criterion, and notes what there is to ask of it.
func (d *commonDrawing) take(ctx context.Context, row int32) error {
	queues := d.sample.queues
	var taken []sheetRow
	at := map[[2]int32]int{}
	for column, q := range queues {
		slot, applies := d.sample.slots[column][row]
		if !applies {
			continue
		}
		if slot.Draw == nil {
			share := float64(d.drawings[column].strata[slot.stratum].Size) / float64(q.design.Size())
			err := d.drawings[column].takeSlot(ctx, slot.stratum, slot.Slot, share)
			if errors.Is(err, store.ErrForgotten) {
				continue
			}
			if err != nil {
				return err
			}
		}
		for _, t := range q.tasksOf(slot.Slot) {
			trace := [2]int32{int32(t.side), slot.Rows[t.side]}
			if _, listed := at[trace]; !listed {
				at[trace] = len(taken)
				taken = append(taken, sheetRow{row: t.row, cells: make([]layoutCell, len(queues))})
			}
			wanted := !d.request.asked[t.key] && q.wants(d.request.Request, t)
			if wanted {
				d.request.asked[t.key], d.wanted[column] = true, append(d.wanted[column], t)
			}
			taken[at[trace]].cells[column] = layoutCell{t.key, t.place, wanted}
		}
	}
	d.rows = append(d.rows, slices.DeleteFunc(taken, asksNothing)...)
	return nil
}

func asksNothing(row sheetRow) bool {
	return !slices.ContainsFunc(row.cells, func(cell layoutCell) bool { return cell.Asked })
}

// commit stores the draws and returns the rows that the labeller may have. If that
// fails, or taking them did, it leaves their slots undrawn.
func (d *commonDrawing) commit(err error) ([]sheetRow, error) {
	var granted map[evidence.ID]bool
	if err == nil {
		err = d.sample.queues[0].store.Write(func(tx *store.Tx) (err error) {
			granted, err = d.put(tx)
			return err
		})
	}
	for _, drawing := range d.drawings {
		drawing.finish(err == nil)
	}
	if err != nil {
		return nil, err
	}
	for _, drawing := range d.drawings {
		drawing.queue.enqueue(drawing.slots)
	}
	for _, row := range d.rows {
		for i, cell := range row.cells {
			row.cells[i].Asked = cell.Asked && granted[cell.Key]
		}
	}
	return slices.DeleteFunc(d.rows, asksNothing), nil
}

// put returns the keys of the tasks that it could reserve.
func (d *commonDrawing) put(tx *store.Tx) (map[evidence.ID]bool, error) {
	granted := map[evidence.ID]bool{}
	for column, drawing := range d.drawings {
		if err := drawing.put(tx); err != nil {
			return nil, err
		}
		got, err := drawing.queue.reserveIn(tx, d.request.Request, d.wanted[column])
		if err != nil {
			return nil, err
		}
		for _, t := range got {
			granted[t.key] = true
		}
	}
	return granted, nil
}
