package web

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/contract"
	"github.com/assay-eval/assay/internal/failure"
	"github.com/assay-eval/assay/internal/view"
)

func init() {
	register(feature{
		nav: navEntry{Title: "Gates", Path: "/gates", Order: 90},
		pages: []page{
			{path: "/gates", template: "gates", load: loadGates, catalog: always},
			{path: "/gates/{contract}", template: "gate", load: loadGate, catalog: always, keys: []string{"arm"}},
		},
		funcs: map[string]any{"observed": view.Observed, "atFault": view.AtFault},
	})
}

type gatesPage struct {
	Decisions []contract.Kept
	// Ungated names the contracts that have no decision.
	Ungated []string
}

func loadGates(r *request) (content, error) {
	var p gatesPage
	paths, err := contract.Paths(r.project)
	if err != nil {
		return content{}, err
	}
	p.Decisions, err = contract.Latest(r.ctx, r.store.Store)
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
		if f, unreadable := contract.Load(path, r.project); unreadable != nil || !slices.ContainsFunc(p.Decisions, onContract(f.ID())) {
			p.Ungated = append(p.Ungated, name)
		}
	}
	return content{Title: "Gates", Detail: "The last decision on each contract and arm", Data: p}, err
}

func onContract(id string) func(contract.Kept) bool {
	return func(kept contract.Kept) bool { return kept.Decision.ContractID == id }
}

// gatePage is a decision as it was made.
type gatePage struct {
	*contract.Decision
	Lead string
	// Results are worst first.
	Results []contract.Result
	Arms    []anchor
	// ModeOf names the failure mode behind a metric, if there is one.
	ModeOf func(metric string) string
}

func loadGate(r *request) (content, error) {
	c := r.PathValue("contract")
	all, err := contract.Latest(r.ctx, r.store.Store)
	if err != nil {
		return content{}, err
	}
	var arms []string
	var kept contract.Kept
	for _, other := range all {
		if !onContract(c)(other) {
			continue
		}
		if arms = append(arms, other.Decision.Arm); kept.Decision == nil || other.Decision.Arm == r.FormValue("arm") && r.Form.Has("arm") {
			kept = other
		}
	}
	d := kept.Decision
	if d == nil {
		return content{}, notFound("contract %q has not been gated here: run %s", c, view.Command("gate", c, "--arm", "ARM"))
	}
	v := content{
		Title: c, Detail: "Decided " + view.When(kept.At), Crumbs: []anchor{{Title: "Gates", Path: "/gates"}},
		Command: view.Command("gate", c, "--arm", d.Run),
		Data: gatePage{
			d, view.GateAnswer(d), view.WorstFirst(d.Results),
			r.among("arm", d.Arm, slices.Sorted(slices.Values(arms))), failure.ModesByMetric(r.project.Dir),
		},
	}
	if d.Run == "" {
		v.Command = view.Command("gate", c, "--observations", "FILE")
	}
	return v, nil
}
