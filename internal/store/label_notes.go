package store

import (
	"context"

	"github.com/assay-eval/assay/evidence"
)

// standing is true of a label l that is its labeller's latest, and was not withdrawn.
const standing = `l.outcome <> 0 AND NOT EXISTS (SELECT 1 FROM labels later WHERE later.hash = l.hash AND later.labeller = l.labeller
	AND (later.created_ms > l.created_ms OR later.created_ms = l.created_ms AND later.id > l.id))`

// StandingLabels returns each labeller's answer under a key with its note, by labeller.
func (s *Store) StandingLabels(ctx context.Context, key evidence.ID) (labels []evidence.Label, _ error) {
	rows := s.Query(ctx, `SELECT `+notedLabelColumns+` FROM labels l LEFT JOIN label_notes n ON n.label = l.id
		WHERE l.hash = $1 AND `+standing+` ORDER BY l.labeller`, key[:])
	for l, err := range stream(rows, (*NotedLabel).columns) {
		if err != nil {
			return nil, err
		}
		labels = append(labels, evidence.Label{Key: key, Outcome: l.Outcome, Source: l.Source, Labeller: l.Labeller, Note: string(l.Note)})
	}
	return labels, nil
}

// NotedFailure is a FAIL label that has a note.
type NotedFailure struct {
	NotedLabel
	Criterion     evidence.ID
	CriterionName string
	// Stands is false once its labeller has replaced or withdrawn it.
	Stands bool
}

// NotedFailures returns them all, oldest first.
func (s *Store) NotedFailures(ctx context.Context) ([]NotedFailure, error) {
	return list(s.Query(ctx, `
		SELECT `+notedLabelColumns+`, c.hash, c.name, (`+standing+`)
		FROM label_notes n CROSS JOIN labels l CROSS JOIN criteria c
		WHERE l.id = n.label AND c.hash = l.criterion AND l.outcome = $1 ORDER BY l.created_ms, l.id`, int64(evidence.Fail)),
		func(f *NotedFailure) []any {
			return append(f.columns(), ScanID(&f.Criterion), &f.CriterionName, &f.Stands)
		})
}

// NotedRow is a run's row whose case has a note on some label.
type NotedRow struct {
	Cell
	Run Row
	// OwnTrace is as [Store.OwnTraceID] gives it.
	Trace, OwnTrace, Case evidence.ID
	Split                 evidence.Split
}

// NotedRows returns those of train and dev that were not forgotten, by item and then newest run first.
// A label that was read from a file names no execution, so its trace must be sought among these.
func (s *Store) NotedRows(ctx context.Context) ([]NotedRow, error) {
	return list(s.Query(ctx, `
		SELECT r.execution, r.item, r.run, t.hash, COALESCE(e.own_trace, t.hash), c.hash, i.split
		FROM items i CROSS JOIN runs u CROSS JOIN run_rows r CROSS JOIN executions e CROSS JOIN traces t CROSS JOIN cases c
		WHERE i.case_key IN (SELECT case_key FROM label_notes) AND i.split <> 'test'
			AND r.run = u.id AND r.case_id = i.case_id AND r.item = i.id
			AND e.id = r.execution AND t.id = e.trace AND c.id = i.case_id
			AND EXISTS (SELECT 1 FROM trace_texts WHERE trace = t.id)
		ORDER BY r.item, r.run DESC, r.slot`),
		func(r *NotedRow) []any {
			return []any{&r.Execution, &r.Item, &r.Run, ScanID(&r.Trace), ScanID(&r.OwnTrace), ScanID(&r.Case), &r.Split}
		})
}

// OtherWordings returns the other criteria of the same name as one, the latest first.
func (s *Store) OtherWordings(ctx context.Context, c evidence.Criterion) ([]evidence.Criterion, error) {
	id := c.ID()
	return list(s.Query(ctx, `SELECT body FROM criteria WHERE name = $1 AND hash <> $2 ORDER BY version DESC`, c.Name, id[:]), jsonColumn[evidence.Criterion])
}

// UnknownLabelledCriteria lists the criteria that have labels, read from files, but that no run here has asked.
func (s *Store) UnknownLabelledCriteria(ctx context.Context) ([]evidence.ID, error) {
	return list(s.Query(ctx, `SELECT DISTINCT criterion FROM labels WHERE execution IS NULL AND criterion NOT IN (SELECT hash FROM criteria)`), idColumn)
}

// CountAnswered counts the traces that labellers have answered for a criterion. It leaves
// out a recorded file's labels, which are read again for every wording.
func (s *Store) CountAnswered(ctx context.Context, criterion evidence.ID) (int, error) {
	return ScanOne[int](s.Get(ctx, `SELECT COUNT(DISTINCT l.hash) FROM labels l WHERE l.criterion = $1
		AND (l.execution IS NULL OR l.hash IN (SELECT hash FROM handouts WHERE criterion = $1)) AND `+standing, criterion[:]))
}
