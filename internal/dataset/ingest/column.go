package ingest

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Column says where a value is in a row. At most one of its fields is set.
type Column struct {
	// Name is a column's name, or a JSONPath if it starts with "$." or "$[".
	Name string
	// Expr is an expression over the row's columns.
	Expr string
	// Parts put an object together. None may be called "expr".
	Parts map[string]Column
}

type expressionForm struct {
	Expr string `json:"expr" jsonschema:"An expression over the row's columns."`
}

// IsZero reports whether the column is unset.
func (c Column) IsZero() bool { return c.Name == "" && c.Expr == "" && len(c.Parts) == 0 }

// String returns the name, path or expression, as written.
func (c Column) String() string {
	if len(c.Parts) == 0 {
		return c.Name + c.Expr
	}
	var parts []string
	for _, key := range slices.Sorted(maps.Keys(c.Parts)) {
		parts = append(parts, key+": "+c.Parts[key].String())
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

func (c Column) isPath() bool {
	return c.Name == "$" || strings.HasPrefix(c.Name, "$.") || strings.HasPrefix(c.Name, "$[")
}

// Alternatives returns a value of each shape that a Column is written in.
func (Column) Alternatives() []any { return []any{"", expressionForm{}, map[string]Column{}} }

// MarshalJSONTo implements [json.MarshalerTo].
func (c Column) MarshalJSONTo(enc *jsontext.Encoder) error {
	switch {
	case len(c.Parts) > 0:
		return json.MarshalEncode(enc, c.Parts, json.Deterministic(true))
	case c.Expr != "":
		return json.MarshalEncode(enc, expressionForm{c.Expr})
	default:
		return json.MarshalEncode(enc, c.Name)
	}
}

// UnmarshalJSONFrom implements [json.UnmarshalerFrom].
func (c *Column) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	*c = Column{}
	if dec.PeekKind() != '{' {
		return json.UnmarshalDecode(dec, &c.Name)
	}
	if err := json.UnmarshalDecode(dec, &c.Parts); err != nil {
		return err
	}
	expression, ok := c.Parts["expr"]
	if !ok {
		return nil
	}
	if len(c.Parts) > 1 || expression.Name == "" {
		return errors.New("write an expression by itself, as in {expr: label == 1}")
	}
	*c = Column{Expr: expression.Name}
	return nil
}
