package evidence

// Source says who or what made a label or a review.
type Source string

// The sources of a label.
const (
	ByPerson Source = "person"
	ByModel  Source = "model"
	ByRule   Source = "rule"
)

// Label is a reference source's answer to a criterion. A later label from the
// same labeller with the same key supersedes it.
type Label struct {
	Key      ID      `json:"key"`
	Outcome  Outcome `json:"outcome"`
	Source   Source  `json:"source"`
	Labeller string  `json:"labeller"`
	Note     string  `json:"note,omitempty"`
}

// LabelKey identifies what a labeller was asked: the criterion, the trace and
// the reference shown. It leaves out the run.
func LabelKey(criterion, trace ID, reference Value) ID {
	return HashOrdered("label", struct {
		Criterion ID    `json:"criterion"`
		Reference Value `json:"reference,omitzero"`
		Trace     ID    `json:"trace"`
	}{criterion, reference, trace})
}

// Sampling says how the labelled rows of a recorded file were chosen. Only a
// drawn sample enters an estimate.
type Sampling string

// The ways to choose rows to label.
const (
	Random     Sampling = "random"
	Handpicked Sampling = "handpicked"
)
