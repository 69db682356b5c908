package cli

import (
	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/view"
)

func (a *program) judgesCommand() *cobra.Command {
	return a.parentCommand(&cobra.Command{
		Use:   "judges",
		Short: "Check, compare, improve and tune judges",
		Example: `  assay judges status
  assay judges compare small large
  assay judges improve
  assay judges tune small large`,
	}, a.judgesStatusCommand(), a.judgesCompareCommand(), a.judgesImproveCommand(), a.judgesTuneCommand())
}

func (a *program) judgesStatusCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "status",
		Short:   "Say whether each judge can be trusted on each labelled arm, and what it lacks",
		Example: "  assay judges status\n  assay judges status --strict",
		Args:    takes(0, 0),
	}
	strict := cmd.Flags().Bool("strict", false, "exit 1 if a calibration is stale")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		result, err := a.app().JudgeStatuses(cmd.Context())
		if err != nil {
			return err
		}
		for _, judge := range result.Judges {
			for i, reason := range judge.Reasons {
				judge.Reasons[i].Fix = view.Arguments(reason.Action)
			}
		}
		err = a.printPage(result, func(p *view.Page) { view.JudgeStatuses(p, result.Judges) })
		return negativeIf(*strict && len(result.Stale()) > 0, err)
	}
	return cmd
}

func (a *program) judgesCompareCommand() *cobra.Command {
	var request app.CompareJudgesRequest
	cmd := &cobra.Command{
		Use:   "compare [JUDGE]...",
		Short: "Set judges side by side on a criterion's labelled traces",
		Long: `Have named judges (default: all under judges:) answer for the labelled traces, and show
their agreement, cost, speed and probabilities. Verdicts are cached, and no run changes.`,
		Example: "  assay judges compare small large --criterion correct",
	}
	addSubjectFlags(cmd, &request.LabelSubject, "the one with the most labels")
	a.addCalls(cmd, &request.Calls)
	cmd.Flags().IntVar(&request.Limit, "limit", 10, "list this many of the dev split's disagreements")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		request.Judges = args
		result, err := a.app().CompareJudges(cmd.Context(), request)
		if err != nil {
			return err
		}
		return a.printPage(result, func(p *view.Page) { view.JudgeComparison(p, result.JudgeComparison) })
	}
	return cmd
}

func (a *program) judgesTuneCommand() *cobra.Command {
	request := app.TuneCascadeRequest{Risk: 0.05}
	cmd := &cobra.Command{
		Use:   "tune (CHEAP STRONG | CASCADE)",
		Short: "Pick a cascade's threshold on the dev split, and state the saving",
		Long: `Run a cheap and a strong judge on dev traces, and find the lowest confidence at which
the cheap verdict can be kept. It needs no labels.`,
		Example: "  assay judges tune small large --arm v1\n  assay judges tune cascade --risk 2% --write",
		Args:    takes(1, 2),
	}
	addSubjectFlags(cmd, &request.LabelSubject, "the only one")
	a.addCalls(cmd, &request.Calls)
	cmd.Flags().Var((*share)(&request.Risk), "risk", "the largest share of verdicts that may differ from the strong judge's")
	cmd.Flags().StringVar(&request.Name, "name", "cascade", "what to call the cascade")
	cmd.Flags().IntVarP(&request.Count, "count", "n", 1000, "use at most this many dev traces")
	cmd.Flags().BoolVar(&request.Write, "write", false, "put the cascade in assay.yaml")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		request.Judges = args
		result, err := a.app().TuneCascade(cmd.Context(), request)
		if err != nil {
			return err
		}
		return a.printPage(result, func(p *view.Page) { view.CascadeTuning(p, result.Tuning) })
	}
	return cmd
}
