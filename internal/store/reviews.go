package store

import (
	"context"
	"iter"
	"time"

	"github.com/assay-eval/assay/evidence"
)

// PutBasis keeps the text of a version of a basis.
func (tx *Tx) PutBasis(basis evidence.Basis) error {
	id := basis.ID()
	return tx.besideRuns().Exec(`INSERT INTO bases (hash, body) VALUES ($1, $2) ON CONFLICT DO NOTHING`, id[:], evidence.Canonical(basis))
}

// Basis returns a version of a basis, or [ErrNotFound].
func (s *Store) Basis(ctx context.Context, id evidence.ID) (basis evidence.Basis, err error) {
	err = s.Get(ctx, `SELECT body FROM bases WHERE hash = $1`, id[:]).Scan(ScanJSON(&basis))
	return basis, err
}

var internReview = Intern{
	Insert: `INSERT INTO reviews (hash, case_hash, trace, basis, basis_name, verdict, step, source, reviewer, created_ms)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10) ON CONFLICT DO NOTHING RETURNING id`,
	Find: `SELECT id FROM reviews WHERE hash = $1`,
	Keys: 1,
}

// PutReview appends a review unless the store has it. A note that was deleted
// therefore stays deleted.
func (tx *Tx) PutReview(r evidence.Review) (added bool, err error) {
	tx = tx.besideRuns()
	id := r.ID()
	row, added, err := tx.Intern(internReview, id[:], r.Case[:], r.Trace[:], r.Basis[:], r.BasisName,
		string(r.Verdict), r.Step, string(r.Source), r.Reviewer, r.At.UnixMilli())
	if added && r.Note != "" {
		err = tx.PutCaseText(r.Case, `INSERT INTO review_texts (review, case_hash, body) VALUES ($1, $2, $3)`, row, r.Case[:], []byte(r.Note))
	}
	return added, err
}

// PutReviewNote gives a stored review its note, unless it has one or its case was forgotten.
func (tx *Tx) PutReviewNote(review evidence.ID, note string) error {
	return tx.besideRuns().Exec(`
		INSERT INTO review_texts (review, case_hash, body) SELECT id, case_hash, $2 FROM reviews
		WHERE hash = $1 AND case_hash NOT IN (SELECT c.hash FROM tombstones t JOIN cases c ON c.id = t.case_id)
		ON CONFLICT DO NOTHING`, review[:], []byte(note))
}

// LastReviewed returns the time of a trace's newest review, or the start of 1970.
func (tx *Tx) LastReviewed(trace evidence.ID) (at time.Time, err error) {
	err = tx.Get(`SELECT COALESCE(MAX(created_ms), 0) FROM reviews WHERE trace = $1`, trace[:]).Scan(millisColumn{&at})
	return at, err
}

const (
	reviewColumns = `v.case_hash, v.trace, v.basis, v.basis_name, v.verdict, v.step, v.source, v.reviewer, v.created_ms`
	reviewsInFull = `SELECT ` + reviewColumns + `, x.body FROM reviews v LEFT JOIN review_texts x ON x.review = v.id`
	// reviewStands orders by time and then content, so that stores which read the
	// same reviews in another order agree.
	reviewStands = `v.verdict <> '` + string(evidence.ReviewWithdrawn) + `' AND NOT EXISTS (SELECT 1 FROM reviews w
		WHERE w.trace = v.trace AND w.basis = v.basis AND w.source = v.source AND w.reviewer = v.reviewer
		AND (w.created_ms, w.hash) > (v.created_ms, v.hash))`
)

func scanReview(row Scanner, r *evidence.Review, more ...any) error {
	var at int64
	err := row.Scan(append([]any{
		ScanID(&r.Case), ScanID(&r.Trace), ScanID(&r.Basis), &r.BasisName, &r.Verdict, &r.Step, &r.Source, &r.Reviewer, &at,
	}, more...)...)
	r.At = time.UnixMilli(at).UTC()
	return err
}

func scanReviewInFull(row Scanner) (r evidence.Review, err error) {
	var note []byte
	err = scanReview(row, &r, &note)
	r.Note = string(note)
	return r, err
}

// Review returns the review with an ID, superseded or not, or [ErrNotFound].
func (s *Store) Review(ctx context.Context, id evidence.ID) (evidence.Review, error) {
	return scanReviewInFull(s.Get(ctx, reviewsInFull+` WHERE v.hash = $1`, id[:]))
}

// TraceReviews returns the reviews of a trace that stand, oldest first.
func (s *Store) TraceReviews(ctx context.Context, trace evidence.ID) ([]evidence.Review, error) {
	query := reviewsInFull + ` WHERE v.trace = $1 AND ` + reviewStands + ` ORDER BY v.created_ms, v.hash`
	return Collect(s.Query(ctx, query, trace[:]), scanReviewInFull)
}

// AllReviews yields every review, the superseded too, oldest first.
func (s *Store) AllReviews(ctx context.Context) iter.Seq2[evidence.Review, error] {
	return func(yield func(evidence.Review, error) bool) {
		for row, err := range s.Query(ctx, reviewsInFull+` ORDER BY v.created_ms, v.hash`) {
			var r evidence.Review
			if err == nil {
				r, err = scanReviewInFull(row)
			}
			if !yield(r, err) || err != nil {
				return
			}
		}
	}
}

// RunReview is a review, without its note, of one of a run's executions.
type RunReview struct {
	evidence.Review
	Execution Row
}

// RunReviews returns the reviews that stand on a run's traces, oldest first. One
// of a trace that several executions share comes once for each.
func (s *Store) RunReviews(ctx context.Context, run Row) ([]RunReview, error) {
	// The joins start from the reviews, which are few beside a run's rows.
	rows := s.Query(ctx, `
		SELECT DISTINCT `+reviewColumns+`, e.id
		FROM reviews v CROSS JOIN cases c CROSS JOIN run_rows r CROSS JOIN executions e CROSS JOIN traces t
		WHERE c.hash = v.case_hash AND r.run = $1 AND r.case_id = c.id AND e.id = r.execution
		AND t.id = e.trace AND t.hash = v.trace AND `+reviewStands+`
		ORDER BY v.created_ms, v.trace, v.reviewer, e.id`, run)
	return Collect(rows, func(row Scanner) (r RunReview, err error) {
		err = scanReview(row, &r.Review, &r.Execution)
		return r, err
	})
}
