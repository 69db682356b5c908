package target

import (
	"context"
	"slices"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/call"
)

// redacted returns a copy of the conversation, with the used parts fit to leave
// the machine. Data is redacted before it is put in the request, where escaping
// could hide it and where the namespace and keys must stay as they are.
func (c *conversation) redacted(ctx context.Context, calls *call.Client, used uses) (*conversation, error) {
	if !calls.Redacts() {
		return c, nil
	}
	defer func(began time.Time) { call.RecordWait(ctx, time.Since(began)) }(time.Now())
	out := *c
	out.steps, out.setup.Contexts, out.latest.Attachments = slices.Clone(c.steps), slices.Clone(c.setup.Contexts), slices.Clone(c.latest.Attachments)

	values, texts := []*evidence.Value{&out.latest.Content}, []*string{}
	if used["fixtures"] {
		values = append(values, &out.setup.Fixtures)
	}
	for i := range out.steps {
		if used["messages"] || used["history"] {
			values, texts = append(values, &out.steps[i].Arguments), append(texts, &out.steps[i].Text)
		}
	}
	for i := range out.setup.Contexts {
		if used["contexts"] {
			texts = append(texts, &out.setup.Contexts[i].ID, &out.setup.Contexts[i].Text)
		}
	}
	for i := range out.latest.Attachments {
		texts = append(texts, &out.latest.Attachments[i].Name)
	}

	for _, value := range values {
		body, err := calls.RedactBody(ctx, value.JSON())
		if err != nil {
			return nil, err
		}
		if *value, err = evidence.ParseValue(body); err != nil {
			return nil, setupError(err, false)
		}
	}
	return &out, redactInPlace(ctx, calls, texts)
}

func redactInPlace(ctx context.Context, calls *call.Client, places []*string) error {
	texts := make([]string, len(places))
	for i, place := range places {
		texts[i] = *place
	}
	texts, err := calls.Redact(ctx, texts)
	for i, text := range texts {
		*places[i] = text
	}
	return err
}
