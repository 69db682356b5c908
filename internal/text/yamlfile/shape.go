package yamlfile

import (
	"encoding"
	"reflect"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
)

// form is the kind of YAML value that a Go type accepts.
type form int

const (
	formAny form = iota
	formText
	formBool
	formWhole
	formNumber
	formList
	formMap
	formRecord
	formChoice
)

// shape describes a Go type to the decoder and to the schema generator.
type shape struct {
	form form
	// goType has no pointers round it.
	goType reflect.Type
	// member is the type of a list's or map's values, or of a record's other keys.
	member       reflect.Type
	fields       []field
	alternatives []reflect.Type
}

type field struct {
	name, description string
	goType            reflect.Type
	// respell is nil unless the field has the tag `typed`.
	respell func(string) string
}

var (
	anyType = reflect.TypeFor[any]()
	shapes  sync.Map // reflect.Type to *shape
)

func shapeOf(t reflect.Type) *shape {
	if known, ok := shapes.Load(t); ok {
		return known.(*shape)
	}
	s := &shape{goType: indirect(t)}
	switch value := reflect.New(s.goType).Interface().(type) {
	case interface{ Alternatives() []any }:
		s.form = formChoice
		for _, alternative := range value.Alternatives() {
			s.alternatives = append(s.alternatives, reflect.TypeOf(alternative))
		}
	case json.UnmarshalerFrom, json.Unmarshaler:
		s.form = formAny
	case encoding.TextUnmarshaler:
		s.form = formText
	default:
		s.describeKind()
	}
	shapes.Store(t, s)
	return s
}

func indirect(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t
}

func (s *shape) describeKind() {
	switch kind := s.goType.Kind(); {
	case kind == reflect.String:
		s.form = formText
	case kind == reflect.Bool:
		s.form = formBool
	case kind >= reflect.Int && kind <= reflect.Uint64:
		s.form = formWhole
	case kind == reflect.Float32 || kind == reflect.Float64:
		s.form = formNumber
	case kind == reflect.Slice || kind == reflect.Array:
		s.form, s.member = formList, s.goType.Elem()
	case kind == reflect.Map:
		s.form, s.member = formMap, s.goType.Elem()
	case kind == reflect.Struct:
		s.form = formRecord
		s.addFields(s.goType)
	}
}

// addFields follows the json package: a struct's own field hides an embedded one.
func (s *shape) addFields(t reflect.Type) {
	var embedded []reflect.Type
	for f := range t.Fields() {
		tag := f.Tag.Get("json")
		name, options, _ := strings.Cut(tag, ",")
		switch {
		case tag == "-" || !f.IsExported() && !f.Anonymous:
		case name == "" && (f.Anonymous || strings.Contains(options, "embed")):
			embedded = append(embedded, indirect(f.Type))
		default:
			if name == "" {
				name = f.Name
			}
			if s.field(name) == nil {
				s.fields = append(s.fields, field{name, f.Tag.Get("jsonschema"), f.Type, respellings[f.Tag.Get("typed")]})
			}
		}
	}
	for _, inner := range embedded {
		switch inner.Kind() {
		case reflect.Struct:
			s.addFields(inner)
		case reflect.Map:
			s.member = inner.Elem()
		default:
			s.member = anyType
		}
	}
}

func (s *shape) field(name string) *field {
	for i := range s.fields {
		if s.fields[i].name == name {
			return &s.fields[i]
		}
	}
	return nil
}

func (s *shape) fieldNames() []string {
	names := make([]string, len(s.fields))
	for i, f := range s.fields {
		names[i] = f.name
	}
	return names
}

// options returns the shapes that s stands for, none of them a choice.
func (s *shape) options() []*shape {
	if s.form != formChoice {
		return []*shape{s}
	}
	var options []*shape
	for _, alternative := range s.alternatives {
		options = append(options, shapeOf(alternative).options()...)
	}
	return options
}

// takesScalar reports whether a single value, not a list or keys, is one way to write s.
func (s *shape) takesScalar() bool {
	for _, option := range s.options() {
		if option.form >= formText && option.form <= formNumber {
			return true
		}
	}
	return false
}

var formWords = map[form]string{
	formAny: "a value", formText: "text", formBool: "true or false", formWhole: "a whole number", formNumber: "a number",
	formList: "a list", formMap: "keys with values", formRecord: "keys with values",
}

// expected says in a user's words what s accepts.
func (s *shape) expected() string {
	var words []string
	for _, option := range s.options() {
		words = append(words, formWords[option.form])
	}
	return strings.Join(words, " or ")
}
