package ingest

import (
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/ingest/traces"
)

// endsInRefusal reports whether the row's answer is the last of its messages, and
// that is marked as a refusal.
func (r *row) endsInRefusal(transcript, steps []evidence.Step) bool {
	if transcript == nil {
		return false
	}
	messages := r.peek(fieldMessages).String()
	if !traces.MentionsRefusal(messages) {
		return false
	}
	return evidence.Trace{Steps: transcript}.Output() == evidence.Trace{Steps: steps}.Output() && traces.Read(messages, evidence.StepAssistant).Refused
}
