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
	bare := *f
	bare.Members = nil
	return tx.PutFrame(f.ID(), f.Criterion, bare, f.Members, partBytes)
}

// PutDraw stores a draw. If its position was drawn before, the first record stands.
func PutDraw(tx *store.Tx, d *Draw) error {
	return tx.PutDraw(d.Frame, d.Stratum, d.Position, d)
}

// AllFrames returns every frame, oldest first.
func AllFrames(ctx context.Context, st *store.Store) ([]*Frame, error) {
	stored, err := store.AllFrames[Frame](ctx, st)
	if err != nil {
		return nil, err
	}
	return withMembers(ctx, st, stored)
}

func withMembers(ctx context.Context, st *store.Store, stored []store.Frame[Frame]) ([]*Frame, error) {
	frames := make([]*Frame, len(stored))
	for i := range stored {
		f := &stored[i].Body
		f.Members = slices.Grow(f.Members, stored[i].MemberBytes)
		for part, err := range st.FrameMembers(ctx, stored[i].ID) {
			if err != nil {
				return nil, err
			}
			f.Members = append(f.Members, part...)
		}
		frames[i] = f
	}
	return frames, nil
}

// DrawnFrame is a frame with its draws, by stratum and position.
type DrawnFrame struct {
	*Frame
	Draws []*Draw
}

// readFrames returns a criterion's frames, the most drawn first.
func readFrames(ctx context.Context, st *store.Store, criterion evidence.ID) ([]DrawnFrame, error) {
	stored, err := store.FramesOf[Frame](ctx, st, criterion)
	if err != nil {
		return nil, err
	}
	all, err := withMembers(ctx, st, stored)
	if err != nil {
		return nil, err
	}
	frames := make([]DrawnFrame, len(all))
	for i, f := range all {
		draws, err := store.DrawsOf[Draw](ctx, st, f.ID())
		if err != nil {
			return nil, err
		}
		frames[i] = DrawnFrame{f, draws}
	}
	slices.SortStableFunc(frames, func(a, b DrawnFrame) int { return cmp.Compare(len(b.Draws), len(a.Draws)) })
	return frames, nil
}
