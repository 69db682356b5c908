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
	source := j.stored()
	_, where, args := j.pendingIn(source)
	room := 0
	for row, err := range j.runner.store.Query(ctx, "SELECT DISTINCT s.case_id, s.slot FROM ("+source.query+") s WHERE "+where+" ORDER BY 1, 2", args...) {
		var unit [2]int64
		if err == nil {
			err = row.Scan(&unit[0], &unit[1])
		}
		if err != nil {
			return nil, err
		}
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
	return j.unitsIn(ctx, rowSource{
		j.stored().query + ` AND case_id BETWEEN $2 AND $4 AND (case_id, slot) >= ($2, $3) AND (case_id, slot) <= ($4, $5)`,
		[]any{j.Run.Row, span.First[0], span.First[1], span.Last[0], span.Last[1]},
	})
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
	err = s.Get(calling, `SELECT id FROM executions WHERE behaviour = $1 AND case_id = $2 AND slot = $3`,
		j.Run.Behaviour, unit.Case, unit.Slot).Scan(&unit.execution)
	if err == nil {
		err = s.Write(func(tx *store.Tx) error { return j.link(tx, unit) })
	}
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return err
	}
	return j.Do(ctx, unit)
}
