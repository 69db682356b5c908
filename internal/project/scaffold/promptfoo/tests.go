package promptfoo

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/adapter/judge"
)

// maxCases bounds what lists of values can multiply the tests to.
const maxCases = 200_000

// testCase is a test with the defaults merged in, and one value for each variable.
type testCase struct {
	test, vars *node
	// parts holds the pieces of templates that were worked out for this case.
	parts *node
	// unsound, if set, is the unconverted line that makes every verdict on this case meaningless.
	unsound *node

	expect []judge.Spec
	// scripted names the assertions that each bridge's judge runs.
	scripted    map[string][]string
	undecidable bool
}

func (c *converter) convertTests() {
	defaults, err := c.load(c.root.get("defaultTest"))
	if err != nil {
		c.notConverted(c.root.get("defaultTest"), "%v", err)
	}
	tests := slices.Concat(c.readTests(c.root.get("tests"), 0), c.readScenarios())
	if cmp.Or(c.root.get("tests"), c.root.get("scenarios"), c.root.get("redteam")) == nil || c.root.get("tests").json() == "[]" && len(tests) == 0 {
		tests = []*node{objectNode(c.root.Place)} // promptfoo then sends each prompt once
	}
	for _, test := range tests {
		c.addCases(c.withDefaults(test, defaults))
	}
	for _, each := range c.cases {
		if err != nil {
			each.unsound = c.root.get("defaultTest")
		}
	}
	c.armTransform = c.sharedOption("transform")
}

// sharedOption returns an option's value if every test has the same one.
func (c *converter) sharedOption(key string) *node {
	var shared *node
	for i, each := range c.cases {
		own := each.test.get("options", key)
		if i > 0 && own.String() != shared.String() {
			return nil
		}
		shared = own
	}
	return shared
}

// readTests returns the tests that a value lists or refers to.
func (c *converter) readTests(value *node, depth int) (tests []*node) {
	for _, entry := range value.list() {
		switch {
		case entry.is(kindObject) && entry.get("path") == nil:
			tests = append(tests, entry)
		case depth > 2 || entry.is(kindList):
			c.notConverted(entry, "these tests are nested too deeply")
		default:
			read, err := c.readTestFiles(entry)
			if err != nil {
				c.notConverted(entry, "these tests are left out: %v", err)
			}
			tests = append(tests, c.readTests(&node{kind: kindList, items: read}, depth+1)...)
		}
	}
	return tests
}

func (c *converter) readTestFiles(entry *node) (tests []*node, err error) {
	reference := cmp.Or(entry.get("path"), entry).String()
	if strings.Contains(strings.TrimPrefix(reference, fileScheme), "://") {
		return nil, errors.New("they are not in a file: save them as CSV or YAML")
	}
	pattern, _ := c.resolve(reference)
	if isJavaScript(pattern) || isPython(pattern) {
		return c.generateTests(entry, reference)
	}
	paths, err := c.glob(pattern)
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		var read []*node
		switch extension := filepath.Ext(path); {
		case isData(path):
			var data *node
			data, err = c.readData(path)
			read = data.list()
		case extension == ".jsonl":
			read, err = c.readLines(path)
		case extension == ".csv" || extension == ".xlsx":
			read, err = c.readTable(path)
		default:
			err = fmt.Errorf("%s is not CSV, Excel, YAML, JSON or code", c.relative(path))
		}
		if err != nil {
			return nil, err
		}
		tests = append(tests, read...)
	}
	return tests, nil
}

func (c *converter) readLines(path string) (tests []*node, err error) {
	source, err := c.readText(path)
	if err != nil {
		return nil, err
	}
	for i, line := range strings.Split(source.text, "\n") {
		at := Place{source.File, i + 1}
		test := parseJSON(textNode(at, line))
		if test == nil && strings.TrimSpace(line) != "" {
			return nil, fmt.Errorf("%s is not a JSON object", at)
		}
		tests = append(tests, test)
	}
	return tests, nil
}

// readScenarios returns each scenario's tests under each of its configs.
func (c *converter) readScenarios() (tests []*node) {
	for _, scenario := range c.readTests(c.root.get("scenarios"), 0) {
		own := c.readTests(cmp.Or(scenario.get("tests"), objectNode(scenario.Place)), 0)
		for _, config := range c.readTests(scenario.get("config"), 0) {
			for _, test := range own {
				tests = append(tests, mergeTests(config, test))
			}
		}
	}
	return tests
}

func mergeTests(under, over *node) *node {
	test := merged(under, over)
	test.Place = over.Place
	for _, key := range []string{"options", "metadata"} {
		test.set(key, merged(under.get(key), over.get(key)))
	}
	if !over.get("vars").is(kindText) {
		test.set("vars", merged(under.get("vars"), over.get("vars")))
	}
	test.set("assert", &node{kind: kindList, items: slices.Concat(under.get("assert").list(), over.get("assert").list())})
	return test
}

func (c *converter) withDefaults(test, defaults *node) *node {
	test, defaults = c.withVarsRead(test), c.withVarsRead(merged(defaults))
	defaults.set("description", nil)
	if test.get("options", "disableDefaultAsserts").truthy() {
		defaults.set("assert", nil)
	}
	return mergeTests(defaults, test)
}

// addCases adds a case for each combination of a test's variables.
func (c *converter) addCases(test *node) {
	if vars := test.get("vars"); !vars.is(kindObject) {
		c.notConverted(vars, "this test is left out, since its file of variables cannot be read")
		return
	}
	unsound := c.checkTestKeys(test)
	if written := test.get("options", "transformVars"); written != nil {
		transformed, err := c.transformVars(test)
		if err != nil {
			c.notConverted(written, "transformVars: %v", err)
			unsound = written
		}
		test = cmp.Or(transformed, test)
	}
	combinations := []*node{objectNode(test.Place)}
	for name, value := range test.get("vars").members {
		values, err := c.valuesOf(value, !test.get("options", "disableVarExpansion").truthy())
		if err == nil && len(c.cases)+len(combinations)*len(values) > maxCases {
			err = errors.New("its values make more than the limit of 200,000 cases")
		}
		if err != nil {
			c.notConverted(value, "the variable %s: %v", name, err)
			values, unsound = []*node{value}, value
		}
		var grown []*node
		for _, combination := range combinations {
			for _, one := range values {
				next := merged(combination)
				next.set(name, one)
				grown = append(grown, next)
			}
		}
		combinations = grown
	}
	for _, vars := range combinations {
		each := &testCase{test: test, vars: fillVars(vars), parts: objectNode(test.Place), unsound: unsound, scripted: map[string][]string{}}
		if output := test.get("providerOutput"); output.truthy() {
			each.parts.set("output", output)
			c.hasGivenOutputs = true
		}
		c.cases = append(c.cases, each)
	}
}

// checkTestKeys lists what a test has that is not converted, and returns what of it would change a verdict.
func (c *converter) checkTestKeys(test *node) (unsound *node) {
	c.strayKeys(test, "a test", "description vars assert options metadata threshold provider providers prompts providerOutput assertScoringFunction $ref")
	for _, key := range []string{"assertScoringFunction", "$ref"} {
		if value := test.get(key); value != nil {
			c.notConverted(value, "%s of a test has no equal", key)
			unsound = value
		}
	}
	const converted = "provider transform transformVars prefix suffix disableVarExpansion disableDefaultAsserts disableConversationVar rubricPrompt"
	for key, value := range test.get("options").members {
		switch {
		case value == nil || slices.Contains(strings.Fields(converted), key):
		case key == "runSerially":
			if value.truthy() {
				c.run.Concurrency = 1
			}
		case slices.Contains(strayOptions, key):
			c.changed(value, "%s is left out: promptfoo does not read it among a test's options either", key)
		default: // promptfoo hands any other option to the provider
			c.notConverted(value, "%s of a test's options has no equal", key)
			unsound = value
		}
	}
	return unsound
}

// strayOptions belong elsewhere in a config, and are no setting of a model.
var strayOptions = strings.Fields("threshold cache timeout timeoutMs maxConcurrency")
