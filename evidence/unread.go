package evidence

import (
	"regexp"
	"slices"
)

// GapFile is the gap of a trace whose messages had a file that was not kept. It hides no step.
const GapFile = "a file in a message was not imported"

const stepUnread StepKind = "unread"

var partType = regexp.MustCompile(`^[A-Za-z][\w.-]{0,59}$`)

// Unread stands for a part of a message that could not be read, of the given type.
// It is never stored: [Trace.Add] turns it into a gap.
func Unread(ofType string) Step {
	if !partType.MatchString(ofType) { // gaps are not redacted, so they hold no free text
		return Step{Kind: stepUnread, Text: "a message has a part that assay cannot read"}
	}
	return Step{Kind: stepUnread, Text: "a message has a part of type " + ofType + ", which assay cannot read"}
}

// IsUnread reports whether the step was made by [Unread]. Its Text is then the gap.
func (s Step) IsUnread() bool { return s.Kind == stepUnread }

// AddGap records something that the capture lacks, once.
func (t *Trace) AddGap(what string) {
	t.Capture = CaptureIncomplete
	if !slices.Contains(t.Gaps, what) {
		t.Gaps = append(t.Gaps, what)
	}
}

// Add appends the steps of a turn. A part that was not read becomes a gap, and if
// it stands where the answer should, the answer counts as not captured.
func (t *Trace) Add(steps ...Step) {
	t.Steps = slices.Grow(t.Steps, len(steps))
	answered, inPlaceOfAnswer := false, false
	for _, step := range steps {
		if step.IsUnread() {
			t.AddGap(step.Text)
			inPlaceOfAnswer = !answered
			continue
		}
		t.Steps = append(t.Steps, step)
		switch {
		case step.Kind == StepAssistant:
			answered, inPlaceOfAnswer = true, false
		case step.Kind != StepAttachment:
			answered, inPlaceOfAnswer = false, false
		}
	}
	if inPlaceOfAnswer {
		t.AddGap(GapAnswer)
	}
}
