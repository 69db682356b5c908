package ingest

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/tabular"
	"github.com/assay-eval/assay/internal/text/tmpl/loose"
)

// firstByte returns the first byte of text after any white space, or 0. Most
// text need not be unescaped for that.
func firstByte(text evidence.Value) byte {
	if b := text.JSON()[1]; b > ' ' && b < utf8.RuneSelf && b != '\\' && b != '"' {
		return b
	}
	if trimmed := strings.TrimSpace(text.String()); trimmed != "" {
		return trimmed[0]
	}
	return 0
}

// isEmpty reports whether the value is absent or blank.
func isEmpty(v evidence.Value) bool { return v.IsZero() || v.IsText() && firstByte(v) == 0 }

// isBracketed reports whether v is text that starts as a list or an object does.
func isBracketed(v evidence.Value) bool {
	return v.IsText() && (firstByte(v) == '[' || firstByte(v) == '{')
}

func isList(v evidence.Value) bool   { return !v.IsText() && strings.HasPrefix(v.String(), "[") }
func isObject(v evidence.Value) bool { return !v.IsText() && strings.HasPrefix(v.String(), "{") }

// structured returns the list or object that text spells in JSON, and any
// other value as it is.
func structured(v evidence.Value) evidence.Value {
	if isBracketed(v) {
		if parsed, err := tabular.ParseJSON(v.String()); err == nil {
			return parsed
		}
	}
	return v
}

// scientific is how a spreadsheet writes a small or a large number.
var scientific = regexp.MustCompile(`^-?\d(\.\d+)?[eE][-+]\d\d$`)

// typed gives a text cell the type that it spells. A number that would not be
// written back with the same digits, such as 007 or 1.10, stays text.
func typed(cell evidence.Value, commaForPoint bool) evidence.Value {
	const longestNumber = 32
	if len(cell.JSON()) > longestNumber {
		return structured(cell)
	}
	text := cell.String()
	if commaForPoint && !loose.MaybeThousands.MatchString(text) {
		text = strings.Replace(text, ",", ".", 1)
	}
	if loose.SpellsTruth(text) {
		text = strings.ToLower(text)
	} else if text == "" || strings.Trim(text, "0123456789.-+eE") != "" {
		return structured(cell)
	}
	if parsed, err := evidence.ParseValue([]byte(text)); err == nil && (parsed.String() == text || scientific.MatchString(text)) {
		return parsed
	}
	return cell
}

var (
	pythonList = regexp.MustCompile(`^\[\s*(\{\s*)?'(?s:.*)\]$`)
	jsonStart  = regexp.MustCompile(`^(\[\s*["{]|\{\s*")`)

	errPythonList = errors.New(`the list is written as Python prints it: write it as JSON, as in ["a", "b"] (in pandas, map the column through json.dumps)`)
)

// unpack is structured for a field that takes lists: text that sets out to be
// a list or an object, and fails, is refused and not taken for one long member.
func unpack(v evidence.Value) (evidence.Value, error) {
	if v = structured(v); !isBracketed(v) {
		return v, nil
	}
	text := strings.TrimSpace(v.String())
	if pythonList.MatchString(text) {
		return v, errPythonList
	}
	if jsonStart.MatchString(text) {
		_, err := tabular.ParseJSON(text)
		return v, fmt.Errorf("the text starts as JSON, but cannot be read: %w", err)
	}
	return v, nil
}

// members returns a list's members, or any other value as a list of one.
func members(v evidence.Value) ([]evidence.Value, error) {
	v, err := unpack(v)
	if err != nil || !isList(v) {
		return []evidence.Value{v}, err
	}
	var list []evidence.Value
	err = json.Unmarshal(v.JSON(), &list)
	return list, err
}

func parseName(v evidence.Value) (string, error) {
	if isList(v) || isObject(v) {
		return "", fmt.Errorf("%.60s is not a name: use text or a number", v)
	}
	return strings.TrimSpace(v.String()), nil
}

// parseNames reads a list of names, or text with commas between them.
func parseNames(v evidence.Value) ([]string, error) {
	v, err := unpack(v)
	if err != nil {
		return nil, err
	}
	if v.IsText() {
		return loose.SplitList(v.String()), nil
	}
	return parseTexts(v)
}

// parseTexts reads a list of names, or a single one.
func parseTexts(v evidence.Value) ([]string, error) {
	list, err := members(v)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, member := range list {
		name, err := parseName(member)
		if err != nil {
			return nil, err
		}
		if name != "" {
			names = append(names, name)
		}
	}
	return names, nil
}

func parseFloat(v evidence.Value) (float64, error) {
	number, err := loose.Number(v.String())
	return loose.Float(number), err
}

// parseAmount reads a number that cannot be negative. It returns nil for NaN.
func parseAmount(v evidence.Value) (*float64, error) {
	const largest = 1e12 // keeps durations and microunits within 64 bits
	if loose.IsMissing(v.String()) {
		return nil, nil //nolint:nilnil // an amount may be unknown
	}
	amount, err := parseFloat(v)
	if err == nil && (amount < 0 || amount > largest) {
		err = fmt.Errorf("%s is out of range: write a number from 0 to 10^12, or leave it empty", v)
	}
	return &amount, err
}

func parseRelevant(v evidence.Value) (map[string]float64, error) {
	grades := make(map[string]float64)
	if v = structured(v); !isObject(v) {
		ids, err := parseNames(v)
		for _, id := range ids {
			grades[id] = 1
		}
		return grades, err
	}
	var written map[string]evidence.Value
	if err := json.Unmarshal(v.JSON(), &written); err != nil {
		return nil, err
	}
	for id, value := range written {
		grade, err := parseFloat(value)
		if err != nil {
			return nil, fmt.Errorf("the grade of %q: %w", id, err)
		}
		grades[id] = grade
	}
	return grades, nil
}
