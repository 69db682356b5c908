package traces

import (
	"context"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
)

// A Redactor removes private text. A call.Client is one.
type Redactor interface {
	Redact(ctx context.Context, texts []string) ([]string, error)
	RedactBody(ctx context.Context, json []byte) ([]byte, error)
}

// redaction changes only what people wrote, and so leaves IDs, times and scores.
type redaction struct {
	text  func(...*string)
	value func(*evidence.Value)
	err   error
}

func newRedaction(ctx context.Context, by Redactor) *redaction {
	r := new(redaction)
	r.text = func(texts ...*string) {
		for _, text := range texts {
			if r.err == nil && *text != "" {
				var redacted []string
				if redacted, r.err = by.Redact(ctx, []string{*text}); r.err == nil {
					*text = redacted[0]
				}
			}
		}
	}
	r.value = func(value *evidence.Value) {
		if r.err == nil && !value.IsZero() {
			var redacted []byte
			if redacted, r.err = by.RedactBody(ctx, value.JSON()); r.err == nil {
				*value, r.err = evidence.ParseValue(redacted)
			}
		}
	}
	return r
}

// name replaces a name that holds private text by its digest, so that different
// names stay different.
func (r *redaction) name(name *string) {
	redacted := *name
	if r.text(&redacted); redacted != *name {
		*name = evidence.Hash("redacted", *name).Short()
	}
}

func (r *redaction) texts(list []string) {
	for i := range list {
		r.text(&list[i])
	}
}

func (r *redaction) documents(documents []evidence.Document) {
	for i := range documents {
		r.text(&documents[i].Text)
		r.name(&documents[i].ID)
	}
}

func (r *redaction) steps(steps []evidence.Step) {
	for i := range steps {
		r.text(&steps[i].Text, &steps[i].Name)
		r.value(&steps[i].Arguments)
		r.documents(steps[i].Documents)
	}
}

func (r *redaction) scores(scores map[string]evidence.Value) {
	for name, score := range scores {
		if score.IsText() {
			r.value(&score)
			scores[name] = score
		}
	}
	renameKeys(r, scores)
}

// renameKeys replaces the keys that hold private text, as name does.
func renameKeys[V any](r *redaction, m map[string]V) {
	for _, key := range slices.Sorted(maps.Keys(m)) {
		renamed := key
		r.name(&renamed)
		if renamed != key {
			m[renamed] = m[key]
			delete(m, key)
		}
	}
}

// Redact removes private text from the span. After an error it must not be kept.
func (s *Span) Redact(ctx context.Context, by Redactor) error {
	r := newRedaction(ctx, by)
	r.steps(s.In.Steps)
	r.steps(s.Out.Steps)
	r.text(&s.In.Opaque, &s.Out.Opaque, &s.Error, &s.Name, &s.TraceName, &s.Facts.User)
	r.name(&s.Facts.Conversation)
	r.texts(s.Tags)
	r.value(&s.Metadata)
	r.scores(s.Scores)
	return r.err
}

// Redact removes private text from the trace. After an error it must not be kept.
func (t *Trace) Redact(ctx context.Context, by Redactor) error {
	r, item := newRedaction(ctx, by), &t.Item
	r.steps(t.Execution.Trace.Steps)
	r.steps(item.Case.History)
	r.documents(item.Case.Contexts)
	r.value(&item.Case.Input)
	r.value(&item.Case.Fixtures)
	r.value(&item.Reference)
	r.name(&item.Group)
	r.texts(item.Tags)
	if p := item.Case.Participant; p != nil {
		r.texts(p.Turns)
		r.text(&p.Persona, &p.Goal)
	}
	if item.Case.Source == "" {
		r.name(&item.Name)
	}
	for i := range item.Expect {
		r.value(&item.Expect[i])
	}
	relevant := make(map[string]float64, len(item.Relevant))
	for id, grade := range item.Relevant {
		r.name(&id)
		relevant[id] = grade
	}
	item.Relevant = relevant
	for column, value := range item.Metadata {
		switch column {
		case "started", "model", "models", "model_calls", "prompt_version", "prompt_hash", "release":
		case "scores":
			if scores := map[string]evidence.Value{}; decodeValue(value, &scores) {
				r.scores(scores)
				item.Metadata[column] = valueOf(scores)
				continue
			}
			fallthrough
		default:
			r.value(&value)
			item.Metadata[column] = value
		}
	}
	renameKeys(r, item.Metadata)
	return r.err
}

func decodeValue(v evidence.Value, into any) bool { return json.Unmarshal(v.JSON(), into) == nil }
