package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/view"
)

func (a *program) evalCommand() *cobra.Command {
	return a.stageCommand(runner.RunAndJudge, &cobra.Command{
		Use:   "eval",
		Short: "Run the arms, judge the traces and report",
		Long: `Run each arm on each dataset, judge the traces, and report pass rates with intervals.

Only what is new is paid for: stored outputs and verdicts are reused, and a run that was cut
short goes on where it stopped. Failing cases exit 0; a run that could not finish exits 2.`,
		Example: `  assay eval
  assay eval --arm v2 --sample 50
  assay eval --dry-run`,
	})
}

func (a *program) runCommand() *cobra.Command {
	return a.stageCommand(runner.RunOnly, &cobra.Command{
		Use:     "run",
		Short:   "Run the arms and store the traces, without judging",
		Example: "  assay run --arm v2\n  assay judge --arm v2",
	})
}

func (a *program) judgeCommand() *cobra.Command {
	return a.stageCommand(runner.JudgeOnly, &cobra.Command{
		Use:     "judge",
		Short:   "Judge stored traces by the present criteria, without calling the application",
		Example: "  assay judge\n  assay judge --arm v1 --arm v2",
	})
}

// stageCommand gives eval, run and judge their flags and their one way of working.
func (a *program) stageCommand(stage runner.Stage, cmd *cobra.Command) *cobra.Command {
	options := runner.Options{Stage: stage, Skipped: a.tell}
	var dryRun bool
	flags := cmd.Flags()
	flags.StringArrayVar(&options.Arms, "arm", nil, "only this arm; may be repeated")
	flags.StringArrayVar(&options.Evaluations, "evaluation", nil, "only this evaluation or dataset; may be repeated")
	if stage != runner.JudgeOnly {
		flags.IntVar(&options.Sample, "sample", 0, "use this many cases, drawn at random but the same each time")
		flags.Var(newChoice(&options.Split, evidence.Train, evidence.Dev, evidence.Test), "split", "only the cases of this split")
		flags.IntVar(&options.Repeats, "repeats", 0, "run each case this many times (default: run.repeats)")
	}
	addRedoFlags(flags, &options)
	if stage != runner.RunOnly {
		flags.StringVar(&options.Reference, "reference", "", "score against this label set, beside the usual runs")
	}
	flags.BoolVar(&options.Resume, "resume", false, "continue unversioned work that was cut short")
	addDryRunFlag(cmd, &dryRun)
	flags.IntVar(&options.Concurrency, "concurrency", 0, "calls at a time (default: run.concurrency)")
	flags.Float64Var(&options.MaxCostUSD, "max-cost-usd", 0, "stop before spending more (default: run.max_cost_usd)")
	team := addTeamFlags(cmd)
	report := addReportFlags(cmd)

	cmd.Args = takes(0, 0)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return a.withRunner(cmd.Context(), options, func(r *runner.Runner) error {
			if dryRun {
				a.asJSON = report.isJSON()
				return a.forecast(cmd.Context(), r)
			}
			if team.given() {
				return a.distribute(cmd, r, options.Arms, team, report)
			}
			return a.evaluate(cmd, r, report)
		})
	}
	return cmd
}

func addDryRunFlag(cmd *cobra.Command, dryRun *bool) {
	cmd.Flags().BoolVar(dryRun, "dry-run", false, "count the calls and their cost, and make none")
}

// forecastEach prints what some work on stored runs would cost.
func (a *program) forecastEach(ctx context.Context, options runner.Options, runs []store.Run, of func(*runner.Runner, store.Run) (runner.RunForecast, error)) error {
	return a.withRunner(ctx, options, func(r *runner.Runner) (err error) {
		each := make([]runner.RunForecast, len(runs))
		for i, run := range runs {
			if each[i], err = of(r, run); err != nil {
				return err
			}
		}
		total := r.Total(each)
		return a.printPage(total, func(p *view.Page) { view.Forecast(p, total) })
	})
}

func (a *program) withRunner(ctx context.Context, options runner.Options, use func(*runner.Runner) error) error {
	p, err := a.project()
	if err != nil {
		return err
	}
	s, err := a.store(ctx)
	if err != nil {
		return err
	}
	r, err := runner.New(p, s.Store, options)
	if err != nil {
		return err
	}
	return errors.Join(use(r), r.Close())
}

func (a *program) forecast(ctx context.Context, r *runner.Runner) error {
	forecast, err := r.Forecast(ctx)
	if err != nil {
		return err
	}
	return a.printPage(forecast, func(p *view.Page) { view.Forecast(p, forecast) })
}

// work is an evaluation that this process does, or that it watches workers do.
type work interface {
	Run(context.Context) ([]store.Run, error)
	Progress() runner.Progress
}

func (a *program) evaluate(cmd *cobra.Command, r work, flags *reportFlags) error {
	ctx, stopListening := a.interruptible(cmd.Context())
	stopDrawing := a.showProgress(r.Progress)
	runs, err := r.Run(ctx)
	stopDrawing()
	stopListening()

	stopped, early := errors.AsType[*runner.Stopped](err)
	if err != nil && !early {
		return err
	}
	if early {
		a.failure = fmt.Errorf("%w\nWhat was done is stored. To go on: %s", stopped, resumeCommand(a.args, stopped.NeedsResume))
	}
	err = a.reportRuns(cmd.Context(), runs, flags)
	return cmp.Or(a.failure, err)
}

func (a *program) reportRuns(ctx context.Context, runs []store.Run, flags *reportFlags) error {
	s, err := a.store(ctx)
	if err != nil {
		return err
	}
	report, err := report.New(ctx, s, runs, report.Options{})
	if err != nil {
		return err
	}
	return a.printReport(report, flags)
}

// folderFlag matches -C with its value attached.
var folderFlag = regexp.MustCompile(`^(-C.|--dir=)`)

// resumeCommand returns the command line that continues the one given. It leaves
// the folder to [program.localize].
func resumeCommand(given []string, needsResume bool) string {
	var args []string
	for i := 0; i < len(given); i++ {
		switch arg := given[i]; {
		case arg == "-C" || arg == "--dir" || arg == "--redo":
			i++
		case arg != "--fresh" && arg != "--resume" && !strings.HasPrefix(arg, "--redo=") && !folderFlag.MatchString(arg):
			args = append(args, arg)
		}
	}
	if needsResume {
		args = append(args, "--resume")
	}
	return view.Command(args...)
}

// interruptible returns a context that the first Ctrl-C cancels. A second one
// ends the process at once.
func (a *program) interruptible(parent context.Context) (ctx context.Context, stop func()) {
	ctx, restore := signal.NotifyContext(parent, os.Interrupt, syscall.SIGTERM)
	silence := context.AfterFunc(ctx, func() {
		restore()
		fmt.Fprintln(a.stderr, "\nFinishing the calls in flight. Press Ctrl-C again to stop at once.")
	})
	return ctx, func() {
		silence()
		restore()
	}
}
