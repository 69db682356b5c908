package project

import (
	"cmp"
	"slices"

	"github.com/assay-eval/assay/evidence"
)

// adoptImports gives a dataset and an evaluation to each arm of imported traces
// that has neither: such traces are their own cases, whatever else the project has.
func (p *Project) adoptImports() {
	for i := range p.Arms {
		arm := &p.Arms[i].Spec
		if arm.Recorded == nil || !arm.Recorded.HoldsTraces() || arm.Dataset != "" {
			continue
		}
		arm.Dataset = p.deriveDataset(p.Arms[i])
		dataset := &p.Datasets[slices.Index(p.Datasets.Names(), arm.Dataset)].Spec
		dataset.Kind = cmp.Or(dataset.Kind, evidence.SingleTurn)
		if !slices.ContainsFunc(p.Evaluations, func(e Entry[Evaluation]) bool { return e.Spec.Dataset == arm.Dataset }) {
			evaluation := Evaluation{Dataset: arm.Dataset, Criteria: p.selectCriteria(nil), AsksAll: true, Estimator: "auto", Imported: true, scope: dataset.Scope}
			p.Evaluations = append(p.Evaluations, Entry[Evaluation]{arm.Dataset, evaluation})
		}
	}
}

// Takes reports whether an arm is part of the evaluation.
func (e Evaluation) Takes(arm Arm) bool { return e.fits(arm) && e.CheckScope(arm) == nil }

func (e Evaluation) fits(arm Arm) bool {
	return arm.Dataset == e.Dataset || arm.Dataset == "" && !e.Imported
}
