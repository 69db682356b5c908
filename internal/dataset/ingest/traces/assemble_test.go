package traces_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/ingest/traces"
)

func span(kind traces.Kind, id, parent string, start int64, input, output string) traces.Span {
	s := traces.Span{Trace: "t", Kind: kind, ID: id, Name: id, Parent: parent, Start: start, End: start + 1}
	s.SetIO(input, output)
	return s
}

func lines(steps []evidence.Step) (said []string) {
	for _, s := range steps {
		said = append(said, fmt.Sprintf("%s %s%s", s.Kind, s.Text, s.Arguments))
	}
	return said
}

const (
	earlier = `{"role":"user","content":"yes"},{"role":"assistant","content":"Sure?"},{"role":"user","content":"yes"}`
	called  = `{"role":"assistant","tool_calls":[{"id":"c","function":{"name":"refund","arguments":"{\"order\":9007199254740993}"}}]}`
)

func TestHistoryIsNotRepeatedInAnyOrderOfArrival(t *testing.T) {
	spans := []traces.Span{
		span("", "root", "", 1, "", ""),
		span(traces.Model, "first", "root", 2, "["+earlier+"]", called),
		span(traces.Tool, "refund", "root", 4, `{"order":9007199254740993}`, "done"),
		span(traces.Model, "last", "root", 6, "["+earlier+","+called+`,{"role":"tool","tool_call_id":"c","content":"done"}]`, "Refunded."),
		span(traces.Aside, "grader", "root", 8, "", ""),
		span(traces.Model, "grading", "grader", 9, "Is it polite?", "PASS"),
	}
	rapid.Check(t, func(t *rapid.T) {
		repeats := rapid.SliceOf(rapid.SampledFrom(spans)).Draw(t, "repeats")
		got, _ := traces.Assemble(rapid.Permutation(slices.Concat(spans, repeats)).Draw(t, "order"))
		want := []string{"user yes", "assistant Sure?", "|", "user yes", `tool_call {"order":9007199254740993}`, "tool_result done", "assistant Refunded."}
		if diff := cmp.Diff(want, slices.Concat(lines(got.Item.Case.History), []string{"|"}, lines(got.Execution.Trace.Steps))); diff != "" {
			t.Fatal(diff)
		}
		if got.Spans != 6 || got.Execution.Usage.Calls != 2 || got.Execution.Trace.Capture != evidence.CaptureComplete {
			t.Fatalf("%+v", got)
		}
	})
}

func TestAnAnswerThatWasNotCapturedIsMissingEvidence(t *testing.T) {
	planning := span(traces.Model, "plan", "", 1, "Hi", "Let me think.")
	for name, last := range map[string]traces.Span{
		"masked":         span(traces.Model, "last", "", 3, "Hi", `[{"role":"assistant","content":"__REDACTED__"}]`),
		"not recorded":   span(traces.Model, "last", "", 3, "", ""),
		"ends in a call": span(traces.Model, "last", "lost", 3, "Hi", called),
	} {
		got, _ := traces.Assemble([]traces.Span{planning, last})
		view := evidence.NewView(got.Item, got.Execution)
		if len(view.Lacks(evidence.Fields{Reads: evidence.FieldOutput})) == 0 || strings.Contains(view.Output, "REDACTED") {
			t.Errorf("%s: the output %q would be judged; gaps %q", name, view.Output, view.Gaps)
		}
	}
}

func TestEarlierTurnsDoNotPassForHiddenOnes(t *testing.T) {
	const hidden = `[{"role":"user","content":"Hi"},{"role":"assistant","content":"Hello"},{"role":%q,"content":"__REDACTED__"}]`
	got, _ := traces.Assemble([]traces.Span{
		span("", "root", "", 1, "", fmt.Sprintf(hidden, "assistant")),
		span(traces.Model, "call", "root", 2, fmt.Sprintf(hidden, "user"), "__REDACTED__"),
	})
	if gaps := got.Execution.Trace.Gaps; !got.Item.Case.Input.IsZero() || !slices.Contains(gaps, evidence.GapAnswer) {
		t.Errorf("input %q, gaps %q", got.Item.Case.Input, gaps)
	}
}

func TestOnlyAnErrorThatEndedTheTraceIsAFailure(t *testing.T) {
	failed := span(traces.Model, "try", "root", 2, "Hi", "")
	spans := []traces.Span{span("", "root", "", 1, "", ""), failed}
	for message, want := range map[string]evidence.ExecutionStatus{"unknown parameter": evidence.Crashed, "overloaded": evidence.Interrupted} {
		spans[1].Error = message
		if got, _ := traces.Assemble(spans); got.Execution.Trace.Execution != want {
			t.Errorf("%s, with no retry: %s", message, got.Execution.Trace.Execution)
		}
	}
	got, _ := traces.Assemble(append(spans, span(traces.Model, "retry", "root", 4, "Hi", "Hello")))
	if diff := cmp.Diff([]string{"user Hi", "assistant Hello"}, lines(got.Execution.Trace.Steps)); diff != "" {
		t.Error(diff)
	}
}

func FuzzAssemble(f *testing.F) {
	f.Add("["+earlier+"]", called, "a", "b")
	f.Add(`{"contents":[{"role":"user","parts":[{"text":"a"}]}]}`, `{"choices":[{"message":`+called+`}]}`, "c", "a")
	f.Fuzz(func(t *testing.T, input, output, first, second string) {
		got, _ := traces.Assemble([]traces.Span{
			span(traces.Model, "a", first, 1, input, output), span(traces.Model, "b", second, 2, output, input),
			span(traces.Tool, "c", first, 1, input, output), span(traces.Retrieval, "d", second, 3, input, output),
		})
		line, err := got.AppendRow(nil)
		if key, spans, headErr := traces.Head(line); err != nil || headErr != nil || key != got.Key || spans != 4 {
			t.Fatalf("%v, %v: %s", err, headErr, line)
		}
	})
}
