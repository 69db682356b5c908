package web

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/report/cases"
	"github.com/assay-eval/assay/internal/review"
	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/notice"
)

// tracePage is one case, as one or more arms answered it.
type tracePage struct {
	// Case is the first arm's.
	cases.Case
	Arms  []*armTrace
	Given []evidence.Step
	Bases []anchor
	// Diffed is true if the differences of the outputs start open.
	Diffed bool
	// Place says where the case is in a list, and the links lead through it.
	Place, Previous, Next, Permalink string
}

// SaysInput reports whether a step shows the input as it is.
func (p tracePage) SaysInput() bool { return p.Trace != nil && says(p.Trace.Steps, p.Item.Case.Input) }

// tracePage lays out a row, which has a case for each run.
func (r *request) tracePage(runs []app.Run, row []*cases.Keyed) (tracePage, error) {
	form := reviewForm{Then: r.URL.RequestURI(), AskedBasis: r.FormValue("basis")}
	var err error
	if form.Basis, err = review.FindBasis(r.project, form.AskedBasis); err != nil {
		return tracePage{}, invalid(err)
	}
	p := tracePage{Case: row[0].Case, Diffed: r.FormValue("diff") != ""}
	var steps []evidence.Step
	if p.Trace != nil {
		steps = p.Trace.Steps
	}
	if p.Given, err = r.given(p.Item.Case, steps); err != nil {
		return p, err
	}
	if !r.Static {
		p.Bases = r.among("basis", form.Basis.Name, r.project.Bases.Names())
	}
	answers, leading := r.answersOf(runs, row, true), leadingCriteria(row, r.FormValue("criterion"))
	for i, answer := range answers {
		arm := &armTrace{answer: answer, reviewForm: form, Number: i + 1, Several: len(row) > 1, CanReview: r.CanWrite}
		p.Arms = append(p.Arms, arm)
		if arm.Case == nil {
			continue
		}
		arm.sortVerdicts(leading)
		if arm.Trace == nil {
			continue
		}
		if !r.Static {
			arm.Path = r.scope().Within(arm.Path)
		}
		for j, other := range answers {
			if j != i && other.Case != nil && other.TraceID == arm.TraceID {
				arm.Twins = append(arm.Twins, other.Title)
			}
		}
		if err := arm.layOutTrace(r); err != nil {
			return p, err
		}
	}
	return p, nil
}

// leadingCriteria names the criterion that was asked for, and then those that any of the
// arms failed or got an UNKNOWN on.
func leadingCriteria(row []*cases.Keyed, asked string) []string {
	var verdicts []cases.CaseVerdict
	for _, c := range row {
		if c != nil {
			verdicts = append(verdicts, c.Verdicts...)
		}
	}
	var names []string
	add := func(keep func(cases.CaseVerdict) bool) {
		for _, v := range verdicts {
			if keep(v) && !slices.Contains(names, v.Criterion) {
				names = append(names, v.Criterion)
			}
		}
	}
	add(func(v cases.CaseVerdict) bool { return v.Criterion == asked })
	add(func(v cases.CaseVerdict) bool { return v.Answer() == evidence.Fail })
	add(func(v cases.CaseVerdict) bool { return v.Answer() == evidence.Unknown })
	return names
}

func (r *request) traceView(run app.Run, p tracePage, list string) content {
	name, detail := p.Name, []string{string(p.Split) + " split"}
	if p.Trace != nil {
		name = p.TraceID.Short()
	}
	if p.Repeat > 0 {
		detail = append(detail, "repeat "+strconv.Itoa(p.Repeat+1))
	}
	return content{
		Title: caseTitle(p.Case), Detail: strings.Join(append(detail, p.Item.Tags...), " · "),
		Crumbs: []anchor{
			{Title: "Runs", Path: "/runs"}, {Title: r.runTitle(run), Path: r.scope().Within(link("runs", run.Name))}, {Title: "Cases", Path: list},
		},
		Command: commandOf(notice.Show.On(run.Name, name)), Script: "review.js", Data: p,
	}
}

func caseTitle(c cases.Case) string {
	if c.Item.Name != "" {
		return "Case " + view.Excerpt(c.Item.Name, 60)
	}
	return gist(c.Title(), 60)
}

// traceNames says what people know some traces by, for links to them.
type traceNames map[evidence.ID]string

// add names a trace of a run, by the start of its ID if this store lacks it or the page shows no text.
func (names traceNames) add(r *request, run string, trace evidence.ID) {
	names[trace] = trace.Short()
	if !r.Text {
		return
	}
	if found, err := r.app.Trace(r.ctx, app.TraceRequest{Run: run, Trace: trace.String()}); err == nil {
		names[trace] = gist(found.Row[0].Title(), 40)
	}
}

// permalink leads to the page's case by its trace, with the same arms beside it and the
// same list behind it. A place in a list would lead elsewhere once the list has changed.
func (r *request) permalink(runs []app.Run, first *cases.Keyed) string {
	if first.Trace == nil {
		return ""
	}
	values := url.Values{}
	if !r.Static {
		values = r.URL.Query()
		values.Del("page")
		values.Del("with")
	}
	values.Set("row", first.Key)
	for _, run := range runs[1:] {
		values.Add("with", run.Name)
	}
	return withValues(traceLink(first.Run, first.TraceID.Short()), values)
}

// loadTrace shows the case that the path names by its run and trace.
func loadTrace(r *request) (content, error) {
	found, err := r.app.Trace(r.ctx, app.TraceRequest{
		Run: r.PathValue("run"), Evaluation: r.FormValue("evaluation"), Trace: r.PathValue("trace"), Key: r.FormValue("row"), Beside: r.all("with"),
	})
	if err != nil {
		return content{}, err
	}
	r.noteOutdated(found)
	p, err := r.tracePage(found.Runs, found.Row)
	list := r.URL.Query()
	list.Del("row")
	if r.Static {
		list = nil
	}
	return r.traceView(found.Runs[0], p, withValues(link("runs", found.Runs[0].Name, "cases"), list)), err
}

// loadCase shows the case at a place in the case table.
func loadCase(r *request) (content, error) {
	number, err := strconv.Atoi(r.PathValue("place"))
	if err != nil || number < 1 {
		return content{}, notFound("a case's place in the list is a number from 1")
	}
	place := number - 1
	table, err := r.caseTable(place, 1)
	if err != nil {
		return content{}, err
	}
	if len(table.Rows) == 0 {
		return content{}, notFound("the list has %s", view.Plural(table.Matching, "case"))
	}
	run, row := table.Runs[0], table.Rows[0]
	p, err := r.tracePage(table.Runs, row)
	p.Place, p.Permalink = view.Count(number)+" of "+view.Count(table.Matching), r.permalink(table.Runs, row[0])
	if place > 0 {
		p.Previous = r.placeLink(run, place-1)
	}
	if place+1 < table.Matching {
		p.Next = r.placeLink(run, place+1)
	}
	return r.traceView(run, p, r.withQuery(link("runs", run.Name, "cases"), place/casesOnPage+1)), err
}
