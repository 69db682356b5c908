package tmpl

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// JSON is a JSON value whose strings are templates. It is filled by value, so
// data cannot break out of its string. Keys are left as they are.
type JSON struct {
	fill      filler
	variables []string
}

type filler func(Vars) (any, error)

// ParseJSON reads the templates in v. A string that is one variable and nothing
// else, such as "{{input}}", takes that variable's value with its type.
func ParseJSON(v evidence.Value) (*JSON, error) {
	j := new(JSON)
	var err error
	if j.fill, err = j.compile(v.Any()); err != nil {
		return nil, err
	}
	return j, nil
}

// Variables returns the dotted names that the templates use.
func (j *JSON) Variables() []string { return slices.Clone(j.variables) }

// Render fills every template, by the rules of [Template.Render].
func (j *JSON) Render(vars Vars) (evidence.Value, error) {
	filled, err := j.fill(vars)
	if err != nil {
		return evidence.Value{}, err
	}
	return evidence.ValueOf(filled)
}

func (j *JSON) compile(value any) (filler, error) {
	switch value := value.(type) {
	case string:
		if strings.Contains(value, "{{") {
			return j.compileText(value)
		}
		if err := RefuseJinja(value); err != nil {
			return nil, err
		}
	case []any:
		return j.compileList(value)
	case map[string]any:
		return j.compileObject(value)
	}
	return func(Vars) (any, error) { return value, nil }, nil
}

func (j *JSON) compileText(source string) (filler, error) {
	t, err := Parse(source)
	if err != nil {
		return nil, err
	}
	for _, name := range t.variables {
		j.variables = appendNew(j.variables, name)
	}
	if required := t.Required(); len(required) == 1 && strings.Count(source, "{{") == 1 {
		open, closed := strings.Count(source, "{"), strings.Count(source, "}")
		if open == closed && source[0] == '{' && strings.TrimSpace(strings.Trim(source, "{}")) == required[0] {
			return func(vars Vars) (any, error) { return lookup(t.tags[0], []any{map[string]any(vars)}) }, nil
		}
	}
	return func(vars Vars) (any, error) { return t.Render(vars) }, nil
}

func (j *JSON) compileList(members []any) (filler, error) {
	fillers := make([]filler, len(members))
	for i, member := range members {
		var err error
		if fillers[i], err = j.compile(member); err != nil {
			return nil, yamlfile.At(err, strconv.Itoa(i))
		}
	}
	return func(vars Vars) (_ any, err error) {
		filled := make([]any, len(fillers))
		for i, fill := range fillers {
			if filled[i], err = fill(vars); err != nil {
				return nil, err
			}
		}
		return filled, nil
	}, nil
}

func (j *JSON) compileObject(members map[string]any) (filler, error) {
	keys := slices.Sorted(maps.Keys(members))
	fillers := make([]filler, len(keys))
	for i, key := range keys {
		var err error
		if fillers[i], err = j.compile(members[key]); err != nil {
			return nil, yamlfile.At(err, key)
		}
	}
	return func(vars Vars) (_ any, err error) {
		filled := make(map[string]any, len(keys))
		for i, key := range keys {
			if filled[key], err = fillers[i](vars); err != nil {
				return nil, err
			}
		}
		return filled, nil
	}, nil
}
