package promptfoo

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// partsKey is the member of a case's input that holds what was worked out for it.
const partsKey = "_rendered"

var twoSpaces = jsontext.WithIndent("  ")

// translateAll returns a value with each Nunjucks template in it as Mustache. In a
// request, sent is the prompt that the variable "prompt" stands for.
func (c *converter) translateAll(source *node, sent *prompt) (*node, error) {
	var fault error
	translated := source.mapTexts("", func(_ string, text *node) *node {
		template, err := c.translate(text, sent)
		fault = cmp.Or(fault, err)
		return textNode(text.Place, template)
	})
	return translated, fault
}

// translate keeps a template's text and its plain variables. Mustache would give any other
// piece another meaning, so that is worked out now for each case, and kept in its input.
func (c *converter) translate(source *node, sent *prompt) (string, error) {
	pieces, err := parseTemplate(source.text)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	for _, p := range pieces {
		isPrompt := sent != nil && p.tag == "print" && p.source == "prompt"
		switch {
		case p.tag == "" && !hasTags(p.source):
			out.WriteString(p.source)
		case isPrompt && sent.template.is(kindText):
			out.WriteString(sent.template.text)
		case p.tag == "print" && !isPrompt && c.isPlainVariable(p.source, sent != nil):
			out.WriteString("{{input." + p.source + "}}")
		default:
			tag, err := c.workOut(source, fmt.Sprint(p), sent, func(vars *node) (*node, error) {
				text, err := p.render(vars)
				return textNode(source.Place, text), err
			})
			if err != nil {
				return "", err
			}
			out.WriteString(tag)
		}
	}
	return out.String(), nil
}

// isPlainVariable reports whether an expression is a name that both languages print alike for every
// case. In a request it must be text, since a number would be sent as one.
func (c *converter) isPlainVariable(expression string, inRequest bool) bool {
	path := strings.Split(expression, ".")
	return variablePath.MatchString(expression) && !slices.ContainsFunc(c.cases, func(each *testCase) bool {
		value := each.vars.get(path...)
		return !value.is(kindText) && (inRequest || !value.is(kindNumber) && !value.is(kindBool))
	})
}

// workOut stores a value in each case, and returns the tag that names it. Equal keys share one.
func (c *converter) workOut(at *node, key string, sent *prompt, valueFor func(vars *node) (*node, error)) (string, error) {
	if sent != nil {
		key += sent.source.json()
	}
	name, known := c.partNames[key]
	if !known {
		values := make([]*node, len(c.cases))
		for i, each := range c.cases {
			vars, err := requestVars(each, sent)
			if err == nil {
				values[i], err = valueFor(vars)
			}
			if err != nil {
				return "", err
			}
		}
		name = "part" + strconv.Itoa(len(c.partNames)+1)
		c.partNames[key] = name
		for i, each := range c.cases {
			each.parts.set(name, values[i])
		}
		c.changed(at, "conditions, loops, filters and missing variables in templates are worked out now: each case holds the text under input.%s, and a new case needs it too", partsKey)
	}
	return "{{input." + partsKey + "." + name + "}}", nil
}

// requestVars returns a case's variables, with the prompt among them if one is given.
func requestVars(each *testCase, sent *prompt) (*node, error) {
	if sent == nil {
		return each.vars, nil
	}
	text, err := sent.renderFor(each.vars)
	vars := merged(each.vars)
	vars.set("prompt", textNode(sent.at.Place, text))
	return vars, err
}
