// Package view writes results for people: on a terminal, as Markdown and as
// JUnit. A command builds a [Page] once and gets the first two. Every string
// given to a Page is taken as plain text, so none can inject an escape sequence
// or markup.
package view

import (
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"github.com/assay-eval/assay/notice"
)

// Style says how a page is drawn. The zero Style is plain text, 80 columns wide.
type Style struct {
	Width    int
	Colour   bool
	Markdown bool
	// Commands spells the actions that the page suggests.
	Commands Commands
}

const (
	defaultWidth = 80
	leastWidth   = 60
	// mostWidth keeps lines readable on a wide terminal.
	mostWidth = 120
	indent    = "  "
)

// StyleFor suits the writer: its width and colour if it is a terminal, unless
// NO_COLOR is set. COLUMNS overrides the width.
func StyleFor(w io.Writer) Style {
	var style Style
	if file, ok := w.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		style.Width, _, _ = term.GetSize(int(file.Fd())) // 0 on an error, which is the default
		style.Colour = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	}
	if columns, err := strconv.Atoi(os.Getenv("COLUMNS")); err == nil {
		style.Width = columns
	}
	return style
}

// Tone colours text on a terminal. The words must carry the meaning without it.
type Tone uint8

// The tones.
const (
	Plain Tone = iota
	Strong
	Faint
	Good
	Bad
	Caution
	Accent
)

var toneCodes = [...]string{Strong: "1", Faint: "2", Good: "32", Bad: "31", Caution: "33", Accent: "36"}

// Page collects a command's output. Its methods that take a format spell each
// [notice.Action] and [notice.Operation] among the arguments as a command, and each
// [notice.Option] as a flag.
type Page struct {
	style Style
	text  strings.Builder
	// warnings wait for the end of the answer, which is the first empty line.
	warnings []Remark
}

// NewPage starts an empty page.
func NewPage(style Style) *Page {
	if style.Width <= 0 {
		style.Width = defaultWidth
	}
	style.Width = min(max(style.Width, leastWidth), mostWidth)
	return &Page{style: style}
}

// Width is the number of columns that the page fills.
func (p *Page) Width() int { return p.style.Width }

// String returns the page so far.
func (p *Page) String() string { return p.text.String() }

// Print writes the page.
func (p *Page) Print(w io.Writer) error {
	p.addWarnings()
	_, err := io.WriteString(w, p.String())
	return err
}

// Gap leaves one empty line, unless the page is empty or ends with one.
func (p *Page) Gap() {
	if p.text.Len() == 0 {
		return
	}
	p.addWarnings()
	if !strings.HasSuffix(p.String(), "\n\n") {
		p.text.WriteByte('\n')
	}
}

// Warn puts remarks right below the answer. Call it before the page is drawn.
func (p *Page) Warn(remarks ...Remark) { p.warnings = append(p.warnings, remarks...) }

func (p *Page) addWarnings() {
	warnings := p.warnings
	if len(warnings) == 0 {
		return
	}
	p.warnings = nil
	p.Gap()
	p.Remarks(warnings...)
}

// Lead states the answer.
func (p *Page) Lead(format string, args ...any) {
	text := p.spell(format, args...)
	if p.style.Markdown {
		p.paragraph("**" + EscapeMarkdown(text) + "**")
		return
	}
	p.wrapped("", "", Strong, Line(text))
}

// Text adds a paragraph at the margin.
func (p *Page) Text(tone Tone, format string, args ...any) {
	text := p.spell(format, args...)
	if p.style.Markdown {
		p.paragraph(EscapeMarkdown(text))
		return
	}
	p.wrapped("", "", tone, Line(text))
}

// Heading starts a section. The detail may be empty.
func (p *Page) Heading(title, detail string) {
	p.Gap()
	if p.style.Markdown {
		p.paragraph("### " + EscapeMarkdown(title))
		if detail != "" {
			p.paragraph(EscapeMarkdown(detail))
		}
		return
	}
	title = Truncate(title, p.style.Width)
	switch lead := p.paint(Strong, title); {
	case detail == "":
		p.text.WriteString(lead + "\n")
	case Width(title)+2+Width(detail) <= p.style.Width:
		p.text.WriteString(lead + "  " + p.paint(Faint, Line(detail)) + "\n")
	default:
		p.text.WriteString(lead + "\n")
		p.wrapped(indent, indent, Faint, Line(detail))
	}
}

// Note adds a remark to a section. One in Caution or Bad is marked with "!".
func (p *Page) Note(tone Tone, format string, args ...any) {
	text, first, rest := p.spell(format, args...), indent, indent
	if tone == Caution || tone == Bad {
		first, rest = indent+"! ", indent+"  "
	}
	switch {
	case !p.style.Markdown:
		p.wrapped(first, rest, tone, Line(text))
	case first != rest:
		p.paragraph("> " + EscapeMarkdown(text))
	default:
		p.paragraph(EscapeMarkdown(text))
	}
}

// Error adds an error with its advice, as a [Page.Diagnostic].
func (p *Page) Error(err error) { p.Diagnostic(ProblemOf(err, p.style.Commands).Message) }

// Commands returns what the page spells actions with.
func (p *Page) Commands() Commands { return p.style.Commands }

// Field adds a text of any length beside its name, which gets nameWidth columns.
// Line breaks are kept.
func (p *Page) Field(name Cell, nameWidth int, text string) {
	text = strings.TrimRight(Clean(text), "\n ")
	if p.style.Markdown {
		p.paragraph("**" + EscapeMarkdown(name.Text) + "**")
		p.paragraph(fenced(text))
		return
	}
	label, margin := Truncate(name.Text, p.style.Width-len(indent)), indent+strings.Repeat(" ", nameWidth+2)
	first := indent + p.paint(name.Tone, label)
	if Width(label) > nameWidth {
		p.text.WriteString(first + "\n")
		first = margin
	} else {
		first += margin[len(indent)+Width(label):]
	}
	p.wrapped(first, margin, Plain, text)
}

// Fact is a named text.
type Fact struct{ Name, Text string }

// Facts adds named texts, with the texts aligned.
func (p *Page) Facts(facts []Fact) {
	width := 0
	for _, fact := range facts {
		width = max(width, Width(fact.Name))
	}
	for _, fact := range facts {
		p.Field(Cell{fact.Name, Faint}, width, fact.Text)
	}
}

// Diagnostic adds a fault that starts with its file and line. It is not wrapped,
// so that editors and grep can read it.
func (p *Page) Diagnostic(text string) {
	if p.style.Markdown {
		p.paragraph(fenced(Clean(text)))
		return
	}
	p.text.WriteString(Clean(text) + "\n")
}

func (p *Page) spell(format string, args ...any) string {
	return notice.Advice{Format: format, Args: args}.Spell(p.style.Commands)
}

func (p *Page) paragraph(markdown string) {
	p.Gap()
	p.text.WriteString(markdown + "\n")
}

// wrapped writes clean text, with one margin on its first line and another after.
func (p *Page) wrapped(first, rest string, tone Tone, text string) {
	for _, line := range Wrap(text, p.style.Width-len(rest)) {
		p.text.WriteString(strings.TrimRight(first+p.paint(tone, line), " ") + "\n")
		first = rest
	}
}

func (p *Page) paint(tone Tone, text string) string {
	if !p.style.Colour || tone == Plain || text == "" {
		return text
	}
	return "\x1b[" + toneCodes[tone] + "m" + text + ansi.ResetStyle
}
