package secret

import (
	"maps"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
)

// ScrubSteps returns a copy of the steps of an execution of c, without secrets in
// what the application said, did or met. The facts say where it sent any out.
func (w *Watch) ScrubSteps(steps []evidence.Step, c evidence.Case) (_ []evidence.Step, leaks evidence.Facts) {
	steps = slices.Clone(steps)
	for i := range steps {
		step := &steps[i]
		if step.Kind == evidence.StepUser {
			continue
		}
		if step.Kind == evidence.StepError {
			step.Text = ScrubMessage(step.Text)
		}
		inText, inArguments := w.scrubText(&step.Text, c), w.ScrubValue(&step.Arguments, c)
		inFile := w.scrubFile(step, c)
		if inText || inArguments || inFile {
			leaks |= step.LeakFact()
		}
		w.scrubText(&step.Name, c)
		step.Documents = slices.Clone(step.Documents)
		for j := range step.Documents {
			w.scrubText(&step.Documents[j].ID, c)
			w.scrubText(&step.Documents[j].Text, c)
		}
	}
	return steps, leaks
}

// scrubFile scrubs a file that the application made, and reports whether it held a
// secret. The step's text then names the secrets, as a file's content is stored apart.
func (w *Watch) scrubFile(step *evidence.Step, c evidence.Case) (held bool) {
	if step.Attachment == nil || isGiven(*step.Attachment, c) {
		return false
	}
	file, content := *step.Attachment, string(step.Attachment.Content)
	inName, inContent := w.scrubText(&file.Name, c), w.scrubText(&content, c)
	if !inName && !inContent {
		return false
	}
	if inContent {
		file.Content = []byte(content)
		file.Digest = evidence.HashBytes(file.Content)
	}
	secrets := slices.Compact(slices.Sorted(slices.Values(Placeholders(file.Name + "\n" + content))))
	step.Attachment, step.Text = &file, strings.Join(secrets, " ")
	return true
}

func isGiven(file evidence.Attachment, c evidence.Case) bool {
	same := func(given evidence.Attachment) bool { return given.Digest == file.Digest }
	return slices.ContainsFunc(c.Attachments, same) || file.In(c.History)
}

// ScrubColumns returns the other columns of a row of c without secrets, since they may
// repeat an answer. It returns columns itself if they hold none.
func ScrubColumns(columns map[string]evidence.Value, c evidence.Case) map[string]evidence.Value {
	var w Watch
	scrubbed, copied := columns, false
	for name, value := range columns {
		if !w.ScrubValue(&value, c) {
			continue
		}
		if !copied {
			scrubbed, copied = maps.Clone(columns), true
		}
		scrubbed[name] = value
	}
	return scrubbed
}

// ScrubValue scrubs a value from an execution of c in place, and reports whether it
// held a secret. One that scrubbing leaves invalid becomes text.
func (w *Watch) ScrubValue(value *evidence.Value, c evidence.Case) (held bool) {
	if value.IsZero() {
		return false
	}
	text := string(value.JSON())
	if !w.scrubText(&text, c) {
		return false
	}
	var err error
	if *value, err = evidence.ParseValue([]byte(text)); err != nil {
		*value = evidence.Text(text)
	}
	return true
}

// scrubText scrubs a text in place, and reports whether it held a secret, be it
// scrubbed now or by an earlier [ScrubReply]. What only has the shape of a key is
// left if the case holds it: it is in the dataset already, and may be the right answer.
func (w *Watch) scrubText(text *string, c evidence.Case) (held bool) {
	before := *text
	if before == "" {
		return false
	}
	*text = scrubShapes(scrub(before, false), keyShapes, func(key string) bool {
		return strings.Contains(string(evidence.Canonical(c)), key)
	})
	w.mu.Lock()
	defer w.mu.Unlock()
	return *text != before || slices.ContainsFunc(w.placeholders, func(p string) bool { return strings.Contains(before, p) })
}
