package web

import (
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/report/cases"
	"github.com/assay-eval/assay/internal/text/markup"
	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/notice"
)

const casesOnPage = 40

// caseTable reads a page of the cases that the request's parameters choose.
func (r *request) caseTable(offset, limit int) (app.CaseTable, error) {
	request := app.CaseTableRequest{RunRequest: r.runRequest(), CaseChoice: app.CaseChoice{
		Beside: r.all("with"), Criterion: r.FormValue("criterion"), AsJudged: r.FormValue("as_judged") != "", Search: r.FormValue("q"),
		Gate: r.FormValue("gate"), Requirement: r.FormValue("requirement"), Metric: r.FormValue("metric"), Offset: offset, Limit: limit,
	}}
	if request.Metric != "" { // the form still sends the rest when its metric is taken away
		request.Min, request.Max, request.Sort = r.FormValue("min"), r.FormValue("max"), r.FormValue("sort")
	}
	if state := r.FormValue("state"); state != "" {
		request.States = []cases.State{cases.State(state)}
	}
	table, err := r.app.CaseTable(r.ctx, request)
	r.noteOutdated(table)
	return table, err
}

// caseRow is one case as each run answered it.
type caseRow struct {
	cases.Case
	Path string
	// Answers has one for each run.
	Answers []answer
}

// answer is what a run did on a case. Case is nil if the run lacks it.
type answer struct {
	*cases.Case
	Title, Path string
	// Diff sets the output against the first run's, if that was asked for and both have one.
	Diff *markup.Difference
	// Why is the verdict whose reason a row gives, if there is one.
	Why *cases.CaseVerdict
	// Measured gives the metric that a row was chosen by, if there is one.
	Measured string
}

// answersOf lays out a row. With diff, each output is set against the first run's.
func (r *request) answersOf(runs []app.Run, row []*cases.Keyed, diff bool) []answer {
	answers, first := make([]answer, len(row)), row[0]
	for i, title := range r.runTitles(runs) {
		answers[i].Title = title
		c := row[i]
		if c == nil {
			continue
		}
		answers[i].Case, answers[i].Path = &c.Case, keyedLink(c)
		if diff && i > 0 && c.Trace != nil && first.Trace != nil {
			answers[i].Diff = new(markup.Diff(first.Trace.Output(), c.Trace.Output()))
		}
	}
	return answers
}

// caseRows lays out a page of a table, which starts at the given place in the whole.
func (r *request) caseRows(table app.CaseTable, offset int, diff bool) []caseRow {
	rows := make([]caseRow, len(table.Rows))
	for place, across := range table.Rows {
		row := caseRow{Case: across[0].Case, Path: r.placeLink(table.Runs[0], offset+place), Answers: r.answersOf(table.Runs, across, diff)}
		if r.Static {
			row.Path = r.permalink(table.Runs, across[0])
		}
		for i, a := range row.Answers {
			if a.Case != nil {
				row.Answers[i].Why = a.Explanation(table.Query)
			}
			if a.Case != nil && a.Trace != nil && table.Query.Metric != "" {
				row.Answers[i].Measured = view.MetricOf(a.Case, table.Query.Metric)
			}
		}
		rows[place] = row
	}
	return rows
}

// keyedLink leads to a case's trace, and is empty if it has none.
func keyedLink(c *cases.Keyed) string {
	if c.Trace == nil {
		return ""
	}
	return query(traceLink(c.Run, c.TraceID.Short()), "row", c.Key)
}

// placeLink leads to the case at a place in a run's table, counted from 0.
func (r *request) placeLink(run app.Run, place int) string {
	return r.withQuery(link("runs", run.Name, "cases", strconv.Itoa(place+1)), 0)
}

// withQuery gives another path this page's parameters, and a page if it is past the first.
func (r *request) withQuery(path string, page int) string {
	values := r.URL.Query()
	values.Del("page")
	if page > 1 {
		values.Set("page", strconv.Itoa(page))
	}
	return withValues(path, values)
}

// withoutChoice links to all the cases of this table's scope, with the same arms beside them.
func (r *request) withoutChoice() string {
	values := r.URL.Query()
	for _, name := range []string{"page", "state", "q", "min", "max", "gate", "requirement"} {
		values.Del(name)
	}
	return withValues(r.URL.EscapedPath(), values)
}

// describeChoice says in a few words which cases a query keeps.
func describeChoice(q cases.Query, requirement string) string {
	words := []string{requirement}
	for _, state := range q.States {
		words = append(words, string(state))
	}
	words = append(append(words, q.Criterion, q.Metric, string(q.Split)), q.Tags...)
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " · ")
}

// casesPage is the case table.
type casesPage struct {
	Rows  []caseRow
	Pager pager
	// Share counts the rows, and Chosen says what they have in common.
	Share, Chosen string
	// NotRun counts the first run's rows that have no trace, whether or not they were chosen.
	NotRun int
	// Kept are the parameters that the form has no field for.
	Kept []notice.Argument
	// During has the period that the rows started in, if one is chosen.
	During []anchor
	// Metric is nil unless one is chosen.
	Metric *metricFields
	// Gate leads to the decision whose cases these are, and has no path otherwise.
	Gate          anchor
	Columns       []caseColumn
	States        []anchor
	Menus         []menu
	Search, Clear string
	// Diff toggles the comparison of outputs, and has no path with one run.
	Diff anchor
}

var unitWords = map[estimate.Unit]string{estimate.Milliseconds: "milliseconds", estimate.USD: "dollars"}

// metricFields bound and order a table by its metric.
type metricFields struct {
	Name, Unit, Min, Max string
	Sort                 menu
}

type caseColumn struct{ Title, Run, Path, Remove string }

func loadCases(r *request) (content, error) {
	var table app.CaseTable
	pager, err := r.paged(casesOnPage, func(offset, limit int) (_ int, err error) {
		table, err = r.caseTable(offset, limit)
		return table.Matching, err
	})
	if err != nil {
		return content{}, err
	}
	run, diff := table.Runs[0], r.FormValue("diff") != ""
	requirement := r.FormValue("requirement")
	p := casesPage{
		Rows: r.caseRows(table, pager.Offset, diff), Pager: pager, NotRun: table.NotRun,
		Share: view.ShareListed(table.Matching, table.Of, table.Query), Chosen: view.Chosen(table.Query, requirement, r.runTitles(table.Runs)[1:]),
		Columns: r.caseColumns(table), States: r.stateChoices(table), Menus: r.caseMenus(table),
		Search: table.Query.Search, Clear: r.withoutChoice(), During: r.during(table.Period),
	}
	if table.NotRun > 0 && !table.Query.Contrasts() {
		p.Share = view.Plural(table.Of, "planned trace")
		if table.Matching < table.Of { // "120 of 120" would read as progress
			p.Share = view.Count(table.Matching) + " of " + p.Share
		}
	}
	for _, name := range []string{"state", "diff", "as_judged", "gate", "requirement", "since", "until"} {
		if value := r.FormValue(name); value != "" {
			p.Kept = append(p.Kept, notice.Argument{Option: notice.Option(name), Value: value})
		}
	}
	if name := table.Query.Metric; name != "" {
		order := menu{"sort", "Order", string(table.Query.Sort), []option{{"", "In the file's order"}, {string(cases.Highest), "Highest first"}, {string(cases.Lowest), "Lowest first"}}}
		p.Metric = &metricFields{Name: name, Unit: unitWords[table.Unit], Min: r.FormValue("min"), Max: r.FormValue("max"), Sort: order}
	}
	if contract := r.FormValue("gate"); contract != "" {
		p.Gate = anchor{Title: contract, Path: decisionPath(contract, run.Manifest.Arm)}
	}
	// A catalog would otherwise hold every state of every criterion of every tag.
	if q := table.Query; r.Static && (len(table.Runs) > 1 || q.Criterion != "" || q.Metric != "" || requirement != "" || !q.IsZero()) {
		p.States = []anchor{{Title: "all cases", Path: link("runs", run.Name, "cases")}, {describeChoice(q, requirement), r.withQuery(r.URL.EscapedPath(), 0), true}}
	}
	if len(table.Runs) > 1 {
		toggled := "on"
		if diff {
			toggled = ""
		}
		p.Diff = anchor{"Diff outputs", r.changed("diff", toggled), diff}
	}
	v, err := r.runView(run, "Cases")
	v.Command, v.Script, v.Data = commandOf(table.Action), "cases.js", p
	return v, err
}

// caseColumns heads each run's column, with the link to this page without that run.
func (r *request) caseColumns(table app.CaseTable) (columns []caseColumn) {
	runs := table.Runs
	for i, title := range r.runTitles(runs) {
		values := r.URL.Query()
		values.Del("page")
		values.Del("with")
		for _, other := range runs[1:] {
			if other.Name != runs[i].Name {
				values.Add("with", other.Name)
			}
		}
		if len(runs) == 2 && table.Query.Contrasts() {
			values.Del("state")
		}
		column := caseColumn{Title: title, Run: runs[i].Name, Path: link("runs", runs[i].Name)}
		if !r.Static {
			column.Path, column.Remove = r.scope().Within(column.Path), withValues(link("runs", runs[0].Name, "cases"), values)
		}
		columns = append(columns, column)
	}
	return columns
}

// stateChoices offers the states that a row of the table can be in.
func (r *request) stateChoices(table app.CaseTable) []anchor {
	states := slices.DeleteFunc(cases.States(), func(state string) bool {
		return cases.State(state).Contrasts() && len(table.Runs) == 1 || state == string(cases.Unstable) && !table.Repeated
	})
	return r.choices("state", "all", states...)
}

func (r *request) caseMenus(table app.CaseTable) (menus []menu) {
	// In a list of what was won or lost, a metric decides unless a criterion is named.
	needsCriterion := table.Query.Contrasts() && table.Query.Metric != "" && len(table.Criteria) > 0
	if len(table.Criteria) > 1 || table.Query.Criterion != "" || needsCriterion {
		menus = append(menus, r.menu("criterion", "Any criterion", table.Criteria...))
	}
	if len(table.Metrics) > 0 {
		menus = append(menus, r.menu("metric", "No metric", table.Metrics...))
	}
	if len(table.Tags) > 0 {
		menus = append(menus, r.menu("tag", "Any tag", table.Tags...))
	}
	menus = append(menus, r.splitMenu())
	if len(table.Peers) > 0 {
		beside := r.runMenu("with", "Add an arm beside", table.Peers, app.Run{})
		beside.Options = slices.Insert(beside.Options, 0, option{"", "Add an arm…"})
		menus = append(menus, beside)
	}
	return menus
}
