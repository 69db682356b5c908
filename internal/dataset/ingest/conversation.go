package ingest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/text/celltype"
)

// conversation reads the messages. If they lead up to the reply they are the
// case, and it returns nil. Otherwise they are the execution, and it returns them.
func (m *mapper) conversation(r *row, c *evidence.Case) []evidence.Step {
	messages := r.value(fieldMessages)
	if celltype.IsEmpty(messages) {
		return nil
	}
	steps, err := parseSteps(messages)
	r.fail(fieldMessages, err)
	if endsWithUser(steps) {
		asked := c.Input.IsZero() || strings.TrimSpace(c.Input.String()) == strings.TrimSpace(promptOf(steps).Input.String())
		finished := (m.executions || m.WholeConversations) && !r.hasReply() && slices.ContainsFunc(steps, isReadAnswer)
		if asked && !finished {
			setPrompt(c, steps)
			return nil
		}
	}
	if first := slices.IndexFunc(steps, isUser); first >= 0 && c.Input.IsZero() {
		c.Input = evidence.Text(steps[first].Text)
	}
	return steps
}

func isUser(step evidence.Step) bool { return step.Kind == evidence.StepUser }

func isAnswer(step evidence.Step) bool { return isReadAnswer(step) || step.IsUnread() }

func isReadAnswer(step evidence.Step) bool {
	return step.Kind == evidence.StepAssistant || step.Kind == evidence.StepToolCall
}

// moveUnread takes the parts that were not read out of a case, and returns the
// transcript with them. Only a recorded execution can have such a gap: a case
// that lacks a part must not be put to an application.
func (r *row) moveUnread(c *evidence.Case, transcript []evidence.Step) []evidence.Step {
	first := slices.IndexFunc(c.History, evidence.Step.IsUnread)
	if first < 0 {
		return transcript
	}
	if !r.hasReply() && !slices.ContainsFunc(transcript, isAnswer) {
		r.fail(fieldMessages, fmt.Errorf("%s: remove the part, or write it as text or as a file with its content", c.History[first].Text))
	}
	unread := slices.DeleteFunc(slices.Clone(c.History), func(step evidence.Step) bool { return !step.IsUnread() })
	c.History = slices.DeleteFunc(c.History, evidence.Step.IsUnread)
	return append(unread, transcript...)
}

func parseSteps(v evidence.Value) ([]evidence.Step, error) {
	v, err := unpack(v)
	if err != nil {
		return nil, err
	}
	if !isList(v) {
		return nil, fmt.Errorf(`%.60q is not a list of messages: write [{"role": "user", "content": ...}, ...], or list the column under metadata`, v)
	}
	return model.Steps(v)
}

// lastTurn returns where the user's last message starts, or len(steps) if
// someone else speaks last. A message with files is several steps.
func lastTurn(steps []evidence.Step) int {
	start := len(steps)
	for i, step := range slices.Backward(steps) {
		// Two texts in a row are two messages.
		if step.Kind != evidence.StepAttachment && (!isUser(step) || start < len(steps) && isUser(steps[start])) {
			break
		}
		start = i
	}
	if !slices.ContainsFunc(steps[start:], isUser) {
		return len(steps)
	}
	return start
}

func endsWithUser(steps []evidence.Step) bool { return lastTurn(steps) < len(steps) }

// promptOf returns the case that steps make, if they end with the user's turn.
func promptOf(steps []evidence.Step) evidence.Case {
	start := lastTurn(steps)
	prompt := evidence.Case{History: steps[:start]}
	var texts []string
	for _, step := range steps[start:] {
		if isUser(step) {
			texts = append(texts, step.Text)
		} else {
			prompt.Attachments = append(prompt.Attachments, *step.Attachment)
		}
	}
	prompt.Input = evidence.Text(strings.Join(texts, "\n"))
	return prompt
}

// setPrompt fills what the case lacks from turns that end with the user's.
func setPrompt(c *evidence.Case, steps []evidence.Step) {
	prompt := promptOf(steps)
	if c.Input.IsZero() {
		c.Input = prompt.Input
	}
	if len(c.History) == 0 {
		c.History = prompt.History
	}
	c.Attachments = append(c.Attachments, prompt.Attachments...)
}
