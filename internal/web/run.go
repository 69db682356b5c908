package web

import (
	"slices"
	"strings"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/stats"
	"github.com/assay-eval/assay/summary"
)

// runPage is a run's report.
type runPage struct {
	summary.RunReport
	Manifest evidence.Manifest
	Lead     string
	Splits   []anchor
	Narrowed []anchor
	Peers    menu
	Rates    []runRate
	Axis     axis
	// Sliced is the criterion whose slices are shown, worst first.
	Sliced     string
	Sliceable  []anchor
	Slices     []summary.Slice
	SliceAxis  axis
	MoreSlices moreSlices
	// Unlabelled is the first criterion that labels would correct. An open run cannot be labelled.
	Unlabelled string
}

type runRate struct {
	*summary.CriterionReport
	Notes []view.Remark
}

// Repeated lists the criteria that have a pass^k.
func (p runPage) Repeated() []runRate {
	return slices.DeleteFunc(slices.Clone(p.Rates), func(rate runRate) bool { return len(rate.PassK) < 2 })
}

// runView is the heading that a run's pages share.
func (r *request) runView(run app.Run, tab string) (content, error) {
	m, path := run.Manifest, link("runs", run.Name)
	detail := []string{"Run " + run.Name, "dataset " + m.Dataset}
	if m.Split != "" {
		detail = append(detail, string(m.Split)+" split")
	}
	if m.Sample > 0 {
		detail = append(detail, "a sample of "+view.Count(m.Sample))
	}
	if m.Note != "" {
		detail = slices.Insert(detail, 0, "“"+m.Note+"”")
	}
	v := content{Title: r.runTitle(run), Detail: strings.Join(append(detail, view.When(run.Created)), " · "), Crumbs: []anchor{{Title: "Runs", Path: "/runs"}}}
	var kept scope
	if !r.Static {
		kept = r.scope()
	}
	v.Tabs = []anchor{{"Summary", kept.Within(path), tab == "Summary"}, {"Cases", kept.Within(path + "/cases"), tab == "Cases"}}
	dated, err := r.app.IsDated(r.ctx, run)
	// A trend is a page for each unit and criterion, which is too many for every run in a catalog.
	if dated && (!r.Static || r.earlier[run.Name] == "") {
		v.Tabs = append(v.Tabs, anchor{"Trend", kept.Within(path + "/trend"), tab == "Trend"})
	}
	if r.CanWrite {
		v.Tabs = append(v.Tabs, anchor{Title: "Review", Path: link("review", run.Name)})
	}
	return v, err
}

func loadRun(r *request) (content, error) {
	detail, err := r.app.RunDetail(r.ctx, r.runRequest())
	if err != nil {
		return content{}, err
	}
	r.noteOutdated(detail)
	run := detail.Run
	p := runPage{RunReport: detail.Report, Manifest: run.Manifest, Splits: r.splitChoices(), Narrowed: r.narrowed(detail.Report.Period)}
	if !r.Text {
		p.RunReport = p.WithoutText()
	}
	if len(detail.Peers) > 0 {
		p.Peers = r.runMenu("a", "Compare with", detail.Peers, app.Run{})
		p.Peers.Options = slices.Insert(p.Peers.Options, 0, option{"", "Compare with…"})
	}
	p.Lead = view.ReportHeadline(r.earlier, p.RunReport)
	var rates []stats.Estimate
	for i := range p.Criteria {
		c := &p.Criteria[i]
		notes := view.CriterionRemarks(&p.RunReport, c)
		notes = slices.DeleteFunc(notes, func(note view.Remark) bool { return note.Tone == view.Faint })
		p.Rates, rates = append(p.Rates, runRate{c, notes}), append(rates, c.AsJudged(), c.Best())
		if p.Unlabelled == "" && !detail.Open && c.Basis != estimate.Exact && takesLabels(c.Criterion) {
			p.Unlabelled = c.Criterion
		}
	}
	p.Axis = rateAxis(rates...)
	p.slice(r)
	v, err := r.runView(run, "Summary")
	v.Command, v.Live, v.Data = commandOf(r.scope().narrow(notice.Report.On(run.Name))), detail.Open, p
	return v, err
}

func takesLabels(criterion string) bool {
	return criterion != evidence.All && criterion != evidence.Expectations
}

func (p *runPage) slice(r *request) {
	var names []string
	for _, c := range p.Criteria {
		if len(c.Slices) > 0 {
			names = append(names, c.Criterion)
		}
	}
	if names == nil {
		return
	}
	p.Sliced = names[max(slices.Index(names, r.FormValue("slices")), 0)]
	p.Sliceable = r.among("slices", p.Sliced, names)
	p.Slices = view.WeakestSlices(p.Criterion(p.Sliced))
	p.MoreSlices = r.roomForSlices(len(p.Slices))
	p.Slices = p.Slices[:p.MoreSlices.Shown]
	var rates []stats.Estimate
	for _, s := range p.Slices {
		rates = append(rates, s.AsJudged())
		if s.Corrected != nil {
			rates = append(rates, *s.Corrected)
		}
	}
	p.SliceAxis = rateAxis(rates...)
}
