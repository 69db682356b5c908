package model

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
)

// steps reads recorded content in order, each run of text as a copy of spoken.
func (c Content) steps(spoken evidence.Step) ([]evidence.Step, error) {
	if spoken.Kind == evidence.StepToolResult && !c.areParts && !ListsResults(jsontext.Value(c.raw)) {
		return c.resultSteps(spoken)
	}
	parts := c.parts()
	if parts == nil {
		spoken.Text = c.Text
		return slices.DeleteFunc([]evidence.Step{spoken}, func(s evidence.Step) bool { return s.Text == "" }), nil
	}
	var steps []evidence.Step
	run := -1 // the step that the next text joins
	for _, part := range parts {
		text, others, err := readPart(part)
		if err != nil {
			return nil, err
		}
		switch {
		case text != "" && run >= 0:
			steps[run].Text += "\n" + text
		case text != "":
			spoken.Text, run = text, len(steps)
			steps = append(steps, spoken)
		case len(others) > 0 && !others[0].IsUnread():
			run = -1
		}
		steps = append(steps, others...)
	}
	return steps, nil
}

// parts returns the content's parts, or nil if it is text or a structured answer.
func (c Content) parts() []field {
	if c.raw.kind() == '{' {
		block := c.raw.block()
		if nested := block.members.Parts.list(); slices.ContainsFunc(nested, isPart) {
			return nested
		}
		if block.Type() == partText && block.members.Text != nil || block.ToolSteps() != nil && block.callID() != "" {
			return []field{c.raw}
		}
		return nil
	}
	if list := c.raw.list(); c.areParts || slices.ContainsFunc(list, isPart) {
		return list
	}
	return nil
}

// isPart tells a part from a record in a list of data. A part has a type or else, as
// Gemini and Bedrock write it, one member that says what it is.
func isPart(part field) bool {
	var members map[string]field
	if json.Unmarshal(part, &members, lenient) != nil {
		return false
	}
	if members["type"].kind() == '"' {
		return true
	}
	filled, wraps := 0, false
	for name, member := range members {
		if member != nil && !strings.HasPrefix(name, "thought") {
			filled++
			wraps = member.kind() == '{' || name == partText
		}
	}
	return filled == 1 && wraps || part.block().ToolSteps() != nil
}

// HoldsParts reports whether a message's content is a list of parts, and not of data.
func HoldsParts(content jsontext.Value) bool {
	return slices.ContainsFunc(field(content).list(), isPart)
}

// ListsResults reports whether the content of a tool's message is a list of parts
// that are each a result, and not one result's own data.
func ListsResults(content jsontext.Value) bool {
	return slices.ContainsFunc(field(content).list(), isResultPart)
}

func isResultPart(part field) bool {
	block := part.block()
	steps := block.ToolSteps()
	return block.folded() == "tool_approval_response" ||
		len(steps) == 1 && steps[0].Kind == evidence.StepToolResult && steps[0].CallID+steps[0].Name != ""
}

// resultSteps reads the content of a tool's result as one step, with its files after it.
func (c Content) resultSteps(result evidence.Step) ([]evidence.Step, error) {
	result.Text = c.Text
	if len(c.Parts) == 0 {
		if c.Parts != nil {
			result.Text = "[]" // the tool found nothing
		}
		return []evidence.Step{result}, nil
	}
	var texts []string
	var after []evidence.Step
	for _, part := range c.raw.list() {
		text, others, err := readPart(part)
		if err != nil {
			return nil, err
		}
		if text != "" {
			texts = append(texts, text)
		}
		after = append(after, others...)
	}
	result.Text = strings.Join(texts, "\n")
	return append([]evidence.Step{result}, after...), nil
}

// readPart returns a part's text, or else the steps that it stands for.
func readPart(raw field) (text string, steps []evidence.Step, err error) {
	if raw.kind() == '"' {
		return raw.text(), nil, nil
	}
	block := raw.block()
	m := &block.members
	if block.IsSilent() || raw == nil {
		return "", nil, nil
	}
	if strings.HasSuffix(block.Type(), partToolResult) && m.ToolUseID != nil { // Anthropic's, which may hold files
		var content Content
		if m.Content == nil || json.Unmarshal(m.Content, &content, lenient) == nil {
			steps, err = content.resultSteps(evidence.Step{Kind: evidence.StepToolResult, CallID: m.ToolUseID.text()})
			return "", steps, err
		}
	}
	if steps := block.ToolSteps(); steps != nil {
		return "", steps, nil
	}
	if block.IsFile() {
		step, err := filePart(raw, block)
		return "", []evidence.Step{step}, err
	}
	if said := firstOf(m.Text, m.Refusal, m.Content); said.kind() == '"' && (Part{Type: block.Type()}.isText() || block.Type() == "refusal") {
		return cmp.Or(said.text(), m.Refusal.text()), nil, nil
	}
	return "", []evidence.Step{evidence.Unread(block.Type())}, nil
}

func filePart(raw field, block *Block) (evidence.Step, error) {
	var part Part
	if json.Unmarshal(raw, &part, lenient) == nil {
		if file, err := part.attachment(); !errors.Is(err, errNoFile) {
			return evidence.Step{Kind: evidence.StepAttachment, Attachment: file}, err
		}
	}
	return fileStep(block), nil
}

// fileStep gives a file that is not at hand, such as one that the provider keeps, as unread.
func fileStep(block *Block) evidence.Step {
	file, err := block.file()
	if err != nil {
		return evidence.Unread(block.Type())
	}
	return evidence.Step{Kind: evidence.StepAttachment, Attachment: file}
}
