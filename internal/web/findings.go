package web

import (
	"html/template"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/failure"
	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/notice"
)

func init() {
	register(feature{
		nav: navEntry{Title: "Findings", Path: "/findings", Order: 75, Shown: func(r *request) bool { return r.app.HasFindings() }},
		pages: []page{
			{path: "/findings", template: "findings", load: loadFindings, catalog: always},
			{path: "/findings/{finding}", template: "finding", load: loadFinding, catalog: always},
		},
		actions: []action{{path: "/findings", do: editing(writeFinding)}, {path: "/findings/{finding}/freeze", do: editing(freezeFinding)}},
		funcs:   template.FuncMap{"findingState": findingBadge, "findingScope": view.FindingScope},
	})
}

func findingBadge(f *failure.Finding) badge {
	tones := map[failure.FindingState]string{
		failure.Draft: "quiet", failure.Frozen: "good", failure.Altered: "bad", failure.Removed: "caution",
	}
	return badge{tones[f.State], string(f.State)}
}

func loadFindings(r *request) (content, error) {
	list, err := r.app.Findings(r.ctx)
	return content{Title: "Findings", Detail: "Claims about failure modes, with what they rest on.", Command: commandOf(notice.Findings.On()), Data: list.Findings}, err
}

// findingPage is a finding with the names of the traces that it cites.
type findingPage struct {
	*failure.Finding
	Names traceNames
}

func loadFinding(r *request) (content, error) {
	f, err := r.app.Finding(r.ctx, r.PathValue("finding"))
	if err != nil {
		return content{}, err
	}
	p := findingPage{Finding: f.Finding, Names: traceNames{}}
	for _, incident := range p.Incidents {
		p.Names.add(r, incident.Run, incident.Trace)
	}
	for _, m := range p.Measurements {
		for _, trace := range m.Traces {
			p.Names.add(r, m.Scope.Run, trace)
		}
	}
	return content{
		Title: f.Name, Detail: "A finding, in " + f.Path, Crumbs: []anchor{{Title: "Findings", Path: "/findings"}},
		Command: commandOf(notice.FindingsShow.On(f.Name)), Data: p,
	}, nil
}

func writeFinding(r *request) (any, error) {
	if err := r.require("claim"); err != nil {
		return nil, err
	}
	f, err := r.app.WriteFinding(r.ctx, app.WriteFindingRequest{
		Name: r.FormValue("name"), Mode: r.FormValue("mode"), Claim: r.FormValue("claim"), Uncertainty: new(r.FormValue("uncertainty")),
		OnlyNew: r.FormValue("new") != "",
	})
	if err != nil {
		return nil, err
	}
	return redirect(link("findings", f.Name)), nil
}

func freezeFinding(r *request) (any, error) {
	_, err := r.app.FreezeFinding(r.ctx, r.PathValue("finding"))
	return redirect(link("findings", r.PathValue("finding"))), err
}
