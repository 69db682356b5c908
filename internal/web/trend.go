package web

import (
	"cmp"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/stats"
	"github.com/assay-eval/assay/summary"
)

func init() {
	register(feature{pages: []page{{path: "/runs/{run}/trend", template: "trend", load: loadTrend, catalog: always, keys: []string{"by", "criterion"}}}})
}

// trendPage is one criterion's rate for each period of a run.
type trendPage struct {
	Answer     []string
	Remarks    []view.Remark
	Incomplete bool
	Units      []anchor
	Criterion  string
	Criteria   []anchor
	// Unit is the title of the first column.
	Unit string
	// Periods has the latest first.
	Periods []trendPeriod
	Axis    axis
}

type trendPeriod struct {
	Name   string
	Traces int
	*summary.PartRate
}

var unitTitles = map[string]string{"day": "Day", "week": "Week from", "month": "Month"}

func loadTrend(r *request) (content, error) {
	units := []string{"day", "week", "month"}
	by := units[max(slices.Index(units, r.FormValue("by")), 0)]
	request := r.runRequest()
	detail, err := r.app.RunTrend(r.ctx, request, by)
	if err != nil {
		return content{}, err
	}
	r.noteOutdated(detail)
	v, err := r.runView(detail.Run, "Trend")
	v.Command = commandOf(notice.Report.On(detail.Run.Name).With(notice.By, by).With(notice.Split, strings.ToLower(request.Split)).With(notice.Tag, request.Tags...))
	v.Data = newTrendPage(r, detail, r.among("by", by, units))
	return v, err
}

func newTrendPage(r *request, detail app.RunDetail, units []anchor) trendPage {
	run, breakdown := &detail.Report, detail.Report.Breakdown
	p := trendPage{
		Answer: view.BreakdownAnswer(run), Remarks: view.BreakdownRemarks(run), Incomplete: !run.Complete,
		Units: units, Unit: unitTitles[breakdown.By],
	}
	var names []string
	for _, c := range run.Criteria {
		names = append(names, c.Criterion)
	}
	if len(names) == 0 {
		return p
	}
	dropped := ""
	if i := slices.IndexFunc(breakdown.Changes, func(c summary.Shift) bool { return c.Drop }); i >= 0 {
		dropped = breakdown.Changes[i].Criterion
	}
	p.Criterion = names[max(slices.Index(names, cmp.Or(r.FormValue("criterion"), dropped)), 0)]
	p.Criteria = r.among("criterion", p.Criterion, names)
	var rates []stats.Estimate
	for _, part := range slices.Backward(breakdown.Parts) {
		rate := part.Criterion(p.Criterion)
		p.Periods = append(p.Periods, trendPeriod{view.PartName(breakdown, part), part.Traces, rate})
		rates = append(rates, rate.Judged, rate.Best())
	}
	p.Axis = rateAxis(rates...)
	return p
}
