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
	// everyScript matches the classes that JavaScript keeps to ASCII.
	everyScript      = regexp.MustCompile(`\\[wWdDbB]`)
	plainPunctuation = regexp.MustCompile(`['" -]`)
	bracketed        = regexp.MustCompile(`\[[^]]*\]`)
)

const findsVariants = "a plain quote, space or hyphen in the text to look for also finds its typographic variants, so can't finds can’t"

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
		return c.regexOf(a)
	case "is-json", "contains-json":
		return c.jsonCheckOf(a)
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
	if plainPunctuation.MatchString(strings.Join(needles, "")) {
		c.changed(a.at, findsVariants)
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

func (c *converter) regexOf(a assertion) (judge.Inline, error) {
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
	if everyScript.MatchString(source) {
		c.changed(a.at, `\w, \d and \b in a pattern cover every script, so \w finds é: for ASCII alone write [A-Za-z0-9_] or [0-9]`)
	}
	if plainPunctuation.MatchString(bracketed.ReplaceAllString(source, "")) {
		c.changed(a.at, findsVariants)
	}
	if strings.ContainsAny(source, "^$") {
		return judge.Inline{Expr: new("output matches " + strconv.Quote(source))}, nil
	}
	return check, nil
}

func (c *converter) jsonCheckOf(a assertion) (check judge.Inline, err error) {
	schema, err := schemaOf(a)
	switch {
	case err != nil:
		return check, err
	case a.kind == "contains-json":
		c.changed(a.at, "contains_json wants a valid JSON object with a key, where promptfoo also takes {}, {id} and an object that is cut off")
		check.ContainsJSON = valueOf(cmp.Or(schema, boolNode(true)))
	case schema == nil:
		check.IsJSON = new(true)
	default:
		check.JSONSchema = valueOf(schema)
	}
	if err := (judge.Spec{Inline: check}).Validate(); err != nil {
		return check, fmt.Errorf("its schema is refused: %w", err)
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
