package tmpl

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/assay-eval/assay/internal/text/prose"
)

// jinjaTag matches a statement, closed or not, or a comment. Mustache would send either as text.
var jinjaTag = regexp.MustCompile(`(?s)\{%[-+~]?\s*(?:[A-Za-z_]{2,}\b.*?%\}|(?:if|elif|else|endif|for|endfor)\b)|(?:^|[^{$])(\{#[^{].*?#\})`)

// jinjaExpression matches what only Jinja allows between double braces.
var jinjaExpression = regexp.MustCompile(`^-\s|\s-$|\||\s(?:[~+*]|==|if\s.*\selse)\s`)

var namesPart = regexp.MustCompile(`\b(?:vars|` + strings.Join(partNames, "|") + `)\b`)

// RefuseJinja returns an error for the first tag of Jinja, Nunjucks or Liquid in a template.
func RefuseJinja(source string) error {
	if !strings.Contains(source, "{%") && !strings.Contains(source, "{#") {
		return nil
	}
	at := jinjaTag.FindStringSubmatchIndex(source)
	if at == nil {
		return nil
	}
	if at[2] >= 0 {
		at = at[2:]
	}
	tag, place := source[at[0]:at[1]], ""
	if strings.Contains(strings.TrimSpace(source), "\n") {
		place = fmt.Sprintf(", on line %d of the template,", 1+strings.Count(source[:at[0]], "\n"))
	}
	return fmt.Errorf("%q%s is a Jinja or Nunjucks tag, and would be sent as text. Templates are Mustache: "+
		"write {{#name}}...{{/name}} for a condition or a loop, {{^name}}...{{/name}} for else, and {{! ...}} for a comment. "+
		"To send the tag itself, start it with %s{{!}}", prose.Clip(tag, 60), place, tag[:2])
}

// RefuseJinjaAboutCase is for text that is taken as it is, and so may quote a
// template. It returns an error only for a Jinja tag that names a part of a View.
func RefuseJinjaAboutCase(text string) error {
	if !strings.Contains(text, "{%") {
		return nil
	}
	for _, tag := range jinjaTag.FindAllString(text, -1) {
		if namesPart.MatchString(tag) {
			return fmt.Errorf("%q is a Jinja or Nunjucks tag, and would be taken as plain text: write out the words that are meant", prose.Clip(tag, 60))
		}
	}
	return nil
}

var tagOpeners = strings.NewReplacer("{{", "{ {", "{%", "{ %", "{#", "{ #")

// AsText keeps data that is written into a template from opening a tag.
func AsText(data string) string {
	// The first pass leaves a pair at the end of three braces.
	return tagOpeners.Replace(tagOpeners.Replace(data))
}
