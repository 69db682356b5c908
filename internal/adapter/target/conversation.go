package target

import (
	"context"
	"encoding/base64"
	"slices"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/subprocess"
)

// conversation is what one execution has said and heard so far.
type conversation struct {
	setup evidence.Setup
	// latest is the user's last message, and begins at steps[earlier].
	latest  evidence.Message
	earlier int
	steps   []evidence.Step
	// turn counts the user's messages, leaving out the case's history.
	turn int
	// reported is what the reply to the latest message said, even if that was "none".
	reported evidence.Activity
	// meta is the latest _meta that the application gave.
	meta evidence.Value
}

func newConversation(setup evidence.Setup) conversation {
	return conversation{setup: setup, steps: slices.Clone(setup.History)}
}

// opening returns the conversation as a case begins it, with stand-ins for what
// only an execution has.
func opening(c evidence.Case) *conversation {
	talk := newConversation(evidence.Setup{History: c.History, Contexts: c.Contexts, Fixtures: c.Fixtures})
	talk.hear(evidence.Message{Content: c.Input, Attachments: c.Attachments})
	return &talk
}

func (c *conversation) hear(message evidence.Message) {
	c.latest, c.earlier = message, len(c.steps)
	c.steps = append(c.steps, evidence.Step{Kind: evidence.StepUser, Text: message.Content.String()})
	for _, attachment := range message.Attachments {
		c.steps = append(c.steps, evidence.Step{Kind: evidence.StepAttachment, Attachment: &attachment})
	}
	c.turn++
	c.reported = evidence.Activity{}
}

func (c *conversation) record(steps []evidence.Step) { c.steps = append(c.steps, steps...) }

func (c *conversation) history() []evidence.Step { return c.steps[:c.earlier] }

// redacted returns a copy of the conversation, with the used parts fit to leave
// the machine. Data is redacted before it is put in a request, where escaping
// could hide it and where the namespace and keys must stay as they are.
func (c *conversation) redacted(ctx context.Context, redactor subprocess.ArgumentRedactor, used uses) (*conversation, error) {
	if redactor == (subprocess.ArgumentRedactor{}) {
		return c, nil
	}
	out := *c
	return &out, redactor.Redact(ctx, func(private *subprocess.Private) {
		private.Message(&out.latest)
		if used["messages"] || used["history"] {
			private.Steps(&out.steps)
		}
		if used["contexts"] {
			private.Documents(&out.setup.Contexts)
		}
		if used["fixtures"] {
			private.Value(&out.setup.Fixtures)
		}
	})
}

// clock returns the time that the application should take as now, or "".
func (c *conversation) clock() string {
	if c.setup.Clock.IsZero() {
		return ""
	}
	return c.setup.Clock.Format(time.RFC3339)
}

// withoutEcho drops the part of a returned transcript that repeats the
// conversation: applications return either all the messages or only the new.
func (c *conversation) withoutEcho(steps []evidence.Step) []evidence.Step {
	var asked []int
	echo := -1
	for i, step := range steps {
		if step.Kind == evidence.StepUser {
			asked = append(asked, i)
			if step.Text == c.steps[c.earlier].Text {
				echo = i
			}
		}
	}
	if echo < 0 && len(asked) > 0 { // the application reworded the message
		echo = asked[len(asked)-1]
		if sent := (evidence.Trace{Steps: c.steps}).Count(evidence.StepUser); sent < len(asked) {
			echo = asked[sent-1]
		}
	}
	steps = steps[echo+1:]
	for echo >= 0 && len(steps) > 0 && steps[0].Kind == evidence.StepAttachment {
		steps = steps[1:]
	}
	return steps
}

// file is an attachment as functions and templates get and give it.
type file struct {
	Name      string `json:"name"`
	MediaType string `json:"media_type"`
	// Data is base64.
	Data string `json:"data"`
}

func files(attachments []evidence.Attachment) []file {
	list := make([]file, len(attachments))
	for i, a := range attachments {
		list[i] = file{a.Name, a.MediaType, base64.StdEncoding.EncodeToString(a.Content)}
	}
	return list
}
