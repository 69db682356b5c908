package promptfoo

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"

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

var (
	decimal    = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)
	errTooMany = errors.New("its aliases and references expand to over 2,000,000 values, or go round in a circle")
)

// parseYAML reads YAML or JSON, and replaces each $ref to a part of the same file.
func parseYAML(file, source string) (*node, error) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(source), &document); err != nil || len(document.Content) == 0 {
		return nil, err
	}
	t := treeReader{file: file, root: document.Content[0]}
	root := t.read(t.root, 0)
	if t.count > maxNodes {
		return nil, errTooMany
	}
	return root, nil
}

// parseJSON returns nil unless the text is a JSON object or list.
func parseJSON(text *node) *node {
	compact := jsontext.Value(text.String())
	if compact.Format(jsontext.AllowDuplicateNames(true), jsontext.PreserveRawStrings(false)) != nil || compact.Kind() != '{' && compact.Kind() != '[' {
		return nil
	}
	parsed, _ := parseYAML(text.File, string(compact))
	return parsed.placedAt(text.Place)
}

// placedAt gives one place to all of a value that was read from a piece of text.
func (n *node) placedAt(at Place) *node {
	if n != nil {
		n.Place = at
		for _, item := range n.items {
			item.placedAt(at)
		}
	}
	return n
}

type treeReader struct {
	file  string
	root  *yaml.Node
	count int
}

func (t *treeReader) read(source *yaml.Node, depth int) *node {
	const maxDepth = 200
	t.count++
	if depth > maxDepth {
		t.count += maxNodes
	}
	if t.count > maxNodes {
		return nil
	}
	at := Place{t.file, source.Line}
	switch source.Kind {
	case yaml.AliasNode:
		return t.read(source.Alias, depth+1)
	case yaml.SequenceNode:
		list := &node{Place: at, kind: kindList}
		for _, item := range source.Content {
			list.items = append(list.items, t.read(item, depth+1))
		}
		return list
	case yaml.MappingNode:
		return t.readObject(source, depth)
	}
	scalar := textNode(at, source.Value)
	switch {
	case source.Style != 0:
		return scalar
	case source.ShortTag() == "!!null":
		return nil
	case source.ShortTag() == "!!bool":
		return &node{Place: at, kind: kindBool, text: strings.ToLower(source.Value)}
	case scalar.number() != nil:
		return numberNode(at, *scalar.number())
	}
	return scalar
}

func (t *treeReader) readObject(source *yaml.Node, depth int) *node {
	own := objectNode(Place{t.file, source.Line})
	var inherited []*node
	for pair := range slices.Chunk(source.Content, 2) {
		key, value := pair[0], t.read(pair[1], depth+1)
		if key.Value == "$ref" && t.pointee(value.String()) != nil {
			value = t.read(t.pointee(value.String()), depth+1)
			if !value.is(kindObject) {
				return value
			}
		} else if key.Value != "<<" {
			if value.is(kindList) || value.is(kindObject) {
				value.Line = key.Line
			}
			own.set(key.Value, value)
			continue
		}
		inherited = append(inherited, value.list()...)
	}
	slices.Reverse(inherited)
	all := merged(append(inherited, own)...)
	all.Place = own.Place
	return all
}

// pointee returns what a pointer such as #/assertionTemplates/short names, or nil.
// A schema's pointers to its own definitions name nothing in the file, and so stay.
func (t *treeReader) pointee(pointer string) *yaml.Node {
	path, ok := strings.CutPrefix(pointer, "#/")
	if !ok || t.root.Kind != yaml.MappingNode || strings.HasPrefix(path, "$defs/") {
		return nil
	}
	at := t.root
	for step := range strings.SplitSeq(path, "/") {
		var next *yaml.Node
		for i, member := range at.Content {
			if at.Kind == yaml.MappingNode && i%2 == 0 && member.Value == step {
				next = at.Content[i+1]
			} else if at.Kind == yaml.SequenceNode && strconv.Itoa(i) == step {
				next = member
			}
		}
		if next == nil {
			return nil
		}
		at = next
	}
	return at
}
