package yamlfile

import (
	"path"
	"reflect"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// Schema returns the JSON Schema of the files that [Load] reads into a value
// like v. A field's jsonschema tag is its description. The schema covers keys
// and shapes; rules that join several keys are left to Validate methods.
func Schema(v any) *jsonschema.Schema {
	defs := definitions{}
	root := defs.spell(shapeOf(reflect.TypeOf(v)))
	root.Schema = "https://json-schema.org/draft/2020-12/schema"
	if len(defs) > 0 {
		root.Defs = defs
	}
	return root
}

// definitions holds each named struct once, which lets a type contain itself.
type definitions map[string]*jsonschema.Schema

func (d definitions) of(t reflect.Type) *jsonschema.Schema {
	s := shapeOf(t)
	name := s.goType.Name()
	if s.form != formRecord && s.form != formChoice || s.goType.Kind() != reflect.Struct || name == "" || strings.Contains(name, "[") {
		return d.spell(s)
	}
	name = path.Base(s.goType.PkgPath()) + "." + name
	if _, defined := d[name]; !defined {
		d[name] = nil
		d[name] = d.spell(s)
	}
	return &jsonschema.Schema{Ref: "#/$defs/" + name}
}

// spell allows null for lists and keys, since an empty section means none, and
// any scalar for text, since a number there keeps its spelling.
func (d definitions) spell(s *shape) *jsonschema.Schema {
	schema := new(jsonschema.Schema)
	switch s.form {
	case formAny:
	case formText:
		schema.Types = []string{"string", "number", "boolean"}
	case formBool:
		schema.Type = "boolean"
	case formWhole:
		schema.Type = "integer"
	case formNumber:
		schema.Type = "number"
	case formList:
		schema.Types, schema.Items = []string{"array", "null"}, d.of(s.member)
	case formMap, formRecord:
		d.spellKeys(s, schema)
	case formChoice:
		if len(s.alternatives) == 1 {
			return d.of(s.alternatives[0])
		}
		for _, alternative := range s.alternatives {
			schema.AnyOf = append(schema.AnyOf, d.of(alternative))
		}
	}
	return schema
}

func (d definitions) spellKeys(s *shape, schema *jsonschema.Schema) {
	schema.Types = []string{"object", "null"}
	schema.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}}
	if s.member != nil {
		schema.AdditionalProperties = d.of(s.member)
	}
	if len(s.fields) > 0 {
		schema.Properties, schema.PropertyOrder = map[string]*jsonschema.Schema{}, s.fieldNames()
	}
	for _, f := range s.fields {
		schema.Properties[f.name] = d.of(f.goType)
		schema.Properties[f.name].Description = f.description
	}
}
