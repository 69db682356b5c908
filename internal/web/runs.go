package web

import (
	"cmp"
	"html/template"
	"slices"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/stats"
	"github.com/assay-eval/assay/summary"
)

func init() {
	register(feature{
		nav: navEntry{Title: "Runs", Path: "/runs", Order: 20},
		pages: []page{
			{path: "/runs", template: "runs", load: loadRuns, catalog: always, keys: []string{"page"}},
			{path: "/runs/{run}", template: "run", load: loadRun, catalog: always},
			{path: "/runs/{run}/cases", template: "cases", load: loadCases, catalog: withText, keys: []string{"page", "state", "criterion", "tag", "with", "as_judged", "metric", "sort", "gate", "requirement"}},
			{path: "/runs/{run}/cases/{place}", template: "trace", load: loadCase},
			{path: "/runs/{run}/traces/{trace}", template: "trace", load: loadTrace, catalog: withText, keys: []string{"row", "with"}},
		},
		home:  []section{{order: 15, template: "home-results", load: loadHomeResults}, {order: 30, template: "home-runs", load: loadHomeRuns}},
		funcs: template.FuncMap{"activity": view.Activity, "finished": view.Finished, "takesLabels": takesLabels},
	})
}

// runList is a page of runs, newest first.
type runList struct {
	Runs  []report.RunSummary
	Pager pager
}

func (r *request) listRuns(size int) (list runList, err error) {
	list.Pager, err = r.paged(size, func(offset, limit int) (int, error) {
		found, err := r.app.Runs(r.ctx, app.RunsRequest{Offset: offset, Limit: limit, WithoutRates: true})
		list.Runs = found.Runs
		r.noteOutdated(found)
		return found.Total, err
	})
	return list, err
}

func loadRuns(r *request) (content, error) {
	list, err := r.listRuns(50)
	return content{Title: "Runs", Command: commandOf(notice.Runs.On()), Live: true, Data: list}, err
}

func loadHomeRuns(r *request) (any, error) { return r.listRuns(6) }

// evaluationResults is the arms of one evaluation on one criterion.
type evaluationResults struct {
	Evaluation, Lead string
	Criteria         []anchor
	Arms             []armResult
	Axis             axis
	// Costed and Timed say whether any arm has that figure.
	Costed, Timed bool
	// Command is set if these are not the runs that a bare report shows.
	Command string
}

type armResult struct {
	*summary.RunReport
	Name          string
	Rate          *summary.CriterionReport
	Cost, Latency *summary.MetricReport
	// OtherJudge is true if its criterion or judge is not the first arm's.
	OtherJudge bool
	// Earlier is true if it stands in for a newer run that is open.
	Earlier bool
}

func loadHomeResults(r *request) (any, error) {
	overview, err := r.app.Overview(r.ctx)
	if err != nil {
		return nil, err
	}
	r.noteOutdated(overview)
	var all []evaluationResults
	for _, evaluation := range overview.Evaluations {
		if found, ok := r.results(evaluation.Runs, overview.Earlier); ok {
			all = append(all, found)
		}
	}
	if all == nil {
		return nil, nil
	}
	return all, nil
}

func (r *request) results(reports []summary.RunReport, earlier []string) (res evaluationResults, ok bool) {
	var names []string
	for _, report := range reports {
		for _, c := range report.Criteria {
			if !slices.Contains(names, c.Criterion) {
				names = append(names, c.Criterion)
			}
		}
	}
	if names == nil {
		return res, false
	}
	chosen := names[max(slices.Index(names, r.FormValue("criterion")), 0)]
	res.Evaluation, res.Criteria = reports[0].Evaluation, r.among("criterion", chosen, names)
	var shown summary.Report
	var rates []stats.Estimate
	for _, run := range reports {
		c := run.Criterion(chosen)
		if c == nil {
			continue
		}
		arm := armResult{RunReport: &run, Rate: c, Cost: run.Metric(results.Cost), Latency: run.Metric(results.Latency)}
		arm.Name, arm.Earlier = cmp.Or(r.earlier[run.ID], run.Arm), slices.Contains(earlier, run.ID)
		arm.OtherJudge = res.Arms != nil && res.Arms[0].Rate.Instrument != c.Instrument
		res.Arms, rates = append(res.Arms, arm), append(rates, c.AsJudged(), c.Best())
		res.Costed, res.Timed = res.Costed || arm.Cost != nil, res.Timed || arm.Latency != nil
		run.Criteria = []summary.CriterionReport{*c}
		shown.Runs = append(shown.Runs, run)
	}
	slices.SortStableFunc(res.Arms, func(a, b armResult) int { return cmp.Compare(b.Rate.Best().Point, a.Rate.Best().Point) })
	if slices.ContainsFunc(res.Arms, func(arm armResult) bool { return arm.Earlier }) {
		var runs []string
		for _, run := range shown.Runs {
			runs = append(runs, run.ID)
		}
		res.Command = commandOf(notice.Report.On(runs...))
	}
	res.Axis, res.Lead = rateAxis(rates...), view.ReportHeadline(r.earlier, shown.Runs...)
	return res, true
}
