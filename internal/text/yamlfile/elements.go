package yamlfile

import (
	"fmt"
	"io"
	"iter"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"
)

// Element is one member of a YAML list.
type Element struct {
	Line int
	JSON jsontext.Value
}

// Elements yields the members of the list that r holds, and stops at the first
// error, which is an [Error] with a line and no file. It holds all of r in
// memory, so a long list should be given some members at a time.
//
// Under any of textKeys, a number that JSON would spell another way, such as
// 1.10, is kept as text.
func Elements(r io.Reader, textKeys ...string) iter.Seq2[Element, error] {
	return func(yield func(Element, error) bool) {
		data, err := io.ReadAll(r)
		if err != nil {
			yield(Element{}, err)
			return
		}
		tree, err := parseTree(data)
		if err != nil {
			yield(Element{}, err)
			return
		}
		list := tree.Content[0]
		if list.Kind != yaml.SequenceNode && !isNull(list) {
			yield(Element{}, &Error{Line: list.Line, Err: fmt.Errorf(`expected a list, each member starting with "- ", found %s`, describe(list))})
			return
		}
		c := newConverter(len(data))
		c.textKeys, c.isData = textKeys, true
		for _, node := range list.Content {
			value, err := c.convert(node, anyType)
			if !yield(Element{Line: node.Line, JSON: value}, err) || err != nil {
				return
			}
		}
	}
}
