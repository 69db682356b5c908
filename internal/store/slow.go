package store

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/assay-eval/assay/evidence"
)

// ReusableSlow lists those that did not time out and took longer than a limit, unless
// one of some runs holds them.
func (s *Store) ReusableSlow(ctx context.Context, of Reuse, limit time.Duration, except ...Row) ([]PlacedExecution, error) {
	condition := `e.status <> $4 AND e.latency_us > $5`
	if len(except) > 0 {
		runs := make([]string, len(except))
		for i, run := range except {
			runs[i] = strconv.FormatInt(int64(run), 10)
		}
		condition += ` AND e.id NOT IN (SELECT execution FROM run_rows WHERE execution IS NOT NULL AND run IN (` + strings.Join(runs, ", ") + `))`
	}
	return s.reusable(ctx, of, condition, string(evidence.TimedOut), limit.Microseconds())
}

// RestoreSlow fills a behaviour's free place with the last execution there that was
// set aside as [AsideSlow] and took no longer than a limit, if there is one.
func (tx *Tx) RestoreSlow(behaviour Row, at Place, limit time.Duration) error {
	execution, err := ScanOne[Row](tx.Get(`
		SELECT a.execution FROM set_aside a JOIN executions e ON e.id = a.execution
		WHERE a.behaviour = $1 AND a.case_id = $2 AND a.slot = $3 AND a.reason = $4 AND e.latency_us <= $5
			AND NOT EXISTS (SELECT 1 FROM executions o WHERE o.behaviour = $1 AND o.case_id = $2 AND o.slot = $3)
		ORDER BY a.execution DESC LIMIT 1`, behaviour, at.Case, at.Slot, string(AsideSlow), limit.Microseconds()))
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	if err := tx.Exec(`DELETE FROM set_aside WHERE execution = $1`, execution); err != nil {
		return err
	}
	return tx.Exec(`UPDATE executions SET slot = $2 WHERE id = $1`, execution, at.Slot)
}

// HoldsSlow reports whether a run holds an execution that did not time out and took longer than a limit.
func (s *Store) HoldsSlow(ctx context.Context, run Row, limit time.Duration) (bool, error) {
	return ScanOne[bool](s.Get(ctx, `
		SELECT EXISTS (SELECT 1 FROM run_rows r JOIN executions e ON e.id = r.execution WHERE r.run = $1 AND e.status <> $2 AND e.latency_us > $3)`,
		run, string(evidence.TimedOut), limit.Microseconds()))
}
