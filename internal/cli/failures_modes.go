package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/contract"
	"github.com/assay-eval/assay/internal/failure"
	"github.com/assay-eval/assay/internal/view"
)

// printMode prints a failure mode, unless getting it failed.
func (a *program) printMode(mode app.FailureMode, err error) error {
	if err != nil {
		return err
	}
	spellNext(mode.ModeSummary)
	return a.printPage(mode, func(p *view.Page) { view.FailureMode(p, mode.ModeSummary) })
}

func (a *program) defineCommand() *cobra.Command {
	var d failure.Definition
	cmd := &cobra.Command{
		Use:   "define MODE",
		Short: "Group codes into a failure mode, or change one",
		Long: `Write a failure mode to ` + failure.ModeFolder + `, as a draft. Unless you name them, it is given
examples from its codes' incidents, and passing traces to contrast them with.`,
		Example: `  assay failures define unconfirmed-transfer --code no-confirmation \
    --title "Moves money without asking" \
    --definition "A transfer is made before the customer has agreed to it."`,
		Args: takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			d.Name = args[0]
			return a.printMode(a.app().DefineMode(cmd.Context(), app.DefineModeRequest{Definition: d}))
		},
	}
	cmd.Flags().StringVar(&d.Title, "title", "", "the failure in a few words")
	cmd.Flags().StringVar(&d.Definition, "definition", "", "what a trace must show to count")
	cmd.Flags().StringSliceVar(&d.Codes, "code", nil, "a code that it groups; may be repeated")
	cmd.Flags().StringSliceVar(&d.Examples, "example", nil, "an incident that shows it; may be repeated")
	cmd.Flags().StringSliceVar(&d.Contrasts, "contrast", nil, "a passing trace that is like them; may be repeated")
	return cmd
}

func (a *program) confirmCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "confirm MODE",
		Short:   "Stand by a failure mode as it now is, as its next version",
		Example: "  assay failures confirm unconfirmed-transfer",
		Args:    takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.printMode(a.app().ConfirmMode(cmd.Context(), args[0]))
		},
	}
}

func (a *program) causeCommand() *cobra.Command {
	var cause failure.RootCause
	var remove bool
	cmd := &cobra.Command{
		Use:   "cause MODE --claim TEXT --evidence TEXT",
		Short: "Note a failure mode's root cause, with evidence of its own",
		Example: `  assay failures cause unconfirmed-transfer --claim "Small amounts skip the question" \
    --evidence "With the limit in agent.py set to 0, it no longer happens"`,
		Args: takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if remove {
				return a.printMode(a.app().RemoveCause(cmd.Context(), args[0]))
			}
			return a.printMode(a.app().ExplainMode(cmd.Context(), args[0], cause))
		},
	}
	cmd.Flags().StringVar(&cause.Claim, "claim", "", "the mechanism or condition that explains it")
	cmd.Flags().StringArrayVar(&cause.Evidence, "evidence", nil, "an experiment, a reproduction or a place in the code; may be repeated")
	cmd.Flags().BoolVar(&remove, "remove", false, "take the root cause back")
	cmd.MarkFlagsMutuallyExclusive("remove", "claim")
	cmd.MarkFlagsMutuallyExclusive("remove", "evidence")
	return cmd
}

func (a *program) showModeCommand() *cobra.Command {
	var arms []string
	cmd := &cobra.Command{
		Use:     "show MODE",
		Aliases: []string{"prevalence"},
		Short:   "Show a failure mode with its corrected prevalence in each arm",
		Example: "  assay failures show unconfirmed-transfer --arm v2",
		Args:    takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.printMode(a.app().FailureMode(cmd.Context(), args[0], arms))
		},
	}
	cmd.Flags().StringArrayVar(&arms, "arm", nil, "an arm or a run; may be repeated (default: each arm's latest run)")
	return cmd
}

func (a *program) modeCriterionCommand() *cobra.Command {
	var o failure.CriterionOptions
	var check string
	cmd := &cobra.Command{
		Use:   "criterion MODE",
		Short: "Make a confirmed mode a criterion, with a drafted judge and a regression dataset",
		Long: `Add a criterion to assay.yaml, draft its judge's prompt with examples from train, and
write the incidents' cases to ` + failure.RegressionFolder + `. Your comments are kept, and nothing is called.`,
		Example: `  assay failures criterion unconfirmed-transfer --model small --dry-run
  assay failures criterion rudeness --check never-says=stupid`,
		Args: takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if check != "" {
				kind, text, _ := strings.Cut(check, "=")
				o.Check = &failure.SimpleCheck{Kind: kind, Text: text}
			}
			drafted, err := a.app().MakeCriterion(cmd.Context(), args[0], o)
			if err != nil {
				return err
			}
			return a.printPage(drafted, func(p *view.Page) { view.CriterionDrafted(p, drafted) })
		},
	}
	cmd.Flags().StringVar(&o.Name, "name", "", "the criterion's name (default: no_MODE)")
	cmd.Flags().StringVar(&o.Question, "question", "", "a yes/no question where yes is good (default: from the title)")
	cmd.Flags().StringVar(&o.Model, "model", "", "the model for the drafted judge, or PROVIDER/MODEL to add one (default: that of the other judges)")
	cmd.Flags().StringVar(&o.Judge, "judge", "", "use this judge of the project's, and draft none")
	cmd.Flags().StringVar(&check, "check", "", "judge by a check, as `KIND=TEXT`: never-says, says, never-matches, never-calls or calls")
	cmd.Flags().BoolVar(&o.DryRun, "dry-run", false, "say what would change, and write nothing")
	cmd.Flags().BoolVar(&o.Replace, "replace", false, "write over the mode's criterion, prompt and regression dataset")
	return cmd
}

func (a *program) regressCommand() *cobra.Command {
	request := app.RegressRequest{Calls: app.Calls{Watch: a.watch}}
	cmd := &cobra.Command{
		Use:   "regress MODE",
		Short: "Run the arms on a mode's regression dataset, to see if it recurs",
		Long: `Run the cases of a mode's incidents, and judge them by its criterion. Such a run never
stands for its arm in a report, a comparison, a prevalence or a gate.

Exits 1 if the failure recurs, and 2 if it does not but some trace could not be judged.`,
		Example: "  assay failures regress unconfirmed-transfer --arm v3",
		Args:    takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Mode = args[0]
			result, err := a.app().Regress(cmd.Context(), request)
			if len(result.Runs) == 0 {
				return err
			}
			printErr := a.printPage(result, func(p *view.Page) { view.Recurrences(p, request.Mode, result.Runs) })
			return negativeIf(result.Recurs(), cmp.Or(printErr, err))
		},
	}
	cmd.Flags().StringArrayVar(&request.Arms, "arm", nil, "only this arm; may be repeated")
	cmd.Flags().IntVar(&request.Repeats, "repeats", 0, "run each case this many times (default: run.repeats)")
	cmd.Flags().BoolVar(&request.Fresh, "fresh", false, "call the application again, whatever is stored")
	cmd.Flags().BoolVar(&request.Resume, "resume", false, "continue unversioned work that was cut short")
	cmd.Flags().Float64Var(&request.MaxCostUSD, "max-cost-usd", 0, "stop before spending more (default: run.max_cost_usd)")
	return cmd
}

func (a *program) whyCommand() *cobra.Command {
	var request app.LineageRequest
	cmd := &cobra.Command{
		Use:     "why REQUIREMENT|CRITERION|MODE",
		Short:   "Follow a contract's requirement back to the first incident",
		Example: "  assay failures why confirms-transfers\n  assay failures why confirms-transfers --contract release.yaml",
		Args:    takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Name = args[0]
			lineage, err := a.app().Lineage(cmd.Context(), request)
			if err != nil {
				return err
			}
			return a.printPage(lineage, func(p *view.Page) { view.Lineage(p, lineage) })
		},
	}
	cmd.Flags().StringVar(&request.Contract, "contract", "", "a contract to look in, beside those in "+contract.Folder)
	return cmd
}
