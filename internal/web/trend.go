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

// trendPage is one criterion's rate for each period of a run, or for each value of a column.
type trendPage struct {
	Answer     []string
	Remarks    []view.Remark
	Incomplete bool
	// By is day, week, month or a column.
	By        string
	Units     []anchor
	Narrowed  []anchor
	Criterion string
	Criteria  []anchor
	// Unit is the title of the first column.
	Unit string
	// Parts has the latest period first, and the rows without a value last.
	Parts []trendPart
	Axis  axis
}

type trendPart struct {
	Name   string
	Traces int
	*summary.PartRate
	// All, Failed and Unknown lead to its cases. Only a period has them.
	All, Failed, Unknown string
}

func loadTrend(r *request) (content, error) {
	detail, err := r.app.RunTrend(r.ctx, r.runRequest(), cmp.Or(strings.TrimSpace(r.FormValue("by")), "day"))
	if err != nil {
		return content{}, err
	}
	r.noteOutdated(detail)
	p := newTrendPage(r, detail)
	v, err := r.runView(detail.Run, "Trend")
	v.Command, v.Data = commandOf(r.scope().narrow(notice.Report.On(detail.Run.Name).With(notice.By, p.By))), p
	return v, err
}

func newTrendPage(r *request, detail app.RunDetail) trendPage {
	run, breakdown := &detail.Report, detail.Report.Breakdown
	p := trendPage{
		Answer: view.BreakdownAnswer(run, r.runTitle(detail.Run)), Remarks: view.BreakdownRemarks(run), Incomplete: !run.Complete,
		By: breakdown.By, Units: r.among("by", breakdown.By, []string{"day", "week", "month"}), Narrowed: r.narrowed(run.Period),
		Unit: strings.TrimSuffix(sentence(view.PartTitle(breakdown)), "."),
	}
	var names []string
	for _, c := range run.Criteria {
		names = append(names, c.Criterion)
	}
	if len(names) == 0 {
		return p
	}
	p.Criterion = names[max(slices.Index(names, cmp.Or(r.FormValue("criterion"), view.LastDropped(breakdown))), 0)]
	p.Criteria = r.among("criterion", p.Criterion, names)
	var rates []stats.Estimate
	for _, part := range latestFirst(breakdown) {
		row := trendPart{Name: view.PartName(breakdown, part), Traces: part.Traces, PartRate: part.Criterion(p.Criterion)}
		if period := breakdown.PeriodOf(part, run.Period); period != nil {
			within := r.scope()
			within.Period = scopeOf(view.During(notice.Action{}, period).Arguments).Period
			inState := func(state string) string {
				return within.Within(query(link("runs", run.ID, "cases"), "criterion", p.Criterion, "state", state))
			}
			row.All, row.Failed, row.Unknown = inState(""), inState("failed"), inState("unknown")
		}
		p.Parts, rates = append(p.Parts, row), append(rates, row.AsJudged(), row.Best())
	}
	p.Axis = rateAxis(rates...)
	return p
}

// latestFirst reverses the parts that are periods. The rows without a time stay last.
func latestFirst(b *summary.Breakdown) []summary.Part {
	parts := slices.Clone(b.Parts)
	if b.OfTime {
		slices.SortFunc(parts, func(x, y summary.Part) int { return cmp.Compare(y.Name, x.Name) })
	}
	return parts
}
