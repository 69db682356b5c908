package model

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assay-eval/assay/evidence"
)

const (
	openAITranscript = `[{"role":"developer","content":"Be brief."},
	{"role":"user","content":[{"type":"text","text":"What is"},{"type":"text","text":"this?"},{"type":"image_url","image_url":{"url":"data:image/png;base64,cG5n"}},
		{"type":"image_url","image_url":{"url":"https://example.com/a.png","detail":"low"}}]},
	{"role":"assistant","content":null,"tool_calls":[{"id":"1","type":"function","function":{"name":"find","arguments":"{\"q\": 1}"}}]},
	{"role":"tool","tool_call_id":"1","content":"a cat"},
	{"role":"Assistant","content":"A cat.","tool_calls":null,"function_call":null}]`
	anthropicTranscript = `[{"role":"system","content":[{"type":"text","text":"Be brief."}]},
	{"role":"user","content":[{"type":"text","text":"What is\nthis?"},{"type":"image","source":{"type":"base64","media_type":"image/png","data":"cG5n"}},
		{"type":"image","source":{"type":"url","url":"https://example.com/a.png"}}]},
	{"role":"assistant","content":[{"type":"thinking","thinking":"hm"},{"type":"tool_use","id":"1","name":"find","input":{"q":1}}]},
	{"role":"user","content":[{"type":"tool_result","tool_use_id":"1","content":[{"type":"text","text":"a cat"}]}]},
	{"role":"assistant","content":"A cat."}]`
)

func TestBothFormatsGiveTheSameSteps(t *testing.T) {
	want := []evidence.Step{
		{Kind: evidence.StepSystem, Text: "Be brief."},
		{Kind: evidence.StepUser, Text: "What is\nthis?"},
		{Kind: evidence.StepAttachment, Attachment: newFile("", "image/png", []byte("png"))},
		{Kind: evidence.StepAttachment, Attachment: newFile("", linkType, []byte("https://example.com/a.png"))},
		{Kind: evidence.StepToolCall, Name: "find", CallID: "1", Arguments: value(t, `{"q":1}`)},
		{Kind: evidence.StepToolResult, Name: "find", CallID: "1", Text: "a cat"},
		{Kind: evidence.StepAssistant, Text: "A cat."},
	}
	written, err := evidence.ValueOf(Messages(want))
	if err != nil {
		t.Fatal(err)
	}
	for name, messages := range map[string]evidence.Value{
		"OpenAI": value(t, openAITranscript), "Anthropic": value(t, anthropicTranscript), "in a cell": evidence.Text(openAITranscript), "round trip": written,
	} {
		got, err := Steps(messages)
		if diff := cmp.Diff(want, got, sameValue); diff != "" || err != nil {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestStepsLoseNothing(t *testing.T) {
	for message, want := range map[string]evidence.Step{
		`"role":"assistant","content":null`:                                 {Kind: evidence.StepAssistant},
		`"from":"gpt","value":""`:                                           {Kind: evidence.StepAssistant},
		`"role":"assistant","refusal":"No."`:                                {Kind: evidence.StepAssistant, Text: "No."},
		`"role":"assistant","function_call":{"name":"f","arguments":"{cu"}`: {Kind: evidence.StepToolCall, Name: "f", Arguments: evidence.Text("{cu")},
		`"role":"assistant","tool_calls":[{"name":"f","args":{"a":1}}]`:     {Kind: evidence.StepToolCall, Name: "f", Arguments: value(t, `{"a":1}`)},
		`"role":"tool","content":{"rows":2}`:                                {Kind: evidence.StepToolResult, Text: `{"rows":2}`},
		`"role":"tool","content":[{"id":"a"}]`:                              {Kind: evidence.StepToolResult, Text: `[{"id":"a"}]`},
		`"role":"tool","content":[{"price":9,"type":"flight"}]`:             {Kind: evidence.StepToolResult, Text: `[{"price":9,"type":"flight"}]`},
		`"role":"tool","content":[{"score":1,"text":"hit"}]`:                {Kind: evidence.StepToolResult, Text: `[{"score":1,"text":"hit"}]`},
		`"role":"tool","content":[]`:                                        {Kind: evidence.StepToolResult, Text: `[]`},
		`"role":"assistant","content":[{"type":"x"}]`:                       evidence.Unread("x"),
		`"role":"user","parts":[{"text":"hi"}]`:                             {Kind: evidence.StepUser, Text: "hi"},
	} {
		got, err := Steps(value(t, "[{"+message+"}]"))
		if diff := cmp.Diff([]evidence.Step{want}, got, sameValue); diff != "" || err != nil {
			t.Errorf("%s: %v\n%s", message, err, diff)
		}
	}
}

func TestBadTranscripts(t *testing.T) {
	for messages, want := range map[string]string{
		`{"role":"user"}`: "must be a list",
		`["hello"]`:       "message 1: it has the wrong type",
		`[{"role":"user","content":""},{"role":"narrator"}]`:                                       `message 2: the role is "narrator"`,
		`[{"role":"assistant","tool_calls":3}]`:                                                    "tool_calls has the wrong type",
		`[{"role":"assistant","tool_calls":[{}]}]`:                                                 "tool call has no name",
		`[{"role":"user","said":[{"text":"hi"}]}]`:                                                 "no content",
		`[{"role":"user","content":[{"type":"image_url","image_url":"data:image/png;base64,!"}]}]`: "not valid base64",
	} {
		if _, err := Steps(value(t, messages)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %q", messages, err, want)
		}
	}
}

func FuzzSteps(f *testing.F) {
	f.Add(openAITranscript)
	f.Add(anthropicTranscript)
	f.Add(`[{"role":"user","content":` + strings.Repeat(`[{"type":"tool_result","content":`, 90) + `""` + strings.Repeat("}]", 91))
	f.Fuzz(func(t *testing.T, messages string) {
		steps, err := Steps(evidence.Text(messages))
		if err != nil {
			return
		}
		written, err := evidence.ValueOf(Messages(steps))
		if err == nil {
			_, err = Steps(written)
		}
		if err != nil {
			t.Errorf("%s cannot be read back: %v", written, err)
		}
	})
}
