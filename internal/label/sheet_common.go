package label

import (
	"cmp"
	"context"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/tabular"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/notice"
)

// CommonSheet draws one sample for several criteria, and gives each a column. Every
// trace has the same chance, whatever its verdicts and whether or not it was read for
// one criterion before, so each criterion's draws are a random part of its own strata.
func CommonSheet(ctx context.Context, st *results.Store, options Options, criteria []string, r Request) (Sheet, error) {
	if r.Order != "" && r.Order != Default && r.Order != Random || options.SecondOpinion != nil {
		return Sheet{}, notice.Errorf(notice.InvalidRequest, "a sample for several criteria gives every trace the same chance, so it favours no verdicts").
			Advise("draw for one %s to use another queue or a second judge", notice.Criterion)
	}
	var c commonSample
	for _, options.Criterion = range criteria {
		q, err := Open(ctx, st, options)
		if err != nil {
			return Sheet{}, err
		}
		c.queues = append(c.queues, q)
	}
	r = r.forSheet()
	rows, err := c.rows(ctx, r)
	if err != nil {
		return Sheet{}, err
	}
	return newSheet(ctx, c.queues, rows, r.By)
}

// commonSample draws the same traces for the queues of several criteria.
type commonSample struct {
	queues []*Queue

	mu sync.Mutex
	// slots has each queue's slots by their first side's row.
	slots []map[int32]placedSlot
	order []int
}

// commonRequest is a request that is being filled.
type commonRequest struct {
	Request
	// asked holds the keys that were asked for, so that equal outputs are read once.
	asked map[evidence.ID]bool
}

// rows reserves the first r.N traces of the common order that have something to ask of the labeller.
func (c *commonSample) rows(ctx context.Context, r Request) (rows []sheetRow, err error) {
	if err := r.By.Validate(); err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for column := range c.queues {
		if err := c.prepare(ctx, column); err != nil {
			return nil, err
		}
	}
	// Two samples may share queues, so all lock them in one order.
	for _, q := range slices.SortedFunc(slices.Values(c.queues), func(a, b *Queue) int { return cmp.Compare(a.Criterion().Name, b.Criterion().Name) }) {
		q.mu.Lock()
		defer q.mu.Unlock()
	}
	request, wanted := commonRequest{r, map[evidence.ID]bool{}}, max(r.N, 1)
	for order := c.order; len(rows) < wanted && len(order) > 0; {
		d := c.newDrawing(request)
		var taking error
		for ; len(rows)+len(d.rows) < wanted && len(order) > 0 && taking == nil; order = order[1:] {
			taking = d.take(ctx, int32(order[0]))
		}
		granted, err := d.commit(taking)
		if err != nil {
			return nil, err
		}
		rows = append(rows, granted...)
	}
	return rows, nil
}

// prepare reads a criterion's new labels and, the first time, freezes its frame.
func (c *commonSample) prepare(ctx context.Context, column int) error {
	q := c.queues[column]
	q.mu.Lock()
	defer q.mu.Unlock()
	if err := q.freeze(ctx, Random); err != nil {
		return err
	}
	if c.order == nil {
		c.order = commonOrder(q.design)
	}
	if column == len(c.slots) {
		c.slots = append(c.slots, slotsByRow(q.design))
	}
	return q.design.Votes.Refresh(ctx, q.store)
}

type placedSlot struct {
	stratum int
	*sampling.Slot
}

func slotsByRow(d *sampling.Design) map[int32]placedSlot {
	slots := map[int32]placedSlot{}
	for number, stratum := range d.Strata {
		for i := range stratum.Slots {
			slots[stratum.Slots[i].Rows[0]] = placedSlot{number, &stratum.Slots[i]}
		}
	}
	return slots
}

// commonOrder shuffles the first side's rows. It depends on the outputs alone, so a later
// sheet goes on where the last one ended, and another criterion joins the same sample.
func commonOrder(d *sampling.Design) []int {
	var content []byte
	for _, side := range d.Sides {
		for _, row := range side.Rows {
			content = binary.BigEndian.AppendUint64(content, uint64(row.Case))
			content = binary.BigEndian.AppendUint64(content, uint64(cmp.Or(row.OwnTrace, row.Trace)))
		}
	}
	return rand.New(rand.NewChaCha8(evidence.HashBytes(content))).Perm(len(d.Sides[0].Rows))
}

// labelColumns names the column of each criterion, unlike any other column.
func labelColumns(criteria []evidence.Criterion) []string {
	if len(criteria) == 1 {
		return []string{labelColumn}
	}
	taken := append(shownColumns(), noteColumn)
	for _, c := range criteria {
		name := c.Name
		for tabular.Index(taken, name) >= 0 {
			name += "_label"
		}
		taken = append(taken, name)
	}
	return taken[len(taken)-len(criteria):]
}
