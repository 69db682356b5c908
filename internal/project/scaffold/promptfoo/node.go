package promptfoo

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
)

// Place is where something was written.
type Place struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

// String returns file:line.
func (p Place) String() string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

type kind int

const (
	kindText kind = iota
	kindNumber
	kindBool
	kindList
	kindObject
)

// node is a value of a config, with its place and its keys in order. Nil stands for
// both null and an absent value, and the methods that only read accept it.
type node struct {
	Place
	kind kind
	// text is a scalar as JavaScript prints it.
	text  string
	keys  []string
	items []*node
}

func textNode(at Place, text string) *node { return &node{Place: at, text: text} }

func numberNode(at Place, n float64) *node {
	text, _ := json.Marshal(n) // JSON prints numbers as JavaScript does
	return &node{Place: at, kind: kindNumber, text: string(text)}
}

func boolNode(b bool) *node { return &node{kind: kindBool, text: strconv.FormatBool(b)} }

func objectNode(at Place) *node { return &node{Place: at, kind: kindObject} }

func (n *node) is(k kind) bool { return n != nil && n.kind == k }

// get follows keys through objects.
func (n *node) get(path ...string) *node {
	for _, key := range path {
		if !n.is(kindObject) || !slices.Contains(n.keys, key) {
			return nil
		}
		n = n.items[slices.Index(n.keys, key)]
	}
	return n
}

func (n *node) set(key string, value *node) {
	if i := slices.Index(n.keys, key); i >= 0 {
		n.items[i] = value
		return
	}
	n.keys, n.items = append(n.keys, key), append(n.items, value)
}

// members yields an object's keys and values, and nothing for any other node.
func (n *node) members(yield func(string, *node) bool) {
	if !n.is(kindObject) {
		return
	}
	for i, key := range n.keys {
		if !yield(key, n.items[i]) {
			return
		}
	}
}

// merged returns a new object with the members of each, the last one winning.
func merged(objects ...*node) *node {
	all := objectNode(Place{})
	for _, object := range objects {
		for key, value := range object.members {
			all.Place = object.Place
			all.set(key, value)
		}
	}
	return all
}

// list returns a list's members without nulls, or else the value alone.
func (n *node) list() []*node {
	members := []*node{n}
	if n.is(kindList) {
		members = slices.Clone(n.items)
	}
	return slices.DeleteFunc(members, func(member *node) bool { return member == nil })
}

// String returns the value as a template prints it.
func (n *node) String() string {
	switch {
	case n == nil:
		return ""
	case n.kind == kindObject:
		return "[object Object]"
	case n.kind == kindList:
		return n.join(",")
	}
	return n.text
}

func (n *node) join(separator string) string {
	texts := make([]string, len(n.items))
	for i, item := range n.items {
		texts[i] = item.String()
	}
	return strings.Join(texts, separator)
}

func (n *node) truthy() bool {
	switch {
	case n == nil:
		return false
	case n.kind == kindText:
		return n.text != ""
	}
	return n.text != "0" && n.text != "false"
}

// number returns nil unless the value spells a number.
func (n *node) number() *float64 {
	if text := strings.TrimSpace(n.String()); decimal.MatchString(text) {
		if value, err := strconv.ParseFloat(text, 64); err == nil {
			return &value
		}
	}
	return nil
}

// mapTexts returns a copy in which change has replaced each text. Key is the nearest one above it.
func (n *node) mapTexts(key string, change func(key string, text *node) *node) *node {
	if n == nil {
		return nil
	}
	if n.kind == kindText {
		return change(key, n)
	}
	changed := &node{Place: n.Place, kind: n.kind, text: n.text, keys: slices.Clone(n.keys)}
	for i, item := range n.items {
		if n.kind == kindObject {
			key = n.keys[i]
		}
		changed.items = append(changed.items, item.mapTexts(key, change))
	}
	return changed
}

// MarshalJSONTo implements [json.MarshalerTo].
func (n *node) MarshalJSONTo(enc *jsontext.Encoder) error {
	switch n.kind {
	case kindText:
		return enc.WriteToken(jsontext.String(n.text))
	case kindList:
		return json.MarshalEncode(enc, n.items)
	case kindObject:
		err := enc.WriteToken(jsontext.BeginObject)
		for key, value := range n.members {
			err = errors.Join(err, enc.WriteToken(jsontext.String(key)), json.MarshalEncode(enc, value))
		}
		return errors.Join(err, enc.WriteToken(jsontext.EndObject))
	}
	return enc.WriteValue(jsontext.Value(n.text))
}

func (n *node) json(options ...json.Options) string {
	data, _ := json.Marshal(n, append(options, jsontext.AllowInvalidUTF8(true))...) // a node holds only what JSON can
	return string(data)
}

// valueOf is for the converter's own types, which always have a JSON form.
func valueOf(v any) evidence.Value {
	value, _ := evidence.ValueOf(v)
	return value
}

// maxNodes bounds what aliases and references can expand a file to.
const maxNodes = 2_000_000
