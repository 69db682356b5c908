package render_test

import (
	"bytes"
	"encoding/xml"
	"errors"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"github.com/google/go-cmp/cmp"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"pgregory.net/rapid"

	"github.com/assay-eval/assay/internal/render"
	"github.com/assay-eval/assay/stats"
)

func TestNumbers(t *testing.T) {
	estimate := func(point, low, high float64) stats.Estimate {
		return stats.Estimate{Point: point, Low: low, High: high}
	}
	for _, tc := range [][2]string{
		{render.Percent(0.99996), "99.9%"}, {render.Percent(1), "100%"}, {render.Percent(0.0001), "<0.1%"},
		{render.Rate(estimate(0.711, 0.659, 0.761)), "71.1% (65–77)"},
		{render.Rate(estimate(0.86, 0.8578, 0.8622)), "86.0% (85.7–86.3)"},
		{render.Rate(estimate(math.NaN(), 0, 1)), render.None},
		{render.Interval(estimate(1200, 950, math.Inf(1)), render.Duration), "1.20 s (≥950 ms)"},
		{render.Interval(estimate(1200, 1100, 1350), render.Duration), "1.20 s (1.10–1.35)"},
		{render.Interval(estimate(0.5, -1.5, 2), render.Number), "0.500 (-1.50 to 2)"},
		{render.Money(0.000042), "$0.000042"}, {render.Money(12.5), "$12.50"}, {render.Count(-1234567), "-1,234,567"},
		{render.Command("show", "it's; rm", "v1"), `assay show 'it'\''s; rm' v1`},
		{render.Bar{Estimate: estimate(0.5, 0.3, 1.2), Beside: new(0.1)}.Draw(0, 1, 11), "·○·├─●────>"},
	} {
		if tc[0] != tc[1] {
			t.Errorf("got %q, want %q", tc[0], tc[1])
		}
	}
}

func TestWideTableContinuesBelow(t *testing.T) {
	page, wide := render.NewPage(render.Style{Width: 60}), strings.Repeat("x", 22)
	page.Table(render.Table{
		Columns: []render.Column{{Title: "arm"}, {Title: "a"}, {Title: "empty"}, {Title: "b", Right: true}, {Title: "c"}},
		Rows:    [][]render.Cell{render.Cells("東京", wide, "", wide, wide)},
	})
	want := `  arm   a                                            b
  東京  xxxxxxxxxxxxxxxxxxxxxx  xxxxxxxxxxxxxxxxxxxxxx

  arm   c
  東京  xxxxxxxxxxxxxxxxxxxxxx
`
	if diff := cmp.Diff(want, page.String()); diff != "" {
		t.Error(diff)
	}
}

// awkward makes text out of pieces that a terminal, Markdown or XML would act on.
var awkward = rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{
	"\x1b[31m", "\x1b]0;title\a", "\u009b", "\r", "\n", "\t", "\x00", "\xff", "\u202e", " ", "word", "東京", "é",
	"`", "```", "*", "_", "a_b", "~~", "|", "#", "- ", "1. ", "> ", "=", "\\", "!", "[x](y)", "<b>", "&amp;", "]]>",
	"https://example.com", "www.example.com", "me@example.com", "    ",
}), 1, 40), func(pieces []string) string { return strings.Join(pieces, "") })

func fill(style render.Style, text string) string {
	page := render.NewPage(style)
	page.Lead("Lead %s.", text)
	page.Heading(text, text)
	page.Text(render.Plain, "%s", text)
	page.Note(render.Caution, "%s", text)
	page.Field(render.Cell{Text: "field"}, 9, text)
	table := render.Table{Columns: []render.Column{{Title: text, Shrinks: true}}, Rows: [][]render.Cell{render.Cells(text)}}
	page.Plot(table, render.RatePlot([]render.Bar{{Estimate: stats.Proportion(3, 4)}}))
	return page.String()
}

func TestTextStaysTextOnATerminal(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := awkward.Draw(t, "text")
		plain := fill(render.Style{}, text)
		for line := range strings.SplitSeq(plain, "\n") {
			if strings.ContainsFunc(line, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control) }) || ansi.StringWidth(line) > 80 {
				t.Fatalf("the line %q has a control character or is too wide", line)
			}
		}
		if diff := cmp.Diff(strings.Fields(plain), strings.Fields(ansi.Strip(fill(render.Style{Colour: true}, text)))); diff != "" {
			t.Fatalf("colour changes the words:\n%s", diff)
		}
	})
}

func TestTextStaysTextInMarkdown(t *testing.T) {
	tag := regexp.MustCompile(`<[^>]*>`)
	structure := func(t interface{ Fatal(...any) }, text string) []string {
		var html bytes.Buffer
		if err := goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert([]byte(fill(render.Style{Markdown: true}, text)), &html); err != nil {
			t.Fatal(err)
		}
		return tag.FindAllString(html.String(), -1)
	}
	want := structure(t, "plain")
	rapid.Check(t, func(t *rapid.T) {
		if diff := cmp.Diff(want, structure(t, awkward.Draw(t, "text")+"end")); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestTextStaysTextInJUnit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := render.Line(awkward.Draw(t, "text"))
		var out bytes.Buffer
		junit := render.NewJUnit(&out)
		junit.Suite(render.Suite{Name: text}, slices.Values([]render.Test{{Name: text, Failure: &render.Finding{Detail: text}}}))
		var read struct {
			Tests []render.Test `xml:"testsuite>testcase"`
		}
		if err := errors.Join(junit.Close(), xml.Unmarshal(out.Bytes(), &read)); err != nil {
			t.Fatal(err)
		}
		if len(read.Tests) != 1 || read.Tests[0].Name != text || read.Tests[0].Failure.Detail != text {
			t.Fatalf("read back %+v", read)
		}
	})
}
