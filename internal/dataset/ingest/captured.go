package ingest

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/celltype"
)

// Captured is a whole trace as an export holds it, in the field captured. Chat
// messages have no place for observations, gaps, statuses or a participant's choices.
type Captured struct {
	evidence.Trace
	// Source is that of the case, if it is a production trace.
	Source string `json:"source,omitempty"`
	// Unseen is set if the steps alone do not show what the application reported.
	Unseen *evidence.Activity `json:"unseen,omitzero"`
	// Leaked says where a secret was scrubbed from the steps.
	Leaked evidence.Leaked `json:"leaked,omitzero"`
	// Files holds the content of the steps' attachments.
	Files []File `json:"files,omitempty"`
}

// Capture returns a case's trace with the content of its attachments.
func Capture(c evidence.Case, t evidence.Trace) Captured {
	var attached []evidence.Attachment
	for _, step := range t.Steps {
		if step.Attachment != nil && step.Attachment.Content != nil {
			attached = append(attached, *step.Attachment)
		}
	}
	return Captured{Trace: t, Source: c.Source, Files: Embed(attached)}
}

var (
	stepKinds = []evidence.StepKind{
		evidence.StepSystem, evidence.StepUser, evidence.StepAssistant, evidence.StepToolCall, evidence.StepToolResult,
		evidence.StepRetrieval, evidence.StepAttachment, evidence.StepError,
	}
	endings = []evidence.ExecutionStatus{evidence.Completed, evidence.TurnLimit, evidence.Interrupted, evidence.Crashed, evidence.TimedOut, evidence.Refused}
)

func parseCaptured(v evidence.Value) (*Captured, error) {
	var c Captured
	err := json.Unmarshal(celltype.Structured(v).JSON(), &c, json.RejectUnknownMembers(true))
	if err != nil || !c.wellFormed() {
		return nil, errors.New("this is not a trace as an export holds it: delete the column, or set metadata: [captured]")
	}
	contents := map[evidence.ID][]byte{}
	for _, file := range c.Files {
		contents[evidence.HashBytes(file.Data)] = file.Data
	}
	for _, step := range c.Steps {
		if step.Attachment != nil {
			step.Attachment.Content = contents[step.Attachment.Digest]
		}
	}
	c.Case = evidence.ID{}
	return &c, nil
}

func (c *Captured) wellFormed() bool {
	return len(c.Steps) > 0 && slices.Contains(endings, c.Execution) &&
		(c.Capture == evidence.CaptureComplete || c.Capture == evidence.CaptureIncomplete) &&
		!slices.ContainsFunc(c.Steps, func(step evidence.Step) bool {
			return !slices.Contains(stepKinds, step.Kind) || (step.Kind == evidence.StepAttachment) != (step.Attachment != nil)
		}) &&
		!slices.ContainsFunc(c.Observations, func(o evidence.Observation) bool { return o.After < 0 || o.After > len(c.Steps) })
}

// capturedSource returns what makes an exported production trace a case of its own.
func (r *row) capturedSource() string {
	var c struct {
		Source  string                 `json:"source"`
		Capture evidence.CaptureStatus `json:"capture"`
	}
	if cell := r.peek(fieldCaptured); celltype.IsEmpty(cell) || json.Unmarshal(celltype.Structured(cell).JSON(), &c) != nil || c.Capture == "" {
		return "" // any fault is reported with the trace
	}
	return c.Source
}

// capturedTrace returns the row's whole trace, or nil if it has none. The other
// columns of an execution then only repeat it, so an edit to one is refused.
func (r *row) capturedTrace() *Captured {
	if cell := r.peek(fieldCaptured); !celltype.IsEmpty(cell) && !isObject(cell) && !celltype.IsBracketed(cell) {
		return nil // a column of the same name, such as a date
	}
	trace := read(r, fieldCaptured, parseCaptured)
	if trace == nil {
		return nil
	}
	if output := r.peek(fieldOutput); !celltype.IsEmpty(output) && lineEnds.Replace(output.String()) != lineEnds.Replace(trace.Output()) {
		r.fail(fieldCaptured, fmt.Errorf("its answer is not the row's output, %.40q: to judge the edited output, empty this cell", output))
	}
	for _, f := range []field{fieldOutput, fieldOutputA, fieldOutputB, fieldRetrieved, fieldError} {
		r.take(f)
	}
	return trace
}

// lineEnds evens out what a spreadsheet changes on saving.
var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
