package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/dataset"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/view"
)

func (a *program) splitsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "splits",
		Short: "Count each dataset's train, dev and test cases",
		Long: `Count each dataset's cases in the train, dev and test splits, which hold about 20%, 40%
and 40% of them. A case goes by a hash of its group, or of itself if it has none, so every
checkout agrees, and only a change of group moves it. Commands use all cases unless given --split.`,
		Example: "  assay splits\n  assay splits log",
		Args:    takes(0, 0),
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.splits(cmd.Context()) },
	}
	log := &cobra.Command{
		Use:     "log",
		Short:   "List every read of test cases: when, by whom and why",
		Example: "  assay splits log --json",
		Args:    takes(0, 0),
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.splitsLog(cmd.Context()) },
	}
	a.addJSONFlag(cmd)
	a.addJSONFlag(log)
	cmd.AddCommand(log)
	return cmd
}

func (a *program) splits(ctx context.Context) error {
	p, err := a.project()
	if err != nil {
		return err
	}
	st, err := a.store(ctx)
	if err != nil {
		return err
	}
	var result struct {
		Datasets []report.SplitSizes `json:"datasets"`
	}
	loader := dataset.NewLoader(st.Store, p.Dir)
	for _, entry := range p.Datasets {
		loaded, err := loader.Load(ctx, entry.Spec)
		if err != nil {
			return fmt.Errorf("dataset %s: %w", entry.Name, err)
		}
		sizes, err := report.CountSplits(ctx, st.Store, entry.Name, loaded.Row)
		if err != nil {
			return err
		}
		result.Datasets = append(result.Datasets, sizes)
	}
	return a.printPage(result, func(page *view.Page) { view.Splits(page, result.Datasets) })
}

func (a *program) splitsLog(ctx context.Context) error {
	st, err := a.store(ctx)
	if err != nil {
		return err
	}
	var result struct {
		Reads []store.TestRead `json:"reads"`
	}
	if result.Reads, err = st.TestReads(ctx); err != nil {
		return err
	}
	return a.printPage(result, func(page *view.Page) { view.TestReads(page, result.Reads) })
}
