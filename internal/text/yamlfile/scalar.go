package yamlfile

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

var (
	plainTags = []string{"!!str", "!!int", "!!float", "!!bool", "!!null", "!!map", "!!seq"}

	jsonNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$`)
	// bareFraction is a number such as .5, which JSON spells with a zero.
	bareFraction = regexp.MustCompile(`^-?\.\d+$`)
	typedNumber  = regexp.MustCompile(`^[-+]?(\d[\d_]*\.?\d*|\.\d+)([eE][-+]?\d+)?$`)
)

// isPlain reports whether a scalar was written with nothing to mark it as text.
func isPlain(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && (node.Style == 0 || node.Style&yaml.TaggedStyle != 0 && node.Tag != "!!str")
}

func isNull(node *yaml.Node) bool {
	return isPlain(node) && (node.Value == "" || node.Value == "~" || node.Value == "null" || node.Value == "Null" || node.Value == "NULL")
}

// isTemplate recognises an unquoted {{name}}, which YAML reads as a key made of keys.
func isTemplate(node *yaml.Node) bool {
	return node.Kind == yaml.MappingNode && len(node.Content) > 0 && node.Content[0].Kind == yaml.MappingNode
}

func isLiteral(node *yaml.Node) bool {
	_, ok := literal(node, formAny)
	return ok
}

// literal returns the JSON for a scalar that is a truth value or a number of
// the given form. Where any value will do, only unmistakable ones count, so
// that 007, 1_000, no and dates stay text.
func literal(node *yaml.Node, f form) (string, bool) {
	if !isPlain(node) {
		return "", false
	}
	text := node.Value
	switch f {
	case formAny:
		switch {
		case text == "true" || text == "True" || text == "TRUE" || text == "false" || text == "False" || text == "FALSE":
			return strings.ToLower(text), true
		case bareFraction.MatchString(text):
			return strings.Replace(text, ".", "0.", 1), true
		case jsonNumber.MatchString(text):
			_, err := strconv.ParseFloat(text, 64) // a hash such as 12e999 is not a number
			return text, err == nil
		}
	case formBool:
		switch strings.ToLower(text) {
		case "true", "yes", "on":
			return "true", true
		case "false", "no", "off":
			return "false", true
		}
	case formWhole, formNumber:
		return number(text, f == formWhole)
	default:
	}
	return "", false
}

func number(text string, whole bool) (string, bool) {
	if !typedNumber.MatchString(text) {
		return "", false
	}
	text = strings.ReplaceAll(text, "_", "")
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return strconv.FormatInt(n, 10), true
	}
	n, err := strconv.ParseFloat(text, 64)
	if err != nil || whole && (n != math.Trunc(n) || math.Abs(n) > 1<<53) {
		return "", false
	}
	return strconv.FormatFloat(n, 'f', -1, 64), true
}

// describe says in a user's words what a node is.
func describe(node *yaml.Node) string {
	switch {
	case node.Kind == yaml.MappingNode:
		return "keys with values"
	case node.Kind == yaml.SequenceNode:
		return "a list"
	case isLiteral(node):
		return shorten(node.Value)
	default:
		return fmt.Sprintf("the text %q", shorten(node.Value))
	}
}

func shorten(text string) string {
	if short := fmt.Sprintf("%.60s", text); short != text {
		return short + "..."
	}
	return text
}
