package view_test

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

	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/stats"
)

func TestNumbers(t *testing.T) {
	estimate := func(point, low, high float64) stats.Estimate {
		return stats.Estimate{Point: point, Low: low, High: high}
	}
	for _, tc := range [][2]string{
		{view.Percent(0.99996), "99.9%"}, {view.Percent(1), "100%"}, {view.Percent(0.0001), "<0.1%"},
		{view.Rate(estimate(0.711, 0.659, 0.761)), "71.1% (65–77)"},
		{view.Rate(estimate(0.86, 0.8578, 0.8622)), "86.0% (85.7–86.3)"},
		{view.Rate(estimate(math.NaN(), 0, 1)), view.None},
		{view.Interval(estimate(1200, 950, math.Inf(1)), view.Duration), "1.20 s (≥950 ms)"},
		{view.Interval(estimate(1200, 1100, 1350), view.Duration), "1.20 s (1.10–1.35)"},
		{view.Interval(estimate(0.5, -1.5, 2), view.Number), "0.500 (-1.50 to 2)"},
		{view.Money(0.000042), "$0.000042"}, {view.Money(12.5), "$12.50"}, {view.Count(-1234567), "-1,234,567"},
		{view.Commands{}.Action(notice.Show.On("it's; rm", "v1")), `assay show 'it'\''s; rm' v1`},
		{view.Bar{Estimate: estimate(0.5, 0.3, 1.2), Beside: new(0.1)}.Draw(0, 1, 11), "·○·├─●────>"},
	} {
		if tc[0] != tc[1] {
			t.Errorf("got %q, want %q", tc[0], tc[1])
		}
	}
}

func TestWideTableContinuesBelow(t *testing.T) {
	page, wide := view.NewPage(view.Style{Width: 60}), strings.Repeat("x", 22)
	page.Table(view.Table{
		Columns: []view.Column{{Title: "arm"}, {Title: "a"}, {Title: "empty"}, {Title: "b", Right: true}, {Title: "c"}},
		Rows:    [][]view.Cell{view.Cells("東京", wide, "", wide, wide)},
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

func fill(style view.Style, text string) string {
	page := view.NewPage(style)
	page.Lead("Lead %s.", text)
	page.Heading(text, text)
	page.Text(view.Plain, "%s", text)
	page.Note(view.Caution, "%s", text)
	page.Field(view.Cell{Text: "field"}, 9, text)
	table := view.Table{Columns: []view.Column{{Title: text, Shrinks: true}}, Rows: [][]view.Cell{view.Cells(text)}}
	page.Plot(table, view.RatePlot([]view.Bar{{Estimate: stats.Proportion(3, 4)}}))
	return page.String()
}

func TestTextStaysTextOnATerminal(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := awkward.Draw(t, "text")
		plain := fill(view.Style{}, text)
		for line := range strings.SplitSeq(plain, "\n") {
			if strings.ContainsFunc(line, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control) }) || ansi.StringWidth(line) > 80 {
				t.Fatalf("the line %q has a control character or is too wide", line)
			}
		}
		if diff := cmp.Diff(strings.Fields(plain), strings.Fields(ansi.Strip(fill(view.Style{Colour: true}, text)))); diff != "" {
			t.Fatalf("colour changes the words:\n%s", diff)
		}
	})
}

func TestTextStaysTextInMarkdown(t *testing.T) {
	tag := regexp.MustCompile(`<[^>]*>`)
	structure := func(t interface{ Fatal(...any) }, text string) []string {
		var html bytes.Buffer
		if err := goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert([]byte(fill(view.Style{Markdown: true}, text)), &html); err != nil {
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
		text := view.Line(awkward.Draw(t, "text"))
		var out bytes.Buffer
		junit := view.NewJUnit(&out)
		junit.Suite(view.Suite{Name: text}, slices.Values([]view.Test{{Name: text, Failure: &view.Finding{Detail: text}}}))
		var read struct {
			Tests []view.Test `xml:"testsuite>testcase"`
		}
		if err := errors.Join(junit.Close(), xml.Unmarshal(out.Bytes(), &read)); err != nil {
			t.Fatal(err)
		}
		if len(read.Tests) != 1 || read.Tests[0].Name != text || read.Tests[0].Failure.Detail != text {
			t.Fatalf("read back %+v", read)
		}
	})
}
