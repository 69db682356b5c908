package web

import (
	"html/template"

	"github.com/assay-eval/assay/internal/text/secret"
	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/notice"
)

// links spells advice as HTML. An action that has a page leads to it. Its words are
// still the command, which is all that the static site has if it lacks that page.
type links struct{}

// Action returns an action's command, as a link if the action has a page.
func (l links) Action(a notice.Action) string {
	command := "<code>" + l.Escape(commandOf(a)) + "</code>"
	if path := pathOf(a); path != "" {
		return `<a href="` + l.Escape(path) + `">` + command + "</a>"
	}
	return command
}

// Option returns an option's flag.
func (l links) Option(o notice.Option) string {
	return `<code class="nowrap">` + l.Escape(view.Commands{}.Option(o)) + "</code>"
}

// Escape makes links a [notice.Escaper].
func (links) Escape(text string) string { return template.HTMLEscapeString(secret.Scrub(text)) }

// commandOf returns the command that does an action.
func commandOf(a notice.Action) string { return view.Commands{}.Action(a) }

// spellable is a [notice.Notice] or a [view.Remark].
type spellable interface{ Spell(notice.Speller) string }

// spell writes a notice or a remark with its advice.
func spell(s spellable) template.HTML { return template.HTML(s.Spell(links{})) }

// spellError writes an error with its advice, as a sentence.
func spellError(err error) template.HTML {
	return template.HTML(sentence(notice.Explain(err, links{})))
}
