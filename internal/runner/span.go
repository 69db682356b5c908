package runner

import (
	"context"
	"errors"
	"iter"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/store"
)

// Span is a stretch of a run's units, from one case and slot to another. What it
// still lacks is planned whenever it is taken up, so it can be delivered twice.
type Span struct {
	First [2]int64 `json:"first"`
	Last  [2]int64 `json:"last"`
}

// Spans divides the units left on the run. Size gives the length of the next span.
func (j *Job) Spans(ctx context.Context, size func() int) (spans []Span, err error) {
	room := 0
	for at, err := range j.runner.store.PendingPlaces(ctx, j.stored(), j.gradings) {
		if err != nil {
			return nil, err
		}
		unit := [2]int64{int64(at.Case), at.Slot}
		if room == 0 {
			spans, room = append(spans, Span{First: unit}), size()
		}
		spans[len(spans)-1].Last = unit
		room--
	}
	return spans, nil
}

// UnitsOf yields the work that is left in a span.
func (j *Job) UnitsOf(ctx context.Context, span Span) iter.Seq2[Unit, error] {
	first := store.Place{Case: store.Row(span.First[0]), Slot: span.First[1]}
	last := store.Place{Case: store.Row(span.Last[0]), Slot: span.Last[1]}
	return j.unitsIn(ctx, store.RowsBetween(j.Run.Row, first, last))
}

// DoShared is [Job.Do] for a worker. Where two runs need the same execution, the
// second waits for the first and takes it over.
func (j *Job) DoShared(ctx context.Context, unit Unit) error {
	if !j.shares || unit.execution != 0 {
		return j.Do(ctx, unit)
	}
	s, calling := j.runner.store, context.WithoutCancel(ctx)
	release, err := j.runner.claim(calling, evidence.Hash("execution", []any{j.Run.Behaviour, unit.Case, unit.Slot}))
	if err != nil {
		return err
	}
	defer release()
	unit.execution, err = s.ExecutionAt(calling, j.Run.Behaviour, unit.Place)
	if err == nil {
		err = s.Write(func(tx *store.Tx) error { return j.link(tx, unit) })
	}
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return err
	}
	return j.Do(ctx, unit)
}
