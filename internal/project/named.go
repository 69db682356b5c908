package project

import (
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Named is a map from names that keeps the order in which they were written.
type Named[T any] []Entry[T]

// Entry is one member of a [Named].
type Entry[T any] struct {
	Name string
	Spec T
}

// Get returns the member with a name.
func (n Named[T]) Get(name string) (spec T, ok bool) {
	for i := range n {
		if n[i].Name == name {
			return n[i].Spec, true
		}
	}
	return spec, false
}

// Names lists the members in order.
func (n Named[T]) Names() []string {
	names := make([]string, len(n))
	for i := range n {
		names[i] = n[i].Name
	}
	return names
}

func (n Named[T]) byName() map[string]T {
	specs := make(map[string]T, len(n))
	for _, entry := range n {
		specs[entry.Name] = entry.Spec
	}
	return specs
}

// Alternatives returns the one shape that a Named is written in.
func (Named[T]) Alternatives() []any { return []any{map[string]T{}} }

// MarshalJSONTo implements [json.MarshalerTo].
func (n Named[T]) MarshalJSONTo(enc *jsontext.Encoder) error {
	if err := enc.WriteToken(jsontext.BeginObject); err != nil {
		return err
	}
	for _, entry := range n {
		if err := errors.Join(enc.WriteToken(jsontext.String(entry.Name)), json.MarshalEncode(enc, entry.Spec)); err != nil {
			return err
		}
	}
	return enc.WriteToken(jsontext.EndObject)
}

// UnmarshalJSONFrom implements [json.UnmarshalerFrom].
func (n *Named[T]) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	*n = nil
	if dec.PeekKind() != '{' {
		return json.UnmarshalDecode(dec, new(map[string]T)) // null, or the usual error
	}
	if _, err := dec.ReadToken(); err != nil {
		return err
	}
	for dec.PeekKind() != '}' {
		var entry Entry[T]
		if err := json.UnmarshalDecode(dec, &entry.Name); err != nil {
			return err
		}
		if err := json.UnmarshalDecode(dec, &entry.Spec); err != nil {
			return err
		}
		*n = append(*n, entry)
	}
	_, err := dec.ReadToken()
	return err
}
