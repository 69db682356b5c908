package model

import (
	"cmp"
	"errors"

	"github.com/assay-eval/assay/evidence"
)

// ReportedCall is a call that an application reports, under the names that the
// common providers and frameworks use.
type ReportedCall struct {
	ID         evidence.Value `json:"id"`
	Name       string         `json:"name"`
	Tool       string         `json:"tool"`
	Arguments  evidence.Value `json:"arguments"`
	Args       evidence.Value `json:"args"`
	Input      evidence.Value `json:"input"`
	Parameters evidence.Value `json:"parameters"`
	Params     evidence.Value `json:"params"`
	ToolInput  evidence.Value `json:"tool_input"`
	Function   struct {
		Name      string         `json:"name"`
		Arguments evidence.Value `json:"arguments"`
	} `json:"function"`
	Result evidence.Value `json:"result"`
	Output evidence.Value `json:"output"`
	// These are the Vercel AI SDK's.
	ToolName   string         `json:"toolName"`
	ToolCallID evidence.Value `json:"toolCallId"`
}

// Steps returns the call, and its result if it has one.
func (t ReportedCall) Steps() ([]evidence.Step, error) {
	name, id := cmp.Or(t.Name, t.Tool, t.Function.Name, t.ToolName), cmp.Or(t.ID, t.ToolCallID).String()
	if name == "" {
		return nil, errors.New("a tool call has no name: report each as {name, arguments, result}")
	}
	arguments := cmp.Or(t.Arguments, t.Args, t.Input, t.Function.Arguments, t.Parameters, t.Params, t.ToolInput)
	if parsed, err := evidence.ParseValue([]byte(arguments.String())); err == nil {
		arguments = parsed
	}
	steps := []evidence.Step{{Kind: evidence.StepToolCall, Name: name, CallID: id, Arguments: arguments}}
	if result := cmp.Or(t.Result, t.Output); !result.IsZero() {
		steps = append(steps, evidence.Step{Kind: evidence.StepToolResult, Name: name, CallID: id, Text: result.String()})
	}
	return steps, nil
}
