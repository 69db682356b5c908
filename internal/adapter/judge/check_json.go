package judge

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/theory/jsonpath"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// onJSON returns a test that fails unless the whole output is JSON.
func onJSON(test func(output evidence.Value, view evidence.View) (evidence.Verdict, error)) func(evidence.View) (evidence.Verdict, error) {
	return func(view evidence.View) (evidence.Verdict, error) {
		output, err := evidence.ParseValue([]byte(view.Output))
		if err != nil {
			return fail("the output is not JSON: %s", quote(view.Output)), nil //nolint:nilerr // that is the verdict
		}
		return test(output, view)
	}
}

type isJSON struct{ wanted *bool }

func (j isJSON) validate() error { return compiles(j) }

func (j isJSON) build(context.Context, *builder) (*Adapter, error) {
	if !*j.wanted {
		return nil, errors.New("write is_json: true, or not: {is_json: true}")
	}
	return exact("", reading(evidence.FieldOutput), onJSON(func(evidence.Value, evidence.View) (evidence.Verdict, error) {
		return pass(), nil
	})), nil
}

// jsonSchema holds a schema, or the path of a file that holds one.
type jsonSchema struct{ source evidence.Value }

func (j jsonSchema) validate() error {
	if j.source.IsText() {
		return nil
	}
	_, err := compileSchema(j.source)
	return err
}

// load returns the schema, both compiled and as it is written.
func (j jsonSchema) load(b *builder) (*jsonschema.Schema, evidence.Value, error) {
	source := j.source
	if source.IsText() {
		content, err := b.readFile(source.String())
		if err != nil {
			return nil, source, err
		}
		if source, err = evidence.ParseValue([]byte(content)); err != nil {
			return nil, source, fmt.Errorf("%s is %w", j.source, err)
		}
	}
	schema, err := compileSchema(source)
	if err != nil && j.source.IsText() {
		err = fmt.Errorf("in %s: %w", j.source, err)
	}
	return schema, source, err
}

func (j jsonSchema) build(_ context.Context, b *builder) (*Adapter, error) {
	schema, source, err := j.load(b)
	if err != nil {
		return nil, err
	}
	a := exact("json_schema", reading(evidence.FieldOutput), onJSON(func(output evidence.Value, _ evidence.View) (evidence.Verdict, error) {
		if fault := schemaFault(schema, output); fault != "" {
			return fail("the output breaks the schema: %s", fault), nil
		}
		return pass(), nil
	}))
	a.ID = identify("json_schema", source) // the file's content, not its name
	return a, nil
}

// schemaFault says how a value breaks a schema, or returns "".
func schemaFault(schema *jsonschema.Schema, value evidence.Value) string {
	invalid, ok := errors.AsType[*jsonschema.ValidationError](schema.Validate(value.Any()))
	if !ok {
		return ""
	}
	for len(invalid.Causes) == 1 {
		invalid = invalid.Causes[0]
	}
	return oneLine(invalid.Error())
}

// containsJSON holds true, or what a [jsonSchema] holds.
type containsJSON struct{ wanted evidence.Value }

func (c containsJSON) schema() jsonSchema {
	if string(c.wanted.JSON()) == "true" {
		anyObject, _ := evidence.ValueOf(map[string]string{"type": "object"}) // a map of texts always encodes
		return jsonSchema{anyObject}
	}
	return jsonSchema{c.wanted}
}

func (c containsJSON) validate() error {
	if string(c.wanted.JSON()) == "false" {
		return errors.New("write contains_json: true, or not: {contains_json: true}")
	}
	return c.schema().validate()
}

func (c containsJSON) build(_ context.Context, b *builder) (*Adapter, error) {
	schema, source, err := c.schema().load(b)
	if err != nil {
		return nil, err
	}
	a := exact("", reading(evidence.FieldOutput), func(view evidence.View) (evidence.Verdict, error) {
		verdict := fail("the output holds no JSON object: %s", quote(view.Output))
		for found := range Objects(view.Output) {
			object, err := evidence.ParseValue([]byte(view.Output[found.Start:found.End]))
			if err != nil {
				continue
			}
			fault := schemaFault(schema, object)
			if fault == "" {
				return pass(), nil
			}
			verdict = fail("the output's JSON breaks the schema: %s", fault)
		}
		return verdict, nil
	})
	a.ID, a.Name = identify("contains_json", source), "contains_json"
	return a, nil
}

func compileSchema(source evidence.Value) (*jsonschema.Schema, error) {
	const address = "assay:///schema.json"
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(source.JSON()))
	if err != nil {
		return nil, err
	}
	if err := checkSchema(document); err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // the judge's ID could not cover another document
	compiler.AssertFormat()
	if err := compiler.AddResource(address, document); err != nil {
		return nil, err
	}
	schema, err := compiler.Compile(address)
	if refusal, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		if invalid, ok := errors.AsType[*jsonschema.ValidationError](refusal.Err); ok {
			for len(invalid.Causes) > 0 {
				invalid = invalid.Causes[0]
			}
			err = invalid
		}
	}
	if err != nil {
		return nil, fmt.Errorf("not a valid, self-contained JSON Schema: %s", oneLine(err.Error()))
	}
	const deepestReference = 4
	if !constrains(document, document, deepestReference) {
		return nil, errors.New("all JSON is valid under this schema: give it a type, or required properties, or write is_json: true")
	}
	return schema, nil
}

// oneLine joins the causes that the schema validator lists under a heading.
func oneLine(report string) string {
	const most = 3
	lines := strings.Split(report, "\n")
	if len(lines) > 1 && strings.HasPrefix(lines[0], "jsonschema validation failed") {
		lines = lines[1:]
	}
	lines = lines[:min(len(lines), most)]
	for i, line := range lines {
		lines[i] = strings.TrimLeft(line, " -")
	}
	return strings.Join(lines, "; ")
}

// JSONPath checks a value inside a JSON output.
type JSONPath struct {
	Path   string         `json:"path" jsonschema:"Where the value is, such as $.status."`
	Equals evidence.Value `json:"equals,omitzero" jsonschema:"The value wanted. Without it, any value but null will do."`
}

func (j *JSONPath) validate() error { return compiles(j) }

func (j *JSONPath) build(context.Context, *builder) (*Adapter, error) {
	test, err := newValueTest(j.Path, j.Equals)
	if err != nil {
		return nil, err
	}
	return exact(j.Path, reading(evidence.FieldOutput, test.want), onJSON(func(output evidence.Value, view evidence.View) (evidence.Verdict, error) {
		fault, err := test.fault(output, view)
		if fault != "" {
			return fail("%s %s", j.Path, fault), nil
		}
		return pass(), err
	})), nil
}

// valueTest requires that a path selects something, and only the value wanted.
type valueTest struct {
	path *jsonpath.Path
	want *operand
}

func newValueTest(path string, want evidence.Value) (test valueTest, err error) {
	if test.path, err = parsePath(path); err != nil {
		return test, yamlfile.At(err, "path")
	}
	test.want, err = newOperand(want)
	return test, yamlfile.At(err, "equals")
}

func parsePath(source string) (*jsonpath.Path, error) {
	path, err := jsonpath.Parse(source)
	if err != nil {
		return nil, fmt.Errorf("%q is not a JSONPath such as $.items[0].name: %w", source, err)
	}
	return path, nil
}

// fault says what is wrong with the document, or returns "".
func (t valueTest) fault(document evidence.Value, view evidence.View) (string, error) {
	want, err := t.want.value(view)
	if err != nil {
		return "", err
	}
	if t.want.template != nil && isBlank(want) {
		return "", fmt.Errorf("%s is empty for this item", show(t.want.source))
	}
	nodes := t.path.Select(document.Any())
	if len(nodes) == 0 {
		return "is missing", nil
	}
	for _, node := range nodes {
		switch got, err := evidence.ValueOf(node); {
		case err != nil:
			return "", err
		case want.IsZero() && got.IsZero():
			return "is null", nil
		case !want.IsZero() && !t.want.accepts(want, got):
			return fmt.Sprintf("is %s, not %s", show(got), show(want)), nil
		}
	}
	return "", nil
}
