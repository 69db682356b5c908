package web

import (
	"fmt"

	"github.com/assay-eval/assay/internal/failure"
	"github.com/assay-eval/assay/internal/view"
)

func init() {
	register(feature{
		nav: navEntry{Title: "Findings", Path: "/findings", Order: 75, Shown: func(r *request) bool { return failure.HasFindings(r.project.Dir) }},
		pages: []page{
			{path: "/findings", template: "findings", load: studied(loadFindings), catalog: always},
			{path: "/findings/{finding}", template: "finding", load: studied(loadFinding), catalog: always},
		},
		actions: []action{{path: "/findings", do: editing(writeFinding)}, {path: "/findings/{finding}/freeze", do: editing(freezeFinding)}},
		funcs:   map[string]any{"findingState": findingBadge, "findingScope": view.FindingScope},
	})
}

func findingBadge(f *failure.Finding) badge {
	tones := map[failure.FindingState]string{
		failure.Draft: "quiet", failure.Frozen: "good", failure.Altered: "bad", failure.Removed: "caution",
	}
	return badge{tones[f.State], string(f.State)}
}

func loadFindings(_ *request, s *failure.Analysis) (content, error) {
	findings, err := s.Findings()
	return content{Title: "Findings", Detail: "Claims about failure modes, with what they rest on.", Command: view.Command("findings"), Data: findings}, err
}

func loadFinding(r *request, s *failure.Analysis) (content, error) {
	f, err := s.Finding(r.PathValue("finding"))
	if err != nil {
		return content{}, err
	}
	return content{
		Title: f.Name, Detail: "A finding, in " + f.Path, Crumbs: []anchor{{Title: "Findings", Path: "/findings"}},
		Command: view.Command("findings", "show", f.Name), Data: f,
	}, nil
}

func writeFinding(r *request, s *failure.Analysis) (string, error) {
	c := failure.Claim{Name: r.FormValue("name"), Mode: r.FormValue("mode"), Claim: r.FormValue("claim"), Uncertainty: r.FormValue("uncertainty")}
	if _, err := s.Finding(c.Name); err == nil && r.FormValue("new") != "" {
		return "", invalid(fmt.Errorf("there is a finding %q already: choose another name", c.Name))
	}
	f, err := s.Write(r.ctx, c)
	if err != nil {
		return "", err
	}
	return link("findings", f.Name), nil
}

func freezeFinding(r *request, s *failure.Analysis) (string, error) {
	_, err := s.Freeze(r.ctx, r.PathValue("finding"))
	return link("findings", r.PathValue("finding")), err
}
