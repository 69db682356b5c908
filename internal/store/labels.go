package store

import (
	"context"
	"errors"
	"iter"
	"time"

	"github.com/assay-eval/assay/evidence"
)

// StoredLabel is a label as it was appended, without its note.
type StoredLabel struct {
	Row Row
	Key evidence.ID
	// Outcome is zero if the label was withdrawn.
	Outcome  evidence.Outcome
	Source   evidence.Source
	Labeller string
	AtMS     int64
}

const storedLabelColumns = `l.id, l.hash, l.outcome, l.source, l.labeller, l.created_ms`

func (l *StoredLabel) columns() []any {
	return []any{&l.Row, ScanID(&l.Key), &l.Outcome, &l.Source, &l.Labeller, &l.AtMS}
}

// LabelsAfter yields a criterion's labels whose rows come after one.
func (s *Store) LabelsAfter(ctx context.Context, criterion evidence.ID, after Row) iter.Seq2[StoredLabel, error] {
	return stream(s.Query(ctx, `SELECT `+storedLabelColumns+` FROM labels l WHERE l.id > $1 AND l.criterion = $2`, after, criterion[:]), (*StoredLabel).columns)
}

// LabelsOf yields the labels under a key.
func (s *Store) LabelsOf(ctx context.Context, key evidence.ID) iter.Seq2[StoredLabel, error] {
	return stream(s.Query(ctx, `SELECT `+storedLabelColumns+` FROM labels l WHERE l.hash = $1`, key[:]), (*StoredLabel).columns)
}

// CriterionLabel is a label with its criterion.
type CriterionLabel struct {
	StoredLabel
	Criterion evidence.ID
}

// AllLabels yields every label, the superseded too, oldest first.
func (s *Store) AllLabels(ctx context.Context) iter.Seq2[CriterionLabel, error] {
	return stream(s.Query(ctx, `SELECT `+storedLabelColumns+`, l.criterion FROM labels l ORDER BY l.created_ms, l.id`),
		func(l *CriterionLabel) []any { return append(l.columns(), ScanID(&l.Criterion)) })
}

// HasLabels reports whether a criterion has a label in any run.
func (s *Store) HasLabels(ctx context.Context, criterion evidence.ID) (bool, error) {
	return exists(s.Get(ctx, `SELECT id FROM labels WHERE criterion = $1 LIMIT 1`, criterion[:]))
}

// LastLabelled returns the time of a criterion's newest label, or the start of 1970.
func (s *Store) LastLabelled(ctx context.Context, criterion evidence.ID) (at time.Time, err error) {
	err = s.Get(ctx, `SELECT COALESCE(MAX(created_ms), 0) FROM labels WHERE criterion = $1`, criterion[:]).Scan(millisColumn{&at})
	return at, err
}

// LabelledExecutions lists a run's executions that have a trace on which a label with a key was made.
func (s *Store) LabelledExecutions(ctx context.Context, run Row, key evidence.ID) ([]Row, error) {
	return Collect(s.Query(ctx, `
		SELECT e.id FROM executions e JOIN run_rows r ON r.execution = e.id WHERE r.run = $1
			AND (e.trace IN (SELECT x.trace FROM labels l JOIN executions x ON x.id = l.execution WHERE l.hash = $2)
				OR e.own_trace IN (SELECT COALESCE(x.own_trace, t.hash) FROM labels l
					JOIN executions x ON x.id = l.execution JOIN traces t ON t.id = x.trace WHERE l.hash = $2))`, run, key[:]), ScanOne[Row])
}

// LabelledCell returns where a label with a key was made and the key of that case,
// or [ErrNotFound] if none was made in this store.
func (s *Store) LabelledCell(ctx context.Context, key evidence.ID) (at Cell, caseKey int64, err error) {
	err = s.Get(ctx, `SELECT l.execution, l.item, i.case_key FROM labels l JOIN items i ON i.id = l.item WHERE l.hash = $1 LIMIT 1`, key[:]).
		Scan(&at.Execution, &at.Item, &caseKey)
	return at, caseKey, err
}

// PutLabelOnce appends a label, unless its labeller has one with the same key, time and outcome.
func (tx *Tx) PutLabelOnce(l NewLabel) error {
	stored, err := exists(tx.Get(`SELECT id FROM labels WHERE hash = $1 AND labeller = $2 AND created_ms = $3 AND outcome = $4`,
		l.Key[:], l.Labeller, l.At.UnixMilli(), int64(l.Outcome)))
	if err == nil && !stored {
		_, err = tx.PutLabel(l)
	}
	return err
}

// NotedLabel is a label with its note, and the key of the case that the note is about.
type NotedLabel struct {
	StoredLabel
	CaseKey int64
	Note    []byte
}

const notedLabelColumns = storedLabelColumns + `, COALESCE(n.case_key, 0), n.body`

func (l *NotedLabel) columns() []any { return append(l.StoredLabel.columns(), &l.CaseKey, &l.Note) }

// LatestLabel returns a labeller's latest label under a key, or the zero label.
func (tx *Tx) LatestLabel(key evidence.ID, labeller string) (NotedLabel, error) {
	label, err := single(tx.Get(`
		SELECT `+notedLabelColumns+` FROM labels l LEFT JOIN label_notes n ON n.label = l.id
		WHERE l.hash = $1 AND l.labeller = $2 ORDER BY l.created_ms DESC, l.id DESC LIMIT 1`, key[:], labeller), (*NotedLabel).columns)
	if errors.Is(err, ErrNotFound) {
		err = nil
	}
	return label, err
}

// LabelAt returns the row of a labeller's label under a key that stood at a time, or [ErrNotFound].
func (tx *Tx) LabelAt(key evidence.ID, labeller string, at time.Time) (Row, error) {
	return ScanOne[Row](tx.Get(`SELECT id FROM labels WHERE hash = $1 AND labeller = $2 AND created_ms <= $3 ORDER BY created_ms DESC, id DESC LIMIT 1`,
		key[:], labeller, at.UnixMilli()))
}

// NotedLabels yields the labels that have a note, in the order stored.
func (s *Store) NotedLabels(ctx context.Context) iter.Seq2[NotedLabel, error] {
	return stream(s.Query(ctx, `SELECT `+notedLabelColumns+` FROM label_notes n JOIN labels l ON l.id = n.label ORDER BY l.id`), (*NotedLabel).columns)
}

// PutLabelNote sets a label's note, unless it is empty or its case was forgotten: a
// sheet or a saved file may still hold what was deleted here.
func (tx *Tx) PutLabelNote(label Row, caseKey int64, note string) error {
	if note == "" {
		return nil
	}
	forgotten, err := exists(tx.Get(`SELECT case_id FROM tombstones WHERE case_key = $1`, caseKey))
	if err != nil || forgotten {
		return err
	}
	return tx.besideRuns().Exec(`INSERT INTO label_notes (label, case_key, body) VALUES ($1, $2, $3)
		ON CONFLICT (label) DO UPDATE SET body = excluded.body`, label, caseKey, []byte(note))
}
