// Package promptfoo reads the results that promptfoo writes as JSON or JSONL.
package promptfoo

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/ingest/traces"
	"github.com/assay-eval/assay/internal/model/outage"
)

// Variant is the column that tells apart a file's pairs of a prompt and a provider.
const Variant = "variant"

// failedByError is the failureReason of a call that failed, as against an assertion.
const failedByError = 2

type result struct {
	ID                                string
	PromptIdx, TestIdx, FailureReason int
	RepeatIndex                       int
	Provider                          struct{ ID, Label string }
	Prompt                            struct{ Raw, Label string }
	Vars                              map[string]evidence.Value
	TestCase                          struct {
		Description string
		Vars        map[string]evidence.Value
		Metadata    evidence.Value
	}
	Response        *response
	GradingResult   grading
	Error           traces.Text
	Success, Score  evidence.Value
	NamedScores     map[string]evidence.Value
	LatencyMs, Cost *float64
}

type response struct {
	Output, Error, FinishReason traces.Text
	Cached, IsRefusal           bool
	TokenUsage                  struct {
		Prompt, Completion float64
		CompletionDetails  struct{ Reasoning, CacheReadInputTokens float64 }
	}
	// Metadata is whatever the provider gives.
	Metadata jsontext.Value
}

// grading is the result of an assertion, or of a set of them.
type grading struct {
	Pass             bool
	Metadata         struct{ GraderError evidence.Value }
	Assertion        struct{ Metric string }
	ComponentResults []grading
}

// Read passes each result to emit.
func Read(file io.Reader, emit func(traces.Trace) error) error {
	stream := traces.NewStream(file)
	// A file has results.results; a line of JSONL is a result itself.
	var walk func() error
	walk = func() error {
		if stream.Peek() == '[' {
			return stream.List(walk)
		}
		members := map[string]jsontext.Value{}
		err := stream.Object(func(name string) error {
			switch name {
			case "results":
				return walk()
			case "config", "table", "prompts", "traces", "blobAssets":
				return stream.Skip()
			}
			var raw jsontext.Value
			err := stream.Decode(&raw)
			members[name] = raw
			return err
		})
		if err != nil || members["provider"] == nil {
			return err
		}
		var r result
		_ = json.Unmarshal(members["gradingResult"], &r.GradingResult, traces.Lenient) // users' own assertions may return any shape
		delete(members, "gradingResult")
		raw, err := json.Marshal(members, json.Deterministic(true), traces.Lenient)
		if err == nil {
			err = json.Unmarshal(raw, &r, traces.Lenient)
		}
		if err != nil {
			return fmt.Errorf("at %s: not a promptfoo result: %w", stream.Place(), err)
		}
		return emit(r.convert(evidence.Hash("import/promptfoo", []any{cmp.Or(r.ID, string(raw)), r.PromptIdx, r.TestIdx})))
	}
	return stream.Documents(walk)
}

func (r result) convert(key evidence.ID) traces.Trace {
	t := traces.New(key)
	// The case is the variables, so that results of different prompts pair up.
	t.Item.Case.Input = evidence.Text(r.Prompt.Raw)
	if len(r.Vars) == 0 {
		r.Vars = r.TestCase.Vars
	}
	if len(r.Vars) > 0 {
		t.Item.Case.Input, _ = evidence.ValueOf(r.Vars) // they were JSON
	}
	prompt := traces.Read(r.Prompt.Raw, evidence.StepUser)
	steps := prompt.Steps
	t.Gaps(prompt.Gaps)
	if len(steps) == 0 {
		steps = []evidence.Step{{Kind: evidence.StepUser, Text: r.Prompt.Raw}}
	}
	t.Execution.Trace.Steps, t.Execution.Repeat = steps, max(r.RepeatIndex, 0)
	switch {
	case r.lost():
		t.Lose(cmp.Or(string(r.Error), r.failure(), "the call did not get through"))
	case r.Response != nil && r.Response.Error != "":
		t.Fail(string(r.Response.Error))
	case r.Response == nil && r.FailureReason == failedByError:
		t.Fail(string(r.Error))
	case r.Response == nil:
		t.Gap(evidence.GapAnswer)
	default:
		reply := r.Response.content()
		t.Execution.Trace.Steps = append(t.Execution.Trace.Steps, reply.Steps...)
		t.Gaps(reply.Gaps)
		if r.Response.IsRefusal || traces.IsRefusal(string(r.Response.FinishReason)) {
			t.Refuse()
		}
	}
	if r.Response != nil && !r.Response.Cached { // a cached reply took no time and cost nothing
		tokens := r.Response.TokenUsage
		if r.Cost != nil && *r.Cost == 0 {
			r.Cost = nil // as for a model with no price
		}
		t.Execution.Usage = traces.Priced(evidence.Usage{
			InputTokens: traces.Count(tokens.Prompt), CachedTokens: traces.Count(tokens.CompletionDetails.CacheReadInputTokens),
			OutputTokens: traces.Count(tokens.Completion), ReasoningTokens: traces.Count(tokens.CompletionDetails.Reasoning),
		}, r.Cost)
		if r.LatencyMs != nil {
			t.Execution.Latency = time.Duration(traces.Count(*r.LatencyMs)) * time.Millisecond
		}
	}
	if !r.lost() {
		t.SetScores(r.scores())
	}
	t.Set(Variant, traces.Number(float64(r.PromptIdx)))
	t.Set("model", evidence.Text(r.Provider.ID))
	t.Set("provider", evidence.Text(cmp.Or(r.Provider.Label, r.Provider.ID)))
	t.Set("prompt_name", evidence.Text(r.Prompt.Label))
	t.Set("description", evidence.Text(r.TestCase.Description))
	t.Set("metadata", r.TestCase.Metadata)
	return t
}

// failure returns the error of the call, as against that of an assertion.
func (r result) failure() string {
	switch {
	case r.Response != nil:
		return string(r.Response.Error)
	case r.FailureReason == failedByError:
		return string(r.Error)
	}
	return ""
}

// ownProviders start the IDs of the providers that run the user's code or call the user's service.
var ownProviders = []string{"file", "python", "exec", "golang", "ruby", "package", "http", "https", "ws", "wss", "websocket", "webhook", "browser", "mcp"}

// lost reports whether the call did not get through, or the test's own transform
// failed. promptfoo scores either as the application's failure.
func (r result) lost() bool {
	message := r.failure()
	if message == "" {
		return false
	}
	var metadata struct{ HTTP struct{ Status int } }
	if r.Response != nil {
		_ = json.Unmarshal(r.Response.Metadata, &metadata, traces.Lenient) // any other shape has no status
	} else if strings.Contains(message, "Transform failed") {
		return true
	}
	status := metadata.HTTP.Status
	if scheme, _, named := strings.Cut(r.Provider.ID, ":"); named && !slices.Contains(ownProviders, scheme) {
		return outage.OfProvider(status, message).Found() || outage.OfModelMessage(message).Found()
	}
	return outage.OfApplication(status, message).Found() || outage.OfMessage(message).Found()
}

// content returns the output as one answer, unless it holds a model's tool calls.
// promptfoo writes Anthropic's as paragraphs of JSON among the text.
func (r response) content() traces.Content {
	output := string(r.Output)
	if whole := traces.Read(output, evidence.StepAssistant); holdsCall(whole, output) {
		return whole
	}
	var calls traces.Content
	paragraphs := slices.DeleteFunc(strings.Split(output, "\n\n"), func(paragraph string) bool {
		if !strings.HasPrefix(paragraph, `{"type":"`) {
			return false
		}
		read := traces.Read(paragraph, evidence.StepAssistant)
		isCall := holdsCall(read, paragraph)
		if isCall {
			calls = calls.Then(read)
		}
		return isCall
	})
	if len(paragraphs) == 0 {
		return calls
	}
	return traces.Content{Steps: []evidence.Step{{Kind: evidence.StepAssistant, Text: strings.Join(paragraphs, "\n\n")}}}.Then(calls)
}

// holdsCall tells a provider's tool call from an answer that looks like one: it has
// an ID, or is Gemini's.
func holdsCall(content traces.Content, text string) bool {
	return slices.ContainsFunc(content.Steps, func(s evidence.Step) bool {
		return s.Kind == evidence.StepToolCall && s.Name != "" && (s.CallID != "" || strings.Contains(text, `"functionCall"`))
	})
}

// scores leaves out what an outage of a grader decided, which promptfoo counts as a fail.
func (r result) scores() map[string]evidence.Value {
	scores := map[string]evidence.Value{"success": r.Success, "score": r.Score}
	maps.Copy(scores, r.NamedScores)
	ungraded, failed := false, false
	for _, assertion := range r.GradingResult.ComponentResults { // those of sets are listed here too
		if assertion.Metadata.GraderError.String() == "true" {
			ungraded = true
			delete(scores, assertion.Assertion.Metric)
		} else if len(assertion.ComponentResults) == 0 {
			failed = failed || !assertion.Pass
		}
	}
	if ungraded {
		delete(scores, "score")
		if !failed && r.Success.String() != "true" {
			delete(scores, "success")
		}
	}
	return scores
}
