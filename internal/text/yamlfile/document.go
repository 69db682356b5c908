// Package yamlfile reads the YAML that people write, strictly, and changes it
// without losing their comments.
//
// Values are decoded through JSON, so a type needs only json tags. The Go type
// guides the reading: a scalar meant for a text field keeps its spelling, and
// every unknown key or wrong shape is reported with its file and line.
package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

const (
	maxFileSize = 32 << 20
	// maxPieces bounds the lines and list members. The parser holds hundreds of bytes for each.
	maxPieces = 1_000_000
)

// Document remembers where each value of a file was written.
type Document struct {
	name string
	root *yaml.Node
}

// Load decodes the file at path into the value that into points to. The error
// joins an [Error] for each fault found.
func Load(path string, into any) (*Document, error) {
	data, err := readFile(path)
	if err != nil {
		return nil, err
	}
	return Parse(displayName(path), data, into)
}

// Parse is [Load] for text in memory. Errors call it name.
func Parse(name string, data []byte, into any) (*Document, error) {
	doc := &Document{name: name}
	tree, err := parseTree(data)
	if err != nil {
		return nil, doc.Locate(err)
	}
	doc.root = tree.Content[0]
	if err := decode(doc.root, len(data), into); err != nil {
		return nil, doc.Locate(err)
	}
	return doc, nil
}

// Name returns the file's name as errors show it.
func (d *Document) Name() string { return d.name }

// Locate gives err, or each error that it joins, this file's name and the line
// of the key that [At] named. If that key is absent, it is the line of the
// nearest key above it. An error that already names a file is left alone.
func (d *Document) Locate(err error) error {
	return mapFaults(err, func(fault *Error) {
		if fault.File != "" {
			return
		}
		fault.File = d.name
		if fault.Line == 0 {
			fault.Line = d.line(fault.Path)
		}
	})
}

func (d *Document) line(path []string) int {
	if d.root == nil {
		return 0
	}
	node, line := d.root, d.root.Line
	for _, step := range path {
		key, value := child(resolve(node), step)
		if value == nil {
			break
		}
		node, line = value, key.Line
	}
	return line
}

// child returns a mapping's key and value, or a list's member as both.
func child(node *yaml.Node, step string) (key, value *yaml.Node) {
	if node.Kind == yaml.MappingNode {
		for _, m := range newConverter(0).members(node, 0) {
			if m.key.Value == step {
				return m.key, m.value
			}
		}
	} else if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(node.Content) {
		return node.Content[i], node.Content[i]
	}
	return nil, nil
}

func readFile(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxFileSize {
		return nil, &Error{File: displayName(path), Err: fmt.Errorf("the file is larger than the limit of %d MiB", maxFileSize>>20)}
	}
	return os.ReadFile(path)
}

// displayName shortens a path that is below the working directory.
func displayName(path string) string {
	if wd, err := os.Getwd(); err == nil {
		if relative, err := filepath.Rel(wd, path); err == nil && filepath.IsLocal(relative) {
			return relative
		}
	}
	return path
}

// parseTree returns a document node with exactly one child.
func parseTree(data []byte) (*yaml.Node, error) {
	count := func(mark string) int { return bytes.Count(data, []byte(mark)) }
	if max(count("\n"), count("\r"))+count(",")+count("[")+count("{") > maxPieces {
		return nil, &Error{Line: 1, Err: errors.New("the YAML is over the limit of 1,000,000 lines, commas and brackets: write data of this size as JSON lines")}
	}
	dec := yaml.NewDecoder(bytes.NewReader(data))
	var tree *yaml.Node
	for {
		next := new(yaml.Node)
		err := dec.Decode(next)
		switch {
		case errors.Is(err, io.EOF) && tree == nil:
			return &yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{{Kind: yaml.ScalarNode, Line: 1}}}, nil
		case errors.Is(err, io.EOF):
			return tree, nil
		case err != nil:
			return nil, syntaxError(err, data)
		case tree == nil || isNull(tree.Content[0]):
			tree = next
		case !isNull(next.Content[0]):
			return nil, &Error{Line: next.Line, Err: errors.New("a second YAML document starts here: remove the --- line")}
		}
	}
}

func syntaxError(err error, data []byte) error {
	load, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return &Error{Err: fmt.Errorf("not valid YAML: %w", err)}
	}
	line, message := load.Mark.Line, load.Message
	if line == 0 {
		line = 1 + bytes.Count(data[:min(load.Mark.Index, len(data))], []byte("\n"))
	}
	if from := load.ContextMark.Line; from > 0 && from != line {
		message += fmt.Sprintf(" (%s that starts on line %d)", load.ContextMsg, from)
	}
	return &Error{Line: line, Err: fmt.Errorf("not valid YAML: %s%s", message, syntaxHint(message, lineAt(data, line), lineAt(data, line-1)))}
}

func syntaxHint(message, line, above string) string {
	indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	switch {
	case strings.Contains(indent, "\t"):
		return "; indent with spaces, not tabs"
	case strings.HasPrefix(line, "```"):
		return "; remove the ``` lines of the code fence"
	case strings.Contains(line, "\u00a0"):
		return "; " + noBreakSpace
	case strings.Contains(above, ":\u00a0"):
		return "; the line above holds a no-break space (U+00A0): replace it with a plain one"
	case strings.Contains(line, ": “"):
		return "; " + curlyQuotes
	case strings.Contains(message, "UTF-8"):
		return "; save the file as UTF-8"
	case strings.Contains(message, "escape"):
		return "; put text that holds a backslash in single quotes"
	case strings.Contains(line, "{{"):
		return "; " + quoteTemplate
	case strings.Contains(message, "mapping values are not allowed"):
		return `; check the indentation, and put text that holds ": " in quotes`
	case strings.Contains(message, "expected key"):
		return "; check the indentation, and that quotes enclose the whole value"
	default:
		return ""
	}
}

func lineAt(data []byte, number int) string {
	for line := range bytes.Lines(data) {
		number--
		if number == 0 {
			return string(line)
		}
	}
	return ""
}
