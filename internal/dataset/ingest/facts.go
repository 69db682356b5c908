package ingest

import (
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/ingest/traces"
	"github.com/assay-eval/assay/internal/text/celltype"
)

// facts says what a recorded row shows of tools and retrieval. A transcript holds
// every tool call. Otherwise only an empty list says "none": an empty cell does not.
func (r *row) facts(transcript, steps []evidence.Step) evidence.Facts {
	isEmptyList := func(cell evidence.Value) bool { return celltype.Structured(cell).String() == "[]" }
	seen := evidence.ActivityIn(steps)
	listed, _ := r.Get("tool_calls")
	if r.fields[fieldToolCalls] != nil {
		listed = r.peek(fieldToolCalls)
	}
	if !saysNone(celltype.Structured(listed)) && !seen.ToolCalls {
		return evidence.FactToolsUnread | evidence.Activity{Retrieval: seen.Retrieval || isEmptyList(r.peek(fieldRetrieved))}.Facts()
	}
	return seen.Or(evidence.Activity{
		ToolCalls: slices.ContainsFunc(transcript, isAnswer) || isEmptyList(listed),
		Retrieval: isEmptyList(r.peek(fieldRetrieved)),
	}).Facts()
}

func (c *Captured) facts() evidence.Facts {
	if c.Unseen == nil {
		return c.Shows().Facts() | c.Leaked.Facts()
	}
	return evidence.Activity{ToolCalls: !c.Unseen.ToolCalls, Retrieval: !c.Unseen.Retrieval}.Facts() | c.Leaked.Facts()
}

// importedFacts says the same of an imported trace. The record of a model's calls
// is a transcript, while a lone input and output are only text. No format says
// that nothing was retrieved.
func importedFacts(d traces.Detail) evidence.Facts {
	showsModel := d.Build != "" || d.Spans > 0 && d.Usage.Calls > 0
	return evidence.ActivityIn(d.Steps).Or(evidence.Activity{ToolCalls: showsModel}).Facts()
}
