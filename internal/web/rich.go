package web

import (
	"html"
	"html/template"
	"strings"

	"github.com/clipperhouse/uax29/v2/graphemes"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/markup"
)

// These functions and templates/rich.html show users' text. They know nothing of runs,
// arms or verdicts, so the blind pages use them too.
func init() {
	register(feature{funcs: template.FuncMap{"written": written, "data": data, "gist": gist}})
}

// richText is a text laid out for the template "text".
type richText struct{ markup.Text }

// Markup is the text as HTML, in which all that its author wrote is escaped.
func (t richText) Markup() template.HTML { return template.HTML(t.HTML) }

// Changed reports whether the text is shown otherwise than it was written.
func (t richText) Changed() bool {
	return t.Kind == markup.Markdown || t.Kind == markup.JSON && html.UnescapeString(t.HTML) != t.Source
}

// written lays out what a person or a model wrote, which may be Markdown or JSON.
func written(value any) (richText, error) { return layOut(value, markup.Read) }

// data lays out what a program wrote, which may be JSON.
func data(value any) (richText, error) { return layOut(value, markup.ReadData) }

func layOut(value any, read func(string) markup.Text) (richText, error) {
	if text, ok := value.(string); ok {
		return richText{read(text)}, nil
	}
	if v, ok := value.(evidence.Value); ok && (v.IsText() || v.IsZero()) {
		return richText{read(v.String())}, nil
	}
	text, err := pretty(value)
	return richText{markup.Text{Kind: markup.JSON, Source: text, HTML: html.EscapeString(text)}}, err
}

// gist is the start of a text as it is shown, on one line and of at most so many characters.
func gist(text string, characters int) string {
	const bytesPerCharacter = 16
	rest := ""
	if most := characters * bytesPerCharacter; len(text) > most {
		text, rest = strings.ToValidUTF8(text[:most], ""), "…"
	}
	line := strings.Join(strings.Fields(markup.Read(text).Shown()), " ")
	each := graphemes.FromString(line)
	for n := 0; each.Next(); n++ {
		if n == characters {
			return line[:each.Start()] + "…"
		}
	}
	return line + rest
}
