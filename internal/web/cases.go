package web

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/assay-eval/assay/internal/report/cases"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/internal/view"
)

const (
	casesOnPage = 40
	// mostBeside bounds the runs that are shown beside the first.
	mostBeside = 3
)

// selection is the rows of a run that a request's parameters choose, and the runs beside it.
type selection struct {
	runs   []store.Run
	tables []*results.Table
	rows   []int32
	query  cases.Query
}

var states = []string{
	string(cases.Failed), string(cases.Passed), string(cases.Unknown), string(cases.Errored), string(cases.Unstable), string(cases.Different),
}

func (r *request) selection() (s selection, err error) {
	s.query = cases.Query{Criterion: r.FormValue("criterion"), Search: r.FormValue("q")}
	if s.query.Filter, err = r.filter(); err != nil {
		return s, err
	}
	if state := r.FormValue("state"); slices.Contains(states, state) {
		s.query.States = []cases.State{cases.State(state)}
	} else if state != "" {
		return s, invalid(fmt.Errorf("there is no state %q: use %s", state, prose.List(states)))
	}
	run, err := r.run()
	if err != nil {
		return s, err
	}
	s.runs = []store.Run{run}
	for _, name := range r.Form["with"] {
		if name == "" || len(s.runs) > mostBeside {
			continue
		}
		other, err := r.store.ResolveOne(r.ctx, name, run.Manifest.Evaluation)
		if err != nil {
			return s, err
		}
		if !slices.ContainsFunc(s.runs, sameRun(other)) {
			s.runs = append(s.runs, other)
		}
	}
	t, err := r.store.Whole(r.ctx, run)
	if err == nil && s.query.Criterion != "" && t.Criterion(s.query.Criterion) == nil {
		err = notFound("this run has no criterion %q", s.query.Criterion)
	}
	if err == nil {
		s.tables, s.rows, err = cases.SideBySide(r.ctx, r.store, s.runs, s.query, readingResults)
	}
	return s, err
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
	// Diff sets the output against the first run's, if that was asked for.
	Diff []change
}

// read reads the selection's rows from one place up to another.
func (s selection) read(r *request, from, to int, diff bool) ([]caseRow, error) {
	found, titles := make([]caseRow, to-from), runTitles(s.runs)
	for i, t := range s.tables {
		var rows []int32
		var places []int
		for place, row := range s.rows[from:to] {
			found[place].Answers = append(found[place].Answers, answer{Title: titles[i]})
			ok := true
			if i > 0 {
				row, ok = t.Counterpart(s.tables[0].Rows[row])
			}
			if ok {
				rows, places = append(rows, row), append(places, place)
			}
		}
		n := 0
		for c, err := range cases.Read(r.ctx, t, r.store.Store, rows, readingCases) {
			if err != nil {
				return nil, err
			}
			row := &found[places[n]]
			a := &row.Answers[i]
			if a.Case = &c; c.Trace != nil {
				a.Path = query(traceLink(c.Run, c.TraceID.Short()), "row", rowKey(t.Rows[rows[n]]))
			}
			if i == 0 {
				row.Case, row.Path = c, a.Path
			} else if diff && c.Trace != nil && row.Trace != nil {
				a.Diff = diffWords(row.Trace.Output(), c.Trace.Output())
			}
			n++
		}
	}
	return found, nil
}

// rowKey tells apart the rows of a run that have equal traces.
func rowKey(row results.Row) string { return strconv.FormatInt((row.Item^row.Slot)&0xffffffff, 16) }

// placeLink leads to the case at a place in the selection, counted from 0.
func (s selection) placeLink(r *request, place int) string {
	return r.withQuery(link("runs", s.runs[0].Name, "cases", strconv.Itoa(place+1)), 0)
}

// withQuery gives another path this page's parameters, and a page if it is past the first.
func (r *request) withQuery(path string, page int) string {
	values := r.URL.Query()
	if values.Del("page"); page > 1 {
		values.Set("page", strconv.Itoa(page))
	}
	if len(values) == 0 {
		return path
	}
	return path + "?" + values.Encode()
}

func (s selection) command() string {
	q := s.query
	args := []string{"show", s.runs[0].Name, "--all"}
	if slices.Contains(q.States, cases.Different) {
		args = []string{"inspect"}
		for _, run := range s.runs {
			args = append(args, run.Name)
		}
		if q.Criterion != "" {
			args = append(args, "--measure", q.Criterion)
		}
		return view.Command(filterFlags(q.Filter, args...)...)
	}
	if len(q.States) > 0 {
		args[2] = "--" + string(q.States[0])
	}
	if q.Criterion != "" {
		args = append(args, "--criterion", q.Criterion)
	}
	if q.Search != "" {
		args = append(args, "--search", q.Search)
	}
	return view.Command(filterFlags(q.Filter, args...)...)
}

// casesPage is the case table.
type casesPage struct {
	Rows  []caseRow
	Pager pager
	// Of counts the rows before the state and the search chose among them.
	Of                   int
	Columns              []caseColumn
	States               []anchor
	Menus                []menu
	State, Search, Clear string
	// Diff toggles the comparison of outputs, and has no path with one run.
	Diff anchor
}

type caseColumn struct{ Title, Run, Remove string }

func loadCases(r *request) (content, error) {
	s, err := r.selection()
	if err != nil {
		return content{}, err
	}
	run, diff := s.runs[0], r.FormValue("diff") != ""
	p := casesPage{Of: len(s.tables[0].Rows), State: r.FormValue("state"), Search: s.query.Search, Clear: link("runs", run.Name, "cases")}
	if p.Pager, err = r.pager(len(s.rows), casesOnPage); err != nil {
		return content{}, err
	}
	if p.Rows, err = s.read(r, p.Pager.Offset, p.Pager.Last, diff); err != nil {
		return content{}, err
	}
	for i := range p.Rows {
		if !r.Static {
			p.Rows[i].Path = s.placeLink(r, p.Pager.Offset+i)
		}
	}
	for i, title := range runTitles(s.runs) {
		values := r.URL.Query()
		values["with"] = nil
		for _, other := range s.runs[1:] {
			if other.Name != s.runs[i].Name {
				values.Add("with", other.Name)
			}
		}
		if values.Del("page"); len(s.runs) == 2 && p.State == string(cases.Different) {
			values.Del("state")
		}
		p.Columns = append(p.Columns, caseColumn{title, s.runs[i].Name, p.Clear + "?" + values.Encode()})
	}
	p.States = r.choices("state", "all", slices.DeleteFunc(slices.Clone(states), func(state string) bool {
		return state == string(cases.Different) && len(s.runs) == 1 || state == string(cases.Unstable) && !repeats(s.tables[0])
	})...)
	if len(s.runs) > 1 {
		p.Diff = anchor{"Diff outputs", r.changed("diff", map[bool]string{false: "on"}[diff]), diff}
	}
	p.Menus, err = s.menus(r)
	v := r.runView(run, "Cases")
	v.Command, v.Script, v.Data = s.command(), "cases.js", p
	return v, err
}

func repeats(t *results.Table) bool {
	for i := 1; i < len(t.Rows); i++ {
		if t.Rows[i].Case == t.Rows[i-1].Case {
			return true
		}
	}
	return false
}

func (s selection) menus(r *request) ([]menu, error) {
	t := s.tables[0]
	if !s.query.IsZero() {
		var err error
		if t, err = r.store.Whole(r.ctx, s.runs[0]); err != nil {
			return nil, err
		}
	}
	var criteria []string
	for _, c := range t.Criteria {
		criteria = append(criteria, c.Name())
	}
	tags, seen := map[string]bool{}, map[*results.Traits]bool{}
	for _, row := range t.Rows {
		if len(row.Tags) > 0 && !seen[row.Traits] {
			seen[row.Traits] = true
			for _, tag := range row.Tags {
				tags[tag] = true
			}
		}
	}
	var menus []menu
	if len(criteria) > 1 {
		menus = append(menus, r.menu("criterion", "Any criterion", criteria...))
	}
	if len(tags) > 0 {
		menus = append(menus, r.menu("tag", "Any tag", slices.Sorted(maps.Keys(tags))...))
	}
	menus = append(menus, r.splitMenu())
	peers, err := r.peers(s.runs[0])
	peers = slices.DeleteFunc(peers, func(peer store.Run) bool { return slices.ContainsFunc(s.runs, sameRun(peer)) })
	if len(peers) > 0 && len(s.runs) <= mostBeside {
		beside := runMenu("with", "Add an arm beside", peers, store.Run{})
		beside.Options = slices.Insert(beside.Options, 0, option{"", "Add an arm…"})
		menus = append(menus, beside)
	}
	return menus, err
}
