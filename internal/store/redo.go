package store

import (
	"context"
	"errors"

	"github.com/assay-eval/assay/evidence"
)

// LastVerdict returns the row of the newest verdict, or 0.
func (s *Store) LastVerdict(ctx context.Context) (Row, error) {
	return ScanOne[Row](s.Get(ctx, `SELECT COALESCE(MAX(id), 0) FROM verdicts`))
}

// PutRejudging stores which cached verdicts a run asks for again: those in a scope, up to a row.
func (tx *Tx) PutRejudging(run Row, scope string, lastVerdict Row) error {
	return tx.besideRuns().Exec(`
		INSERT INTO rejudgings (run, last_verdict, scope) VALUES ($1, $2, $3)
		ON CONFLICT (run) DO UPDATE SET last_verdict = excluded.last_verdict, scope = excluded.scope`, run, lastVerdict, scope)
}

// Rejudging returns what [Tx.PutRejudging] stored for a run, or else zero values.
func (s *Store) Rejudging(ctx context.Context, run Row) (scope string, lastVerdict Row, err error) {
	err = s.Get(ctx, `SELECT scope, last_verdict FROM rejudgings WHERE run = $1`, run).Scan(&scope, &lastVerdict)
	if errors.Is(err, ErrNotFound) {
		err = nil
	}
	return scope, lastVerdict, err
}

// CountRedone counts what in a run, with its gradings, stands in for results that
// were redone on request. So does an execution that replaced a timeout when that was
// raised, if it then ended within the old one: it gained only by the second try.
func (s *Store) CountRedone(ctx context.Context, run Run, gradings []Row) (redone evidence.Redone, err error) {
	err = s.Get(ctx, `
		SELECT COUNT(*), COALESCE(SUM(failures), 0) FROM (
			SELECT COUNT(DISTINCT a.execution) AS failures FROM set_aside a CROSS JOIN run_rows r
			WHERE a.behaviour = $1 AND r.run = $3 AND r.case_id = a.case_id AND r.slot = a.slot AND r.execution > a.execution
				AND (a.reason = $2 OR a.reason = $4 AND EXISTS (
					SELECT 1 FROM executions was CROSS JOIN executions e
					WHERE was.id = a.execution AND e.id = r.execution AND was.status = $5 AND e.status <> $5 AND e.latency_us < was.latency_us))
			GROUP BY a.case_id, a.slot) places`,
		run.Behaviour, string(AsideRedo), run.Row, string(AsideRelaxed), string(evidence.TimedOut)).Scan(&redone.Executions, &redone.Failures)
	if err != nil {
		return redone, err
	}
	for _, grading := range gradings {
		verdicts, err := ScanOne[int](s.Get(ctx, `
			SELECT COUNT(*) FROM redone_results x CROSS JOIN items i CROSS JOIN run_rows r
			WHERE x.grading = $1 AND i.id = x.item AND r.run = $2 AND r.case_id = i.case_id AND r.item = x.item AND r.execution = x.execution`,
			grading, run.Row))
		if err != nil {
			return redone, err
		}
		redone.Verdicts += verdicts
	}
	return redone, nil
}

// PutReplay stores how many steps differed in a replay of an execution. The worst
// result stands, so a mismatch cannot be retried away.
func (tx *Tx) PutReplay(execution Row, mismatches int) error {
	return tx.Exec(`
		INSERT INTO replays (execution, mismatches) VALUES ($1, $2)
		ON CONFLICT (execution) DO UPDATE SET mismatches = excluded.mismatches WHERE excluded.mismatches > replays.mismatches`,
		execution, mismatches)
}
