package web

import (
	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/summary"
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

func loadGates(r *request) (content, error) {
	gates, err := r.app.Gates(r.ctx)
	return content{Title: "Gates", Detail: "The last decision on each contract and arm", Data: gates}, err
}

// gatePage is a decision as it was made.
type gatePage struct {
	*summary.Decision
	Lead string
	// Results are worst first.
	Results []summary.Requirement
	Arms    []anchor
	// Modes names the failure mode behind each metric that has one.
	Modes map[string]string
}

func loadGate(r *request) (content, error) {
	asked := app.LastDecisionRequest{ContractID: r.PathValue("contract")}
	if query := r.URL.Query(); query.Has("arm") {
		asked.Arm = new(query.Get("arm"))
	}
	last, err := r.app.LastDecision(r.ctx, asked)
	if err != nil {
		return content{}, err
	}
	d := last.Decision
	view.SpellDecision(d, view.Commands{})
	again := notice.Gate.On(d.ContractID).With(notice.Arm, d.Run)
	if d.Run == "" {
		again = again.With(notice.Observations, "FILE")
	}
	return content{
		Title: d.ContractID, Detail: "Decided " + view.When(last.At), Crumbs: []anchor{{Title: "Gates", Path: "/gates"}},
		Command: view.Commands{}.Action(again),
		Data:    gatePage{d, view.GateAnswer(d), view.WorstFirst(d.Results), r.among("arm", d.Arm, last.Arms), last.Modes},
	}, nil
}
