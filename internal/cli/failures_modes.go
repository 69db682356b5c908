package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/contract"
	"github.com/assay-eval/assay/internal/failure"
	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/internal/view"
)

// onMode runs a command on the failure mode that it names, and then shows the mode.
func (a *program) onMode(arms *[]string, do func(context.Context, *failure.Analysis, string) (*failure.Mode, error)) commandFunc {
	return a.studying(func(ctx context.Context, s *failure.Analysis, args []string) error {
		m, err := do(ctx, s, args[0])
		if err != nil {
			return err
		}
		summary, err := s.Summarise(ctx, m, *cmp.Or(arms, new([]string)))
		return printed(a, summary, err, view.FailureMode)
	})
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
		RunE: a.onMode(nil, func(ctx context.Context, s *failure.Analysis, name string) (*failure.Mode, error) {
			d.Name = name
			return s.Define(ctx, d)
		}),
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
		RunE: a.onMode(nil, func(ctx context.Context, s *failure.Analysis, name string) (*failure.Mode, error) {
			return s.Confirm(ctx, name)
		}),
	}
}

func (a *program) causeCommand() *cobra.Command {
	var cause failure.RootCause
	cmd := &cobra.Command{
		Use:   "cause MODE --claim TEXT --evidence TEXT",
		Short: "Note a failure mode's root cause, with evidence of its own",
		Example: `  assay failures cause unconfirmed-transfer --claim "Small amounts skip the question" \
    --evidence "With the limit in agent.py set to 0, it no longer happens"`,
		Args: takes(1, 1),
		RunE: a.onMode(nil, func(ctx context.Context, s *failure.Analysis, name string) (*failure.Mode, error) {
			return s.Explain(ctx, name, cause)
		}),
	}
	cmd.Flags().StringVar(&cause.Claim, "claim", "", "the mechanism or condition that explains it")
	cmd.Flags().StringArrayVar(&cause.Evidence, "evidence", nil, "an experiment, a reproduction or a place in the code; may be repeated")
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
		RunE: a.onMode(&arms, func(_ context.Context, s *failure.Analysis, name string) (*failure.Mode, error) {
			return s.Mode(name)
		}),
	}
	cmd.Flags().StringArrayVar(&arms, "arm", nil, "an arm or a run; may be repeated (default: each arm's latest run)")
	return cmd
}

func (a *program) modeCriterionCommand() *cobra.Command {
	var o failure.CriterionOptions
	cmd := &cobra.Command{
		Use:   "criterion MODE",
		Short: "Make a confirmed mode a criterion, with a drafted judge and a regression dataset",
		Long: `Add a criterion to assay.yaml, draft its judge's prompt with examples from train, and
write the incidents' cases to ` + failure.RegressionFolder + `. Your comments are kept, and nothing is called.`,
		Example: "  assay failures criterion unconfirmed-transfer --model small",
		Args:    takes(1, 1),
		RunE: a.studying(func(ctx context.Context, s *failure.Analysis, args []string) error {
			drafted, err := s.MakeCriterion(ctx, args[0], o)
			return printed(a, drafted, err, view.CriterionDrafted)
		}),
	}
	cmd.Flags().StringVar(&o.Name, "name", "", "the criterion's name (default: no_MODE)")
	cmd.Flags().StringVar(&o.Question, "question", "", "a yes/no question where yes is good (default: from the title)")
	cmd.Flags().StringVar(&o.Model, "model", "", "the model for the drafted judge (default: that of the other judges)")
	cmd.Flags().StringVar(&o.Judge, "judge", "", "use this judge of the project's, and draft none")
	cmd.Flags().BoolVar(&o.Replace, "replace", false, "write over the mode's criterion, prompt and regression dataset")
	return cmd
}

func (a *program) regressCommand() *cobra.Command {
	var options runner.Options
	cmd := &cobra.Command{
		Use:   "regress MODE",
		Short: "Run the arms on a mode's regression dataset, to see if it recurs",
		Long: `Run the cases of a mode's incidents, and judge them by its criterion. Such a run never
stands for its arm in a report, a comparison, a prevalence or a gate.

Exits 1 if the failure recurs, and 2 if it does not but some trace could not be judged.`,
		Example: "  assay failures regress unconfirmed-transfer --arm v3",
		Args:    takes(1, 1),
		RunE: a.studying(func(ctx context.Context, s *failure.Analysis, args []string) error {
			return a.regress(ctx, s, args[0], options)
		}),
	}
	cmd.Flags().StringArrayVar(&options.Arms, "arm", nil, "only this arm; may be repeated")
	cmd.Flags().IntVar(&options.Repeats, "repeats", 0, "run each case this many times (default: run.repeats)")
	cmd.Flags().BoolVar(&options.Fresh, "fresh", false, "call the application again, whatever is stored")
	cmd.Flags().BoolVar(&options.Resume, "resume", false, "continue unversioned work that was cut short")
	cmd.Flags().Float64Var(&options.MaxCostUSD, "max-cost-usd", 0, "stop before spending more (default: run.max_cost_usd)")
	return cmd
}

func (a *program) regress(ctx context.Context, s *failure.Analysis, mode string, options runner.Options) error {
	p, err := s.Regression(mode)
	if err != nil {
		return err
	}
	r, err := runner.New(p, a.opened.Store, options)
	if err != nil {
		return err
	}
	running, stopListening := a.interruptible(ctx)
	stopDrawing := a.showProgress(r.Progress)
	runs, err := r.Run(running)
	stopDrawing()
	stopListening()
	if err = errors.Join(err, r.Close()); err != nil {
		return err
	}
	all, err := s.Recurrences(ctx, runs)
	err = printedAs(a, "runs", all, err, func(p *view.Page, all []failure.Recurrence) { view.Recurrences(p, mode, all) })
	if err != nil {
		return err
	}
	if slices.ContainsFunc(all, func(r failure.Recurrence) bool { return r.Failed > 0 }) {
		return errNegative
	}
	if i := slices.IndexFunc(all, func(r failure.Recurrence) bool { return r.Unknown+r.Unfinished > 0 }); i >= 0 {
		return fmt.Errorf("some traces have no verdict: %s says why", view.Command("show", all[i].Run, "--unknown", "--errored"))
	}
	return nil
}

func (a *program) whyCommand() *cobra.Command {
	var c string
	cmd := &cobra.Command{
		Use:     "why REQUIREMENT|CRITERION|MODE",
		Short:   "Follow a contract's requirement back to the first incident",
		Example: "  assay failures why confirms-transfers\n  assay failures why confirms-transfers --contract release.yaml",
		Args:    takes(1, 1),
		RunE: a.studying(func(ctx context.Context, s *failure.Analysis, args []string) error {
			var paths []string
			if c != "" {
				path, err := contract.Locate(c, a.loaded.Dir)
				if err != nil {
					return err
				}
				paths = append(paths, path)
			}
			requirements, err := s.Requirements(paths...)
			if err != nil {
				return err
			}
			lineage, err := s.Why(ctx, args[0], requirements)
			return printed(a, lineage, err, view.Lineage)
		}),
	}
	cmd.Flags().StringVar(&c, "contract", "", "a contract to look in, beside those in "+contract.Folder)
	return cmd
}
