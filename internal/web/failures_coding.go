package web

import (
	"cmp"
	"errors"
	"net/url"
	"slices"

	"github.com/assay-eval/assay/internal/failure"
	"github.com/assay-eval/assay/internal/view"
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

// codingPage holds one page of a list.
func (r *request) codingPage(s *failure.Analysis, list []*failure.Incident, size int) (p codingPage, err error) {
	p = codingPage{Codes: s.Codes(), Then: r.URL.RequestURI()}
	if p.Pager, err = r.pager(len(list), size); err != nil {
		return p, err
	}
	p.Incidents = list[p.Pager.Offset:p.Pager.Last]
	return p, s.Detail(r.ctx, p.Incidents)
}

func loadIncidents(r *request, s *failure.Analysis) (content, error) {
	shown := r.FormValue("show")
	q := failure.Query{Arm: r.FormValue("arm"), Search: r.FormValue("search"), Uncoded: shown == "uncoded", Judged: shown == "judged"}
	list, err := s.Incidents(r.ctx, q)
	if err != nil {
		return content{}, err
	}
	p, err := r.codingPage(s, list, incidentsOnPage)
	p.Query, p.Views = q, r.choices("show", "reviewed or coded", "uncoded", "judged")
	p.Views[2].Title = "with judges' failures"
	if arms := s.Arms(); len(arms) > 1 {
		p.Arms = r.choices("arm", "all arms", arms...)
	}
	command := []string{"incidents"}
	if q.Uncoded || q.Judged {
		command = append(command, "--"+shown)
	}
	for _, flag := range [][2]string{{"--arm", q.Arm}, {"--search", q.Search}} {
		if flag[1] != "" {
			command = append(command, flag[:]...)
		}
	}
	return failuresView(r, command, p), err
}

func (r *request) excerptsPage(s *failure.Analysis, list []*failure.Incident) (codingPage, error) {
	p, err := r.codingPage(s, list, excerptsOnPage)
	if err == nil {
		p.Excerpts, err = s.Excerpts(r.ctx, p.Incidents)
	}
	return p, err
}

func loadExcerpts(r *request, s *failure.Analysis) (content, error) {
	names := r.URL.Query()["incident"]
	list, err := s.Find(r.ctx, names...)
	if err != nil {
		return content{}, err
	}
	p, err := r.excerptsPage(s, list)
	return content{
		Title: view.Plural(len(list), "incident"), Detail: "Each is shown at its first observable failure.", Data: p,
		Crumbs:  append(slices.Clone(failuresCrumb), anchor{Title: "Incidents", Path: "/failures/incidents"}),
		Command: view.Command(append([]string{"failures", "compare"}, names...)...),
	}, err
}

func loadCode(r *request, s *failure.Analysis) (content, error) {
	code, list, err := s.Code(r.ctx, r.PathValue("code"))
	if err != nil {
		return content{}, err
	}
	p, err := r.excerptsPage(s, list)
	if p.Code = code; err == nil {
		p.History, err = s.History(code.Name)
	}
	detail := "A code, on " + view.Plural(len(list), "incident")
	if code.Suggested != "" {
		detail += ". Suggested by " + code.Suggested + ", and then confirmed"
	}
	return content{Title: code.Name, Detail: detail + ".", Crumbs: failuresCrumb, Command: view.Command("failures", "compare", "--code", code.Name), Data: p}, err
}

// changeCodes does what the pressed button says, to the ticked incidents or to a code.
func changeCodes(r *request, s *failure.Analysis) (then string, err error) {
	code, to := r.FormValue("code"), r.FormValue("to")
	incidents := r.Form["incident"]
	var event failure.Event
	switch r.FormValue("do") {
	case "compare":
		if len(incidents) == 0 {
			return "", invalid(errors.New("tick the incidents to compare"))
		}
		return "/failures/compare?" + url.Values{"incident": incidents}.Encode(), nil
	case "attach":
		_, err = s.Attach(r.ctx, code, incidents)
	case "detach":
		_, err = s.Detach(r.ctx, code, incidents)
	case "split":
		_, err = s.Split(r.ctx, code, to, incidents)
	case "memo":
		_, err = s.Memo(r.ctx, cmp.Or(code, r.FormValue("incident")), r.FormValue("memo"))
	case "merge":
		event, err = s.Merge(r.ctx, code, to)
		return link("failures", "codes", event.To), err
	default:
		err = invalid(errors.New("the form does not say what to do"))
	}
	return r.FormValue("then"), err
}

type suggestionsPage struct {
	Waiting []failure.Suggestion
	Codes   []failure.Code
	// Asked is true just after suggestions were made.
	Asked bool
}

func loadSuggestions(r *request, s *failure.Analysis) (content, error) {
	waiting, err := s.Waiting(r.ctx)
	return failuresView(r, []string{"suggest"}, suggestionsPage{waiting, s.Codes(), r.FormValue("asked") != ""}), err
}

// suggestCodes calls no model, so that no page spends money.
func suggestCodes(r *request, s *failure.Analysis) (string, error) {
	_, err := s.Suggest(r.ctx, failure.SuggestOptions{ReviewsOnly: r.FormValue("judged") == ""})
	return "/failures/suggestions?asked=1", err
}

// settleSuggestion dismisses one, or accepts it but for the incidents that were shown and unticked.
func settleSuggestion(r *request, s *failure.Analysis) (_ string, err error) {
	if id := r.PathValue("suggestion"); r.FormValue("do") == "dismiss" {
		_, err = s.Dismiss(r.ctx, id)
	} else {
		except := slices.DeleteFunc(r.Form["shown"], func(incident string) bool { return slices.Contains(r.Form["kept"], incident) })
		_, err = s.Accept(r.ctx, id, r.FormValue("code"), except)
	}
	return "/failures/suggestions", err
}
