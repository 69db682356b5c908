package cli

import (
	"cmp"
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/view"
)

func (a *program) reportCommand() *cobra.Command {
	var request app.ReportRequest
	cmd := &cobra.Command{
		Use:   "report [ARM]...",
		Short: "Show stored runs side by side, without calling anything",
		Long: `Show each arm's latest run: pass rates as judged and as corrected by labels, with
95% intervals, then slices by tag, cost and speed. A run's ID works wherever an arm does,
and so does ARM~1 for its previous run. Several criteria make one table, and --details
shows the rest.

Exits 2, after printing, if a run is incomplete.`,
		Example: `  assay report
  assay report --arm v1 --arm v2 --split dev
  assay report prod --by day --since 4w
  assay report --format markdown > report.md`,
	}
	addSelectionFlags(cmd, &request.Selection)
	addPeriodFlags(cmd, &request.Period)
	cmd.Flags().StringVar(&request.By, "by", "", "give rates for each day, week or month, and flag drops; or for each value of a `column`")
	form := addReportFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		a.asJSON = form.isJSON()
		request.Names = append(request.Names, args...)
		report, err := a.app().ReportBy(cmd.Context(), request)
		return a.printReport(report, err, form)
	}
	return cmd
}

// reportFlags chooses the form of a report.
type reportFlags struct {
	cmd     *cobra.Command
	format  string
	asJSON  bool
	details bool
}

// addReportFlags gives a command --format, --json and --details, which [program.printReport] obeys.
func addReportFlags(cmd *cobra.Command) *reportFlags {
	flags := &reportFlags{cmd: cmd, format: "text"}
	cmd.Flags().Var(newChoice(&flags.format, "text", "markdown", "junit", "json"), "format", "the form of the report")
	cmd.Flags().BoolVar(&flags.asJSON, "json", false, "print the result as JSON")
	cmd.Flags().BoolVar(&flags.details, "details", false, "with several criteria, show each in full, and tags, metrics, cost and speed")
	cmd.MarkFlagsMutuallyExclusive("format", "json")
	return flags
}

// isJSON reports whether JSON was asked for, by either flag.
func (f *reportFlags) isJSON() bool { return f.asJSON || f.format == "json" }

// printReport prints as much of a report as there is, and then returns the error that came with it.
func (a *program) printReport(report app.Report, failure error, form *reportFlags) error {
	if len(report.Runs) == 0 {
		return failure
	}
	report.Runs = view.InWords(report.Runs)
	err := a.print(report, func(w io.Writer) error {
		if form.format != "junit" {
			return a.writePage(w, form.format, func(p *view.Page) {
				view.Report(p, report.Report, view.ReportOptions{Details: form.details, Earlier: report.Earlier})
				view.SincePrevious(p, report.Runs, report.SincePrevious)
			})
		}
		junit := view.NewJUnit(w)
		failure = cmp.Or(a.addSuites(form.cmd.Context(), junit, report), failure)
		junit.Outdated(a.takeStale())
		if failure != nil {
			junit.Failure(form.cmd.CommandPath(), a.message(failure))
		}
		return junit.Close()
	})
	return cmp.Or(failure, err)
}

func (a *program) addSuites(ctx context.Context, junit *view.JUnit, report app.Report) error {
	for i := range report.Runs {
		reported, err := a.app().ReportedCases(ctx, &report.Runs[i])
		if err != nil {
			return err
		}
		junit.Run(&report.Runs[i], reported.Answers, reported.Cases)
	}
	return nil
}
