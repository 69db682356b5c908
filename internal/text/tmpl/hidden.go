package tmpl

import (
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
)

// AsksAbout returns the kinds of activity that could change the expression's
// value. Its steps are taken to be about retrieval only if it says so, since
// most agents retrieve nothing and do not report that.
func (e *Expr) AsksAbout() evidence.Activity {
	steps := !e.Whole(Hidden{Partial: evidence.FieldSteps, MessagesSeen: true})
	namesRetrieval := strings.Contains(e.source, string(evidence.StepRetrieval)) || strings.Contains(e.source, "documents")
	return evidence.Activity{
		ToolCalls: steps,
		Retrieval: steps && namesRetrieval || !e.Whole(Hidden{Partial: evidence.FieldRetrieved}),
	}
}

// HiddenIn returns what the expression cannot see of a view.
func (e *Expr) HiddenIn(view evidence.View) Hidden {
	const lists = evidence.FieldSteps | evidence.FieldRetrieved
	var hidden Hidden
	if unseen := e.Sight(view).Facts.Unseen(); unseen.Any() {
		unseen = unseen.And(e.AsksAbout())
		if unseen.Any() {
			hidden.Partial, hidden.MessagesSeen = evidence.FieldSteps, true
		}
		if unseen.Retrieval {
			hidden.Partial = lists
		}
	}
	if len(view.StepGaps()) > 0 {
		hidden.Partial, hidden.MessagesSeen = lists, false
	}
	if slices.Contains(view.Gaps, evidence.GapAnswer) {
		hidden.Unknown = evidence.FieldOutput
	}
	if view.Facts.Has(evidence.FactFailed) {
		hidden = Hidden{Partial: lists, Unknown: evidence.FieldOutput | evidence.FieldObservations |
			evidence.FieldLatency | evidence.FieldCost | evidence.FieldCapture}
	}
	return hidden
}
