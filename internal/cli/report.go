package cli

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/report/cases"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/view"
)

func (a *program) reportCommand() *cobra.Command {
	var chosen runChoice
	cmd := &cobra.Command{
		Use:   "report [ARM]...",
		Short: "Show stored runs side by side, without calling anything",
		Long: `Show each arm's latest run: pass rates as judged and as corrected by labels, with
95% intervals, then slices by tag, cost and speed. A run's ID works wherever an arm does.

Exits 2, after printing, if a run is incomplete.`,
		Example: `  assay report
  assay report --arm v1 --arm v2 --split dev
  assay report --format markdown > report.md`,
	}
	chosen.addFlags(cmd)
	flags := addReportFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		st, runs, err := a.chosenRuns(cmd.Context(), &chosen, args)
		if err != nil {
			return err
		}
		report, err := report.New(cmd.Context(), st, runs, report.Options{Filter: chosen.filter})
		if err != nil {
			return err
		}
		return a.printReport(report, flags)
	}
	return cmd
}

// runChoice is the flags that choose stored runs and their cases.
type runChoice struct {
	arms       []string
	evaluation string
	filter     results.Filter
}

func (c *runChoice) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&c.arms, "arm", nil, "an arm or a run; may be repeated (default: each arm's latest run)")
	cmd.Flags().StringVar(&c.evaluation, "evaluation", "", "only runs of this evaluation")
	cmd.Flags().Var(newChoice(&c.filter.Split, evidence.Train, evidence.Dev, evidence.Test), "split", "only the cases of this split")
	cmd.Flags().StringArrayVar(&c.filter.Tags, "tag", nil, "only the items with this tag; may be repeated")
}

// chosenRuns finds the runs named by flags and arguments, or else each arm's latest.
func (a *program) chosenRuns(ctx context.Context, c *runChoice, args []string) (*results.Store, []store.Run, error) {
	st, err := a.store(ctx)
	if err != nil {
		return nil, nil, err
	}
	names := slices.Concat(c.arms, args)
	runs, err := st.Choose(ctx, names, c.evaluation)
	if err != nil || len(names) > 0 {
		return st, runs, err
	}
	p, err := a.project()
	if err != nil {
		return nil, nil, err
	}
	arms := p.Arms.Names()
	// In the project's order, a report keeps its layout when one arm is run again.
	slices.SortStableFunc(runs, func(x, y store.Run) int {
		return slices.Index(arms, x.Manifest.Arm) - slices.Index(arms, y.Manifest.Arm)
	})
	return st, runs, nil
}

// reportFlags chooses the form of a report.
type reportFlags struct {
	cmd    *cobra.Command
	format string
	asJSON bool
}

// addReportFlags gives a command --format and --json, which [program.printReport] obeys.
func addReportFlags(cmd *cobra.Command) *reportFlags {
	flags := &reportFlags{cmd: cmd, format: "text"}
	cmd.Flags().Var(newChoice(&flags.format, "text", "markdown", "junit", "json"), "format", "the form of the report")
	cmd.Flags().BoolVar(&flags.asJSON, "json", false, "print the result as JSON")
	cmd.MarkFlagsMutuallyExclusive("format", "json")
	return flags
}

// isJSON reports whether JSON was asked for, by either flag.
func (f *reportFlags) isJSON() bool { return f.asJSON || f.format == "json" }

// printReport prints a report, and then returns an error if a run is incomplete
// or no case ran.
func (a *program) printReport(report report.Report, flags *reportFlags) error {
	a.asJSON, a.failure = flags.isJSON(), cmp.Or(a.failure, report.Check())
	err := a.print(report, func(w io.Writer) error {
		if flags.format == "junit" {
			return a.printJUnit(flags.cmd, report)
		}
		return a.writePage(w, flags.format, func(p *view.Page) { view.Report(p, report) })
	})
	if err != nil {
		return err
	}
	return a.failure
}

func (a *program) printJUnit(cmd *cobra.Command, report report.Report) error {
	ctx := cmd.Context()
	st, err := a.store(ctx)
	if err != nil {
		return err
	}
	junit := view.NewJUnit(a.result)
	for _, r := range report.Runs {
		if err := addSuite(ctx, junit, st, &r); err != nil {
			a.failure = err
			break
		}
	}
	junit.Outdated(a.outdated())
	if a.failure != nil {
		junit.Failure(cmd.CommandPath(), a.message(a.failure))
	}
	return junit.Close()
}

func addSuite(ctx context.Context, junit *view.JUnit, st *results.Store, r *report.RunReport) error {
	run, err := st.Run(ctx, r.ID)
	if err != nil {
		return err
	}
	table, cases, err := cases.ReadRun(ctx, st, run, results.Filter{Split: r.Split, Tags: r.Tags}, "JUnit report")
	if err == nil {
		junit.Run(r, table.Answers(), cases)
	}
	return err
}
