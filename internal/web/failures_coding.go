package web

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/failure"
	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/notice"
)

// codingPage is some incidents, in a form that codes them.
type codingPage struct {
	Incidents []*failure.Incident
	Excerpts  []failure.Excerpt
	Codes     []failure.Code
	Pager     pager
	// Then is the page to show after a change.
	Then string

	Query       failure.Query
	Views, Arms []anchor

	Code    failure.Code
	History []failure.Event
}

const incidentsOnPage, excerptsOnPage = 50, 12

// errNoButton is for a form that was sent without any of its buttons.
var errNoButton = notice.Errorf(notice.InvalidRequest, "the form does not say what to do")

// paging reads the parameter page, as [request.pager] does.
func (r *request) paging(size int) (app.Paging, error) {
	page, err := r.number("page")
	return app.Paging{Size: size, Page: page}, err
}

func loadIncidents(r *request) (content, error) {
	paging, err := r.paging(incidentsOnPage)
	if err != nil {
		return content{}, err
	}
	shown := r.FormValue("show")
	q := failure.Query{Arm: r.FormValue("arm"), Search: r.FormValue("search"), Uncoded: shown == "uncoded", Judged: shown == "judged"}
	list, err := r.app.Incidents(r.ctx, app.IncidentsRequest{Query: q, Paging: paging})
	if err != nil {
		return content{}, err
	}
	p := codingPage{Incidents: list.Incidents, Codes: list.Codes, Then: r.URL.RequestURI(), Query: q}
	if p.Pager, err = r.pager(list.Matching, paging.Size); err != nil {
		return content{}, err
	}
	p.Views = r.choices("show", "reviewed or coded", "uncoded", "judged")
	p.Views[2].Title = "with judges' failures"
	if len(list.Arms) > 1 {
		p.Arms = r.choices("arm", "all arms", list.Arms...)
	}
	action := notice.FailuresIncidents.On()
	if q.Uncoded {
		action = action.Set(notice.Uncoded)
	}
	if q.Judged {
		action = action.Set(notice.Judged)
	}
	r.noteOutdated(list)
	return failuresView(r, action.With(notice.Arm, q.Arm).With(notice.Search, q.Search), p), nil
}

func (r *request) excerptsPage(excerpts app.Excerpts) (p codingPage, err error) {
	r.noteOutdated(excerpts)
	p = codingPage{Excerpts: excerpts.Incidents, Codes: excerpts.Codes, Then: r.URL.RequestURI()}
	for _, excerpt := range excerpts.Incidents {
		p.Incidents = append(p.Incidents, excerpt.Incident)
	}
	p.Pager, err = r.pager(excerpts.Matching, excerptsOnPage)
	return p, err
}

func loadExcerpts(r *request) (content, error) {
	paging, err := r.paging(excerptsOnPage)
	if err != nil {
		return content{}, err
	}
	names := r.URL.Query()["incident"]
	excerpts, err := r.app.CompareIncidents(r.ctx, app.IncidentsRequest{Names: names, Paging: paging})
	if err != nil {
		return content{}, err
	}
	p, err := r.excerptsPage(excerpts)
	return content{
		Title: view.Plural(excerpts.Matching, "incident"), Detail: "Each is shown at its first observable failure.", Data: p,
		Crumbs:  append(slices.Clone(failuresCrumb), anchor{Title: "Incidents", Path: "/failures/incidents"}),
		Command: commandOf(notice.FailuresCompare.On(names...)),
	}, err
}

func loadCode(r *request) (content, error) {
	paging, err := r.paging(excerptsOnPage)
	if err != nil {
		return content{}, err
	}
	result, err := r.app.Code(r.ctx, r.PathValue("code"), paging)
	if err != nil {
		return content{}, err
	}
	code := result.Code
	p, err := r.excerptsPage(result.Excerpts)
	p.Code, p.History = code, result.History
	detail := "A code, on " + view.Plural(result.Matching, "incident")
	if code.Suggested != "" {
		detail += ". Suggested by " + code.Suggested + ", and then confirmed"
	}
	return content{Title: code.Name, Detail: detail + ".", Crumbs: failuresCrumb, Command: commandOf(notice.FailuresCompare.With(notice.FailureCode, code.Name)), Data: p}, err
}

// changeCodes does what the pressed button says, to the ticked incidents or to a code.
func changeCodes(r *request) (_ any, err error) {
	code, to := r.FormValue("code"), r.FormValue("to")
	incidents := r.Form["incident"]
	switch r.FormValue("do") {
	case "compare":
		if len(incidents) == 0 {
			return nil, notice.Errorf(notice.InvalidRequest, "tick the incidents to compare")
		}
		return redirect("/failures/compare?" + url.Values{"incident": incidents}.Encode()), nil
	case "attach":
		_, err = r.app.AttachCode(r.ctx, code, incidents)
	case "detach":
		_, err = r.app.DetachCode(r.ctx, code, incidents)
	case "split":
		_, err = r.app.SplitCode(r.ctx, code, to, incidents)
	case "memo":
		_, err = r.app.WriteMemo(r.ctx, cmp.Or(code, r.FormValue("incident")), r.FormValue("memo"))
	case "merge":
		merged, err := r.app.MergeCode(r.ctx, code, to)
		return redirect(link("failures", "codes", merged.To)), err
	default:
		err = errNoButton
	}
	return localPage(r.FormValue("then")), err
}

// loadMerge asks before a merge, which cannot be undone in one step.
func loadMerge(r *request) (content, error) {
	plan, err := r.app.PlanMerge(r.ctx, r.FormValue("code"), r.FormValue("to"))
	if err != nil {
		return content{}, err
	}
	title := "Merge " + plan.From.Name + " into " + plan.Into.Name + "?"
	if plan.Renames {
		title = "Rename " + plan.From.Name + " to " + plan.Into.Name + "?"
	}
	crumbs := append(slices.Clone(failuresCrumb), anchor{Title: plan.From.Name, Path: link("failures", "codes", plan.From.Name)})
	return content{Title: title, Crumbs: crumbs, Data: plan}, nil
}

type suggestionsPage struct {
	app.WaitingSuggestions
	// Asked is true just after suggestions were made.
	Asked bool
}

// suggestionRows is the most notes of a suggestion that are shown.
const suggestionRows = 30

// shownSuggestion is a suggestion's rows, and the number of incidents that are in none.
type shownSuggestion struct {
	Rows []failure.Alike
	Rest int
}

// Show lays out one suggestion.
func (suggestionsPage) Show(g failure.Suggestion) shownSuggestion {
	shown := shownSuggestion{g.Typical(suggestionRows), len(g.Members)}
	for _, row := range shown.Rows {
		shown.Rest -= len(row.Incidents)
	}
	return shown
}

func loadSuggestions(r *request) (content, error) {
	waiting, err := r.app.WaitingSuggestions(r.ctx)
	return failuresView(r, notice.FailuresSuggest.On(), suggestionsPage{waiting, r.FormValue("asked") != ""}), err
}

// suggestCodes calls no model, so that no page spends money.
func suggestCodes(r *request) (any, error) {
	_, err := r.app.SuggestCodes(r.ctx, app.SuggestCodesRequest{ReviewsOnly: r.FormValue("judged") == ""})
	return redirect("/failures/suggestions?asked=1"), err
}

// settleSuggestion dismisses one, or accepts it but for the rows that were shown and unticked.
// A row's value names each incident that has its note.
func settleSuggestion(r *request) (any, error) {
	const then = redirect("/failures/suggestions")
	id := r.PathValue("suggestion")
	if r.FormValue("do") == "dismiss" {
		_, err := r.app.DismissSuggestion(r.ctx, id)
		return then, err
	}
	if err := r.require("code"); err != nil {
		return nil, err
	}
	unticked := slices.DeleteFunc(r.Form["shown"], func(row string) bool { return slices.Contains(r.Form["kept"], row) })
	except := strings.Fields(strings.Join(unticked, " "))
	_, err := r.app.AcceptSuggestion(r.ctx, app.AcceptSuggestionRequest{Suggestion: id, As: r.FormValue("code"), Except: except})
	return then, err
}
