// Package inspect reads the logs of Inspect, in JSON and as .eval archives.
package inspect

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/klauspost/compress/zstd"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/ingest/traces"
)

// header describes the run that a log is of.
type header struct{ RunID, TaskID, Task, Model string }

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
	TotalTime    *float64
	Error        *struct{ Message string }
	Limit        *struct{ Type string }
	Invalidation *struct{}
	Attachments  map[string]string
	events       timeline
}

// ReadJSON passes each sample of a log in JSON to emit.
func ReadJSON(file io.Reader, emit func(traces.Trace) error) error {
	var h header
	stream := newStream(file)
	return stream.Documents(func() error {
		return stream.Object(func(name string) error {
			switch name {
			case "eval":
				return stream.Decode(&h)
			case "samples":
				if h == (header{}) {
					return errors.New(`"eval" must come before "samples", as Inspect writes them: import the log as it was saved`)
				}
				return stream.List(func() error { return h.readSample(stream, emit) })
			}
			return stream.Skip()
		})
	})
}

// ReadArchive passes each sample of an .eval file to emit.
func ReadArchive(file io.ReaderAt, size int64, emit func(traces.Trace) error) error {
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return fmt.Errorf("not a whole .eval file: copy it again: %w", err)
	}
	archive.RegisterDecompressor(zstd.ZipMethodWinZip, zstd.ZipDecompressor())
	// A member that was written again, as after a retry, replaces the earlier one.
	latest := map[string]*zip.File{}
	for _, member := range archive.File {
		latest[member.Name] = member
	}
	// A run that was cut short has only its journal.
	start := cmp.Or(latest["header.json"], latest["_journal/start.json"])
	if start == nil {
		return errors.New("this zip archive is not an Inspect log: unpack it, and import the files in it")
	}
	var log struct{ Eval header }
	err = readMember(start, func(stream *traces.Stream) error { return stream.Decode(&log) })
	for _, member := range archive.File {
		if err == nil && latest[member.Name] == member && strings.HasPrefix(member.Name, "samples/") && strings.HasSuffix(member.Name, ".json") {
			err = readMember(member, func(stream *traces.Stream) error { return log.Eval.readSample(stream, emit) })
		}
	}
	return err
}

func readMember(member *zip.File, read func(*traces.Stream) error) error {
	content, err := member.Open()
	if err == nil {
		defer content.Close()
		stream := newStream(content)
		err = stream.Documents(func() error { return read(stream) })
	}
	if err != nil {
		return fmt.Errorf("%q: %w", member.Name, err)
	}
	return nil
}

func (h header) readSample(stream *traces.Stream, emit func(traces.Trace) error) error {
	var s sample
	members := map[string]any{
		"id": &s.ID, "epoch": &s.Epoch, "input": &s.Input, "choices": &s.Choices, "target": &s.Target, "messages": &s.Messages,
		"output": &s.Output, "scores": &s.Scores, "metadata": &s.Metadata, "model_usage": &s.ModelUsage,
		"total_time": &s.TotalTime, "error": &s.Error, "limit": &s.Limit, "invalidation": &s.Invalidation, "attachments": &s.Attachments,
	}
	err := stream.Object(func(name string) error {
		if name == "events" {
			return stream.List(func() error { return s.events.readEvent(stream, h.Model) })
		}
		return stream.Member(members, name)
	})
	if err != nil {
		return err
	}
	if s.ID == "" {
		return fmt.Errorf("at %s: the sample has no id, so this is not an Inspect log", stream.Place())
	}
	return emit(h.convert(s))
}

func (h header) convert(s sample) traces.Trace {
	t := traces.New(evidence.Hash("import/inspect", []any{h.RunID, h.TaskID, s.ID, s.Epoch}))
	t.Item.Name, t.Item.Case = h.Task+"/"+string(s.ID), s.given()
	if target := s.Target.String(); target != "" && target != "[]" {
		t.Item.Reference = s.Target
	}
	steps, history := s.read(s.Messages), t.Item.Case.History
	t.Execution.Trace.Steps = slices.DeleteFunc(steps, func(step evidence.Step) bool {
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
	if t.Execution.Usage = s.events.usage; !s.events.called {
		t.Execution.Usage = s.ModelUsage[h.Model].call()
	}
	s.end(&t)

	if s.Invalidation == nil {
		scores := map[string]evidence.Value{}
		for name, score := range s.Scores {
			scores[name] = grade(score.Value)
		}
		t.SetScores(scores)
	}
	t.Set("task", evidence.Text(h.Task))
	t.Set("model", evidence.Text(h.Model))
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
			c = evidence.Case{Input: evidence.Text(rest[0].Text), History: history}
		}
	}
	if choices := s.Choices.String(); choices != "" && choices != "[]" {
		c.Input, _ = evidence.ValueOf(map[string]evidence.Value{"question": c.Input, "choices": s.Choices}) // they were JSON
	}
	return c
}

// answer returns what the scorers saw. A solver or an agent may set it, and then
// it is no message. Older logs have only the choices.
func (s sample) answer() string {
	return cmp.Or(s.Output.Completion, evidence.Trace{Steps: s.read(traces.Text(`{"choices":` + cmp.Or(string(s.Output.Choices), "[]") + `}`))}.Output())
}

func (s sample) refused() bool {
	var choices []struct {
		StopReason  string
		StopDetails struct{ Type string }
	}
	_ = json.Unmarshal(s.Output.Choices, &choices, traces.Lenient) // any other shape has none
	return len(choices) > 0 && (choices[0].StopReason == "content_filter" || choices[0].StopDetails.Type == "refusal")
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

func (s sample) end(t *traces.Trace) {
	failed := s.Error != nil && !s.events.scorerFailed
	switch {
	case s.Invalidation != nil:
		t.Lose("the sample was marked as invalid in Inspect")
	case failed && (s.events.callFailed || strings.Contains(s.Error.Message, "CancelledError")):
		t.Lose(s.Error.Message)
	case failed:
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

// read returns messages, with the long texts that the log keeps apart put back.
func (s sample) read(messages traces.Text) []evidence.Step {
	steps := traces.Read(string(messages), evidence.StepAssistant).Steps
	for i, step := range steps {
		if key, apart := strings.CutPrefix(step.Text, "attachment://"); apart {
			steps[i].Text = cmp.Or(s.Attachments[key], step.Text)
		}
	}
	return steps
}
