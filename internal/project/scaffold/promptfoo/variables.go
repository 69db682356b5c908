package promptfoo

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// withVarsRead replaces a file of variables with its content, and leaves one that cannot be read.
func (c *converter) withVarsRead(test *node) *node {
	if !test.get("vars").is(kindText) {
		return test
	}
	path, _ := c.resolve(test.get("vars").text)
	if vars, err := c.readData(path); err == nil && vars.is(kindObject) {
		test = merged(test)
		test.set("vars", vars)
	}
	return test
}

// valuesOf returns the values that a variable takes in turn, with files read.
func (c *converter) valuesOf(value *node, expand bool) (values []*node, err error) {
	written := []*node{value}
	if expand && value.is(kindList) && len(value.items) > 0 && value.items[0].is(kindText) {
		written = value.items
	}
	for _, one := range written {
		if !isFileReference(one) {
			values = append(values, one)
			continue
		}
		pattern, _ := c.resolve(one.text)
		paths, err := c.glob(pattern)
		if err != nil {
			return nil, err
		}
		for _, path := range paths {
			content, err := c.readVariable(path)
			if err != nil {
				return nil, err
			}
			values = append(values, content)
		}
	}
	return values, nil
}

func (c *converter) readVariable(path string) (*node, error) {
	if isJavaScript(path) || isPython(path) {
		return nil, fmt.Errorf("%s computes it, and is not run: write the value in the case", c.relative(path))
	}
	if isData(path) && filepath.Ext(path) != ".json" {
		data, err := c.readData(path)
		return textNode(Place{}, data.json()), err
	}
	text, err := c.readText(path)
	isMedia := slices.Contains(strings.Fields(".pdf .png .jpg .jpeg .gif .webp .bmp .svg .mp3 .wav .mp4 .webm"), strings.ToLower(filepath.Ext(path)))
	if err == nil && (isMedia || !utf8.ValidString(text.text)) {
		return nil, fmt.Errorf("%s is not text: list it under the case's attachments", text.File)
	}
	text.text = strings.TrimSpace(text.text)
	return text, err
}

// fillVars drops each text's last line break, and fills the variables that name others.
// One that names an unknown variable is data that only looks like a template, and stays.
func fillVars(vars *node) *node {
	for name, value := range vars.members {
		if value.is(kindText) {
			vars.set(name, textNode(value.Place, strings.TrimSuffix(value.text, "\n")))
		}
	}
	const rounds = 5
	for range rounds {
		for name, value := range vars.members {
			if !value.is(kindText) || !hasTags(value.text) || !namesOnlyOthers(name, vars) {
				continue
			}
			if filled, err := render(value.text, vars); err == nil && len(filled) < 1<<20 {
				vars.set(name, textNode(value.Place, filled))
			}
		}
	}
	return vars
}

var firstName = regexp.MustCompile(`^[\pL_][\pL\d_]*`)

func namesOnlyOthers(name string, vars *node) bool {
	return !slices.ContainsFunc(tokenize(vars.get(name).text), func(p piece) bool {
		root := firstName.FindString(p.source)
		return p.tag == "print" && root != "" && (root == name || vars.get(root) == nil)
	})
}
