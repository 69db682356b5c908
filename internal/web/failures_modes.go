package web

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/failure"
	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/internal/view"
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
	Models  []string
	// Measured is true if some arm has a prevalence that a finding can rest on.
	Measured bool
}

func loadMode(r *request, s *failure.Analysis) (content, error) {
	m, err := s.Mode(r.PathValue("mode"))
	if err != nil {
		return content{}, err
	}
	requirements, err := s.Requirements()
	if err != nil {
		return content{}, err
	}
	lineage, err := s.Lineage(r.ctx, m, requirements)
	if err != nil {
		return content{}, err
	}
	summary, err := s.Summarise(r.ctx, m, nil)
	if err != nil {
		return content{}, err
	}
	p := modePage{
		ModeSummary: summary, Lead: view.ModeLead(summary), Lineage: lineage,
		Axis: prevalenceAxis(true, summary), Models: slices.Sorted(maps.Keys(r.project.Models)),
	}
	if i := slices.Index(p.Models, r.project.DefaultModel); i > 0 {
		p.Models[0], p.Models[i] = p.Models[i], p.Models[0]
	}
	p.Measured = slices.ContainsFunc(summary.Prevalence, func(each failure.Prevalence) bool { return each.Estimate != nil })
	p.Shown, err = s.Excerpts(r.ctx, s.ExamplesOf(m))
	return content{Title: m.Title, Detail: "A failure mode, in " + m.Path, Crumbs: failuresCrumb, Command: view.Command("failures", "show", m.Name), Data: p}, err
}

type definitionPage struct {
	failure.Definition
	Known []failure.Code
	New   bool
}

// Groups reports whether the mode has a code.
func (p definitionPage) Groups(code string) bool { return slices.Contains(p.Codes, code) }

func loadDefinition(r *request, s *failure.Analysis) (content, error) {
	code := r.FormValue("code")
	p := definitionPage{failure.Definition{Name: code, Codes: []string{code}}, s.Codes(), r.FormValue("mode") == ""}
	if !p.New {
		m, err := s.Mode(r.FormValue("mode"))
		if err != nil {
			return content{}, err
		}
		p.Definition = failure.Definition{Name: m.Name, Title: m.Title, Definition: m.Definition, Codes: s.CodesOf(m)}
	}
	return content{Title: "Define a failure mode", Crumbs: failuresCrumb, Command: view.Command("failures", "define", "--help"), Data: p}, nil
}

func defineMode(r *request, s *failure.Analysis) (string, error) {
	d := failure.Definition{Name: r.FormValue("name"), Title: r.FormValue("title"), Definition: r.FormValue("definition"), Codes: r.Form["code"]}
	if _, err := s.Mode(d.Name); err == nil && r.FormValue("new") != "" {
		return "", invalid(fmt.Errorf("there is a failure mode %q already: choose another name", d.Name))
	}
	m, err := s.Define(r.ctx, d)
	if err != nil {
		return "", err
	}
	return link("failures", "modes", m.Name), nil
}

func advanceMode(r *request, s *failure.Analysis) (_ string, err error) {
	name := r.PathValue("mode")
	switch r.FormValue("do") {
	case "confirm":
		_, err = s.Confirm(r.ctx, name)
	case "criterion":
		_, err = s.MakeCriterion(r.ctx, name, failure.CriterionOptions{Question: r.FormValue("question"), Model: r.FormValue("model")})
	case "cause":
		_, err = s.Explain(r.ctx, name, failure.RootCause{Claim: r.FormValue("claim"), Evidence: strings.Split(r.FormValue("evidence"), "\n")})
	default:
		err = invalid(errors.New("the form does not say what to do"))
	}
	return link("failures", "modes", name), err
}
