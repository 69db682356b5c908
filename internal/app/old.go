package app

import (
	"context"

	"github.com/assay-eval/assay/internal/results"
)

// Store serves the commands and pages that do not yet have an operation here.
func (a *App) Store(ctx context.Context) (*results.Store, error) {
	_, st, err := a.open(ctx)
	return st, err
}
