package markup

import (
	"html"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	markdownhtml "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// longestMarkdown bounds the parser's time, which on some texts grows faster than their length.
const longestMarkdown = 64 << 10

// converter hides nothing of a text. It has no parser for HTML or for the definitions
// of links, so both stay in view as they were written.
var converter = sync.OnceValue(func() goldmark.Markdown {
	return goldmark.New(
		goldmark.WithParser(parser.NewParser(
			parser.WithBlockParsers(
				util.Prioritized(parser.NewSetextHeadingParser(), 100),
				util.Prioritized(parser.NewThematicBreakParser(), 200),
				util.Prioritized(parser.NewListParser(), 300),
				util.Prioritized(parser.NewListItemParser(), 400),
				util.Prioritized(parser.NewCodeBlockParser(), 500),
				util.Prioritized(parser.NewATXHeadingParser(), 600),
				util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
				util.Prioritized(parser.NewBlockquoteParser(), 800),
				util.Prioritized(parser.NewParagraphParser(), 1000),
			),
			parser.WithInlineParsers(
				util.Prioritized(parser.NewCodeSpanParser(), 100),
				util.Prioritized(parser.NewLinkParser(), 200),
				util.Prioritized(operatorParser{}, 400),
				util.Prioritized(parser.NewEmphasisParser(), 500),
			),
		)),
		// The default alignment is an inline style, which the pages' policy refuses.
		goldmark.WithExtensions(extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))),
		goldmark.WithRendererOptions(markdownhtml.WithHardWraps(), renderer.WithNodeRenderers(util.Prioritized(inertRenderer{}, 100))),
	)
})

var (
	// markupTag matches any tag but those of paragraphs and line breaks.
	markupTag = regexp.MustCompile(`<(?:[ac-oq-z]|bl|pr)`)
	// block matches the start of whatever may run in its own direction.
	block = regexp.MustCompile(`<(p|h[1-6]|blockquote|table)>`)
)

// renderMarkdown reports false for a text that has only paragraphs, which is best left
// as it was written.
func renderMarkdown(source string) (string, bool) {
	if len(source) > longestMarkdown {
		return "", false
	}
	var rendered strings.Builder
	if err := converter().Convert([]byte(source), &rendered); err != nil || !markupTag.MatchString(rendered.String()) {
		return "", false
	}
	return block.ReplaceAllString(rendered.String(), `<$1 dir="auto">`), true
}

// operatorParser keeps the stars of 2*3*4 and 2**8, which Markdown would take for emphasis.
type operatorParser struct{}

// Trigger names the byte at which Parse is tried.
func (operatorParser) Trigger() []byte { return []byte{'*'} }

// Parse keeps stars between two operands as text, and leaves any others alone.
func (operatorParser) Parse(_ ast.Node, reader text.Reader, _ parser.Context) ast.Node {
	line, segment := reader.PeekLine()
	stars := 1
	if len(line) > 1 && line[1] == '*' {
		stars = 2
	}
	if len(line) <= stars || !isOperand(reader.PrecendingCharacter(), ')') || !isOperand(rune(line[stars]), '(') {
		return nil
	}
	reader.Advance(stars)
	return ast.NewTextSegment(segment.WithStop(segment.Start + stars))
}

func isOperand(r, bracket rune) bool {
	return r == bracket || r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r))
}

// inertRenderer shows where links lead, and leaves images as they were written.
type inertRenderer struct{}

// RegisterFuncs takes over the kinds of node that could load or run something.
func (inertRenderer) RegisterFuncs(funcs renderer.NodeRendererFuncRegisterer) {
	funcs.Register(ast.KindLink, renderLink)
	funcs.Register(ast.KindImage, renderImage)
}

func renderLink(w util.BufWriter, _ []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	if entering {
		_, err := w.WriteString(`<span class="link">`)
		return ast.WalkContinue, err
	}
	link := node.(*ast.Link)
	address := html.EscapeString(string(link.Destination))
	if IsWebAddress(string(link.Destination)) {
		address = `<a href="` + address + `" rel="noreferrer">` + address + `</a>`
	}
	_, err := w.WriteString(`</span> <span class="address">(` + address + titleOf(link.Title) + `)</span>`)
	return ast.WalkContinue, err
}

func renderImage(w util.BufWriter, _ []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	if entering {
		_, err := w.WriteString(`<span class="address" title="An image, which is not loaded">![`)
		return ast.WalkContinue, err
	}
	image := node.(*ast.Image)
	_, err := w.WriteString(`](` + html.EscapeString(string(image.Destination)) + titleOf(image.Title) + `)</span>`)
	return ast.WalkContinue, err
}

func titleOf(title []byte) string {
	if len(title) == 0 {
		return ""
	}
	return html.EscapeString(` "` + string(title) + `"`)
}

// IsWebAddress reports whether a text may be shown as a link.
func IsWebAddress(text string) bool {
	u, err := url.Parse(text)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != ""
}
