package web

import (
	"cmp"
	"slices"

	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/stats"
)

func init() {
	register(feature{
		nav: navEntry{Title: "Runs", Path: "/runs", Order: 20},
		pages: []page{
			{path: "/runs", template: "runs", load: loadRuns, catalog: always, keys: []string{"page"}},
			{path: "/runs/{run}", template: "run", load: loadRun, catalog: always},
			{path: "/runs/{run}/cases", template: "cases", load: loadCases, catalog: withText, keys: []string{"page", "state"}},
			{path: "/runs/{run}/cases/{place}", template: "trace", load: loadCase},
			{path: "/runs/{run}/traces/{trace}", template: "trace", load: loadTrace, catalog: withText, keys: []string{"row"}},
		},
		home: []section{{order: 15, template: "home-results", load: loadHomeResults}, {order: 30, template: "home-runs", load: loadHomeRuns}},
	})
}

// runList is a page of runs, newest first.
type runList struct {
	Runs  []listedRun
	Pager pager
}

type listedRun struct {
	store.Run
	results.Progress
}

func (r *request) listRuns(size int) (list runList, err error) {
	runs, err := r.store.Runs(r.ctx)
	if err != nil {
		return list, err
	}
	if list.Pager, err = r.pager(len(runs), size); err != nil {
		return list, err
	}
	for _, run := range runs[list.Pager.Offset:list.Pager.Last] {
		store.Consult(r.ctx, run)
		progress, err := r.store.Progress(r.ctx, run)
		if err != nil {
			return list, err
		}
		list.Runs = append(list.Runs, listedRun{run, progress})
	}
	return list, nil
}

func loadRuns(r *request) (content, error) {
	list, err := r.listRuns(50)
	return content{Title: "Runs", Command: view.Command("runs"), Live: true, Data: list}, err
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
}

type armResult struct {
	*report.RunReport
	Rate          *report.CriterionReport
	Cost, Latency *report.MetricReport
	// OtherJudge is true if its criterion or judge is not the first arm's.
	OtherJudge bool
}

func loadHomeResults(r *request) (any, error) {
	runs, err := r.latestRuns()
	if err != nil {
		return nil, err
	}
	// A run that is going on has no figures to rely on, and the list of runs follows it.
	runs = slices.DeleteFunc(runs, func(run store.Run) bool { return run.State == store.RunOpen })
	var all []evaluationResults
	for _, group := range byEvaluation(runs) {
		var reports []report.RunReport
		for _, run := range group {
			report, err := report.OfRun(r.ctx, r.store, run, results.Filter{}, readingResults)
			if err != nil {
				return nil, err
			}
			reports = append(reports, report)
		}
		if found, ok := r.results(reports); ok {
			all = append(all, found)
		}
	}
	if all == nil {
		return nil, nil
	}
	return all, nil
}

func (r *request) results(reports []report.RunReport) (res evaluationResults, ok bool) {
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
	var shown report.Report
	var rates []stats.Estimate
	for _, r := range reports {
		c := r.Criterion(chosen)
		if c == nil {
			continue
		}
		arm := armResult{RunReport: &r, Rate: c, Cost: r.Metric(results.Cost), Latency: r.Metric(results.Latency)}
		arm.OtherJudge = res.Arms != nil && res.Arms[0].Rate.Instrument != c.Instrument
		res.Arms, rates = append(res.Arms, arm), append(rates, c.Judged, c.Best())
		res.Costed, res.Timed = res.Costed || arm.Cost != nil, res.Timed || arm.Latency != nil
		r.Criteria = []report.CriterionReport{*c}
		shown.Runs = append(shown.Runs, r)
	}
	slices.SortStableFunc(res.Arms, func(a, b armResult) int { return cmp.Compare(b.Rate.Best().Point, a.Rate.Best().Point) })
	res.Axis, res.Lead = rateAxis(rates...), view.ReportHeadline(shown.Runs...)
	return res, true
}
