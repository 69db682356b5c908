package ingest

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/celltype"
)

func isList(v evidence.Value) bool   { return !v.IsText() && strings.HasPrefix(v.String(), "[") }
func isObject(v evidence.Value) bool { return !v.IsText() && strings.HasPrefix(v.String(), "{") }

var (
	pythonList = regexp.MustCompile(`^\[\s*(\{\s*)?'(?s:.*)\]$`)
	jsonStart  = regexp.MustCompile(`^(\[\s*["{]|\{\s*")`)

	errPythonList = errors.New(`the list starts as Python prints one, but is cut short or holds more than plain values: write it as JSON, as in ["a", "b"]`)
)

// unpack is structured for a field that takes lists: text that sets out to be
// a list or an object, and fails, is refused and not taken for one long member.
func unpack(v evidence.Value) (evidence.Value, error) {
	v = celltype.Unpacked(v)
	if !celltype.IsBracketed(v) {
		return v, nil
	}
	text := strings.TrimSpace(v.String())
	if pythonList.MatchString(text) {
		return v, errPythonList
	}
	if jsonStart.MatchString(text) {
		_, err := celltype.ParseJSON(text)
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
		return celltype.SplitList(v.String()), nil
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
	number, err := celltype.Number(v.String())
	return celltype.Float(number), err
}

// parseAmount reads a number that cannot be negative. It returns nil for NaN.
func parseAmount(v evidence.Value) (*float64, error) {
	const largest = 1e12 // keeps durations and microunits within 64 bits
	if celltype.IsMissing(v.String()) {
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
	v = celltype.Unpacked(v)
	if !isObject(v) {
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
