package store

import "context"

// AsideReason says why an execution was set aside.
type AsideReason string

// The reasons. Those that drop the application's own failure are reported: see [Store.CountRedone].
const (
	// AsideRedo is a failure that the user asked to have run again.
	AsideRedo AsideReason = "redo"
	// AsideRelaxed is a result of a limit that has since been relaxed.
	AsideRelaxed AsideReason = "relaxed"
	// AsideSlow took longer than a timeout that has since been lowered allows.
	AsideSlow AsideReason = "slow"
	// AsideOutage is an outage that was stored as the application's failure.
	AsideOutage AsideReason = "outage"
	// AsideInterrupted is an execution that an outage ended, and that shows a violation.
	AsideInterrupted AsideReason = "interrupted"
	// AsideBroken is a crash of a set-up that did not work at all.
	AsideBroken AsideReason = "broken"
)

// SetAside frees an execution's slot, so that planning makes another. The runs that
// hold the execution keep it, with its results. Doing it twice changes nothing.
func (tx *Tx) SetAside(execution Row, reason AsideReason) error {
	tx = tx.besideRuns()
	err := tx.Exec(`
		INSERT INTO set_aside (execution, behaviour, case_id, slot, reason)
		SELECT id, behaviour, case_id, slot, CAST($2 AS TEXT) FROM executions WHERE id = $1
		ON CONFLICT DO NOTHING`, execution, string(reason))
	if err != nil {
		return err
	}
	// No repeat is negative, and the row's number makes the slot unique.
	return tx.Exec(`UPDATE executions SET slot = -id WHERE id = $1`, execution)
}

// SetVerdictAside takes a verdict out of the cache, so that its key can hold
// another. The results that rest on it keep it.
func (tx *Tx) SetVerdictAside(verdict Row) error {
	return tx.besideRuns().Exec(`UPDATE verdicts SET hash = NULL WHERE id = $1`, verdict)
}

// LastOldExecution returns the last execution that was stored in format 8 or
// earlier, or 0. Those up to it were not made by today's rules.
func (s *Store) LastOldExecution(ctx context.Context) (last Row, err error) {
	err = s.Get(ctx, `SELECT COALESCE(MAX(execution), 0) FROM last_old_execution`).Scan(&last)
	return last, err
}
