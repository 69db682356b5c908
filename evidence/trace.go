package evidence

import (
	"slices"
	"strconv"
)

// Trace is the evidence captured about one execution. A single answer is the
// smallest trace: a user step and an assistant step.
type Trace struct {
	Case ID `json:"case"`
	// Steps are identified by position, counted from 1, because providers reuse
	// tool-call IDs. The case's History is not repeated here.
	Steps        []Step          `json:"steps"`
	Observations []Observation   `json:"observations,omitempty"`
	Execution    ExecutionStatus `json:"execution"`
	Capture      CaptureStatus   `json:"capture"`
	// Ending is an adaptive participant's last choice, if that was to stop or came
	// after the turn limit.
	Ending *Choice `json:"ending,omitempty"`
	// Gaps says what is missing when Capture is incomplete.
	Gaps []string `json:"gaps,omitempty"`
}

// GapAnswer is the gap of a trace whose answer was hidden or lost. Whatever reads
// the output or the steps lacks its evidence there.
const GapAnswer = "the answer was not captured"

// Encode returns the trace's canonical JSON and its ID, which covers exactly
// those bytes.
func (t Trace) Encode() ([]byte, ID) {
	canonical := Canonical(t)
	return canonical, hashCanonical("trace", canonical)
}

// ID identifies the trace by its content, leaving out run and timing.
func (t Trace) ID() ID {
	_, id := t.Encode()
	return id
}

// Output returns the application's last answer.
func (t Trace) Output() string {
	for _, step := range slices.Backward(t.Steps) {
		if step.Kind == StepAssistant {
			return step.Text
		}
	}
	return ""
}

// Retrieved returns the documents that the application retrieved, in order.
func (t Trace) Retrieved() []Document {
	var documents []Document
	for _, step := range t.Steps {
		documents = append(documents, step.Documents...)
	}
	return documents
}

// Count returns the number of steps of one kind.
func (t Trace) Count(kind StepKind) int {
	n := 0
	for _, step := range t.Steps {
		if step.Kind == kind {
			n++
		}
	}
	return n
}

// StepKind says who did what in a step.
type StepKind string

// The kinds of step.
const (
	StepSystem     StepKind = "system"
	StepUser       StepKind = "user"
	StepAssistant  StepKind = "assistant"
	StepToolCall   StepKind = "tool_call"
	StepToolResult StepKind = "tool_result"
	StepRetrieval  StepKind = "retrieval"
	StepAttachment StepKind = "attachment"
	// StepError is a failure of the application, as its user met it.
	StepError StepKind = "error"
)

// Step is one captured event.
type Step struct {
	Kind StepKind `json:"kind"`
	// Text is the message, the tool's result or the error.
	Text string `json:"text,omitempty"`
	// Name is the tool called, or the speaker where there are several.
	Name string `json:"name,omitempty"`
	// CallID is the provider's link between a tool call and its result.
	CallID string `json:"call_id,omitempty"`
	// Arguments of a tool call are text if they were not valid JSON.
	Arguments  Value       `json:"arguments,omitzero"`
	Documents  []Document  `json:"documents,omitempty"`
	Attachment *Attachment `json:"attachment,omitempty"`
	// Choice is set on a user step that an adaptive participant chose.
	Choice *Choice `json:"choice,omitempty"`
}

// Choice records the visible evidence that an adaptive turn rested on.
type Choice struct {
	// Steps and Observations are the positions shown to the participant.
	Steps        []int  `json:"steps,omitempty"`
	Observations []int  `json:"observations,omitempty"`
	Reason       string `json:"reason,omitempty"`
}

// Observation is a value read through one boundary at one point. It is a
// projection of the application's state, never the state itself.
type Observation struct {
	Subject string `json:"subject"`
	// After is the step that the reading followed; 0 is before the first.
	After int `json:"after"`
	// Boundary is the kind of read: http, command, file, python or javascript.
	Boundary string `json:"boundary"`
	// Provenance is what was read, as declared, with no secret expanded.
	Provenance string `json:"provenance,omitempty"`
	Value      Value  `json:"value,omitzero"`
	// Lost says why there is no value.
	Lost string `json:"lost,omitempty"`
	// Visible observations may reach the participant; the rest are judge-only.
	Visible bool `json:"visible,omitzero"`
}

// Gap names the reading as [Trace.Gaps] does when it is lost.
func (o Observation) Gap() string {
	if o.After == 0 {
		return "the observation " + o.Subject + " at the start"
	}
	return "the observation " + o.Subject + " after step " + strconv.Itoa(o.After)
}

// ExecutionStatus says how an execution ended, mechanically.
type ExecutionStatus string

// The ways an execution ends.
const (
	Completed ExecutionStatus = "completed"
	// TurnLimit means that the participant ran out of turns.
	TurnLimit ExecutionStatus = "turn_limit"
	// Interrupted means that something outside the application ended it.
	Interrupted ExecutionStatus = "interrupted"
	Crashed     ExecutionStatus = "crashed"
	TimedOut    ExecutionStatus = "timed_out"
	Refused     ExecutionStatus = "refused"
)

// Failed reports whether the application itself failed. That is behaviour: it
// is stored, never retried away, and is not a pass.
func (s ExecutionStatus) Failed() bool { return s == Crashed || s == TimedOut || s == Refused }

// CaptureStatus says whether the declared capture contract was met. It implies
// nothing about how the execution ended or whether it can be judged.
type CaptureStatus string

// The states of a capture.
const (
	CaptureComplete   CaptureStatus = "complete"
	CaptureIncomplete CaptureStatus = "incomplete"
)
