package store

import (
	"context"
	"time"

	"github.com/assay-eval/assay/evidence"
)

// NewGate is a gate's decision to store. The arm and the run are empty for
// observations that came from a file.
type NewGate struct {
	Contract, Arm, Run string
	// Report is the digest of the gate's report.
	Report evidence.ID
	At     time.Time
	// Body is stored as JSON, and must hold no case's text.
	Body any
}

// PutGate appends a decision.
func (tx *Tx) PutGate(g NewGate) error {
	return tx.besideRuns().Exec(`INSERT INTO gates (contract, arm, run, report, created_ms, body) VALUES ($1, $2, $3, $4, $5, $6)`,
		g.Contract, g.Arm, g.Run, g.Report[:], g.At.UnixMilli(), evidence.Canonical(g.Body))
}

// CountGates counts a contract's decisions, and the different reports among them besides one.
func (s *Store) CountGates(ctx context.Context, contract string, besides evidence.ID) (decisions, otherReports int, err error) {
	err = s.Get(ctx, `SELECT COUNT(*), COUNT(DISTINCT CASE WHEN report <> $2 THEN report END) FROM gates WHERE contract = $1`,
		contract, besides[:]).Scan(&decisions, &otherReports)
	return decisions, otherReports, err
}

// LatestGates decodes the last decision on each contract and arm, newest first.
func LatestGates[T any](ctx context.Context, s *Store) ([]T, error) {
	return list(s.Query(ctx, `SELECT body FROM gates WHERE id IN (SELECT MAX(id) FROM gates GROUP BY contract, arm) ORDER BY id DESC`), jsonColumn[T])
}

// LastGate decodes the last decision of a contract on a run, or returns [ErrNotFound].
func LastGate[T any](ctx context.Context, s *Store, contract, run string) (T, error) {
	return single(s.Get(ctx, `SELECT body FROM gates WHERE contract = $1 AND run = $2 ORDER BY id DESC LIMIT 1`, contract, run), jsonColumn[T])
}

// CountForgottenInReport counts the forgotten cases of the runs that a gate's report was made of.
func (s *Store) CountForgottenInReport(ctx context.Context, report evidence.ID) (int, error) {
	return ScanOne[int](s.Get(ctx, `
		SELECT COUNT(DISTINCT t.case_id) FROM gates g JOIN runs n ON n.name = g.run
		JOIN run_rows r ON r.run = n.id JOIN tombstones t ON t.case_id = r.case_id
		WHERE g.report = $1`, report[:]))
}
