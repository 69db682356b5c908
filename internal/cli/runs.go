package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/runner/distributed"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/view"
)

func (a *program) runsCommand() *cobra.Command {
	var arms []string
	var limit uint
	cmd := &cobra.Command{
		Use:     "runs",
		Short:   "List the stored runs, newest first",
		Long:    "List the stored runs, newest first. With --json, each comes with its manifest and fingerprint.",
		Example: "  assay runs\n  assay runs --arm v1 --json",
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx := cmd.Context()
			st, err := a.store(ctx)
			if err != nil {
				return err
			}
			for _, arm := range arms {
				if _, err := st.Resolve(ctx, arm, ""); err != nil {
					return err
				}
			}
			runs, err := st.Runs(ctx)
			if err != nil {
				return err
			}
			runs = slices.DeleteFunc(runs, func(run store.Run) bool {
				return arms != nil && !slices.Contains(arms, run.Manifest.Arm) && !slices.Contains(arms, run.Name)
			})
			total := len(runs)
			if limit > 0 && (!a.asJSON || cmd.Flags().Changed("limit")) {
				runs = runs[:min(limit, uint(total))]
			}
			store.Consult(ctx, runs...)
			var result struct {
				Runs []report.RunSummary `json:"runs"`
			}
			if result.Runs, err = report.DescribeRuns(ctx, st.Store, runs); err != nil {
				return err
			}
			queued, err := distributed.Queued(ctx, st.Store)
			if err != nil {
				return err
			}
			for i, run := range result.Runs {
				if !run.Complete && slices.Contains(queued, run.ID) {
					result.Runs[i].State = report.Queued
				}
			}
			return a.printPage(result, func(page *view.Page) { view.Runs(page, result.Runs, total) })
		},
	}
	cmd.Flags().StringArrayVar(&arms, "arm", nil, "only this arm's runs; may be repeated")
	cmd.Flags().UintVar(&limit, "limit", 30, "list at most this many; 0 for all, the default with --json")
	a.addJSONFlag(cmd)
	return cmd
}
