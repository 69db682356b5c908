// Package manual reads the README and the other Markdown pages for tests. Its
// own tests check every page's links, commands and YAML, and follow the pages
// that have a project in testdata from top to bottom.
package manual

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	table "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"

	"github.com/assay-eval/assay/internal/dev/testenv"
)

// Page is a Markdown file, as GitHub reads it.
type Page struct {
	// Path is from the repository's top folder, with slashes.
	Path   string
	Blocks []Block
	// Spans are the pieces of code within the text.
	Spans []string
	// Rows are those spans that are the whole first cell of a row in a table.
	Rows []string
	// Links are the destinations of links and images.
	Links []string
	// Anchors are the names by which links reach the headings.
	Anchors []string
}

// Block is a fenced block of code.
type Block struct {
	Language, Text string
	// Lead is the paragraph just above, if there is one.
	Lead string
	// Where is the page and the line, for messages.
	Where string
}

// Read parses the page at a path from the repository's top folder.
func Read(tb testing.TB, path string) Page {
	tb.Helper()
	source, err := os.ReadFile(filepath.Join(testenv.Root(tb), path))
	if err != nil {
		tb.Fatal(err)
	}
	page, seen := Page{Path: path}, map[string]int{}
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // the walker returns no error
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.FencedCodeBlock:
			page.Blocks = append(page.Blocks, newBlock(path, source, node))
		case *ast.CodeSpan:
			page.Spans = append(page.Spans, strings.ReplaceAll(wordsOf(node, source), "\n", " "))
			if cell := node.Parent(); cell.Kind() == table.KindTableCell && cell.PreviousSibling() == nil && cell.ChildCount() == 1 {
				page.Rows = append(page.Rows, wordsOf(node, source))
			}
		case *ast.Link:
			page.Links = append(page.Links, string(node.Destination))
		case *ast.Image:
			page.Links = append(page.Links, string(node.Destination))
		case *ast.Heading:
			anchor := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(wordsOf(node, source)), ""), " ", "-")
			seen[anchor]++
			if seen[anchor] > 1 {
				anchor = fmt.Sprintf("%s-%d", anchor, seen[anchor]-1)
			}
			page.Anchors = append(page.Anchors, anchor)
		}
		return ast.WalkContinue, nil
	})
	return page
}

var notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)

// Code returns the text of the page's blocks in one language.
func (p Page) Code(language string) (code []string) {
	for _, block := range p.Blocks {
		if block.Language == language {
			code = append(code, block.Text)
		}
	}
	return code
}

func newBlock(path string, source []byte, node *ast.FencedCodeBlock) Block {
	block := Block{Language: string(node.Language(source)), Text: string(node.Lines().Value(source)), Where: path}
	if node.Lines().Len() > 0 {
		block.Where = fmt.Sprintf("%s:%d", path, strings.Count(string(source[:node.Lines().At(0).Start]), "\n"))
	}
	if above, ok := node.PreviousSibling().(*ast.Paragraph); ok {
		block.Lead = strings.Join(strings.Fields(string(above.Lines().Value(source))), " ")
	}
	return block
}

func wordsOf(node ast.Node, source []byte) string {
	if leaf, ok := node.(*ast.Text); ok {
		return string(leaf.Segment.Value(source))
	}
	var words strings.Builder
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		words.WriteString(wordsOf(child, source))
	}
	return words.String()
}
