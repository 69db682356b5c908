package inspect

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/ingest/traces"
	"github.com/assay-eval/assay/internal/model/outage"
)

type sample struct {
	ID, Messages    traces.Text
	Input           jsontext.Value
	Epoch           int
	Choices, Target evidence.Value
	Metadata        evidence.Value
	Output          struct {
		Model, Completion string
		Choices           jsontext.Value
	}
	Scores       map[string]struct{ Value evidence.Value }
	ModelUsage   map[string]usage
	StartedAt    evidence.Value
	TotalTime    *float64
	Error        *struct{ Message, Traceback string }
	Limit        *struct{ Type string }
	Invalidation *struct{}
	Attachments  map[string]string
	// MessageRefs are the runs of messages that make a chunked sample's conversation.
	MessageRefs [][2]int
	events      timeline
}

func (h header) convert(s sample) traces.Trace {
	t := traces.New(evidence.Hash("import/inspect", []any{h.RunID, h.TaskID, s.ID, s.Epoch}))
	t.Item.Name, t.Item.Case = h.Task+"/"+string(s.ID), s.given()
	if target := s.Target.String(); target != "" && target != "[]" {
		t.Item.Reference = s.Target
	}
	messages, history := s.content(s.Messages), t.Item.Case.History
	t.Gaps(messages.Gaps)
	t.Execution.Trace.Steps = slices.DeleteFunc(messages.Steps, func(step evidence.Step) bool {
		earlier := len(history) > 0 && history[0].Kind == step.Kind && history[0].Text == step.Text
		if earlier {
			history = history[1:]
		}
		return earlier
	})
	if answer := s.answer(); answer != "" && answer != t.Execution.Trace.Output() {
		t.Execution.Trace.Steps = append(t.Execution.Trace.Steps, evidence.Step{Kind: evidence.StepAssistant, Text: answer})
	}
	t.Execution.Repeat, t.Execution.Build = max(s.Epoch-1, 0), s.Output.Model
	if s.TotalTime != nil {
		t.Execution.Latency = time.Duration(traces.Count((*s.TotalTime-s.events.scoring.Seconds())*1000)) * time.Millisecond
	}
	t.Execution.Usage = s.events.usage
	if !s.events.called {
		t.Execution.Usage = s.ModelUsage[h.Model].call()
	}
	s.end(&t)

	if !s.lost() {
		scores := map[string]evidence.Value{}
		for name, score := range s.Scores {
			scores[name] = grade(score.Value)
		}
		t.SetScores(scores)
	}
	t.Set("task", evidence.Text(h.Task))
	t.Set("model", evidence.Text(h.Model))
	t.Set("started", s.StartedAt)
	t.Set("choices", s.Choices)
	t.Set("metadata", s.Metadata)
	return t
}

// given returns the sample's case. Its choices are part of it, since many samples
// may ask "Which of these is true?".
func (s sample) given() (c evidence.Case) {
	c.Input = traces.Value(s.Input)
	if s.Input.Kind() == '[' {
		if _, history, rest := traces.Split(s.read(traces.Text(s.Input))); len(rest) > 0 {
			c = evidence.Case{Input: evidence.Text(rest[0].Text + s.files()), History: history}
		}
	}
	if choices := s.Choices.String(); choices != "" && choices != "[]" {
		c.Input, _ = evidence.ValueOf(map[string]evidence.Value{"question": c.Input, "choices": s.Choices}) // they were JSON
	}
	return c
}

// files returns a line that stands for the input's images and other files, if any.
// They are not imported, but one question about two images is two cases.
func (s sample) files() string {
	var messages []struct{ Content jsontext.Value }
	_ = json.Unmarshal(s.Input, &messages, traces.Lenient) // any other shape has none
	var files []string
	for _, message := range messages {
		var parts []struct{ Image, Audio, Video, Document string }
		_ = json.Unmarshal(message.Content, &parts, traces.Lenient) // nor has text
		for _, part := range parts {
			if file := cmp.Or(part.Image, part.Audio, part.Video, part.Document); file == "<base64-data-removed>" {
				files = append(files, string(s.ID))
			} else if file != "" {
				files = append(files, s.resolve(file))
			}
		}
	}
	if len(files) == 0 {
		return ""
	}
	return "\n[files " + evidence.Hash("import/inspect/files", files).Short() + "]"
}

// answer returns what the scorers saw. A solver or an agent may set it, and then
// it is no message. Older logs have only the choices.
func (s sample) answer() string {
	return cmp.Or(s.resolve(s.Output.Completion), evidence.Trace{Steps: s.read(traces.Text(`{"choices":` + cmp.Or(string(s.Output.Choices), "[]") + `}`))}.Output())
}

func (s sample) refused() bool {
	var choices []struct {
		StopReason  string
		StopDetails struct{ Type string }
	}
	_ = json.Unmarshal(s.Output.Choices, &choices, traces.Lenient) // any other shape has none
	return len(choices) > 0 && (traces.IsRefusal(choices[0].StopReason) || choices[0].StopDetails.Type == "refusal")
}

// The texts that Inspect takes for a score: its letters for correct, incorrect, no
// answer and partial, and words in any letter case.
var (
	letters = map[string]string{"C": "true", "I": "false", "N": "false", "P": "0.5"}
	words   = map[string]string{"yes": "true", "true": "true", "no": "false", "false": "false"}
)

// grade reads a score, or each of an object of scores.
func grade(score evidence.Value) evidence.Value {
	one := func(v evidence.Value) evidence.Value {
		return cmp.Or(traces.Value([]byte(cmp.Or(letters[v.String()], words[strings.ToLower(v.String())]))), v)
	}
	var several map[string]evidence.Value
	if json.Unmarshal(score.JSON(), &several) != nil || len(several) == 0 {
		return one(score)
	}
	for name, member := range several {
		several[name] = one(member)
	}
	graded, _ := evidence.ValueOf(several) // they were JSON
	return graded
}

func (s sample) failed() bool { return s.Error != nil && !s.events.scorerFailed }

// lost reports whether the sample says nothing about the application.
func (s sample) lost() bool {
	if !s.failed() || s.Invalidation != nil {
		return s.Invalidation != nil
	}
	message := s.Error.Message
	return s.events.callFailed && !outage.Refused(0, message) || strings.Contains(message, "CancelledError") ||
		outage.OfMessage(message).Found() || outage.OfMessage(s.Error.Traceback).Found()
}

func (s sample) end(t *traces.Trace) {
	switch {
	case s.Invalidation != nil:
		t.Lose("the sample was marked as invalid in Inspect")
	case s.lost():
		t.Lose(s.Error.Message)
	case s.failed():
		t.Fail(s.Error.Message)
	case s.refused():
		t.Refuse()
	case s.Limit != nil && s.Limit.Type == "operator":
		t.Execution.Trace.Execution = evidence.Interrupted
	case s.Limit != nil:
		t.Execution.Trace.Execution = evidence.TurnLimit
	case t.Execution.Trace.Count(evidence.StepAssistant)+t.Execution.Trace.Count(evidence.StepToolCall) == 0:
		t.Gap(evidence.GapAnswer)
	}
}

// attachmentRef matches a JSON string that stands for a long text which the log keeps apart.
var attachmentRef = regexp.MustCompile(`"attachment://(\w+)"`)

// content returns messages with their long texts put back.
func (s sample) content(messages traces.Text) traces.Content {
	lacking := false
	whole := attachmentRef.ReplaceAllStringFunc(string(messages), func(ref string) string {
		text, kept := s.Attachments[attachmentRef.FindStringSubmatch(ref)[1]]
		if !kept {
			lacking = true
			return ref
		}
		return string(evidence.Text(text).JSON())
	})
	content := traces.Read(whole, evidence.StepAssistant)
	if lacking {
		content.Gaps = append(content.Gaps, "a message names an attachment that the log lacks")
	}
	if content.Hidden {
		content.Gaps = append(content.Gaps, "a message has content that was hidden at its source")
	}
	return content
}

func (s sample) read(messages traces.Text) []evidence.Step { return s.content(messages).Steps }

func (s sample) resolve(text string) string {
	if key, apart := strings.CutPrefix(text, "attachment://"); apart {
		return cmp.Or(s.Attachments[key], text)
	}
	return text
}
