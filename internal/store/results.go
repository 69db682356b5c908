package store

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/assay-eval/assay/evidence"
)

// PutCriterion stores a criterion and returns its version: 1 for a new name,
// and one more for each edit. Undoing an edit gives the earlier version again.
func (tx *Tx) PutCriterion(criterion evidence.Criterion) (version int, err error) {
	tx = tx.besideRuns()
	id := criterion.ID()
	err = tx.Exec(`
		INSERT INTO criteria (hash, name, version, body)
		VALUES ($1, $2, (SELECT COALESCE(MAX(version), 0) + 1 FROM criteria WHERE name = $2), $3)
		ON CONFLICT DO NOTHING`, id[:], criterion.Name, evidence.Canonical(criterion))
	if err == nil {
		err = tx.Get(`SELECT version FROM criteria WHERE hash = $1`, id[:]).Scan(&version)
	}
	return version, err
}

var internGrading = Intern{
	Insert: `INSERT INTO gradings (hash) VALUES ($1) ON CONFLICT DO NOTHING RETURNING id`,
	Find:   `SELECT id FROM gradings WHERE hash = $1`,
	Keys:   1,
}

// PutGrading returns the row of a column of results.
func (tx *Tx) PutGrading(id evidence.ID) (Row, error) {
	row, _, err := tx.besideRuns().Intern(internGrading, id[:])
	return row, err
}

// Grading returns the row of a column of results, or [ErrNotFound].
func (s *Store) Grading(ctx context.Context, id evidence.ID) (row Row, err error) {
	err = s.Get(ctx, internGrading.Find, id[:]).Scan(&row)
	return row, err
}

// Effort is what it took to reach a verdict.
type Effort struct {
	Cost    evidence.Microunits
	Latency time.Duration
}

// Result is a criterion's answer in one cell.
type Result struct {
	Grading, Execution, Item Row
	Outcome                  evidence.Outcome
	// Probability is the judge's probability of PASS, if it gave one.
	Probability *float64
	// Verdict is the row that holds the reason, or 0.
	Verdict Row
	Effort
	// Redone is true if the result rests on a verdict that is.
	Redone bool
}

// PutResult stores a result. If there is one, it stands and added is false.
func (tx *Tx) PutResult(r Result) (added bool, err error) {
	added, err = tx.putCell(r.Grading, Cell{r.Execution, r.Item}, r.Outcome, r.Probability, r.Verdict, r.Effort)
	if added && r.Redone {
		err = tx.besideRuns().Exec(`INSERT INTO redone_results (grading, execution, item) VALUES ($1, $2, $3)`, r.Grading, r.Execution, r.Item)
	}
	return added, err
}

// Measurement is what a metric made of one trace.
type Measurement struct {
	// Value is nil if the trace has none, and Reason may then say why.
	Value  *float64
	Reason string
}

// StoredOutcome is how the store tells a measurement that has a value from one that has none.
func (m Measurement) StoredOutcome() evidence.Outcome {
	if m.Value == nil {
		return evidence.NotApplicable
	}
	return evidence.Pass
}

// PutMeasurement stores a metric's measurement of a case. If the cell has one, it stands.
//
// Metrics share the tables of criteria: a value is kept as the score of a PASS, and
// the lack of one as not applicable, with its reason as the text of a verdict.
func (tx *Tx) PutMeasurement(grading Row, cell Cell, of Row, m Measurement) (err error) {
	outcome := m.StoredOutcome()
	var reason Row
	if m.Reason != "" {
		if reason, err = tx.PutVerdict(evidence.ID{}, of, evidence.Verdict{Outcome: outcome, Reason: m.Reason}, Effort{}); err != nil {
			return err
		}
	}
	_, err = tx.putCell(grading, cell, outcome, m.Value, reason, Effort{})
	return err
}

func (tx *Tx) putCell(grading Row, cell Cell, outcome evidence.Outcome, score *float64, verdict Row, effort Effort) (added bool, _ error) {
	var nullableScore any
	if score != nil {
		nullableScore = *score
	}
	changed, err := tx.besideRuns().Change(`
		INSERT INTO results (grading, execution, item, outcome, score, verdict, cost, latency_us)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT DO NOTHING`,
		int64(grading), int64(cell.Execution), int64(cell.Item), int64(outcome), nullableScore,
		verdict.OrNull(), int64(effort.Cost), effort.Latency.Microseconds())
	return changed > 0, err
}

// StoredVerdict is a verdict with its row.
type StoredVerdict struct {
	Row Row
	evidence.Verdict
	Effort
	// Redone is true if it was asked for again because the one before was unreadable.
	Redone bool
}

var internVerdict = Intern{
	Insert: `INSERT INTO verdicts (hash, case_id, cost, latency_us, body) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT DO NOTHING RETURNING id`,
	Find: `SELECT id FROM verdicts WHERE hash = $1`,
	Keys: 1,
}

// PutVerdict stores the text of a verdict about a case. With a key that is not
// zero, it enters the cache.
func (tx *Tx) PutVerdict(key evidence.ID, of Row, verdict evidence.Verdict, effort Effort) (Row, error) {
	var hash any
	if !key.IsZero() {
		hash = key[:]
	}
	row, _, err := tx.besideRuns().Intern(internVerdict, hash, of, int64(effort.Cost), effort.Latency.Microseconds(), evidence.Canonical(verdict))
	return row, err
}

// MarkRedone records that a verdict was asked for again because the one before was unreadable.
func (tx *Tx) MarkRedone(verdict Row) error {
	return tx.besideRuns().Exec(`UPDATE verdicts SET redone = 1 WHERE id = $1`, verdict)
}

// CachedVerdict returns the verdict with the given key, or [ErrNotFound].
func (s *Store) CachedVerdict(ctx context.Context, key evidence.ID) (v StoredVerdict, err error) {
	var latency int64
	err = s.Get(ctx, `SELECT id, cost, latency_us, redone <> 0, body FROM verdicts WHERE hash = $1`, key[:]).
		Scan(&v.Row, &v.Cost, &latency, &v.Redone, ScanJSON(&v.Verdict))
	v.Latency = time.Duration(latency) * time.Microsecond
	return v, err
}

// NewLabel is a label for a criterion, without its note. The execution and item
// are 0 for a label that was made in another store.
type NewLabel struct {
	evidence.Label
	Criterion       evidence.ID
	Execution, Item Row
	At              time.Time
}

const labelColumns = `labels (hash, criterion, outcome, source, labeller, execution, item, created_ms)`

func (l *NewLabel) columns() []any {
	return []any{l.Key[:], l.Criterion[:], int64(l.Outcome), string(l.Source), l.Labeller, l.Execution.OrNull(), l.Item.OrNull(), l.At.UnixMilli()}
}

// PutLabel appends a label.
func (tx *Tx) PutLabel(l NewLabel) (Row, error) {
	return tx.besideRuns().insert(`INSERT INTO `+labelColumns+` VALUES ($1, $2, $3, $4, $5, $6, $7, $8) RETURNING id`, l.columns()...)
}

// PutLabels appends many labels. It sorts them by key, which keeps the order of
// those for one key, so that each page of their index is read once.
func (tx *Tx) PutLabels(labels []*NewLabel) error {
	slices.SortStableFunc(labels, func(a, b *NewLabel) int { return cmp.Compare(a.Key.Key(), b.Key.Key()) })
	return tx.besideRuns().InsertAll(labelColumns, len(labels), func(i int) []any { return labels[i].columns() })
}
