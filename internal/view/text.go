package view

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// Clean makes text safe for a terminal. Line breaks stay and tabs become
// spaces. Other control characters, and those that turn the direction of
// writing, are spelt out.
func Clean(text string) string {
	var clean strings.Builder
	clean.Grow(len(text))
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		switch {
		case r >= ' ' && r <= '~', r == '\n':
			clean.WriteRune(r)
		case r == '\t':
			clean.WriteString("    ")
		case unicode.IsControl(r):
			fmt.Fprintf(&clean, `\x%02x`, r)
		case unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
			fmt.Fprintf(&clean, `\u%04x`, r)
		default:
			clean.WriteRune(r)
		}
	}
	return clean.String()
}

// Line is [Clean] on one line.
func Line(text string) string { return strings.ReplaceAll(Clean(text), "\n", " ") }

// Width is the number of columns that [Line] of the text takes.
func Width(text string) int { return ansi.StringWidth(Line(text)) }

// Truncate is [Line] cut to a width, with an ellipsis if anything is lost.
func Truncate(text string, width int) string { return ansi.Truncate(Line(text), width, "…") }

// Abridge is [Truncate] for a name, which loses its middle, since names often differ only at one end.
func Abridge(name string, width int) string {
	if excess := Width(name) - width; excess > 0 {
		head := (width + 1) / 2
		name = Truncate(name, head) + ansi.TruncateLeft(Line(name), excess+head, "")
	}
	return Truncate(name, width)
}

// Excerpt is the start of a text of any size, with its spacing collapsed.
func Excerpt(text string, width int) string {
	const bytesPerColumn = 16
	if most := width * bytesPerColumn; len(text) > most {
		text = strings.ToValidUTF8(text[:most], "") + "…"
	}
	return Truncate(strings.Join(strings.Fields(text), " "), width)
}

// Wrap breaks clean text into lines at spaces, so that names and commands with
// hyphens stay whole. Only a word longer than the width is cut.
func Wrap(text string, width int) []string {
	var lines []string
	for paragraph := range strings.SplitSeq(text, "\n") {
		var line strings.Builder
		used := 0
		for word := range strings.SplitAfterSeq(paragraph, " ") {
			columns := ansi.StringWidth(strings.TrimSuffix(word, " "))
			if used > 0 && used+columns > width {
				lines, used = append(lines, strings.TrimRight(line.String(), " ")), 0
				line.Reset()
			}
			if columns > width {
				pieces := strings.Split(ansi.Hardwrap(word, width, true), "\n")
				lines, word = append(lines, pieces[:len(pieces)-1]...), pieces[len(pieces)-1]
			}
			line.WriteString(word)
			used += ansi.StringWidth(word)
		}
		lines = append(lines, strings.TrimRight(line.String(), " "))
	}
	return lines
}

var (
	// markup matches what Markdown, or a forge's links, mentions and formulas, would act on.
	markup     = regexp.MustCompile("[\\\\`*\\[\\]<>|~&$#]|\\b_+|_+\\b|://|(?i:www\\.)")
	listMarker = regexp.MustCompile(`^([-+=]|\d+[.)]( |$))`)
)

// EscapeMarkdown returns Markdown that shows the text as it is, on one line.
func EscapeMarkdown(text string) string {
	escape := func(match string) string {
		var escaped strings.Builder
		for _, r := range match {
			if r != ' ' && !unicode.IsLetter(r) && !unicode.IsDigit(r) {
				escaped.WriteByte('\\')
			}
			escaped.WriteRune(r)
		}
		return escaped.String()
	}
	text = markup.ReplaceAllStringFunc(strings.TrimSpace(Line(text)), escape)
	return strings.ReplaceAll(listMarker.ReplaceAllStringFunc(text, escape), "@", "@&#8203;")
}

// fence is a row of backticks longer than any in the text.
func fence(text string, least int) string {
	longest, run := 0, 0
	for _, r := range text {
		run++
		if r != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	return strings.Repeat("`", max(longest+1, least))
}

func codeSpan(line string) string {
	ticks := fence(line, 1)
	if len(ticks) > 1 {
		line = " " + line + " "
	}
	return ticks + line + ticks
}

func fenced(text string) string {
	ticks := fence(text, 3)
	return ticks + "text\n" + text + "\n" + ticks
}
