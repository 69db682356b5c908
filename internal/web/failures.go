package web

import (
	"errors"
	"fmt"
	"sync"

	"github.com/assay-eval/assay/internal/failure"
	"github.com/assay-eval/assay/internal/view"
)

func init() {
	register(feature{
		nav: navEntry{Title: "Failures", Path: "/failures", Order: 70},
		pages: []page{
			{path: "/failures", template: "failures", load: studied(loadFailures), catalog: withText},
			{path: "/failures/gaps", template: "capture-gaps", load: studied(loadCaptureGaps), catalog: withText},
			{path: "/failures/history", template: "code-history", load: studied(loadCodeHistory)},
			{path: "/failures/suggestions", template: "suggestions", load: studied(loadSuggestions), writes: true},
			{path: "/failures/incidents", template: "incidents", load: studied(loadIncidents), catalog: withText, keys: []string{"page"}},
			{path: "/failures/compare", template: "excerpts-page", load: studied(loadExcerpts)},
			{path: "/failures/codes/{code}", template: "failure-code", load: studied(loadCode), catalog: withText, keys: []string{"page"}},
			{path: "/failures/define", template: "define-mode", load: studied(loadDefinition), writes: true},
			{path: "/failures/modes/{mode}", template: "failure-mode", load: studied(loadMode), catalog: withText},
		},
		actions: []action{
			{path: "/failures/suggestions", do: studying(suggestCodes)},
			{path: "/failures/suggestions/{suggestion}", do: studying(settleSuggestion)},
			{path: "/failures/incidents", do: studying(changeCodes)},
			{path: "/failures/define", do: editing(defineMode)},
			{path: "/failures/modes/{mode}", do: editing(advanceMode)},
		},
		funcs: map[string]any{
			"noteAuthor": view.NoteAuthor, "modeState": modeBadge, "tallest": failure.Tallest,
			"commandOf":         func(args []string) string { return view.Command(args...) },
			"countsAreNotRates": func() string { return view.CountsAreNotRates },
		},
	})
}

// studied loads a page from the project's analysis of its failures.
func studied(load func(*request, *failure.Analysis) (content, error)) func(*request) (content, error) {
	return func(r *request) (v content, err error) {
		s, err := failure.Open(r.ctx, r.project, r.store)
		if err != nil {
			return v, err
		}
		if v, err = load(r, s); errors.Is(err, failure.ErrRefused) {
			err = notFound("%w", err)
		}
		return v, err
	}
}

// studying does an action on the analysis.
func studying(do func(*request, *failure.Analysis) (string, error)) func(*request) (any, error) {
	return func(r *request) (any, error) {
		s, err := failure.Open(r.ctx, r.project, r.store)
		if err != nil {
			return nil, err
		}
		then, err := do(r, s)
		if errors.Is(err, failure.ErrRefused) {
			err = invalid(err)
		}
		return localPage(then), err
	}
}

var projectFiles sync.Mutex

// editing is [studying] for an action that writes the project's files. On a
// shared server those belong to the repository, and to no visitor.
func editing(do func(*request, *failure.Analysis) (string, error)) func(*request) (any, error) {
	return func(r *request) (any, error) {
		if r.Shared {
			return nil, invalid(errors.New("a shared server does not change the project's files: do this in your own checkout"))
		}
		projectFiles.Lock()
		defer projectFiles.Unlock()
		return studying(do)(r)
	}
}

// failuresView is one of the section's tabs.
func failuresView(r *request, command []string, data any) content {
	tabs := []anchor{{Title: "Overview", Path: "/failures"}, {Title: "Incidents", Path: "/failures/incidents"}}
	if r.CanWrite {
		tabs = append(tabs, anchor{Title: "Suggestions", Path: "/failures/suggestions"})
	}
	tabs = append(tabs, anchor{Title: "Capture gaps", Path: "/failures/gaps"}, anchor{Title: "History", Path: "/failures/history"})
	for i := range tabs {
		tabs[i].Current = tabs[i].Path == r.URL.Path
	}
	return content{Title: "Failures", Tabs: tabs, Command: view.Command(append([]string{"failures"}, command...)...), Data: data}
}

var failuresCrumb = []anchor{{Title: "Failures", Path: "/failures"}}

type failuresPage struct {
	failure.Overview
	Lead, Verdict string
	Curve         *chart
	Axis          axis
}

func loadFailures(r *request, s *failure.Analysis) (content, error) {
	o, err := s.Overview(r.ctx)
	p := failuresPage{Overview: o, Lead: view.FailuresLead(o), Verdict: view.SaturationVerdict(o), Axis: prevalenceAxis(false, o.Modes...)}
	if codes := o.Saturation.Codes; len(codes) > 0 && codes[len(codes)-1] > 0 {
		p.Curve = saturationChart(codes)
	}
	return failuresView(r, nil, p), err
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

func loadCaptureGaps(r *request, s *failure.Analysis) (content, error) {
	return failuresView(r, []string{"gaps"}, s.Gaps()), nil
}

func loadCodeHistory(r *request, s *failure.Analysis) (content, error) {
	events, err := s.History("")
	return failuresView(r, []string{"history"}, events), err
}
