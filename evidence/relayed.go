package evidence

import "slices"

// Relayed is what an application's own model calls added to an execution. It is
// stored beside the trace, and enters no ID.
type Relayed struct {
	// OwnTrace is the ID of the trace as the application itself reported it, without
	// the steps that only its model calls showed. It is zero if they added nothing.
	OwnTrace ID
	// Offered lists the tools that the model was offered in every turn that did not
	// say what it called. Every call of one of these is among the steps.
	Offered []string
	// Reused is the part of the execution's usage that recordings stood for. Only its
	// calls and its cost are stored.
	Reused Usage
}

// Paid returns what the execution used, less the calls that were answered from recordings.
func (e Execution) Paid() Usage {
	paid, reused := e.Usage, e.Relayed.Reused
	paid.Calls -= reused.Calls
	paid.Unmetered = max(paid.Unmetered-reused.Unmetered, 0)
	paid.InputTokens -= reused.InputTokens
	paid.CachedTokens -= reused.CachedTokens
	paid.OutputTokens -= reused.OutputTokens
	paid.ReasoningTokens -= reused.ReasoningTokens
	paid.Cost -= reused.Cost
	return paid
}

// ReusedCalls counts the model calls of a run's executions that were answered from recordings.
type ReusedCalls struct {
	Calls int64 `json:"calls"`
	// Of counts all the calls of those executions.
	Of int64 `json:"of"`
	// Cost is what the reused calls cost when they were made.
	Cost Microunits `json:"cost_microunits"`
}

// AskingAgain says which recorded model calls a run may not reuse. The zero value allows all.
type AskingAgain struct {
	// Generation is the first whose recordings may be reused, and that of the run's own.
	Generation int `json:"generation"`
	// FailedOnly limits this to the cases on which the application last failed.
	FailedOnly bool `json:"failed_only,omitzero"`
}

// ForTools returns the view for a question about the calls of some tools or, if none is
// named, about those of the model's tools. Their calls count as seen if the model was
// offered them.
func (v View) ForTools(names ...string) View {
	unoffered := func(name string) bool { return !slices.Contains(v.Offered, name) }
	if v.Facts.Has(FactToolsOffered) && !slices.ContainsFunc(names, unoffered) {
		v.Facts &^= FactToolsUnseen
	}
	return v
}
