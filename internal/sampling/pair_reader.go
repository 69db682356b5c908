package sampling

import (
	"context"
	"slices"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
)

// LabelledPairs returns the labelled pairs of B against A for a criterion that
// both tables have in the same version, or nil if there are none.
func LabelledPairs(ctx context.Context, st *store.Store, a, b *results.Table, criterion string) (*estimate.PairLabels, error) {
	return NewPairReader(st).LabelledPairs(ctx, a, b, criterion)
}

// PairReader finds the labelled pairs of many pairs of runs. It reads a criterion's frames and
// labels once, so it serves one request, on one goroutine.
type PairReader struct {
	store *store.Store
	read  map[evidence.Criterion]*storedPairs
}

// storedPairs is what a store has of one criterion's pairs. Without frames the rest is not read.
type storedPairs struct {
	frames    []DrawnFrame
	votes     *Votes
	forgotten []int64
}

// NewPairReader returns a reader that has read nothing yet.
func NewPairReader(st *store.Store) *PairReader {
	return &PairReader{store: st, read: map[evidence.Criterion]*storedPairs{}}
}

// LabelledPairs is as the function [LabelledPairs].
func (r *PairReader) LabelledPairs(ctx context.Context, a, b *results.Table, criterion string) (*estimate.PairLabels, error) {
	stored, err := r.stored(ctx, a.Criterion(criterion).Criterion)
	if err != nil || len(stored.frames) == 0 {
		return nil, err
	}
	d := emptyDesign(r.store, sidesOf(criterion, a, b)...)
	d.Votes, d.forgotten = stored.votes, stored.forgotten
	if err := d.addFrames(ctx, withOwnDraws(stored.frames)); err != nil || len(d.Strata) == 0 {
		return nil, err
	}
	return bySource(d.pairLabels), nil
}

func (r *PairReader) stored(ctx context.Context, criterion evidence.Criterion) (*storedPairs, error) {
	if known := r.read[criterion]; known != nil {
		return known, nil
	}
	frames, err := readFrames(ctx, r.store, criterion.ID())
	if err != nil {
		return nil, err
	}
	stored := &storedPairs{frames: slices.DeleteFunc(frames, func(f DrawnFrame) bool { return !f.Pairs })}
	if len(stored.frames) > 0 {
		if stored.votes, err = ReadVotes(ctx, r.store, criterion.ID()); err != nil {
			return nil, err
		}
		if stored.forgotten, err = r.store.ForgottenKeys(ctx); err != nil {
			return nil, err
		}
	}
	r.read[criterion] = stored
	return stored, nil
}

// withOwnDraws copies the draws of some frames, since [Design.Take] changes them.
func withOwnDraws(frames []DrawnFrame) []DrawnFrame {
	frames = slices.Clone(frames)
	for i, f := range frames {
		frames[i].Draws = make([]*Draw, len(f.Draws))
		for j, draw := range f.Draws {
			own := *draw
			own.Asks = slices.Clip(own.Asks)
			frames[i].Draws[j] = &own
		}
	}
	return frames
}
