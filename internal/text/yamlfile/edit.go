package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/assay-eval/assay/internal/text/disk"
)

// Change is one edit to a file, made by [Set] or [Append].
type Change struct {
	path  []string
	apply func(parent *yaml.Node, key string) error
}

// Set gives the key at path a value, adding the key and those above it if need be.
func Set(value any, path ...string) Change {
	return Change{path, func(parent *yaml.Node, key string) error {
		node, err := nodeOf(value)
		if err != nil {
			return err
		}
		old := slot(parent, key)
		node.HeadComment, node.FootComment, node.Anchor = old.HeadComment, old.FootComment, old.Anchor
		if node.Kind == yaml.ScalarNode {
			node.LineComment = old.LineComment
		} else if old.LineComment != "" {
			parent.Content[keyIndex(parent, key)].LineComment = old.LineComment
		}
		*old = *node
		return nil
	}}
}

// Append adds a value to the end of the list at path, starting the list if need be.
func Append(value any, path ...string) Change {
	return Change{path, func(parent *yaml.Node, key string) error {
		node, err := nodeOf(value)
		if err != nil {
			return err
		}
		list, err := open(parent, key, yaml.SequenceNode)
		if err != nil {
			return err
		}
		list.Content = append(list.Content, node)
		return nil
	}}
}

// Edit makes all the changes to the file at path, or none of them, and creates
// the file if there is none. Comments, key order, quoting, empty lines between
// keys and line ends are kept; indentation becomes two spaces.
func Edit(path string, changes ...Change) error {
	data, err := readFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	doc := &Document{name: displayName(path)}
	tree, err := parseTree(data)
	if err != nil {
		return doc.Locate(err)
	}
	doc.root = tree.Content[0]
	if isNull(doc.root) {
		doc.root.HeadComment = strings.Join(commentLines(data), "\n")
		doc.root.FootComment, tree.HeadComment, tree.FootComment = "", "", ""
	}
	keepEmptyLines(doc.root, strings.Split(string(data), "\n"))
	for _, change := range changes {
		if err := change.applyTo(doc.root); err != nil {
			return doc.Locate(At(err, change.path...))
		}
	}
	edited, err := dump(tree)
	if err != nil {
		return err
	}
	if _, err := parseTree(edited); err != nil {
		return &Error{File: doc.name, Err: fmt.Errorf("the change would break the file, so make it by hand: %w", err)}
	}
	edited = emptyLineMark.ReplaceAll(edited, []byte("\n\n"))
	if bytes.Contains(data, []byte("\r\n")) {
		edited = bytes.ReplaceAll(edited, []byte("\n"), []byte("\r\n"))
	}
	return disk.WriteFile(path, edited)
}

func (c Change) applyTo(root *yaml.Node) error {
	if len(c.path) == 0 {
		return errors.New("a change needs a key")
	}
	parent, err := become(root, yaml.MappingNode)
	last := len(c.path) - 1
	for _, key := range c.path[:last] {
		if err != nil {
			break
		}
		parent, err = open(parent, key, yaml.MappingNode)
	}
	if err != nil {
		return err
	}
	return c.apply(parent, c.path[last])
}

func keyIndex(mapping *yaml.Node, key string) int {
	for i := 0; i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return i
		}
	}
	return -1
}

// slot returns the node that holds a key's value, adding an empty one if need be.
func slot(mapping *yaml.Node, key string) *yaml.Node {
	if i := keyIndex(mapping, key); i >= 0 {
		return mapping.Content[i+1]
	}
	value := &yaml.Node{Kind: yaml.ScalarNode}
	mapping.Content = append(mapping.Content, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: key}, value)
	return value
}

var errShared = errors.New("the value is shared through an anchor, so change it by hand")

// open returns the list or mapping under a key, to be added to.
func open(mapping *yaml.Node, key string, kind yaml.Kind) (*yaml.Node, error) {
	if _, merged := child(mapping, key); merged != nil && keyIndex(mapping, key) < 0 {
		return nil, errShared
	}
	return become(slot(mapping, key), kind)
}

func become(node *yaml.Node, kind yaml.Kind) (*yaml.Node, error) {
	switch {
	case node.Kind == yaml.AliasNode:
		return nil, errShared
	case isNull(node):
		node.Kind, node.Tag, node.Value = kind, "", ""
	case node.Kind != kind:
		return nil, fmt.Errorf("expected %s, found %s", describe(&yaml.Node{Kind: kind}), describe(node))
	case len(node.Content) == 0 && node.LineComment == "":
		node.Style = 0 // {} and [] grow as blocks
	}
	return node, nil
}
