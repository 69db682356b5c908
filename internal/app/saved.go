package app

import (
	"context"

	"github.com/assay-eval/assay/internal/failure"
	"github.com/assay-eval/assay/internal/label"
	"github.com/assay-eval/assay/internal/review"
	"github.com/assay-eval/assay/internal/store"
)

// savedKinds are what the saved files hold beside labels.
var savedKinds = append([]label.Kind{failure.Saved}, review.SavedKinds...)

// loadSaved reads into the store what [App.SaveLabels] wrote.
func loadSaved(ctx context.Context, st *store.Store, dir string) error {
	return label.Load(ctx, st, dir, savedKinds...)
}

// SaveLabelsRequest asks for the labels, reviews and codes to be saved for git.
type SaveLabelsRequest struct {
	// WithText also saves notes, and the inputs and outputs that were labelled.
	WithText bool
}

// SaveLabels appends what is new to the project's files of labels.
func (a *App) SaveLabels(ctx context.Context, request SaveLabelsRequest) (label.Saved, error) {
	p, st, err := a.open(ctx)
	if err != nil {
		return label.Saved{}, err
	}
	return label.Save(ctx, st, p.Dir, request.WithText, savedKinds...)
}
