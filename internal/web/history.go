package web

import (
	"fmt"
	"html/template"
	"slices"
	"strings"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/text/markup"
	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/stats"
	"github.com/assay-eval/assay/summary"
)

func init() {
	register(feature{funcs: template.FuncMap{
		"runName": view.RunName, "runPart": view.RunPart, "runChanges": view.RunChanges, "commit": view.Commit,
		"rateIn": view.RateIn, "rateMark": view.RateMark, "historyLegend": view.HistoryLegend,
		"changeTitle": view.ChangeTitle, "changeIsText": view.ChangeIsText, "changeInWords": view.ChangeInWords, "diffLines": markup.DiffLines,
	}})
}

// armHistory is an arm's runs on one evaluation, for the template "history".
type armHistory struct {
	Evaluation string
	// Runs come newest first.
	Runs     []report.RunSummary
	Criteria []string
	// Charts has one for each criterion that two complete runs have a rate for.
	Charts []*chart
}

func historiesOf(runs []report.RunSummary) (histories []armHistory) {
	for _, group := range view.RunsByEvaluation(runs) {
		h := armHistory{Evaluation: group[0].Evaluation, Runs: group, Criteria: view.CriteriaOf(group)}
		named := slices.DeleteFunc(slices.Clone(group), func(run report.RunSummary) bool { return run.Name == "" })
		slices.Reverse(named)
		for _, criterion := range h.Criteria {
			if c := historyChart(named, criterion); c != nil {
				h.Charts = append(h.Charts, c)
			}
		}
		histories = append(histories, h)
	}
	return histories
}

// ratedRun is a run with its rate on one criterion, at its place along a chart.
type ratedRun struct {
	report.RunSummary
	rate  *summary.CriterionRate
	place float64
}

// historyChart plots a criterion over runs that are oldest first. It is nil with fewer than two points.
func historyChart(runs []report.RunSummary, criterion string) *chart {
	var points []ratedRun
	var rates []stats.Estimate
	var inWords []string
	for i, run := range runs {
		if rate := view.RateIn(run, criterion); run.Complete && rate != nil && rate.Best().Defined() {
			points, rates = append(points, ratedRun{run, rate, float64(i)}), append(rates, rate.Best())
			inWords = append(inWords, run.Name+" "+view.Rate(rate.Best()))
		}
	}
	if len(points) < 2 {
		return nil
	}
	c := newChart(fmt.Sprintf("%s, oldest first: %s", criterion, strings.Join(inWords, ", ")), "", runAxis(runs), criterion, rateAxis(rates...))
	for i, p := range points {
		c.plot(p.place, rates[i], point{Hollow: p.rate.Basis == estimate.AsJudged})
		if i > 0 && measuredAlike(points[i-1], p) {
			c.join(points[i-1].place, rates[i-1].Point, p.place, rates[i].Point, false)
		}
	}
	return c
}

// measuredAlike reports whether a step between two rates can be put down to the application.
func measuredAlike(a, b ratedRun) bool {
	sameCases := a.Manifest.DatasetDigest == b.Manifest.DatasetDigest && a.Split == b.Split && a.Sample == b.Sample
	return sameCases && a.rate.Instrument == b.rate.Instrument && (a.rate.Corrected == nil) == (b.rate.Corrected == nil)
}

// runAxis has a place for each run, oldest first, and labels as many as fit a narrow screen.
func runAxis(runs []report.RunSummary) axis {
	const mostLabels = 6
	a := axis{least: -0.5, most: float64(len(runs)) - 0.5}
	for i := len(runs) - 1; i >= 0; i -= (len(runs) + mostLabels - 1) / mostLabels {
		label := strings.TrimPrefix(runs[i].Name, runs[i].Arm)
		if label == "" {
			label = "latest"
		}
		a.Ticks = append(a.Ticks, tick{a.at(float64(i)), label})
	}
	return a
}
