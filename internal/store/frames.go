package store

import (
	"context"
	"database/sql"
	"iter"

	"github.com/assay-eval/assay/evidence"
)

// Frames, draws and calibrations are kept as JSON. Their types belong to the package
// that samples, so the functions that read them take the type to decode into.

// PutFrame stores a frame's body as JSON and its members in parts of the given
// size, unless the frame is there.
func (tx *Tx) PutFrame(id, criterion evidence.ID, body any, members []byte, partBytes int) error {
	tx = tx.besideRuns()
	added, err := tx.Change(`INSERT INTO frames (hash, criterion, body) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`,
		id[:], criterion[:], evidence.Canonical(body))
	for from := 0; from < len(members) && added > 0 && err == nil; from += partBytes {
		err = tx.Exec(`INSERT INTO frame_members (frame, part, members) VALUES ($1, $2, $3)`,
			id[:], from, members[from:min(from+partBytes, len(members))])
	}
	return err
}

// Frame is a stored frame without its members.
type Frame[T any] struct {
	ID   evidence.ID
	Body T
	// MemberBytes is the size of what [Store.FrameMembers] yields.
	MemberBytes int
}

const selectFrames = `
	SELECT hash, body, (SELECT COALESCE(SUM(LENGTH(members)), 0) FROM frame_members WHERE frame = hash) FROM frames `

func (f *Frame[T]) columns() []any { return []any{ScanID(&f.ID), ScanJSON(&f.Body), &f.MemberBytes} }

// AllFrames lists every frame, in the order stored.
func AllFrames[T any](ctx context.Context, s *Store) ([]Frame[T], error) {
	return list(s.Query(ctx, selectFrames+`ORDER BY id`), (*Frame[T]).columns)
}

// FramesOf lists a criterion's frames, by ID.
func FramesOf[T any](ctx context.Context, s *Store, criterion evidence.ID) ([]Frame[T], error) {
	return list(s.Query(ctx, selectFrames+`WHERE criterion = $1 ORDER BY hash`, criterion[:]), (*Frame[T]).columns)
}

// FrameMembers yields the parts of a frame's members, in order. The bytes hold only until the next part.
func (s *Store) FrameMembers(ctx context.Context, frame evidence.ID) iter.Seq2[sql.RawBytes, error] {
	return stream(s.Query(ctx, `SELECT members FROM frame_members WHERE frame = $1 ORDER BY part`, frame[:]),
		func(part *sql.RawBytes) []any { return []any{part} })
}

// PutDraw stores a draw as JSON. If its position was drawn before, the first record stands.
func (tx *Tx) PutDraw(frame evidence.ID, stratum, position int, body any) error {
	return tx.besideRuns().Exec(`INSERT INTO draws (frame, stratum, place, body) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
		frame[:], stratum, position, evidence.Canonical(body))
}

// AllDraws lists every draw, by frame, stratum and position.
func AllDraws[T any](ctx context.Context, s *Store) ([]*T, error) {
	return list(s.Query(ctx, `SELECT body FROM draws ORDER BY frame, stratum, place`), jsonColumn[*T])
}

// DrawsOf lists a frame's draws, by stratum and position.
func DrawsOf[T any](ctx context.Context, s *Store, frame evidence.ID) ([]*T, error) {
	return list(s.Query(ctx, `SELECT body FROM draws WHERE frame = $1 ORDER BY stratum, place`, frame[:]), jsonColumn[*T])
}

// CriterionDraw is a draw with the criterion of its frame.
type CriterionDraw[T any] struct {
	Criterion evidence.ID
	Draw      T
}

// CriterionDraws yields every draw whose frame is stored.
func CriterionDraws[T any](ctx context.Context, s *Store) iter.Seq2[CriterionDraw[T], error] {
	return stream(s.Query(ctx, `SELECT f.criterion, d.body FROM draws d JOIN frames f ON f.hash = d.frame`),
		func(d *CriterionDraw[T]) []any { return []any{ScanID(&d.Criterion), ScanJSON(&d.Draw)} })
}

// PutCalibration stores a calibration as JSON, unless its ID is there.
func (tx *Tx) PutCalibration(id, criterion evidence.ID, body any) error {
	return tx.besideRuns().Exec(`INSERT INTO calibrations (hash, criterion, body) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`,
		id[:], criterion[:], evidence.Canonical(body))
}

// AllCalibrations lists every calibration, in the order stored.
func AllCalibrations[T any](ctx context.Context, s *Store) ([]*T, error) {
	return list(s.Query(ctx, `SELECT body FROM calibrations ORDER BY id`), jsonColumn[*T])
}

// CalibrationsOf lists a criterion's calibrations, by ID.
func CalibrationsOf[T any](ctx context.Context, s *Store, criterion evidence.ID) ([]*T, error) {
	return list(s.Query(ctx, `SELECT body FROM calibrations WHERE criterion = $1 ORDER BY hash`, criterion[:]), jsonColumn[*T])
}
