package model

import (
	"context"
	"fmt"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model/call"
)

// prepare returns the request as it may leave the machine, without the extras
// that the user's parameters take over.
func (m *Model) prepare(ctx context.Context, request Request) (Request, error) {
	for i, step := range request.Steps {
		if step.Attachment != nil && step.Attachment.Content == nil {
			return Request{}, call.Failed(m.label, fmt.Errorf("the attachment %q of step %d has no content to send", step.Attachment.Name, i+1), false)
		}
	}
	if m.configures(request.Params, "logprobs") {
		request.Logprobs = false
	}
	if m.configures(request.Params, "response_format") {
		request.Schema = evidence.Value{}
	}
	if !m.calls.Redacts() {
		return request, nil
	}
	return redact(ctx, m.calls, request)
}

// redact passes the conversation's text through the redactor. The body is not
// redacted as a whole, since a pattern could then spoil a model's name, a tool
// call's ID or an encoded image.
func redact(ctx context.Context, calls *call.Client, request Request) (Request, error) {
	request.Steps = slices.Clone(request.Steps)
	var texts []string
	var setters []func(string)
	add := func(text string, set func(string)) {
		if text != "" {
			texts, setters = append(texts, text), append(setters, set)
		}
	}
	add(request.System, func(text string) { request.System = text })
	for i := range request.Steps {
		step := &request.Steps[i]
		add(step.Text, func(text string) { step.Text = text })
		if step.Attachment != nil {
			file := *step.Attachment
			step.Attachment = &file
			add(file.Name, func(text string) { file.Name = text })
			if isText(&file) || file.MediaType == linkType {
				add(string(file.Content), func(text string) { file.Content = []byte(text) })
			}
		}
		if step.Arguments.IsZero() {
			continue
		}
		arguments, err := calls.RedactBody(ctx, step.Arguments.JSON())
		if err != nil {
			return Request{}, err
		}
		step.Arguments = parseArguments(arguments)
	}
	redacted, err := calls.Redact(ctx, texts)
	if err != nil {
		return Request{}, err
	}
	for i, set := range setters {
		set(redacted[i])
	}
	return request, nil
}
