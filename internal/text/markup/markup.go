// Package markup lays out what applications write, which is mostly Markdown or JSON:
// as HTML that can run and load nothing, as the plain text that a reader then sees,
// and as the differences between two texts.
package markup

import (
	"bytes"
	"html"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Kind is how a text is laid out.
type Kind string

// Plain text has no markup, or is too long to be read as Markdown.
const (
	Plain    Kind = "plain"
	Markdown Kind = "markdown"
	JSON     Kind = "json"
)

// Text is a text that has been laid out.
type Text struct {
	Kind Kind
	// Source is the text as it was written.
	Source string
	// HTML is safe to put in a page. It has tags only for Markdown, and otherwise
	// relies on the page to keep its white space.
	HTML string
}

// Read lays a text out as JSON if it is an object or an array, and else as Markdown.
func Read(source string) Text {
	data := ReadData(source)
	if data.Kind == JSON {
		return data
	}
	if rendered, ok := renderMarkdown(source); ok {
		return Text{Markdown, source, rendered}
	}
	return data
}

// ReadData is [Read] for what a program wrote, in which a sign is never Markdown.
func ReadData(source string) Text {
	if formatted, ok := FormatJSON(source); ok {
		return Text{JSON, source, html.EscapeString(formatted)}
	}
	return Text{Plain, source, html.EscapeString(source)}
}

var (
	tag       = regexp.MustCompile(`<[^>]*>`)
	listStart = regexp.MustCompile(`^<ol start="(\d+)"`)
)

// Shown returns the text that a reader sees, with the numbers and bullets of its lists.
func (t Text) Shown() string {
	// next has the next number of each open list, or -1 for one with bullets.
	var next []int
	bare := tag.ReplaceAllStringFunc(t.HTML, func(found string) string {
		switch last := len(next) - 1; {
		case found == "<ul>":
			next = append(next, -1)
		case strings.HasPrefix(found, "<ol"):
			first := 1
			if start := listStart.FindStringSubmatch(found); start != nil {
				first, _ = strconv.Atoi(start[1]) // Markdown allows nine digits
			}
			next = append(next, first)
		case found == "</ul>" || found == "</ol>":
			next = next[:last]
		case found == "<li>" && next[last] < 0:
			return "• "
		case found == "<li>":
			next[last]++
			return strconv.Itoa(next[last]-1) + ". "
		}
		return ""
	})
	return html.UnescapeString(bare)
}

// FormatJSON puts a short object or array on one line, and indents a longer one. Members
// keep their order and numbers their digits. It reports false for any other text.
func FormatJSON(text string) (string, bool) {
	const short = 80
	text = strings.TrimSpace(text)
	if !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") || isTooDeep(text) {
		return "", false
	}
	options := []jsontext.Options{jsontext.WithIndent("  ")}
	if len(text) <= short {
		options = []jsontext.Options{jsontext.SpaceAfterColon(true), jsontext.SpaceAfterComma(true)}
	}
	value := jsontext.Value(text)
	if err := value.Format(append(options, jsontext.AllowDuplicateNames(true))...); err != nil {
		return "", false
	}
	return string(value), true
}

// isTooDeep reports whether indenting JSON could make it many times as long.
func isTooDeep(text string) bool {
	const deepest = 200
	decoder := jsontext.NewDecoder(bytes.NewBufferString(text), jsontext.AllowDuplicateNames(true))
	for decoder.StackDepth() <= deepest {
		if _, err := decoder.ReadToken(); err != nil {
			return false
		}
	}
	return true
}
