package store

import (
	"context"

	"github.com/assay-eval/assay/evidence"
)

// ExecutionAt returns a behaviour's execution at a place, or [ErrNotFound].
func (s *Store) ExecutionAt(ctx context.Context, behaviour Row, at Place) (Row, error) {
	return ScanOne[Row](s.Get(ctx, internExecution.Find, behaviour, at.Case, at.Slot))
}

// DearestTurn returns the most that a turn has cost, on average, in any execution of a behaviour.
func (s *Store) DearestTurn(ctx context.Context, behaviour Row) (evidence.Microunits, error) {
	return ScanOne[evidence.Microunits](s.Get(ctx, `SELECT COALESCE(MAX(cost / turns), 0) FROM executions WHERE behaviour = $1 AND turns > 0`, behaviour))
}

// PlacedExecution is an execution with its place.
type PlacedExecution struct {
	Row Row
	Place
}

func (e *PlacedExecution) columns() []any { return []any{&e.Row, &e.Case, &e.Slot} }

// Reuse stands for the executions that a run would reuse: those of its behaviour,
// on the cases of its dataset, within its repeats.
type Reuse struct {
	Behaviour, Dataset Row
	Repeats            int
}

// reusable lists the executions e that meet a condition, whose arguments are numbered from 4.
func (s *Store) reusable(ctx context.Context, of Reuse, condition string, args ...any) ([]PlacedExecution, error) {
	return list(s.Query(ctx, `
		SELECT e.id, e.case_id, e.slot FROM executions e
		WHERE e.behaviour = $1 AND e.slot >= 0 AND e.slot < $2 AND (`+condition+`)
			AND EXISTS (SELECT 1 FROM dataset_items d WHERE d.dataset = $3 AND d.case_id = e.case_id)`,
		append([]any{of.Behaviour, of.Repeats, of.Dataset}, args...)...), (*PlacedExecution).columns)
}

// ReusableFailures lists those that crashed, timed out or were refused.
func (s *Store) ReusableFailures(ctx context.Context, of Reuse) ([]PlacedExecution, error) {
	return s.reusable(ctx, of, `e.status IN ($4, $5, $6)`, string(evidence.Crashed), string(evidence.TimedOut), string(evidence.Refused))
}

// ReusableAtLimits lists those that a limit may have shaped: all, if that is asked
// for, or else those that timed out, and those from before facts were kept that
// were refused or wrote at least so many tokens.
func (s *Store) ReusableAtLimits(ctx context.Context, of Reuse, all bool, tokens int64) ([]PlacedExecution, error) {
	return s.reusable(ctx, of, `$4 OR e.status = $5 OR (e.facts & $6) <> 0 AND (e.status = $7 OR e.output_tokens >= $8)`,
		all, string(evidence.TimedOut), int64(evidence.FactUnstated), string(evidence.Refused), tokens)
}

// LatestSetAside lists the last execution that was set aside for a reason at each place of a behaviour.
func (s *Store) LatestSetAside(ctx context.Context, behaviour Row, reason AsideReason) ([]PlacedExecution, error) {
	return list(s.Query(ctx, `
		SELECT MAX(execution), case_id, slot FROM set_aside WHERE behaviour = $1 AND reason = $2 GROUP BY case_id, slot`,
		behaviour, string(reason)), (*PlacedExecution).columns)
}

// MoveExecutions gives some executions to another behaviour, and takes them out of
// every run of the one that they had.
func (tx *Tx) MoveExecutions(executions []Row, from, to Row) error {
	for _, execution := range executions {
		if err := tx.Exec(`UPDATE executions SET behaviour = $2 WHERE id = $1`, execution, to); err != nil {
			return err
		}
	}
	return tx.Exec(`
		UPDATE run_rows SET execution = NULL
		WHERE run IN (SELECT id FROM runs WHERE behaviour = $1) AND execution IN (SELECT id FROM executions WHERE behaviour = $2)`, from, to)
}

// workingExecutions selects those of the runs of the behaviour $2 in which some
// execution did not end with the status $3.
const workingExecutions = `
	SELECT execution FROM run_rows WHERE execution IS NOT NULL AND run IN (
		SELECT u.id FROM runs u WHERE u.behaviour = $2 AND EXISTS (
			SELECT 1 FROM run_rows r JOIN executions e ON e.id = r.execution WHERE r.run = u.id AND e.status <> $3))`

// SeenWorking reports whether a run holds an execution that did not crash, or
// shares one with a run that does.
func (s *Store) SeenWorking(ctx context.Context, run Run) (bool, error) {
	// The first test is quick, and settles all but a run that holds nothing but crashes.
	return ScanOne[bool](s.Get(ctx, `
		SELECT CASE
			WHEN EXISTS (SELECT 1 FROM run_rows r JOIN executions e ON e.id = r.execution WHERE r.run = $1 AND e.status <> $3) THEN true
			ELSE EXISTS (SELECT 1 FROM run_rows WHERE run = $1 AND execution IS NOT NULL AND execution IN (`+workingExecutions+`))
		END`, run.Row, run.Behaviour, string(evidence.Crashed)))
}

// UnconfirmedCrashes lists a run's executions that are only in runs which hold nothing but crashes.
func (tx *Tx) UnconfirmedCrashes(run Run) ([]Row, error) {
	return Collect(tx.Query(`SELECT execution FROM run_rows WHERE run = $1 AND execution IS NOT NULL EXCEPT`+workingExecutions,
		run.Row, run.Behaviour, string(evidence.Crashed)), ScanOne[Row])
}
