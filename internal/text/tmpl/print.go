package tmpl

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// These types give data the form that it takes in a prompt.
type (
	object    map[string]any
	list      []any
	null      struct{}
	fraction  float64
	documents []any
	steps     []any
)

// printable returns value with each part ready to be printed.
func printable(value any) any {
	switch value := value.(type) {
	case nil:
		return (*null)(nil)
	case float64:
		return fraction(value)
	case map[string]any:
		shown := make(object, len(value))
		for key, member := range value {
			shown[key] = printable(member)
		}
		return shown
	case documents:
		return documents(printableList(value))
	case steps:
		return steps(printableList(value))
	}
	if members, ok := asList(value); ok {
		return printableList(members)
	}
	return value
}

func printableList(members []any) list {
	shown := make(list, len(members))
	for i, member := range members {
		shown[i] = printable(member)
	}
	return shown
}

func asList(value any) ([]any, bool) {
	switch value := value.(type) {
	case []any:
		return value, true
	case documents:
		return value, true
	case steps:
		return value, true
	case []string:
		members := make([]any, len(value))
		for i, text := range value {
			members[i] = text
		}
		return members, true
	default:
		return nil, false
	}
}

func asJSON(value any) string {
	data, _ := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true)) // Vars hold only what JSON can
	return string(data)
}

func (o object) String() string   { return asJSON(o) }
func (l list) String() string     { return asJSON(l) }
func (*null) String() string      { return "null" }
func (f fraction) String() string { return asJSON(f) }

// String gives each document a paragraph, headed by its ID or else its position.
func (d documents) String() string {
	paragraphs := make([]string, len(d))
	for i, member := range d {
		document, _ := member.(object)
		var label any = i + 1
		if id := document["id"]; id != "" {
			label = id
		}
		paragraphs[i] = fmt.Sprintf("[%v] %v", label, document["text"])
	}
	return strings.Join(paragraphs, "\n\n")
}

// String gives each step a numbered line: who acted, and what they said or did.
func (s steps) String() string {
	lines := make([]string, len(s))
	for i, member := range s {
		step, _ := member.(object)
		line := fmt.Appendf(nil, "%d. %v", i+1, step["kind"])
		if name := step["name"]; name != "" {
			line = fmt.Append(line, " ", name)
		}
		line = append(line, ':')
		for _, key := range []string{"text", "arguments", "documents"} {
			if part, ok := step[key]; ok && part != "" {
				line = fmt.Append(line, " ", part)
			}
		}
		lines[i] = string(line)
	}
	return strings.Join(lines, "\n")
}
