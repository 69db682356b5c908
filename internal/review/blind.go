package review

import (
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/label"
	"github.com/assay-eval/assay/internal/report/cases"
)

// BlindTrace is all that a blind reviewer is shown. It has no place for an arm, a
// run, a judge's verdict, a metric or another's review.
type BlindTrace struct {
	ID evidence.ID `json:"trace_id"`
	// Name is the item's own id, or else the start of ID.
	Name      string           `json:"name"`
	Split     evidence.Split   `json:"split"`
	Case      evidence.Case    `json:"case"`
	Reference evidence.Value   `json:"reference,omitzero"`
	Expect    []evidence.Value `json:"expect,omitempty"`
	// Steps are [label.BlindSteps].
	Steps        []evidence.Step          `json:"steps"`
	Observations []label.Observation      `json:"observations,omitempty"`
	Execution    evidence.ExecutionStatus `json:"execution"`
	Capture      evidence.CaptureStatus   `json:"capture"`
	Gaps         []string                 `json:"gaps,omitempty"`
	// Lacks names the evidence that the basis needs and the trace does not hold.
	Lacks []string `json:"lacks,omitempty"`
}

// Blind returns what a blind reviewer is shown of a case, which must have a trace.
func Blind(c cases.Case, basis Basis) BlindTrace {
	return BlindTrace{
		ID: c.TraceID, Name: c.Name, Split: c.Split, Case: c.Item.Case, Reference: c.Item.Reference, Expect: c.Item.Expect,
		Steps: label.BlindSteps(c.Trace.Steps), Observations: label.BlindObservations(c.Trace.Observations),
		Execution: c.Trace.Execution, Capture: c.Trace.Capture, Gaps: c.Trace.Gaps, Lacks: basis.Lacks(c.Item, *c.Trace),
	}
}
