package web

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/failure"
	"github.com/assay-eval/assay/internal/release"
	"github.com/assay-eval/assay/internal/render"
)

func init() {
	register(feature{
		nav: navEntry{Title: "Gates", Path: "/gates", Order: 90},
		pages: []page{
			{path: "/gates", template: "gates", load: loadGates, catalog: always},
			{path: "/gates/{contract}", template: "gate", load: loadGate, catalog: always, keys: []string{"arm"}},
		},
		funcs: map[string]any{"observed": render.Observed, "atFault": render.AtFault},
	})
}

type gatesPage struct {
	Decisions []release.Kept
	// Ungated names the contracts that have no decision.
	Ungated []string
}

func loadGates(r *request) (view, error) {
	var p gatesPage
	paths, err := release.Paths(r.project)
	if err != nil {
		return view{}, err
	}
	p.Decisions, err = release.Latest(r.ctx, r.store)
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
		if f, unreadable := release.Load(path, r.project); unreadable != nil || !slices.ContainsFunc(p.Decisions, onContract(f.ID())) {
			p.Ungated = append(p.Ungated, name)
		}
	}
	return view{Title: "Gates", Detail: "The last decision on each contract and arm", Data: p}, err
}

func onContract(id string) func(release.Kept) bool {
	return func(kept release.Kept) bool { return kept.Decision.ContractID == id }
}

// gatePage is a decision as it was made.
type gatePage struct {
	*release.Decision
	Lead string
	// Results are worst first.
	Results []release.Result
	Arms    []anchor
	// ModeOf names the failure mode behind a metric, if there is one.
	ModeOf func(metric string) string
}

func loadGate(r *request) (view, error) {
	contract := r.PathValue("contract")
	all, err := release.Latest(r.ctx, r.store)
	if err != nil {
		return view{}, err
	}
	var arms []string
	var kept release.Kept
	for _, other := range all {
		if !onContract(contract)(other) {
			continue
		}
		if arms = append(arms, other.Decision.Arm); kept.Decision == nil || other.Decision.Arm == r.FormValue("arm") && r.Form.Has("arm") {
			kept = other
		}
	}
	d := kept.Decision
	if d == nil {
		return view{}, notFound("contract %q has not been gated here: run %s", contract, render.Command("gate", contract, "--arm", "ARM"))
	}
	v := view{
		Title: contract, Detail: "Decided " + render.When(kept.At), Crumbs: []anchor{{Title: "Gates", Path: "/gates"}},
		Command: render.Command("gate", contract, "--arm", d.Run),
		Data: gatePage{
			d, render.GateAnswer(d), render.WorstFirst(d.Results),
			r.among("arm", d.Arm, slices.Sorted(slices.Values(arms))), failure.ModesByMetric(r.project.Dir),
		},
	}
	if d.Run == "" {
		v.Command = render.Command("gate", contract, "--observations", "FILE")
	}
	return v, nil
}
