package promptfoo

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"
)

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
