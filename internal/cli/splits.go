package cli

import (
	"context"

	"github.com/spf13/cobra"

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
	splits, err := a.app().Splits(ctx)
	if err != nil {
		return err
	}
	return a.printPage(splits, func(page *view.Page) { view.Splits(page, splits.Datasets) })
}

func (a *program) splitsLog(ctx context.Context) error {
	log, err := a.app().TestReads(ctx)
	if err != nil {
		return err
	}
	return a.printPage(log, func(page *view.Page) { view.TestReads(page, log.Reads) })
}
