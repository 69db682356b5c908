package app

import (
	"context"
	"fmt"

	"github.com/assay-eval/assay/internal/dataset"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/store"
)

// Splits counts the cases of each of the project's datasets in each split.
type Splits struct {
	Datasets []report.SplitSizes `json:"datasets"`
}

// Splits imports the project's datasets and counts their cases. It logs no read of them.
func (a *App) Splits(ctx context.Context) (Splits, error) {
	p, st, err := a.open(ctx)
	if err != nil {
		return Splits{}, err
	}
	var splits Splits
	loader := dataset.NewLoader(st.Store, p.Dir)
	for _, entry := range p.Datasets {
		loaded, err := loader.Load(ctx, entry.Spec)
		if err != nil {
			return Splits{}, fmt.Errorf("dataset %s: %w", entry.Name, err)
		}
		sizes, err := report.CountSplits(ctx, st.Store, entry.Name, loaded.Row)
		if err != nil {
			return Splits{}, err
		}
		splits.Datasets = append(splits.Datasets, sizes)
	}
	return splits, nil
}

// TestRead records that cases of the test split were looked at.
type TestRead = store.TestRead

// TestReads is the log of reads of the test split, oldest first.
type TestReads struct {
	Reads []TestRead `json:"reads"`
}

// TestReads returns the whole log.
func (a *App) TestReads(ctx context.Context) (TestReads, error) {
	_, st, err := a.open(ctx)
	if err != nil {
		return TestReads{}, err
	}
	reads, err := st.TestReads(ctx)
	return TestReads{Reads: reads}, err
}
