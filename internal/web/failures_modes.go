package web

import (
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/failure"
	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/stats"
)

func modeBadge(m *failure.Mode) badge {
	if m.Confirmed {
		return badge{"accent", view.ModeState(m)}
	}
	return badge{"quiet", view.ModeState(m)}
}

// prevalenceAxis starts at zero, which is what a failure's share is compared with.
// It makes room for what the judges flag, if that is drawn.
func prevalenceAxis(flagged bool, modes ...failure.ModeSummary) axis {
	most := 0.1
	for _, m := range modes {
		for _, p := range m.Prevalence {
			for _, e := range []*stats.Estimate{p.Estimate, p.Flagged} {
				if e != nil && (flagged || e == p.Estimate) {
					most = max(most, e.High)
				}
			}
		}
	}
	return newAxis(prose.WholePercent, 0, most)
}

type modePage struct {
	failure.ModeSummary
	Lead    string
	Lineage failure.Lineage
	Axis    axis
	Shown   []failure.Excerpt
	// Unjudged is true if the mode has a criterion that only labels answer.
	Unjudged bool
	// Names are those of the passing traces that the mode must not fit.
	Names traceNames
	// Measured is true if some arm has a prevalence that a finding can rest on.
	Measured bool
}

// Unapplied reports whether some run has yet to be asked the mode's criterion.
func (p modePage) Unapplied() bool {
	return slices.ContainsFunc(p.Prevalence, func(each failure.Prevalence) bool { return each.Action != nil && each.Action.Code == notice.Judge })
}

func loadMode(r *request) (content, error) {
	m, err := r.app.FailureModeInFull(r.ctx, r.PathValue("mode"))
	if err != nil {
		return content{}, err
	}
	r.noteOutdated(m)
	p := modePage{
		ModeSummary: m.ModeSummary, Lead: view.ModeLead(m.ModeSummary), Lineage: m.Lineage,
		Axis: prevalenceAxis(true, m.ModeSummary), Shown: m.Examples,
		Measured: slices.ContainsFunc(m.Prevalence, func(each failure.Prevalence) bool { return each.Estimate != nil }),
		Names:    traceNames{},
	}
	if m.Criterion != nil {
		criterion, declared := r.project.Criteria.Get(m.Criterion.Name)
		p.Unjudged = declared && criterion.Judge.IsZero()
	}
	for _, contrast := range p.Contrasts {
		p.Names.add(r, contrast.Run, contrast.Trace)
	}
	return content{
		Title: m.Title, Detail: "A failure mode, in " + m.Path, Crumbs: failuresCrumb, Command: commandOf(notice.FailuresShow.On(m.Name)),
		Data: p,
	}, nil
}

type definitionPage struct {
	app.ModeToEdit
	// Name is the mode's, or the one that is offered for a new mode.
	Name  string
	Known []failure.Code
	Names traceNames
}

// Groups reports whether the mode has a code.
func (p definitionPage) Groups(code string) bool { return slices.Contains(p.Codes, code) }

// Links reports whether a trace is one of the mode's examples or contrasts.
func (p definitionPage) Links(trace evidence.ID) bool {
	return slices.ContainsFunc(slices.Concat(p.Mode.Examples, p.Mode.Contrasts), func(l failure.Link) bool { return l.Trace == trace })
}

func loadDefinition(r *request) (content, error) {
	known, err := r.app.Codes(r.ctx)
	if err != nil {
		return content{}, err
	}
	code, mode := r.FormValue("code"), r.FormValue("mode")
	p := &definitionPage{ModeToEdit: app.ModeToEdit{Codes: []string{code}}, Name: code, Known: known.Codes, Names: traceNames{}}
	page := content{Title: "Define a failure mode", Crumbs: failuresCrumb, Command: commandOf(notice.FailuresDefine.Help()), Data: p}
	if mode == "" {
		return page, nil
	}
	if p.ModeToEdit, err = r.app.ModeToEdit(r.ctx, mode); err != nil {
		return content{}, err
	}
	for _, contrast := range p.Candidates.Contrasts {
		p.Names.add(r, contrast.Run, contrast.Trace)
	}
	p.Name, page.Title, page.Crumbs = p.Mode.Name, "Edit the failure mode", modeCrumbs(p.Mode)
	return page, nil
}

func defineMode(r *request) (any, error) {
	isNew := r.FormValue("new") != ""
	d := failure.Definition{
		Name: r.FormValue("name"), Title: r.FormValue("title"), Definition: r.FormValue("definition"),
		Codes: r.Form["code"], Examples: r.Form["example"], Contrasts: r.Form["contrast"], Whole: !isNew,
	}
	m, err := r.app.DefineMode(r.ctx, app.DefineModeRequest{Definition: d, OnlyNew: isNew})
	if err != nil {
		return nil, err
	}
	return redirect(link("failures", "modes", m.Name)), nil
}

func advanceMode(r *request) (_ any, err error) {
	name := r.PathValue("mode")
	switch r.FormValue("do") {
	case "confirm":
		_, err = r.app.ConfirmMode(r.ctx, name)
	case "remove-cause":
		_, err = r.app.RemoveCause(r.ctx, name)
	case "cause":
		_, err = r.app.ExplainMode(r.ctx, name, failure.RootCause{Claim: r.FormValue("claim"), Evidence: strings.Split(r.FormValue("evidence"), "\n")})
	default:
		err = errNoButton
	}
	return redirect(link("failures", "modes", name)), err
}
