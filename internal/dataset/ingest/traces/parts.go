package traces

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model"
)

// parts reads a message's content. Neighbouring texts become one step.
func (r *reader) parts(body jsontext.Value, kind evidence.StepKind) {
	if body.Kind() != '[' {
		r.say(kind, asText(body))
	}
	start := len(r.Steps)
	for _, member := range asList(body) {
		switch n := asNode(member); {
		case member.Kind() != '{':
			r.say(kind, asText(member))
		case r.part(member, n, kind), len(member) == len("{}"):
		case kind == evidence.StepSystem && r.message(n):
		case model.HoldsParts(body):
			r.unread(n)
		default: // the content is a list of data
			r.say(kind, asText(member))
		}
		if last := len(r.Steps) - 1; last > start && kind != evidence.StepToolResult && r.Steps[last].Kind == kind && r.Steps[last-1].Kind == kind {
			r.Steps[last-1].Text += "\n" + r.Steps[last].Text
			r.Steps = r.Steps[:last]
		}
	}
}

// part reads one block of a message, or one item of OpenAI's Responses API, which
// is given both as JSON and decoded.
func (r *reader) part(v jsontext.Value, n *node, kind evidence.StepKind) bool {
	switch strings.ReplaceAll(string(n.Type), "-", "_") {
	case "text", "input_text", "output_text", "refusal":
		r.say(kind, cmp.Or(asText(first(n.Text, n.Content)), string(n.Refusal)))
		r.Refused = r.Refused || n.Type == "refusal"
		return true
	case "data": // Inspect's, of what only the provider reads
		return n.Data.Kind() == '{'
	}
	block := model.ReadBlock(v)
	switch steps := block.ToolSteps(); {
	case steps != nil:
		for _, step := range steps {
			r.add(step)
		}
	case block.IsSilent():
	case block.IsFile():
		r.file(cmp.Or(string(n.Type), "file"), kind)
	case n.Type == "" && n.Text.Kind() == '"':
		r.say(kind, asText(n.Text))
	case strings.HasSuffix(string(n.Type), "_call") && n.ID != "": // an item of a tool that is new to us
		r.unread(n)
	default:
		return false
	}
	return true
}

// file notes a file, whose content is not imported. A prompt keeps a mark in its
// place, so that a message of nothing else is still a case. An answer does not.
func (r *reader) file(ofType string, kind evidence.StepKind) {
	r.gap(evidence.GapFile)
	if kind != evidence.StepAssistant {
		r.say(kind, "["+ofType+"]")
	}
}

// listedCalls adds the calls that stand beside a message's content, and are not in it.
func (r *reader) listedCalls(n *node, inContent []evidence.Step) {
	calls := slices.Concat(asList(n.ToolCalls), asList(n.InvalidToolCalls))
	if len(calls) == 0 {
		calls = asList(asNode(n.AdditionalKwargs).ToolCalls)
	}
	if len(calls) == 0 && present(n.FunctionCall) {
		calls = append(calls, n.FunctionCall)
	}
	r.calls(calls, inContent)
	for _, invocation := range asList(n.ToolInvocations) {
		for _, step := range model.ReadBlock(invocation).ToolSteps() {
			if !model.Repeats(step, inContent) {
				r.add(step)
			}
		}
	}
	if present(n.FunctionCallName) { // OpenInference
		r.add(evidence.Step{Kind: evidence.StepToolCall, Name: asText(n.FunctionCallName), Arguments: parseArguments(asText(n.FunctionCallArgumentsJSON))})
	}
}

func (r *reader) calls(list []jsontext.Value, inContent []evidence.Step) {
	for _, member := range list {
		if step := model.ReadBlock(member).ToolCall(); !model.Repeats(step, inContent) {
			r.add(step)
		}
	}
}

func parseArguments(text string) evidence.Value {
	text = Unquote(text)
	if value := Value([]byte(text)); text == "" || !value.IsZero() {
		return value
	}
	return evidence.Text(text)
}
