package report

import "github.com/assay-eval/assay/summary"

// Names that are now in package summary.
type (
	Report          = summary.Report
	RunReport       = summary.RunReport
	CriterionReport = summary.CriterionReport
	Slice           = summary.Slice
	MetricReport    = summary.MetricReport
	Reason          = summary.Reason
	Leaks           = summary.Leaks
	ReviewSummary   = summary.ReviewSummary
	ErrorMessage    = summary.ErrorMessage
)
