package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/label"
	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/internal/view"
)

func (a *program) judgesCommand() *cobra.Command {
	return a.parentCommand(&cobra.Command{
		Use:   "judges",
		Short: "Check, compare and tune judges",
		Example: `  assay judges status
  assay judges compare small large
  assay judges tune small large`,
	}, a.judgesStatusCommand(), a.judgesCompareCommand(), a.judgesTuneCommand())
}

// withBench gives use a context that Ctrl-C cancels.
func (a *program) withBench(ctx context.Context, options runner.Options, use func(context.Context, label.Judges) error) error {
	return a.withRunner(ctx, options, func(r *runner.Runner) error {
		ctx, stop := a.interruptible(ctx)
		defer stop()
		return withSpending(use(ctx, label.Judges{Project: a.loaded, Store: a.opened, Runner: r}), r)
	})
}

// withSpending adds what the calls cost to the error that ended them, since no run holds it.
func withSpending(err error, r *runner.Runner) error {
	if spent := r.Progress().Spent; err != nil && spent > 0 {
		return fmt.Errorf("%w\nThis command spent %s", err, view.Money(spent.USD()))
	}
	return err
}

func addCallFlags(cmd *cobra.Command) *runner.Options {
	options := &runner.Options{}
	cmd.Flags().IntVar(&options.Concurrency, "concurrency", 0, "calls at a time (default: run.concurrency)")
	cmd.Flags().Float64Var(&options.MaxCostUSD, "max-cost-usd", 0, "stop before spending more (default: run.max_cost_usd)")
	return options
}

func (a *program) judgesStatusCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "status",
		Short:   "Say whether each judge's calibration is current, and how to fix it if not",
		Example: "  assay judges status\n  assay judges status --strict",
		Args:    takes(0, 0),
	}
	strict := cmd.Flags().Bool("strict", false, "exit 1 if a calibration is stale")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return a.withBench(cmd.Context(), runner.Options{}, func(ctx context.Context, bench label.Judges) (err error) {
			var result struct {
				Judges []label.JudgeStatus `json:"judges"`
			}
			if result.Judges, err = bench.Status(ctx); err != nil {
				return err
			}
			err = a.printPage(result, func(p *view.Page) { view.JudgeStatuses(p, result.Judges) })
			if err == nil && *strict && slices.ContainsFunc(result.Judges, func(s label.JudgeStatus) bool { return s.Status == label.Stale }) {
				return errNegative
			}
			return err
		})
	}
	return cmd
}

func (a *program) judgesCompareCommand() *cobra.Command {
	var s subject
	cmd := &cobra.Command{
		Use:   "compare [JUDGE]...",
		Short: "Set judges side by side on a criterion's labelled traces",
		Long: `Have named judges (default: all under judges:) answer for the labelled traces, and show
their agreement, cost, speed and probabilities. Verdicts are cached, and no run changes.`,
		Example: "  assay judges compare small large --criterion correct",
	}
	s.addFlags(cmd, "the one with the most labels")
	options := addCallFlags(cmd)
	listed := cmd.Flags().Int("limit", 10, "list this many of the dev split's disagreements")
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		return a.withBench(cmd.Context(), *options, func(ctx context.Context, bench label.Judges) error {
			runs, err := s.runs(ctx, bench.Store.Store)
			if err != nil {
				return err
			}
			table, column, err := label.Labelled(ctx, bench.Store, runs, s.criterion, "judges compare")
			if err != nil {
				return err
			}
			stop := a.showProgress(bench.Runner.Progress)
			result, err := bench.CompareJudges(ctx, table, column, names, *listed)
			if stop(); err != nil {
				return err
			}
			return a.printPage(result, func(p *view.Page) { view.JudgeComparison(p, result) })
		})
	}
	return cmd
}

func (a *program) judgesTuneCommand() *cobra.Command {
	var s subject
	var tune label.TuneOptions
	risk := share(0.05)
	cmd := &cobra.Command{
		Use:   "tune (CHEAP STRONG | CASCADE)",
		Short: "Pick a cascade's threshold on the dev split, and state the saving",
		Long: `Run a cheap and a strong judge on dev traces, and find the lowest confidence at which
the cheap verdict can be kept. It needs no labels.`,
		Example: "  assay judges tune small large --arm v1\n  assay judges tune cascade --risk 2% --write",
		Args:    takes(1, 2),
	}
	s.addFlags(cmd, "the only one")
	options := addCallFlags(cmd)
	cmd.Flags().Var(&risk, "risk", "the largest share of verdicts that may differ from the strong judge's")
	cmd.Flags().StringVar(&tune.Name, "name", "cascade", "what to call the cascade")
	cmd.Flags().IntVarP(&tune.Most, "count", "n", 1000, "use at most this many dev traces")
	write := cmd.Flags().Bool("write", false, "put the cascade in assay.yaml")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return a.withBench(cmd.Context(), *options, func(ctx context.Context, bench label.Judges) (err error) {
			tune.Criterion, tune.Risk = s.criterion, float64(risk)
			if cascade := bench.Project.Judges[args[0]].Cascade; len(args) == 2 {
				tune.Cheap, tune.Strong = args[0], args[1]
			} else if cascade != nil && cascade.Cheap.Name != "" && cascade.Strong.Name != "" {
				tune.Name, tune.Cheap, tune.Strong = args[0], cascade.Cheap.Name, cascade.Strong.Name
			} else {
				return usageError(cmd, errors.New("give a cheap and a strong judge, or a cascade of two named judges"))
			}
			if tune.Run, err = s.run(ctx, bench.Store.Store); err != nil {
				return err
			}
			stop := a.showProgress(bench.Runner.Progress)
			result, err := bench.Tune(ctx, tune)
			if stop(); err == nil && *write {
				err = result.Write(bench.Project)
			}
			if err != nil {
				return err
			}
			return a.printPage(result, func(p *view.Page) { view.CascadeTuning(p, result) })
		})
	}
	return cmd
}
