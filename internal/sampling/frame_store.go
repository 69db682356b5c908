package sampling

import (
	"cmp"
	"context"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/store"
)

// PutFrame stores a frame, unless it is there.
func PutFrame(tx *store.Tx, f *Frame) error {
	const partBytes = memberSize << 14
	id, bare := f.ID(), *f
	bare.Members = nil
	added, err := tx.Change(`INSERT INTO frames (hash, criterion, body) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`,
		id[:], f.Criterion[:], evidence.Canonical(bare))
	for from := 0; from < len(f.Members) && added > 0 && err == nil; from += partBytes {
		err = tx.Exec(`INSERT INTO frame_members (frame, part, members) VALUES ($1, $2, $3)`,
			id[:], from, f.Members[from:min(from+partBytes, len(f.Members))])
	}
	return err
}

// PutDraw stores a draw. If its position was drawn before, the first record stands.
func PutDraw(tx *store.Tx, d *Draw) error {
	return tx.Exec(`INSERT INTO draws (frame, stratum, place, body) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
		d.Frame[:], d.Stratum, d.Position, evidence.Canonical(d))
}

const selectFrames = `
	SELECT hash, body, (SELECT COALESCE(SUM(LENGTH(members)), 0) FROM frame_members WHERE frame = hash) FROM frames `

// AllFrames returns every frame, oldest first.
func AllFrames(ctx context.Context, st *store.Store) ([]*Frame, error) {
	return collectFrames(ctx, st, selectFrames+`ORDER BY id`)
}

func collectFrames(ctx context.Context, st *store.Store, query string, args ...any) ([]*Frame, error) {
	var ids []evidence.ID
	frames, err := store.Collect(st.Query(ctx, query, args...), func(row store.Scanner) (*Frame, error) {
		f, id, size := new(Frame), evidence.ID{}, 0
		err := row.Scan(store.ScanID(&id), store.ScanJSON(f), &size)
		ids, f.Members = append(ids, id), slices.Grow(f.Members, size)
		return f, err
	})
	for i, f := range frames {
		add := store.ScanBytes(func(members []byte) error {
			f.Members = append(f.Members, members...)
			return nil
		})
		for row, err := range st.Query(ctx, `SELECT members FROM frame_members WHERE frame = $1 ORDER BY part`, ids[i][:]) {
			if err == nil {
				err = row.Scan(add)
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return frames, err
}

// DrawnFrame is a frame with its draws, by stratum and position.
type DrawnFrame struct {
	*Frame
	Draws []*Draw
}

// readFrames returns a criterion's frames, the most drawn first.
func readFrames(ctx context.Context, st *store.Store, criterion evidence.ID) ([]DrawnFrame, error) {
	all, err := collectFrames(ctx, st, selectFrames+`WHERE criterion = $1 ORDER BY hash`, criterion[:])
	if err != nil {
		return nil, err
	}
	frames := make([]DrawnFrame, len(all))
	for i, f := range all {
		id := f.ID()
		draws, err := store.Collect(st.Query(ctx, `SELECT body FROM draws WHERE frame = $1 ORDER BY stratum, place`, id[:]), scanBody[Draw])
		if err != nil {
			return nil, err
		}
		frames[i] = DrawnFrame{f, draws}
	}
	slices.SortStableFunc(frames, func(a, b DrawnFrame) int { return cmp.Compare(len(b.Draws), len(a.Draws)) })
	return frames, nil
}

func scanBody[T any](row store.Scanner) (*T, error) {
	body := new(T)
	return body, row.Scan(store.ScanJSON(body))
}
