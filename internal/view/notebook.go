package view

import (
	"html"

	"github.com/assay-eval/assay/estimate"
	rendered "github.com/assay-eval/assay/internal/text/markup"
	"github.com/assay-eval/assay/stats"
	"github.com/assay-eval/assay/summary"
)

// notebookStyle keeps a plot on one line, and a notebook from aligning all cells to the right.
const notebookStyle = `<style>
.assay-page table { margin-left: 0; table-layout: auto }
.assay-page th:not([align]), .assay-page td:not([align]) { text-align: left }
.assay-page td code, .assay-page th code { white-space: pre; background: none; font-family: Menlo, Consolas, "DejaVu Sans Mono", monospace }
</style>`

// NotebookHTML returns a page that was drawn as Markdown, for a notebook's output. The
// classes keep the notebook from reading what lies between two prices as a formula.
func NotebookHTML(markdown string) string {
	body := "<pre>" + html.EscapeString(markdown) + "</pre>"
	if text := rendered.Read(markdown); text.Kind == rendered.Markdown {
		body = text.HTML
	}
	return `<div class="assay-page tex2jax_ignore mathjax_ignore">` + notebookStyle + body + "</div>"
}

// BestRate is a criterion's pass rate in one run, as a program is to take it.
type BestRate struct {
	Run       string         `json:"run"`
	Arm       string         `json:"arm"`
	Criterion string         `json:"criterion"`
	Best      stats.Estimate `json:"best"`
	Basis     estimate.Basis `json:"basis"`
	// Least and Most are nil without a rate. See [summary.CriterionReport.Assured].
	Least *float64 `json:"least"`
	Most  *float64 `json:"most"`
	// Text gives the rate and its interval as reports do.
	Text string `json:"text"`
}

// BestRates lists the rate of each criterion in each run.
func BestRates(report summary.Report) (rates []BestRate) {
	for _, run := range report.Runs {
		for _, c := range run.Criteria {
			rate := BestRate{Run: run.ID, Arm: run.Arm, Criterion: c.Criterion, Best: c.Best(), Basis: c.Basis, Text: "no rate"}
			if least, most, ok := c.Assured(); ok {
				rate.Least, rate.Most, rate.Text = &least, &most, Rate(rate.Best)
			}
			rates = append(rates, rate)
		}
	}
	return rates
}
