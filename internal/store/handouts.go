package store

import (
	"context"
	"iter"
	"math"
	"time"

	"github.com/assay-eval/assay/evidence"
)

// Handout is what a labeller's token stands for. The rows are 0 if it was handed
// out in another store.
type Handout struct {
	// Key is the label's.
	Key, Criterion  evidence.ID
	CaseKey         int64
	Execution, Item Row
	// Place is zero if the first release handed it out.
	Place DrawPlace
}

// DrawPlace names a draw.
type DrawPlace struct {
	// Frame is the [evidence.ID.Key] of its frame.
	Frame    int64 `json:"frame,string"`
	Stratum  int   `json:"stratum"`
	Position int   `json:"position"`
}

// Hold is a labeller's request to keep a handout from others for a time.
type Hold struct {
	Source   evidence.Source
	Labeller string
	Until    time.Time
	// TakeOver ends another's hold that has not yet lapsed.
	TakeOver bool
}

// PageHold is how long a page keeps its items from others after it last asked to.
const PageHold = 10 * time.Minute

func (h Hold) holder() string { return string(h.Source) + " " + h.Labeller }

// RenewHandout extends a hold, and reports false if the handout is now another's.
func (tx *Tx) RenewHandout(token string, hold Hold) (kept bool, err error) {
	changed, err := tx.NoEvidence().Change(`UPDATE handouts SET until_ms = $3 WHERE token = $1 AND holder = $2`, token, hold.holder(), hold.Until.UnixMilli())
	return changed > 0, err
}

// PutHandout stores a handout, and reports whether the hold on it was granted. Each
// source answers for itself, so a model's hold does not keep a person out. Nor does
// one sample's keep out another, which would lose the outputs that the two share.
func (tx *Tx) PutHandout(token string, h Handout, hold Hold) (granted bool, err error) {
	source, lapsed := string(hold.Source)+" ", time.Now().UnixMilli()
	if hold.TakeOver {
		lapsed = math.MaxInt64
	}
	changed, err := tx.besideRuns().Change(`
		INSERT INTO handouts (token, hash, criterion, case_key, execution, item, holder, until_ms, frame, stratum, place)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $11, $12, $13)
		ON CONFLICT (token) DO UPDATE SET holder = excluded.holder, until_ms = excluded.until_ms,
			frame = excluded.frame, stratum = excluded.stratum, place = excluded.place
		WHERE handouts.holder = excluded.holder OR handouts.until_ms < $9 OR handouts.holder NOT LIKE $10
			OR handouts.frame NOT IN (0, excluded.frame)`,
		token, h.Key[:], h.Criterion[:], h.CaseKey, h.Execution, h.Item, hold.holder(), hold.Until.UnixMilli(), lapsed, source+"%",
		h.Place.Frame, h.Place.Stratum, h.Place.Position)
	return changed > 0, err
}

const selectHandouts = `SELECT hash, criterion, case_key, execution, item, frame, stratum, place FROM handouts h `

func (h *Handout) columns() []any {
	return []any{ScanID(&h.Key), ScanID(&h.Criterion), &h.CaseKey, &h.Execution, &h.Item, &h.Place.Frame, &h.Place.Stratum, &h.Place.Position}
}

// Handout returns what a token stands for, or [ErrNotFound].
func (s *Store) Handout(ctx context.Context, token string) (Handout, error) {
	return single(s.Get(ctx, selectHandouts+`WHERE token = $1`, token), (*Handout).columns)
}

// Handouts yields every handout.
func (s *Store) Handouts(ctx context.Context) iter.Seq2[Handout, error] {
	return stream(s.Query(ctx, selectHandouts), (*Handout).columns)
}

// LabelledHandouts lists the handouts that have a label, by token.
func (s *Store) LabelledHandouts(ctx context.Context) ([]Handout, error) {
	return list(s.Query(ctx, selectHandouts+`WHERE EXISTS (SELECT 1 FROM labels l WHERE l.hash = h.hash) ORDER BY token`), (*Handout).columns)
}

// RunsHandedOut lists the runs that hold an execution which was handed out for a criterion.
func (s *Store) RunsHandedOut(ctx context.Context, criterion evidence.ID) ([]Row, error) {
	return Collect(s.Query(ctx, `
		SELECT n.id FROM runs n WHERE EXISTS (
			SELECT 1 FROM handouts h CROSS JOIN executions e CROSS JOIN run_rows r
			WHERE h.criterion = $1 AND e.id = h.execution AND e.behaviour = n.behaviour
				AND r.run = n.id AND r.case_id = e.case_id AND r.execution = e.id)`, criterion[:]), ScanOne[Row])
}
