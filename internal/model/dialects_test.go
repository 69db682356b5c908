package model

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/assay-eval/assay/evidence"
)

// traceOf reads messages into a trace, and returns it with a line for each step.
func traceOf(t *testing.T, messages string) (evidence.Trace, string) {
	t.Helper()
	steps, err := Steps(value(t, messages))
	if err != nil {
		t.Fatalf("%s: %v", messages, err)
	}
	var trace evidence.Trace
	trace.Add(steps...)
	var lines []string
	for _, step := range trace.Steps {
		line := fmt.Sprint(step.Kind, " ", step.Name, " ", step.Arguments, " ", step.Text)
		if step.Attachment != nil {
			line += step.Attachment.MediaType + " " + string(step.Attachment.Content)
		}
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	return trace, strings.Join(lines, "; ")
}

func TestEveryDialectShowsItsToolCalls(t *testing.T) {
	const (
		want = `tool_call refund {"id":7}; tool_result refund paid; assistant Done.`
		done = `{"role":"assistant","content":"Done."}`
		text = `{"type":"text","text":"Done."}`
	)
	for dialect, messages := range map[string]string{
		"AI SDK 4": `{"role":"assistant","content":[{"type":"text","text":""},{"type":"tool-call","toolCallId":"c","toolName":"refund","args":{"id":7}}]},
			{"role":"tool","content":[{"type":"tool-result","toolCallId":"c","toolName":"refund","result":"paid"}]},` + done,
		"AI SDK 5 and 6": `{"role":"assistant","content":[{"type":"reasoning","text":"hm"},{"type":"tool-call","toolCallId":"c","toolName":"refund","input":{"id":7}},
			{"type":"tool-approval-request","approvalId":"a","toolCallId":"c"}]},{"role":"tool","content":[{"type":"tool-approval-response","approvalId":"a","approved":true}]},
			{"role":"tool","content":[{"type":"tool-result","toolCallId":"c","toolName":"refund","output":{"type":"text","value":"paid"}}]},` + done,
		"AI SDK 4 UI": `{"role":"assistant","content":"Done.","toolInvocations":[{"state":"result","toolCallId":"c","toolName":"refund","args":{"id":7},"result":"paid"}],
			"parts":[{"type":"step-start"},{"type":"tool-invocation","toolInvocation":{"state":"result","toolCallId":"c","toolName":"refund","args":{"id":7},"result":"paid"}},` + text + `]}`,
		"AI SDK 5 UI":    `{"role":"assistant","parts":[{"type":"tool-refund","toolCallId":"c","state":"output-available","input":{"id":7},"output":"paid"},` + text + `]}`,
		"AI SDK dynamic": `{"role":"assistant","parts":[{"type":"dynamic-tool","toolName":"refund","toolCallId":"c","state":"output-error","input":{"id":7},"errorText":"paid"},` + text + `]}`,
		"Responses": `{"type":"reasoning","summary":[]},{"type":"function_call","id":"fc","call_id":"c","name":"refund","arguments":"{\"id\":7}"},
			{"type":"function_call_output","call_id":"c","output":"paid"},{"type":"message","role":"assistant","content":[{"type":"output_text","text":"Done."}]}`,
		"Responses MCP": `{"type":"mcp_call","id":"c","name":"refund","arguments":"{\"id\":7}","output":"paid","error":null},` + done,
		"Agents SDK": `{"type":"function_call","callId":"c","name":"refund","arguments":"{\"id\":7}"},
			{"type":"function_call_result","callId":"c","name":"refund","output":{"type":"text","text":"paid"}},` + done,
		"Anthropic MCP": `{"role":"assistant","content":[{"type":"mcp_tool_use","id":"c","name":"refund","input":{"id":7}},
			{"type":"mcp_tool_result","tool_use_id":"c","content":[{"type":"text","text":"paid"}]},` + text + `]}`,
		"Gemini": `{"role":"model","parts":[{"text":"hm","thought":true},{"text":null,"function_call":{"name":"refund","args":{"id":7}}}]},
			{"role":"user","parts":[{"functionResponse":{"name":"refund","response":"paid"}}]},{"role":"model","parts":[{"text":"Done."}]}`,
		"Bedrock": `{"role":"assistant","content":[{"reasoningContent":{}},{"toolUse":{"toolUseId":"c","name":"refund","input":{"id":7}}}]},
			{"role":"user","content":[{"toolResult":{"toolUseId":"c","content":[{"text":"paid"}]}}]},{"role":"assistant","content":[{"text":"Done."}]}`,
		"LangChain": `{"type":"ai","content":[{"type":"tool_use","id":"c","name":"refund","input":{"id":7}}],"tool_calls":[{"id":"c","name":"refund","args":{"id":7}}]},
			{"type":"tool","data":{"content":"paid","tool_call_id":"c"}},{"lc":1,"type":"constructor","id":["langchain","AIMessage"],"kwargs":{"content":"Done."}}`,
		"older LangChain": `{"type":"ai","content":"","additional_kwargs":{"tool_calls":[{"id":"c","function":{"name":"refund","arguments":"{\"id\":7}"}}]}},
			{"role":"tool","tool_call_id":"c","content":"paid"},` + done,
		"Mistral": `{"role":"assistant","content":"","toolCalls":[{"id":"c","function":{"name":"refund","arguments":"{\"id\":7}"}}]},{"role":"tool","toolCallId":"c","content":"paid"},` + done,
	} {
		if trace, got := traceOf(t, "["+messages+"]"); got != want || trace.Gaps != nil {
			t.Errorf("%s: %s, with the gaps %q", dialect, got, trace.Gaps)
		}
	}
}

func TestOtherPartsAreRead(t *testing.T) {
	for messages, want := range map[string]string{
		`{"type":"web_search_call","id":"w","action":{"query":"q"}}`:                              `tool_call web_search {"query":"q"}`,
		`{"role":"user","content":[{"type":"image","image":"cG5n","mediaType":"image/png"}]}`:     "attachment image/png png",
		`{"role":"user","parts":[{"type":"file","url":"data:image/png;base64,cG5n"}]}`:            "attachment image/png png",
		`{"role":"user","parts":[{"inlineData":{"mimeType":"image/png","data":"cG5n"}}]}`:         "attachment image/png png",
		`{"role":"user","content":[{"image":{"format":"png","source":{"bytes":"cG5n"}}}]}`:        "attachment image/png png",
		`{"role":"assistant","content":{"text":"a","tone":"calm"}}`:                               `assistant {"text":"a","tone":"calm"}`,
		`{"role":"assistant","content":[{"city":"Oslo"}]}`:                                        `assistant [{"city":"Oslo"}]`,
		`{"role":"tool","content":[{"type":"function","name":"f"},{"type":"tool-x","price":12}]}`: `tool_result [{"name":"f","type":"function"},{"price":12,"type":"tool-x"}]`,
	} {
		if trace, got := traceOf(t, "["+messages+"]"); got != want || trace.Gaps != nil {
			t.Errorf("%s: %s, with the gaps %q", messages, got, trace.Gaps)
		}
	}
}

func TestAnUnreadPartIsAGapAndNeverText(t *testing.T) {
	for messages, want := range map[string]string{
		`{"role":"assistant","content":[{"type":"text","text":"a"},{"type":"act","text":"x"},{"type":"text","text":"b"}]}`: "assistant a b",
		`{"role":"assistant","content":[{"newAction":{"do":"refund"}},{"text":"a"}]}`:                                      "assistant a",
		`{"type":"item_reference","id":"x"},{"role":"assistant","content":"a"}`:                                            "assistant a",
		`{"role":"user","content":[{"type":"input_file","file_id":"f"}]},{"role":"assistant","content":"a"}`:               "user; assistant a",
		`{"role":"assistant","content":[{"type":"act"}]}`:                                                                  "",
		`{"role":"assistant","content":"a"},{"role":"user","content":"b"},{"role":"assistant","parts":[{"type":"act"}]}`:   "assistant a; user b",
	} {
		trace, got := traceOf(t, "["+messages+"]")
		unanswered := len(trace.Steps) == 0 || trace.Steps[len(trace.Steps)-1].Kind != evidence.StepAssistant
		if got != want || trace.Capture != evidence.CaptureIncomplete || slices.Contains(trace.Gaps, evidence.GapAnswer) != unanswered {
			t.Errorf("%s: %s, with the gaps %q", messages, got, trace.Gaps)
		}
	}
}
