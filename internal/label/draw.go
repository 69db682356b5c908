package label

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/stats"
)

// batch is the least number of tasks that are drawn and shuffled together, so
// that the order in which they come does not reveal their strata.
const batch = 10

func (q *Queue) enqueue(slots []*sampling.Slot) {
	first := len(q.tasks)
	for _, slot := range slots {
		for _, t := range q.tasksOf(slot) {
			if !q.asked[t.key] {
				q.asked[t.key] = true
				q.tasks = append(q.tasks, t)
			}
		}
	}
	for part := range slices.Chunk(q.tasks[first:], 2*batch) {
		shuffle(part)
	}
}

// tasksOf lists what a drawn slot asks.
func (q *Queue) tasksOf(slot *sampling.Slot) (tasks []task) {
	for side, key := range slot.Draw.Keys {
		if !key.IsZero() {
			tasks = append(tasks, task{key, side, q.design.Sides[side].Rows[slot.Rows[side]], slot.Draw.Place()})
		}
	}
	return tasks
}

func shuffle[T any](list []T) {
	rand.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
}

// draw extends the sample until it has n more tasks that the source has not
// answered, and reports false if it was complete already.
func (q *Queue) draw(ctx context.Context, order Order, source evidence.Source, n int) (bool, error) {
	d := q.newDrawing(order, source)
	err := d.choose(ctx, n)
	if err := d.commit(err); err != nil {
		return false, err
	}
	// If the last pair went past n, the task left over must be its own, so
	// that no other pair is split.
	whole := len(d.slots)
	if len(d.fresh) > n {
		whole--
	}
	q.enqueue(d.slots[:whole])
	q.enqueue(d.slots[whole:])
	return len(d.slots) > 0, nil
}

// drawing is an extension of the sample. It keeps its own counts, which the
// queue adopts only once the draws are stored.
type drawing struct {
	queue  *Queue
	order  Order
	source evidence.Source

	strata  []stats.QueueStratum
	undrawn []int
	slots   []*sampling.Slot
	// fresh are the keys of the new tasks that the source has not answered.
	fresh map[evidence.ID]bool
}

func (q *Queue) newDrawing(order Order, source evidence.Source) *drawing {
	d := &drawing{queue: q, order: order, source: source, undrawn: slices.Clone(q.undrawn), fresh: map[evidence.ID]bool{}}
	for i, stratum := range q.design.Strata {
		d.strata = append(d.strata, stats.QueueStratum{Size: len(stratum.Slots), Drawn: q.drawn[i], Flagged: stratum.Flagged()})
	}
	return d
}

// choose takes slots until n tasks are fresh or the strata are used up.
func (d *drawing) choose(ctx context.Context, n int) error {
	strata := d.queue.design.Strata
	for len(d.fresh) < n && len(strata) > 0 {
		choice, ok := d.order.rule().Next(d.strata, uint64(strata[0].Frame.Key()))
		if !ok {
			break
		}
		if err := d.take(ctx, choice.Stratum, choice.Probability); err != nil {
			return err
		}
	}
	return nil
}

// take draws the next slot of the i-th stratum, or drops it if its case was forgotten.
func (d *drawing) take(ctx context.Context, i int, probability float64) error {
	stratum := d.queue.design.Strata[i]
	for stratum.Slots[d.undrawn[i]].Draw != nil {
		d.undrawn[i]++
	}
	at := d.undrawn[i]
	err := d.takeSlot(ctx, i, &stratum.Slots[at], probability)
	if errors.Is(err, store.ErrForgotten) {
		stratum.Slots = slices.Concat(stratum.Slots[:at], stratum.Slots[at+1:])
		d.strata[i].Size--
		return nil
	}
	return err
}

// takeSlot draws a slot of the i-th stratum.
func (d *drawing) takeSlot(ctx context.Context, i int, slot *sampling.Slot, probability float64) error {
	design := d.queue.design
	stratum := design.Strata[i]
	err := design.Take(ctx, slot, &sampling.Draw{
		Frame: stratum.Frame, Stratum: stratum.Number, Position: int(slot.Position),
		Queue: string(d.order), Probability: probability, Source: d.source,
	})
	if err != nil {
		return err
	}
	d.strata[i].Drawn++
	d.slots = append(d.slots, slot)
	slot.Draw.Free = design.Votes.Answered(slot, d.source)
	for _, key := range slot.Draw.Keys {
		if !key.IsZero() && !d.queue.asked[key] && design.Votes.Outcome(key, d.source) == 0 {
			d.fresh[key] = true
		}
	}
	return nil
}

// commit stores the draws and has the queue adopt them. If that fails, or choosing
// them did, it leaves their slots undrawn.
func (d *drawing) commit(err error) error {
	if err == nil && len(d.slots) > 0 {
		err = d.queue.store.Write(d.put)
	}
	d.finish(err == nil)
	return err
}

// finish has the queue adopt the draws if they were stored, and else leaves their slots undrawn.
func (d *drawing) finish(stored bool) {
	if !stored {
		for _, slot := range d.slots {
			slot.Draw = nil
		}
		return
	}
	for i, stratum := range d.strata {
		d.queue.drawn[i] = stratum.Drawn
	}
	d.queue.undrawn = d.undrawn
}

func (d *drawing) put(tx *store.Tx) error {
	for _, slot := range d.slots {
		if err := sampling.PutDraw(tx, slot.Draw); err != nil {
			return err
		}
	}
	return nil
}
