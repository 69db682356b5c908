package target

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/text/tmpl"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

const defaultToolRounds = 10

// Tool is a tool that a model may call.
type Tool struct {
	Name        string         `json:"name" jsonschema:"The name that the model calls."`
	Description string         `json:"description,omitempty" jsonschema:"What the model is told that the tool does."`
	Parameters  evidence.Value `json:"parameters,omitzero" jsonschema:"A JSON Schema of the arguments."`
	Result      evidence.Value `json:"result,omitzero" jsonschema:"What the tool returns: a template that can also name {{arguments.x}}. Without one, the call ends the turn."`
}

// toolbox is a set of tools, ready to answer calls.
type toolbox struct {
	offered []model.Tool
	// results has every tool's name, with nil for one that has no result.
	results map[string]*tmpl.JSON
	used    uses
}

var toolName = regexp.MustCompile(`^[\w.-]+$`)

func compileTools(tools []Tool) (*toolbox, error) {
	box := &toolbox{results: map[string]*tmpl.JSON{}, used: uses{}}
	var faults []error
	for i, tool := range tools {
		faults = append(faults, yamlfile.At(box.add(tool), "tools", strconv.Itoa(i)))
	}
	return box, errors.Join(faults...)
}

func (b *toolbox) add(tool Tool) error {
	if _, taken := b.results[tool.Name]; taken || !toolName.MatchString(tool.Name) {
		return yamlfile.At(errors.New("give each tool a name of its own, made of letters, digits, _ and -"), "name")
	}
	b.offered = append(b.offered, model.Tool{Name: tool.Name, Description: tool.Description, Parameters: tool.Parameters})
	b.results[tool.Name] = nil
	if tool.Result.IsZero() {
		return nil
	}
	result, err := tmpl.ParseJSON(tool.Result)
	if err == nil {
		b.results[tool.Name], err = result, b.used.add(result.Variables(), "arguments")
	}
	return yamlfile.At(err, "result")
}

// answer returns the results of the tool calls among steps. It returns none if
// any of them has no scripted result.
func (b *toolbox) answer(steps []evidence.Step, talk *conversation) ([]evidence.Step, error) {
	var results []evidence.Step
	for _, step := range steps {
		if step.Kind != evidence.StepToolCall {
			continue
		}
		if result, known := b.results[step.Name]; known && result == nil {
			return nil, nil
		}
		text, err := b.result(step, talk)
		if err != nil {
			return nil, setupError(fmt.Errorf("the result of the tool %s: %w", step.Name, err), false)
		}
		results = append(results, evidence.Step{Kind: evidence.StepToolResult, Name: step.Name, CallID: step.CallID, Text: text})
	}
	return results, nil
}

// result tells the model of its own mistakes, as a real tool would.
func (b *toolbox) result(called evidence.Step, talk *conversation) (string, error) {
	template, known := b.results[called.Name]
	if !known {
		return "Error: there is no tool of that name.", nil
	}
	vars := talk.vars(b.used)
	vars["arguments"] = called.Arguments.Any()
	result, err := template.Render(vars)
	if errors.Is(err, tmpl.ErrMissing) && strings.Contains(err.Error(), "{{arguments") {
		return "Error: an argument is missing.", nil
	}
	return result.String(), err
}
