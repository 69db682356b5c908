// Package tmpl fills users' templates and evaluates their expressions.
//
// A template is expanded once: what a variable holds is never read as a
// template, and never escaped.
package tmpl

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/cbroglie/mustache"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// Vars holds what templates and expressions can name: text, numbers, truth
// values, []any and map[string]any, as [evidence.Value.Any] returns them.
type Vars map[string]any

// ErrMissing is wrapped by the error for a variable that has no value.
var ErrMissing = errors.New("has no value")

// Template is a Mustache template. It is safe for concurrent use.
type Template struct {
	source string
	parsed *mustache.Template
	tags   []tag
	// roots are the first parts of all the names used, in sections too.
	roots     []string
	variables []string
}

// tag is a variable, or a section with the tags inside it.
type tag struct {
	kind  mustache.TagType
	name  string
	path  []string
	inner []tag
}

var variableName = regexp.MustCompile(`^(\.|[^.{}"|()\[\]\n]+(\.[^.{}"|()\[\]\n]+)*)$`)

// Parse reads a template. Partials are refused, since they would read files,
// and so are Jinja's tags.
func Parse(source string) (*Template, error) {
	if err := RefuseJinja(source); err != nil {
		return nil, err
	}
	parsed, err := mustache.ParseStringPartialsRaw(source, &mustache.StaticProvider{}, true)
	if err != nil {
		return nil, fmt.Errorf("not a valid template: %w", err)
	}
	t := &Template{source: source, parsed: parsed}
	if t.tags, err = t.collect(parsed.Tags(), false); err != nil {
		return nil, err
	}
	return t, nil
}

func (t *Template) collect(parsed []mustache.Tag, inSection bool) ([]tag, error) {
	tags := make([]tag, len(parsed))
	for i, each := range parsed {
		next := tag{kind: each.Type(), name: each.Name()}
		if next.kind == mustache.Partial {
			return nil, fmt.Errorf("{{>%s}}: a template cannot include another", next.name)
		}
		if jinjaExpression.MatchString(next.name) {
			return nil, fmt.Errorf("%q is not a variable: templates are Mustache, which has none of Jinja's filters and operators, so write {{name}} or {{name.part}}", "{{"+next.name+"}}")
		}
		if !variableName.MatchString(next.name) || next.name == "." && !inSection {
			return nil, fmt.Errorf("%q is not a variable: write {{name}}, {{name.part}}, or {{#list}}{{.}}{{/list}} for a loop", "{{"+next.name+"}}")
		}
		if next.name != "." {
			next.path = strings.Split(next.name, ".")
			t.roots = appendNew(t.roots, next.path[0])
			if !inSection || evidence.FieldNamed(next.path[0]) != 0 {
				t.variables = appendNew(t.variables, next.name)
			}
		}
		if next.kind != mustache.Variable {
			var err error
			if next.inner, err = t.collect(each.Tags(), inSection || next.kind == mustache.Section); err != nil {
				return nil, err
			}
		}
		tags[i] = next
	}
	return tags, nil
}

func appendNew(names []string, name string) []string {
	if slices.Contains(names, name) {
		return names
	}
	return append(names, name)
}

// String returns the template as it was written.
func (t *Template) String() string { return t.source }

// Variables returns the dotted names that the template uses, in order. Inside a
// section, a name that is no part of a View is taken for a member of the
// section's value, and left out.
func (t *Template) Variables() []string { return slices.Clone(t.variables) }

// Required returns the variables outside any section: Render fails without them.
func (t *Template) Required() []string {
	var names []string
	for _, each := range t.tags {
		if each.kind == mustache.Variable {
			names = appendNew(names, each.name)
		}
	}
	return names
}

// Render fills the template. A variable that is missing or null is an error
// that wraps [ErrMissing], but a section on one is skipped. Documents and steps
// are written out for reading; other objects and lists are written as JSON.
func (t *Template) Render(vars Vars) (string, error) {
	if err := check(t.tags, []any{map[string]any(vars)}); err != nil {
		return "", err
	}
	shown := make(map[string]any, len(t.roots))
	for _, root := range t.roots {
		if value, ok := vars[root]; ok {
			shown[root] = printable(value)
		}
	}
	return t.parsed.Render(shown)
}

// check finds a variable with no value. The library could do so only through a
// setting that the whole process shares.
func check(tags []tag, scopes []any) error {
	for _, each := range tags {
		value, err := lookup(each, scopes)
		if each.kind == mustache.Variable {
			if err != nil {
				return err
			}
			continue
		}
		members := sectionMembers(value)
		if each.kind == mustache.InvertedSection {
			if len(members) > 0 {
				continue
			}
			members = scopes[len(scopes)-1:]
		}
		for _, member := range members {
			if err := check(each.inner, append(slices.Clip(scopes), member)); err != nil {
				return err
			}
		}
	}
	return nil
}

// sectionMembers returns the values that a section repeats over, by Mustache's
// rules: none for what is false, zero, blank or an empty list.
func sectionMembers(value any) []any {
	if members, ok := asList(value); ok {
		return members
	}
	if text, ok := value.(string); ok && strings.TrimSpace(text) == "" {
		return nil
	}
	switch value {
	case nil, false, 0, int64(0), 0.0:
		return nil
	}
	return []any{value}
}

// lookup finds a name in the innermost scope that has its first part.
func lookup(variable tag, scopes []any) (any, error) {
	if variable.path == nil {
		return scopes[len(scopes)-1], nil
	}
	value := scopes[0]
	for _, scope := range scopes[1:] {
		if object, ok := scope.(map[string]any); ok {
			if _, ok := object[variable.path[0]]; ok {
				value = scope
			}
		}
	}
	for i, part := range variable.path {
		object, isObject := value.(map[string]any)
		next, present := object[part]
		if next != nil {
			value = next
			continue
		}
		hint := ""
		if !isObject {
			hint = fmt.Sprintf(": %s is not an object", strings.Join(variable.path[:i], "."))
		} else if !present {
			hint = yamlfile.Nearest(part, slices.Sorted(maps.Keys(object)))
		}
		return nil, fmt.Errorf("the variable {{%s}} %w%s", variable.name, ErrMissing, hint)
	}
	return value, nil
}
