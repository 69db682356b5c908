// Package app joins a project's store to the evidence that is saved in its
// folder, in the same way for the command and the library.
package app

import (
	"context"
	"errors"

	"github.com/assay-eval/assay/internal/failure"
	"github.com/assay-eval/assay/internal/label"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/review"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/store"
)

// savedKinds are what the saved files hold beside labels.
var savedKinds = append([]label.Kind{failure.Saved}, review.SavedKinds...)

// Open opens a project's store with open, which outside tests is [store.Open],
// and reads in all that the project has saved.
func Open(ctx context.Context, at store.Location, open func(context.Context, store.Location) (*store.Store, error)) (*results.Store, error) {
	st, err := open(ctx, at)
	if err != nil {
		return nil, err
	}
	if err := label.Load(ctx, st, at.Dir, savedKinds...); err != nil {
		return nil, errors.Join(err, st.Close())
	}
	return sampling.NewStore(st, nil), nil
}

// Save writes what [Open] reads.
func Save(ctx context.Context, st *results.Store, dir string, withText bool) (label.Saved, error) {
	return label.Save(ctx, st, dir, withText, savedKinds...)
}
