package yamlfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"
)

// batchSize is how much of a list is parsed at a time. The parser holds all
// that it is given, at some twenty times the size.
const batchSize = 64 << 10

var errListTooLarge = fmt.Errorf("a member is larger than the limit of %d MiB, or the list is and cannot be read in parts: "+
	`start each member with "- " at the margin and use no anchors, or use JSONL`, maxFileSize>>20)

// Element is one member of a YAML list.
type Element struct {
	Line int
	JSON jsontext.Value
}

// Elements yields the members of the list that r holds, and stops at the first
// error. Memory stays flat for a list that is written at the margin and has no
// anchors.
//
// Under any of textKeys, a number that JSON would spell another way, such as
// 1.10, is kept as text.
func Elements(r io.Reader, textKeys ...string) iter.Seq2[Element, error] {
	return func(yield func(Element, error) bool) {
		list := listReader{in: bufio.NewReader(r)}
		for !list.done {
			members, size, err := list.next()
			if err != nil {
				yield(Element{}, err)
				return
			}
			c := newConverter(size)
			c.textKeys = textKeys
			for _, node := range members {
				value, err := c.convert(node, anyType)
				if !yield(Element{Line: node.Line, JSON: value}, err) || err != nil {
					return
				}
			}
		}
	}
}

// listReader parses a list in batches of whole members.
type listReader struct {
	in *bufio.Reader
	// lines counts those before the next batch.
	lines int
	done  bool
}

// next returns some members and the size of their text.
func (l *listReader) next() ([]*yaml.Node, int, error) {
	batch, err := l.read(nil, batchSize)
	if err != nil {
		return nil, 0, err
	}
	if members, err := parseList(batch); err == nil && !bytes.Contains(batch, []byte("\n---")) && renumber(members, l.lines) {
		l.lines += bytes.Count(batch, []byte("\n"))
		return members, len(batch), nil
	}
	// What follows may use an anchor of this batch, or complete it.
	rest, err := l.read(batch, maxFileSize+1)
	if err != nil {
		return nil, 0, err
	}
	members, err := parseList(append(bytes.Repeat([]byte("\n"), l.lines), rest...))
	return members, len(rest), err
}

// read adds lines to text until it has the given size and a member is next.
func (l *listReader) read(text []byte, size int) ([]byte, error) {
	for len(text) <= maxFileSize {
		line, err := l.in.ReadSlice('\n')
		text = append(text, line...)
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
		case errors.Is(err, io.EOF):
			l.done = true
			return text, nil
		case err != nil:
			return nil, err
		case len(text) >= size:
			if next, _ := l.in.Peek(2); string(next) == "- " && len(text) <= maxFileSize {
				return text, nil
			}
		}
	}
	return nil, &Error{Line: l.lines + 1, Err: errListTooLarge}
}

func parseList(text []byte) ([]*yaml.Node, error) {
	tree, err := parseTree(text)
	if err != nil {
		return nil, err
	}
	list := tree.Content[0]
	if list.Kind != yaml.SequenceNode && !isNull(list) {
		return nil, &Error{Line: list.Line, Err: fmt.Errorf(`expected a list, each member starting with "- ", found %s`, describe(list))}
	}
	return list.Content, nil
}

// renumber moves nodes down by some lines. It gives up at an anchor.
func renumber(nodes []*yaml.Node, lines int) bool {
	for _, node := range nodes {
		node.Line += lines
		if node.Anchor != "" || !renumber(node.Content, lines) {
			return false
		}
	}
	return true
}
