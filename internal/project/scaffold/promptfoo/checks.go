package promptfoo

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/internal/adapter/judge"
)

var (
	errNoValue = errors.New("it has no value of the right kind")
	// javaScriptOnly matches what RE2 would accept in a pattern, but read in another way.
	javaScriptOnly = regexp.MustCompile(`\\[pPAzQEC]|\(\?[a-zA-Z-]|\[\[:|\[\^?\]|\{\{`)
)

// checkOf returns the check that an assertion is, apart from its not-. Those of assay that trim
// the output are used only where that cannot matter, since promptfoo trims nothing.
func (c *converter) checkOf(a assertion, each *testCase) (check judge.Inline, err error) {
	text := a.value.String()
	switch a.kind {
	case "equals":
		if a.value == nil {
			return check, errNoValue
		}
		if a.value.is(kindList) || a.value.is(kindObject) {
			return check, errNeedsBridge
		}
		check.Expr = new("output == " + strconv.Quote(text))
	case "starts-with":
		if text == "" {
			return check, errNoValue
		}
		check.Expr = new("hasPrefix(output, " + strconv.Quote(text) + ")")
	case "contains", "icontains", "contains-any", "icontains-any", "contains-all", "icontains-all":
		return c.containsOf(a)
	case "regex":
		return regexOf(a)
	case "is-json":
		schema, err := schemaOf(a)
		if schema == nil {
			return judge.Inline{IsJSON: new(true)}, err
		}
		check.JSONSchema = valueOf(schema)
		if err := (judge.Spec{Inline: check}).Validate(); err != nil {
			return check, fmt.Errorf("its schema is refused: %w", err)
		}
	case "latency", "cost":
		if a.threshold == nil {
			return check, errors.New("it has no threshold")
		}
		if a.kind == "cost" {
			return judge.Inline{MaxCost: a.threshold}, nil
		}
		check.MaxLatency = a.threshold
	case "levenshtein":
		c.changed(a.at, "edit_distance passes over spaces at both ends of the output")
		check.EditDistance = &judge.EditDistance{To: judge.Texts{Value: valueOf(asText(text))}, Max: new(int(*cmp.Or(a.threshold, new(5.0))))}
	case "similar", "similar:cosine":
		name, err := c.grader(a.at, each.test, "embedding")
		check.Similar = &judge.Similar{SimilarKeys: judge.SimilarKeys{To: judge.Texts{Value: valueOf(a.value)}, Min: cmp.Or(a.threshold, new(0.75)), Model: name}}
		return check, err
	default:
		return check, errNeedsBridge
	}
	return check, nil
}

// needlesOf returns the texts that an assertion of the contains family looks for.
func needlesOf(a assertion) (needles []string, err error) {
	isList := strings.Contains(a.kind, "-")
	switch {
	case a.value.String() == "" || a.value.is(kindObject) || a.value.is(kindList) && !isList:
		return nil, errNoValue
	case isList && !a.value.is(kindList):
		return splitCommas(a.value.text)
	}
	for _, item := range a.value.list() {
		needles = append(needles, item.String())
	}
	return needles, nil
}

func (c *converter) containsOf(a assertion) (judge.Inline, error) {
	needles, err := needlesOf(a)
	if err != nil || len(needles) == 0 {
		return judge.Inline{}, errNoValue
	}
	if hasTags(strings.Join(needles, " ")) {
		return judge.Inline{}, errNeedsBridge
	}
	if strings.ContainsAny(strings.Join(needles, ""), `'" -`) {
		c.changed(a.at, "a plain quote, space or hyphen in the text to look for also finds its typographic variants, so can't finds can’t")
	}
	wanted := &judge.Needles{One: valueOf(needles[0])}
	if strings.HasSuffix(a.kind, "-any") {
		wanted = &judge.Needles{NeedleLists: judge.NeedleLists{Any: judge.Texts{Value: valueOf(needles)}}}
	} else if strings.HasSuffix(a.kind, "-all") {
		wanted = &judge.Needles{NeedleLists: judge.NeedleLists{All: judge.Texts{Value: valueOf(needles)}}}
	}
	if strings.HasPrefix(a.kind, "i") {
		return judge.Inline{IContains: wanted}, nil
	}
	return judge.Inline{Contains: wanted}, nil
}

var leadingFlags = regexp.MustCompile(`^\(\?[a-z]+\)`)

func regexOf(a assertion) (judge.Inline, error) {
	source := a.value.String()
	switch {
	case !a.value.is(kindText) || source == "":
		return judge.Inline{}, errNoValue
	case leadingFlags.MatchString(source):
		return judge.Inline{}, errors.New("JavaScript has no flags in a pattern, so promptfoo fails every output: assay's regex takes it as it was meant")
	case javaScriptOnly.MatchString(source):
		return judge.Inline{}, errNeedsBridge
	}
	check := judge.Inline{Regex: &source}
	if (judge.Spec{Inline: check}).Validate() != nil {
		return check, errNeedsBridge
	}
	if strings.ContainsAny(source, "^$") {
		return judge.Inline{Expr: new("output matches " + strconv.Quote(source))}, nil
	}
	return check, nil
}

// schemaOf returns an assertion's JSON Schema, or nil if it has none.
func schemaOf(a assertion) (*node, error) {
	switch {
	case !a.value.truthy():
		return nil, nil
	case a.value.is(kindText):
		return parseYAML(a.at.File, a.value.text)
	}
	return a.value, nil
}

// asText keeps text that is written into a Mustache template from being read as a tag.
func asText(text string) string {
	return strings.NewReplacer("{{", "{ {", "{%", "{%{{!}}", "{#", "{#{{!}}").Replace(text)
}

// requirements word each assertion that a model judges, given its value.
var requirements = map[string]string{
	"llm-rubric":              "%s",
	"model-graded-closedqa":   "%s",
	"g-eval":                  "%s",
	"factuality":              factual,
	"model-graded-factuality": factual,
	"answer-relevance":        "The answer addresses what was asked.%.0s",
	"context-faithfulness":    "The answer's claims are supported by the input's context.%.0s",
	"context-relevance":       "The input's context is relevant to its query, whatever the answer is.%.0s",
	"context-recall":          "The input's context holds the facts of this text, whatever the answer is: %s",
}

const factual = "The answer does not disagree on any fact with this expert's answer, though it may say more or less: %s"

// rubricOf returns a judge that asks a model.
func (c *converter) rubricOf(a assertion, each *testCase) (judge.Inline, error) {
	if cmp.Or(a.at.get("rubricPrompt"), each.test.get("options", "rubricPrompt")) != nil {
		return judge.Inline{}, errors.New("its rubricPrompt asks for promptfoo's form of reply: make it a model judge's template")
	}
	value := a.value.String()
	if a.value.is(kindObject) {
		value = a.value.json()
	} else if a.value.is(kindList) {
		value = a.value.join("\n")
	}
	if strings.TrimSpace(value) == "" && strings.HasSuffix(requirements[a.kind], "%s") {
		return judge.Inline{}, errNoValue
	}
	text := fmt.Sprintf(requirements[a.kind], strings.TrimSpace(value))
	for _, transform := range a.transforms {
		picked := memberPath.FindStringSubmatch(strings.TrimSpace(transform.String()))
		if picked == nil || len(a.transforms) > 1 {
			return judge.Inline{}, errors.New("a model cannot be shown the result of its transform")
		}
		c.changed(transform, "the model is shown the whole output, and told which part to judge")
		text += "\nJudge only this part of the JSON answer: $" + picked[2]
	}
	threshold := a.threshold
	if a.kind == "g-eval" {
		threshold = cmp.Or(threshold, new(0.7))
	}
	if threshold != nil {
		c.changed(a.at, "a model gives a verdict and no score, so it is told the threshold in words")
		text += fmt.Sprintf("\nIt is met if the answer deserves at least %v on a scale from 0 to 1.", *threshold)
	}
	name, err := c.grader(a.at, each.test, "text")
	if err != nil {
		return judge.Inline{}, err
	}
	c.changed(a.at, "%s is asked in assay's own prompt, which also shows the case's variables, so a model may judge a close case otherwise", a.kind)
	c.run.RubricModel = cmp.Or(c.run.RubricModel, name)
	if name == c.run.RubricModel {
		return judge.Inline{Rubric: new(asText(text))}, nil
	}
	return judge.Inline{ModelSpec: judge.ModelSpec{Model: name, Template: "{{material}}\n\nDoes the answer meet this requirement? " + asText(text)}}, nil
}
