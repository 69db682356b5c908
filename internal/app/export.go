package app

import (
	"cmp"
	"context"
	"io"
	"iter"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/report/cases"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/summary"
)

// ExportRequest says which rows to write, and in what form.
type ExportRequest struct {
	Selection
	Period
	// Content says what the rows are. The default is results.
	Content cases.Content
	// Format is jsonl, which is the default, csv, xlsx or parquet.
	Format string
}

// Exported counts the rows that an export wrote.
type Exported struct {
	Rows int
	Freshness
}

// Export streams some runs' rows to w. Having none to write is an error.
func (a *App) Export(ctx context.Context, request ExportRequest, w io.Writer) (Exported, error) {
	content := cmp.Or(request.Content, cases.Results)
	if !slices.Contains([]cases.Content{cases.Results, cases.Verdicts, cases.Labels}, content) {
		return Exported{}, notice.Errorf(notice.InvalidRequest, "cannot export %q: choose results, verdicts or labels", content)
	}
	filter, err := request.filter()
	if err != nil {
		return Exported{}, err
	}
	period, err := request.parse()
	if err != nil {
		return Exported{}, err
	}
	runs, err := a.selectRuns(ctx, request.Selection)
	if err != nil {
		return Exported{}, err
	}
	_, st, err := a.open(ctx)
	if err != nil {
		return Exported{}, err
	}
	rows, err := cases.Export(ctx, st, runs, cases.ExportOptions{Filter: filter, Period: period, Content: content, Format: request.Format}, w)
	if err != nil {
		return Exported{}, err
	}
	if rows == 0 {
		return Exported{}, notice.Errorf(notice.NotFound, "there are no %s to export in %s", content, runsInWords(runs)).
			Advise("choose other runs or cases, or something else to export")
	}
	a.notifyRedone(runs...)
	return Exported{Rows: rows, Freshness: a.freshness(ctx, runs...)}, nil
}

// ReportedCases is the cases behind one run of a report.
type ReportedCases struct {
	// Answers counts the cases' answers to every criterion, by outcome. Those still to be made are under 0.
	Answers map[evidence.Outcome]int
	// Cases reads them one at a time.
	Cases iter.Seq2[cases.Case, error]
}

// ReportedCases streams the cases that a run's report covers, for a JUnit report.
func (a *App) ReportedCases(ctx context.Context, reported *summary.RunReport) (ReportedCases, error) {
	_, st, err := a.open(ctx)
	if err != nil {
		return ReportedCases{}, err
	}
	run, err := st.Run(ctx, reported.ID)
	if err != nil {
		return ReportedCases{}, err
	}
	var period results.Period
	if reported.Period != nil {
		period = results.Period{Since: reported.Period.Since, Until: reported.Period.Until}
	}
	table, all, err := cases.ReadDuring(ctx, st, run, results.Filter{Split: reported.Split, Tags: reported.Tags}, period, "JUnit report")
	if err != nil {
		return ReportedCases{}, err
	}
	return ReportedCases{Answers: table.Answers(), Cases: all}, nil
}

func runsInWords(runs []Run) string {
	if len(runs) == 1 {
		return "run " + runs[0].Name
	}
	return "the arms' latest runs"
}
