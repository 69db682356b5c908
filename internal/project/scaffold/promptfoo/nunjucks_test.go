package promptfoo

import "testing"

var templateExamples = map[string]string{
	`{{ name | upper }} {{ absent }}{{ absent | default("none") }}`:                             "ANN none",
	`{% for n in list %}{{ loop.index }}={{ n }}{% if not loop.last %},{% endif %}{% endfor %}`: "1=a,2=b",
	`{% if age > 9 %}old{% elif age == 7 %}seven{% else %}young{% endif %}`:                     "seven",
	`a {#- note -#} b {% raw %}{{ name }}{% endraw %}`:                                          "ab {{ name }}",
	`{{ list }} {{ list | dump }} {{ list | join("|") }} {{ list[1] }}`:                         `a,b ["a","b"] a|b b`,
}

func exampleVars() *node {
	return parseJSON(textNode(Place{}, `{"name": "Ann", "age": 7, "list": ["a", "b"]}`))
}

func TestRender(t *testing.T) {
	for source, want := range templateExamples {
		if got, err := render(source, exampleVars()); got != want || err != nil {
			t.Errorf("%s gave %q, %v; want %q", source, got, err, want)
		}
	}
	for _, source := range []string{"{% if name %}", "{% endfor %}", "{% set a = 1 %}", "{{ name | shuffle }}", "{{ env.HOME }}"} {
		if got, err := render(source, exampleVars()); err == nil {
			t.Errorf("%s gave %q, and no error", source, got)
		}
	}
}

// FuzzRender holds that no template panics, and that text before it is kept.
func FuzzRender(f *testing.F) {
	for source := range templateExamples {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		if got, err := render("x"+source, exampleVars()); err == nil && (got == "" || got[0] != 'x') {
			t.Errorf("%q gave %q", source, got)
		}
	})
}
