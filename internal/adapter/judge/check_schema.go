package judge

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/assay-eval/assay/internal/text/tmpl/pattern"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// A validator ignores what it does not know, so a slip in a schema makes it ask
// for less. This file finds such slips.

var (
	// These keywords hold a schema or a list of them, and a map of them.
	schemaHolders = strings.Fields(`items prefixItems additionalItems unevaluatedItems contains additionalProperties
		unevaluatedProperties propertyNames allOf anyOf oneOf not if then else contentSchema`)
	schemaMaps = strings.Fields(`properties patternProperties dependentSchemas dependencies $defs definitions`)

	// keywordsOfType apply to values of one type, and pass all others.
	keywordsOfType = map[string][]string{
		"string": strings.Fields(`minLength maxLength pattern`),
		"number": strings.Fields(`minimum maximum exclusiveMinimum exclusiveMaximum multipleOf`),
		"array":  strings.Fields(`items prefixItems additionalItems unevaluatedItems contains minContains maxContains minItems maxItems uniqueItems`),
		"object": strings.Fields(`properties patternProperties additionalProperties unevaluatedProperties propertyNames required
			minProperties maxProperties dependentRequired dependentSchemas dependencies`),
	}

	// annotations ask nothing. The last line has those that OpenAPI and common generators add.
	annotations = strings.Fields(`$schema $id id $anchor $dynamicAnchor $recursiveAnchor $vocabulary $comment $defs definitions
		title description default examples deprecated readOnly writeOnly contentEncoding contentMediaType contentSchema
		example nullable discriminator externalDocs xml components propertyOrdering markdownDescription enumNames enumDescriptions errorMessage`)

	schemaKeywords = slices.Concat(strings.Fields(`type enum const format $ref $dynamicRef $recursiveRef`), schemaHolders, schemaMaps,
		keywordsOfType["string"], keywordsOfType["number"], keywordsOfType["array"], keywordsOfType["object"], annotations)

	schemaFormats = strings.Fields(`date-time date time duration email hostname ipv4 ipv6 uri uri-reference iri iri-reference
		uri-template uuid json-pointer relative-json-pointer regex semver period`)

	// companions lists keywords that do nothing without one of some others.
	companions = map[string][]string{
		"then": {"if"}, "else": {"if"}, "if": {"then", "else"}, "minContains": {"contains"}, "maxContains": {"contains"},
	}

	// keywordSince gives the first draft that has a keyword.
	keywordSince = map[string]int{
		"const": 6, "contains": 6, "propertyNames": 6, "if": 7, "dependentRequired": 2019, "dependentSchemas": 2019,
		"unevaluatedItems": 2019, "unevaluatedProperties": 2019, "minContains": 2019, "maxContains": 2019, "prefixItems": 2020,
	}
)

// schemaNode is a decoded schema. Its keys are data until they have been checked.
type schemaNode map[string]any

// checkSchema reports the parts of a schema that would be ignored.
func checkSchema(document any) error {
	root, _ := document.(map[string]any)
	for _, key := range []string{"schema", "json_schema", "parameters", "input_schema", "function"} {
		if _, wrapped := root[key].(map[string]any); wrapped {
			return yamlfile.At(fmt.Errorf("this is a provider's wrapper around a schema, and would check nothing: give only the JSON Schema, which is under %s", key), key)
		}
	}
	draft := 2020
	address, _ := root["$schema"].(string)
	for name, number := range map[string]int{"draft-04": 4, "draft-06": 6, "draft-07": 7, "2019-09": 2019} {
		if strings.Contains(address, name) {
			draft = number
		}
	}
	return checkSubschema(document, draft)
}

func checkSubschema(value any, draft int) error {
	var faults []error
	switch value := value.(type) {
	case []any:
		for i, member := range value {
			faults = append(faults, yamlfile.At(checkSubschema(member, draft), strconv.Itoa(i)))
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			faults = append(faults, yamlfile.At(schemaNode(value).checkKeyword(key, draft), key))
			if slices.Contains(schemaHolders, key) {
				faults = append(faults, yamlfile.At(checkSubschema(value[key], draft), key))
			}
			if members, ok := value[key].(map[string]any); ok && slices.Contains(schemaMaps, key) {
				for _, name := range slices.Sorted(maps.Keys(members)) {
					faults = append(faults, yamlfile.At(checkSubschema(members[name], draft), key, name))
				}
			}
		}
	}
	return errors.Join(faults...)
}

func (s schemaNode) has(key string) bool {
	_, ok := s[key]
	return ok
}

func (s schemaNode) checkKeyword(key string, draft int) error {
	_, holdsObject := s[key].(map[string]any)
	isPropertyName := holdsObject && (key == "id" || key == "title" || key == "description")
	_, tuple := s["items"].([]any)
	switch {
	case strings.HasPrefix(key, "x-"):
		return nil
	case !slices.Contains(schemaKeywords, key) || isPropertyName:
		return fmt.Errorf("%q is no keyword of JSON Schema%s, and would be ignored: correct it, put it under properties, or start a note of your own with x-",
			key, yamlfile.Nearest(key, slices.DeleteFunc(slices.Clone(schemaKeywords), func(known string) bool { return known == key })))
	case slices.Contains(annotations, key):
		return nil
	case draft < keywordSince[key]:
		return fmt.Errorf("the draft that $schema names has no %s, which would be ignored: remove $schema", key)
	case draft < 2019 && key != "$ref" && key != "type" && s.has("$ref"):
		return fmt.Errorf("the draft that $schema names ignores %s beside $ref: remove $schema, or put both under allOf", key)
	case key == "additionalItems" && !tuple:
		return errors.New("additionalItems would be ignored here: write items, after any prefixItems")
	case companions[key] != nil && !slices.ContainsFunc(companions[key], s.has):
		return fmt.Errorf("%s would be ignored without %s beside it", key, strings.Join(companions[key], " or "))
	}
	return errors.Join(s.checkApplies(key), s.checkValue(key))
}

// checkApplies reports a keyword that is for another type than the schema's.
func (s schemaNode) checkApplies(key string) error {
	declared, ok := s["type"].(string)
	if declared == "integer" {
		declared = "number"
	}
	if !ok || keywordsOfType[declared] == nil && declared != "boolean" {
		return nil
	}
	for other, keywords := range keywordsOfType {
		if other != declared && slices.Contains(keywords, key) {
			return fmt.Errorf("%s is for the type %s, and would be ignored for %s: move it, or use a keyword of that type", key, other, s["type"])
		}
	}
	return nil
}

func (s schemaNode) checkValue(key string) error {
	text, _ := s[key].(string)
	switch key {
	case "pattern":
		return checkSchemaPattern(text)
	case "patternProperties":
		members, _ := s[key].(map[string]any)
		var faults []error
		for _, source := range slices.Sorted(maps.Keys(members)) {
			faults = append(faults, checkSchemaPattern(source))
		}
		return errors.Join(faults...)
	case "properties":
		members, _ := s[key].(map[string]any)
		_, listsNames := members["required"].([]any)
		_, closes := members["additionalProperties"].(bool)
		if listsNames || closes {
			return errors.New("required and additionalProperties belong beside properties, and here name properties: move them out one level")
		}
	case "format":
		return checkFormat(text)
	}
	return nil
}

func checkSchemaPattern(source string) error {
	if _, err := pattern.Compile(source); err != nil {
		return fmt.Errorf("the pattern %s cannot be used: %w", source, err)
	}
	return pattern.CheckQuoting(source)
}

// checkFormat reports a slip for a known format. Generators write many others, such as int32, as notes.
func checkFormat(format string) error {
	if slices.Contains(schemaFormats, format) || slices.Contains([]string{"uuid1", "uuid3", "uuid4", "uuid5", "cuid", "guid", "ulid", "uint"}, format) {
		return nil
	}
	lower := strings.ToLower(format)
	for _, known := range schemaFormats {
		swapped := slices.Equal(slices.Sorted(slices.Values([]byte(lower))), slices.Sorted(slices.Values([]byte(known))))
		if swapped || levenshtein.ComputeDistance(lower, known) <= 1 {
			return fmt.Errorf("%q is no format, and would be ignored (did you mean %q?)", format, known)
		}
	}
	return nil
}

// constrains reports whether some value could break a valid schema. References
// are followed through root, a bounded number of times.
func constrains(schema, root any, references int) bool {
	node, ok := schema.(map[string]any)
	if !ok {
		return schema != true
	}
	for key, value := range node {
		if !slices.Contains(annotations, key) && !strings.HasPrefix(key, "x-") && keywordConstrains(key, value, root, references) {
			return true
		}
	}
	return false
}

func keywordConstrains(key string, value, root any, references int) bool {
	inner := func(schema any) bool { return constrains(schema, root, references) }
	list, isList := value.([]any)
	switch key {
	case "$ref":
		target, found := resolvePointer(root, fmt.Sprint(value))
		return !found || references == 0 || constrains(target, root, references-1)
	case "type":
		const allTypes = 6
		return len(slices.DeleteFunc(slices.Clone(list), func(name any) bool { return name == "integer" })) < allTypes
	case "required":
		return !isList || len(list) > 0
	case "minLength", "minItems", "minProperties":
		return fmt.Sprint(value) != "0"
	case "uniqueItems":
		return value == true
	case "format":
		return slices.Contains(schemaFormats, fmt.Sprint(value))
	case "pattern":
		compiled, err := pattern.Compile(fmt.Sprint(value))
		return err != nil || !compiled.MatchesAll()
	case "if":
		return false
	case "not":
		return value != false
	case "anyOf":
		return !slices.ContainsFunc(list, func(schema any) bool { return !inner(schema) })
	case "allOf", "prefixItems":
		return slices.ContainsFunc(list, inner)
	case "properties", "patternProperties", "dependentSchemas":
		members, _ := value.(map[string]any)
		return slices.ContainsFunc(slices.Collect(maps.Values(members)), inner)
	case "items", "additionalProperties", "unevaluatedItems", "unevaluatedProperties", "propertyNames", "then", "else":
		return isList || inner(value)
	}
	return true
}

// resolvePointer follows a reference such as #/$defs/order.
func resolvePointer(root any, reference string) (target any, found bool) {
	path, found := strings.CutPrefix(reference, "#/")
	target = root
	for name := range strings.SplitSeq(path, "/") {
		members, _ := target.(map[string]any)
		target = members[name]
	}
	return target, found && target != nil
}
