package cli

import (
	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/view"
)

func (a *program) evalCommand() *cobra.Command {
	return a.stageCommand(app.RunAndJudge, &cobra.Command{
		Use:   "eval",
		Short: "Run the arms, judge the traces and report",
		Long: `Run each arm on each dataset, judge the traces, and report pass rates with intervals.
The last line compares each arm with its previous run.

Only what is new is paid for: stored outputs and verdicts are reused, and a run that was cut
short goes on where it stopped. Failing cases exit 0; a run that could not finish exits 2.`,
		Example: `  assay eval
  assay eval --note 'answer in one sentence'
  assay eval --arm v2 --sample 50
  assay eval --batch
  assay eval --dry-run`,
	})
}

func (a *program) runCommand() *cobra.Command {
	return a.stageCommand(app.RunOnly, &cobra.Command{
		Use:     "run",
		Short:   "Run the arms and store the traces, without judging",
		Example: "  assay run --arm v2\n  assay judge --arm v2",
	})
}

func (a *program) judgeCommand() *cobra.Command {
	return a.stageCommand(app.JudgeOnly, &cobra.Command{
		Use:     "judge",
		Short:   "Judge stored traces by the present criteria, without calling the application",
		Example: "  assay judge\n  assay judge --arm v1 --arm v2",
	})
}

// stageCommand gives eval, run and judge their flags and their one way of working.
func (a *program) stageCommand(stage app.Stage, cmd *cobra.Command) *cobra.Command {
	request := app.EvaluateRequest{Stage: stage}
	var dryRun bool
	flags := cmd.Flags()
	flags.StringArrayVar(&request.Arms, "arm", nil, "only this arm; may be repeated")
	flags.StringArrayVar(&request.Evaluations, "evaluation", nil, "only this evaluation or dataset; may be repeated")
	if stage != app.JudgeOnly {
		flags.IntVar(&request.Sample, "sample", 0, "use this many cases, drawn at random but the same each time")
		addSplitFlag(cmd, &request.Split)
		flags.IntVar(&request.Repeats, "repeats", 0, "run each case this many times (default: run.repeats)")
	}
	addRedoFlags(flags, &request)
	if stage != app.RunOnly {
		flags.StringVar(&request.Reference, "reference", "", "score against this label set, beside the usual runs")
	}
	flags.BoolVar(&request.Resume, "resume", false, "continue unversioned work that was cut short")
	flags.BoolVar(&request.Batch, "batch", false, "call models through the providers' batch APIs: half price, and up to a day's wait")
	flags.StringVar(&request.Note, "note", "", "say what you are trying, to know the run by later")
	addDryRunFlag(cmd, &dryRun)
	a.addCalls(cmd, &request.Calls)
	workers := addWorkerFlags(cmd)
	form := addReportFlags(cmd)
	cmd.MarkFlagsMutuallyExclusive("note", "attach")
	cmd.MarkFlagsMutuallyExclusive("note", "cancel")

	cmd.Args = takes(0, 0)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		a.asJSON = form.isJSON()
		switch {
		case dryRun:
			forecast, err := a.app().ForecastEvaluation(cmd.Context(), request)
			if err != nil {
				return err
			}
			return a.printDryRun(forecast)
		case workers.cancel && !workers.distributed:
			return a.cancelWork(cmd, request, workers, form)
		case workers.given():
			return a.distribute(cmd, request, workers, form)
		default:
			report, err := a.app().Evaluate(cmd.Context(), request)
			return a.printReport(report, a.withResume(err), form)
		}
	}
	return cmd
}

func (a *program) printDryRun(result app.DryRun) error {
	return a.printPage(result, func(p *view.Page) { view.Forecast(p, result.Forecast) })
}
