package subprocess

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model/call"
)

// ArgumentRedactor redacts data before users' code or a service is given it. assay cannot
// see where code sends its arguments, so code counts as leaving the machine.
// The zero ArgumentRedactor changes nothing.
type ArgumentRedactor struct{ calls *call.Client }

// NewArgumentRedactor applies the client's redactor. The client may be nil.
func NewArgumentRedactor(calls *call.Client) ArgumentRedactor {
	if calls == nil || !calls.Redacts() {
		return ArgumentRedactor{}
	}
	return ArgumentRedactor{calls}
}

// ArgumentRedactor returns what redacts the arguments of the spec's code.
func (s Spec) ArgumentRedactor(calls *call.Client) ArgumentRedactor {
	if s.Unredacted {
		return ArgumentRedactor{}
	}
	return NewArgumentRedactor(calls)
}

// Cover returns the ID of code whose arguments are redacted, which changes with the redactor.
func (s ArgumentRedactor) Cover(code evidence.ID) evidence.ID {
	if s.calls == nil {
		return code
	}
	return evidence.Hash("screened", []evidence.ID{code, s.calls.RedactorID()})
}

// Redact redacts, in place, all that mark names. After an error none of it may be used.
func (s ArgumentRedactor) Redact(ctx context.Context, mark func(*Private)) error {
	if s.calls == nil {
		return nil
	}
	defer func(began time.Time) { call.RecordWait(ctx, time.Since(began)) }(time.Now())
	var private Private
	mark(&private)
	for _, value := range private.values {
		body, err := s.calls.RedactBody(ctx, value.JSON())
		if err != nil {
			return err
		}
		if *value, err = evidence.ParseValue(body); err != nil {
			return &evidence.ApparatusError{Err: err}
		}
	}
	texts := make([]string, len(private.texts))
	for i, place := range private.texts {
		texts[i] = *place
	}
	texts, err := s.calls.Redact(ctx, texts)
	for i, text := range texts {
		*private.texts[i] = text
	}
	return err
}

// View returns a redacted copy of a view.
func (s ArgumentRedactor) View(ctx context.Context, view evidence.View) (evidence.View, error) {
	if s.calls == nil {
		return view, nil
	}
	columns, cells := entries(view.Metadata)
	view.Attachments = view.Files()
	contents := make([]string, len(view.Attachments))
	err := s.Redact(ctx, func(p *Private) {
		p.Value(&view.Input, &view.Fixtures, &view.Reference)
		p.Text(&view.Output)
		for i := range view.Attachments {
			file := &view.Attachments[i]
			p.Text(&file.Name)
			if file.IsText() {
				contents[i] = string(file.Content)
				p.Text(&contents[i])
			}
		}
		p.Steps(&view.History, &view.Steps)
		p.Documents(&view.Contexts, &view.Retrieved)
		p.Text(Members(&view.Tags)...)
		p.Value(Members(&view.Expect)...)
		p.Value(Members(&cells)...)
		for _, observation := range Members(&view.Observations) {
			p.Value(&observation.Value)
			p.Text(&observation.Lost)
		}
	})
	for i, file := range view.Attachments {
		if file.IsText() {
			view.Attachments[i].Content = []byte(contents[i])
		}
	}
	if err == nil {
		view.Relevant, err = call.RedactKeys(ctx, s.calls.Redact, view.Relevant)
	}
	if err == nil {
		view.Metadata, err = call.RedactKeys(ctx, s.calls.Redact, mapOf(columns, cells))
	}
	return view, err
}

func entries[V any](m map[string]V) (keys []string, values []V) {
	for _, key := range slices.Sorted(maps.Keys(m)) {
		keys, values = append(keys, key), append(values, m[key])
	}
	return keys, values
}

func mapOf[V any](keys []string, values []V) map[string]V {
	if keys == nil {
		return nil
	}
	m := make(map[string]V, len(keys))
	for i, key := range keys {
		m[key] = values[i]
	}
	return m
}

// Private gathers the places that hold users' data. What assay itself made, such
// as a role, a seed or a namespace, is left out so that no pattern can spoil it.
type Private struct {
	texts  []*string
	values []*evidence.Value
}

// Members replaces a list by a copy, which is safe to change, and points to its members.
func Members[T any](list *[]T) []*T {
	*list = slices.Clone(*list)
	members := make([]*T, len(*list))
	for i := range *list {
		members[i] = &(*list)[i]
	}
	return members
}

// Text marks texts.
func (p *Private) Text(texts ...*string) { p.texts = append(p.texts, texts...) }

// Value marks the strings, numbers and keys in values.
func (p *Private) Value(values ...*evidence.Value) {
	for _, value := range values {
		if !value.IsZero() {
			p.values = append(p.values, value)
		}
	}
}

// Documents marks lists of documents.
func (p *Private) Documents(lists ...*[]evidence.Document) {
	for _, list := range lists {
		for _, document := range Members(list) {
			p.Text(&document.ID, &document.Text)
		}
	}
}

// Steps marks lists of steps. An attachment's content is not marked.
func (p *Private) Steps(lists ...*[]evidence.Step) {
	for _, list := range lists {
		for _, step := range Members(list) {
			p.Text(&step.Text)
			p.Value(&step.Arguments)
			p.Documents(&step.Documents)
			if step.Attachment != nil {
				step.Attachment = new(*step.Attachment)
				p.Text(&step.Attachment.Name)
			}
			if step.Choice != nil {
				step.Choice = new(*step.Choice)
				p.Text(&step.Choice.Reason)
			}
		}
	}
}

// Message marks a user's message.
func (p *Private) Message(message *evidence.Message) {
	p.Value(&message.Content)
	for _, attachment := range Members(&message.Attachments) {
		p.Text(&attachment.Name)
	}
}
