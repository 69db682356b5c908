package tmpl_test

import (
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/text/tmpl"
)

func FuzzTemplate(f *testing.F) {
	for _, seed := range []string{"plain", "{{input}} {{a.b}}", "{{#list}}{{.}}{{/list}}{{^none}}x{{/none}}", "{{=<% %>=}}<%input%>", "{{> other}}", "{{{input}}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		template, err := tmpl.Parse(source)
		if err != nil {
			return
		}
		text, err := template.Render(tmpl.Vars{"input": "{{hidden}}", "hidden": "\x00expanded", "a": map[string]any{"b": 1.0}, "list": []any{"x"}})
		if !strings.Contains(source, "{{") && (err != nil || text != source) {
			t.Fatalf("text with no tag became %q, %v", text, err)
		}
		if !strings.Contains(source, "hidden") && !strings.Contains(source, ".") && !strings.Contains(source, "expanded") && strings.Contains(text, "\x00expanded") {
			t.Fatalf("data was expanded: %q", text)
		}
	})
}
