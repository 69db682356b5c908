package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/assay-eval/assay/internal/app"
)

// section is a table of keys, named by the first path that leads to them.
type section struct {
	path   string
	schema *jsonschema.Schema
}

// config describes files. Keys that several places share get one table.
type config struct {
	*page
	// defs are those of the file in hand.
	defs    map[string]*jsonschema.Schema
	pending []section
	// paths finds a section by its keys and their descriptions.
	paths map[string]string
}

func configPage() string {
	c := config{page: newPage("Configuration"), paths: map[string]string{}}
	c.block("Every key of every file, from the JSON Schemas that `assay schema` prints for editors. " +
		"[The project file](project.md) shows how they fit together.")
	for _, file := range app.Schemas() {
		c.block("## %s", plain(file.Spec.Title))
		c.defs = file.Spec.Defs
		if _, described := c.paths[signature(file.Spec)]; described || len(file.Spec.Properties) == 0 {
			c.block("It holds %s.", c.kind(file.Spec, file.Name))
		} else {
			c.keys(strings.TrimPrefix(file.Name+".", "project."), file.Spec)
		}
		for ; len(c.pending) > 0; c.pending = c.pending[1:] {
			c.block("### `%s`", c.pending[0].path)
			c.keys(c.pending[0].path+".", c.pending[0].schema)
		}
	}
	return c.String()
}

func signature(s *jsonschema.Schema) string {
	var keys strings.Builder
	for _, key := range s.PropertyOrder {
		keys.WriteString(key + s.Properties[key].Description)
	}
	return keys.String()
}

func (c *config) keys(prefix string, s *jsonschema.Schema) {
	c.table("Key", "Holds", "Meaning")
	for _, key := range s.PropertyOrder {
		c.row("`"+key+"`", c.kind(s.Properties[key], prefix+key), plain(s.Properties[key].Description))
	}
}

var notInAnchor = regexp.MustCompile(`[^\w-]`)

// kind says in words what a value may be. The references being followed end a
// type that contains itself.
func (c *config) kind(s *jsonschema.Schema, path string, following ...string) string {
	switch {
	case slices.Contains(following, s.Ref):
		return "the same"
	case s.Ref != "":
		return c.kind(c.defs[strings.TrimPrefix(s.Ref, "#/$defs/")], path, append(following, s.Ref)...)
	case len(s.AnyOf) > 0:
		var kinds []string
		for _, alternative := range s.AnyOf {
			kinds = append(kinds, c.kind(alternative, path, following...))
		}
		return strings.Join(kinds, " or ")
	case len(s.Properties) > 0:
		if _, described := c.paths[signature(s)]; !described {
			c.paths[signature(s)], c.pending = path, append(c.pending, section{path, s})
		}
		return fmt.Sprintf("[keys](#%s)", strings.ToLower(notInAnchor.ReplaceAllString(c.paths[signature(s)], "")))
	case s.Items != nil:
		return "a list of " + c.kind(s.Items, path+"[]", following...)
	case s.AdditionalProperties != nil:
		return c.kind(s.AdditionalProperties, path+".NAME", following...) + ", by name"
	case len(s.Types) > 0:
		return "text"
	}
	return map[string]string{"boolean": "true or false", "integer": "a whole number", "number": "a number", "": "any value"}[s.Type]
}
