// Package promptfoo reads the results that promptfoo writes as JSON or JSONL.
package promptfoo

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/ingest/traces"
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
	Response *struct {
		Output, Error traces.Text
		Cached        bool
		TokenUsage    struct{ Prompt, Completion float64 }
	}
	Error           traces.Text
	Success, Score  evidence.Value
	NamedScores     map[string]evidence.Value
	LatencyMs, Cost *float64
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
			case "config", "table", "prompts", "traces", "blobAssets", "gradingResult":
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
	steps := traces.Read(r.Prompt.Raw, evidence.StepUser).Steps
	if len(steps) == 0 {
		steps = []evidence.Step{{Kind: evidence.StepUser, Text: r.Prompt.Raw}}
	}
	t.Execution.Trace.Steps, t.Execution.Repeat = steps, max(r.RepeatIndex, 0)
	switch {
	case r.Response != nil && r.Response.Error != "":
		t.Fail(string(r.Response.Error))
	case r.Response == nil && r.FailureReason == failedByError:
		t.Fail(string(r.Error))
	case r.Response == nil:
		t.Gap(evidence.GapAnswer)
	default:
		t.Execution.Trace.Steps = append(t.Execution.Trace.Steps, evidence.Step{Kind: evidence.StepAssistant, Text: string(r.Response.Output)})
	}
	if r.Response != nil && !r.Response.Cached { // a cached reply took no time and cost nothing
		tokens := r.Response.TokenUsage
		if r.Cost != nil && *r.Cost == 0 {
			r.Cost = nil // as for a model with no price
		}
		t.Execution.Usage = traces.Priced(evidence.Usage{InputTokens: traces.Count(tokens.Prompt), OutputTokens: traces.Count(tokens.Completion)}, r.Cost)
		if r.LatencyMs != nil {
			t.Execution.Latency = time.Duration(traces.Count(*r.LatencyMs)) * time.Millisecond
		}
	}
	scores := map[string]evidence.Value{"success": r.Success, "score": r.Score}
	maps.Copy(scores, r.NamedScores)
	t.SetScores(scores)
	t.Set(Variant, traces.Number(float64(r.PromptIdx)))
	t.Set("model", evidence.Text(r.Provider.ID))
	t.Set("provider", evidence.Text(cmp.Or(r.Provider.Label, r.Provider.ID)))
	t.Set("prompt_name", evidence.Text(r.Prompt.Label))
	t.Set("description", evidence.Text(r.TestCase.Description))
	t.Set("metadata", r.TestCase.Metadata)
	return t
}
