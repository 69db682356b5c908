package web

import (
	"fmt"
	"html/template"
	"strings"

	"github.com/assay-eval/assay/internal/failure"
	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/notice"
)

func init() {
	register(feature{
		nav: navEntry{Title: "Failures", Path: "/failures", Order: 70},
		pages: []page{
			{path: "/failures", template: "failures", load: loadFailures, catalog: withText},
			{path: "/failures/gaps", template: "capture-gaps", load: loadCaptureGaps, catalog: withText},
			{path: "/failures/history", template: "code-history", load: loadCodeHistory},
			{path: "/failures/suggestions", template: "suggestions", load: loadSuggestions, writes: true},
			{path: "/failures/incidents", template: "incidents", load: loadIncidents, catalog: withText, keys: []string{"page"}},
			{path: "/failures/compare", template: "excerpts-page", load: loadExcerpts},
			{path: "/failures/codes/{code}", template: "failure-code", load: loadCode, catalog: withText, keys: []string{"page"}},
			{path: "/failures/define", template: "define-mode", load: loadDefinition, writes: true},
			{path: "/failures/modes/{mode}", template: "failure-mode", load: loadMode, catalog: withText},
			{path: "/failures/modes/{mode}/criterion", template: "make-criterion", load: loadCriterion, writes: true},
			{path: "/failures/modes/{mode}/apply", template: "apply-criterion", load: loadApply, writes: true},
			{path: "/failures/merge", template: "merge-codes", load: loadMerge, writes: true},
		},
		actions: []action{
			{path: "/failures/suggestions", do: suggestCodes},
			{path: "/failures/suggestions/{suggestion}", do: settleSuggestion},
			{path: "/failures/incidents", do: changeCodes},
			{path: "/failures/define", do: editing(defineMode)},
			{path: "/failures/modes/{mode}", do: editing(advanceMode)},
			{path: "/failures/modes/{mode}/criterion", do: editing(makeCriterion)},
			{path: "/failures/modes/{mode}/apply", do: editing(applyCriterion)},
		},
		funcs: template.FuncMap{
			"noteAuthor": view.NoteAuthor, "modeState": modeBadge, "tallest": failure.Tallest,
			"draftedJudge": view.DraftedJudge, "forecastLead": view.ForecastLead, "codeToDefine": failure.CodeToDefine, "join": strings.Join,
			"countsAreNotRates": func() string { return view.CountsAreNotRates },
		},
	})
}

// editing guards an action that writes the project's files. On a shared server
// those belong to the repository, and to no visitor.
func editing(do func(*request) (any, error)) func(*request) (any, error) {
	return func(r *request) (any, error) {
		if r.Shared {
			return nil, notice.Errorf(notice.Refused, "a shared server does not change the project's files: do this in your own checkout")
		}
		return do(r)
	}
}

// require refuses a form in which a field holds only spaces, as the browser does an empty one.
func (r *request) require(field string) error {
	if strings.TrimSpace(r.FormValue(field)) == "" {
		return notice.Errorf(notice.InvalidRequest, "the %s cannot be empty", field)
	}
	return nil
}

// failuresView is one of the section's tabs.
func failuresView(r *request, action notice.Action, data any) content {
	tabs := []anchor{{Title: "Overview", Path: "/failures"}, {Title: "Incidents", Path: "/failures/incidents"}}
	if r.CanWrite {
		tabs = append(tabs, anchor{Title: "Suggestions", Path: "/failures/suggestions"})
	}
	tabs = append(tabs, anchor{Title: "Capture gaps", Path: "/failures/gaps"}, anchor{Title: "History", Path: "/failures/history"})
	for i := range tabs {
		tabs[i].Current = tabs[i].Path == r.URL.Path
	}
	return content{Title: "Failures", Tabs: tabs, Command: commandOf(action), Data: data}
}

var failuresCrumb = []anchor{{Title: "Failures", Path: "/failures"}}

type failuresPage struct {
	failure.Overview
	Lead, Verdict string
	Curve         *chart
	Axis          axis
}

func loadFailures(r *request) (content, error) {
	result, err := r.app.Failures(r.ctx)
	if err != nil {
		return content{}, err
	}
	o := result.Overview
	p := failuresPage{Overview: o, Lead: view.FailuresLead(o), Verdict: view.SaturationVerdict(o), Axis: prevalenceAxis(false, o.Modes...)}
	if codes := o.Saturation.Codes; len(codes) > 0 && codes[len(codes)-1] > 0 {
		p.Curve = saturationChart(codes)
	}
	r.noteOutdated(result)
	return failuresView(r, notice.Failures.On(), p), nil
}

// saturationChart steps up at each trace that brought a new code.
func saturationChart(codes []int) *chart {
	traces, most := float64(len(codes)), float64(codes[len(codes)-1])
	// Axes of at least five have whole numbers for ticks.
	c := newChart(fmt.Sprintf("%.0f codes after %.0f reviewed traces", most, traces),
		"Traces reviewed", newAxis(view.Number, 0, max(traces, 5)), "Codes found", newAxis(view.Number, 0, max(most, 5)))
	var x, y float64
	for i, n := range codes {
		if at, now := float64(i+1), float64(n); now > y || at == traces {
			c.join(x, y, at, y, false)
			c.join(at, y, at, now, false)
			x, y = at, now
		}
	}
	return c
}

func loadCaptureGaps(r *request) (content, error) {
	result, err := r.app.CaptureGaps(r.ctx)
	return failuresView(r, notice.FailuresGaps.On(), result.Gaps), err
}

func loadCodeHistory(r *request) (content, error) {
	history, err := r.app.CodeHistory(r.ctx, "")
	return failuresView(r, notice.FailuresHistory.On(), history.Events), err
}
