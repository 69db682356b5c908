package celltype

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/evidence"
)

var (
	decimalComma = regexp.MustCompile(`^[-+]?\d+,\d+$`)
	// MaybeThousands matches what could be a whole number with its thousands marked.
	MaybeThousands = regexp.MustCompile(`^[-+]?[1-9]\d{0,2},\d{3}$`)
)

// IsMissing reports whether v is nothing, or how a data frame spells nothing.
func IsMissing(v any) bool {
	switch v := v.(type) {
	case string:
		v = strings.TrimSpace(v)
		return v == "" || strings.EqualFold(v, "nan") || strings.EqualFold(v, "null") || strings.EqualFold(v, "n/a") ||
			v == "None" || v == "NA" || v == "#N/A"
	case float64:
		return math.IsNaN(v)
	default:
		return v == nil
	}
}

// Number returns an int64 or a float64.
func Number(v any) (any, error) {
	switch v := v.(type) {
	case int:
		return int64(v), nil
	case int64, float64:
		return v, nil
	case string:
		text := strings.TrimSpace(v)
		if whole, err := strconv.ParseInt(text, 10, 64); err == nil {
			return whole, nil
		}
		if strings.Contains(text, ",") && decimalComma.MatchString(text) {
			if MaybeThousands.MatchString(text) {
				return nil, fmt.Errorf("the comma in %q could mark thousands or decimals: remove it, or write a decimal point", text)
			}
			text = strings.Replace(text, ",", ".", 1)
		}
		if number, err := strconv.ParseFloat(text, 64); err == nil && !math.IsNaN(number) && !math.IsInf(number, 0) {
			return number, nil
		}
	}
	return nil, fmt.Errorf("%.60q is not a number: write digits and a decimal point only", Text(v))
}

// Float converts what [Number] returns.
func Float(number any) float64 {
	if whole, ok := number.(int64); ok {
		return float64(whole)
	}
	fraction, _ := number.(float64)
	return fraction
}

// Text returns text as it is, and any other value as JSON.
func Text(v any) string {
	if text, ok := v.(string); ok {
		return text
	}
	value, _ := evidence.ValueOf(v) // only NaN has no JSON, and it is missing
	return value.String()
}

// Truth reads what a verdict cell may hold. An empty cell is false.
func Truth(v any) (bool, error) {
	if truth, ok := v.(bool); ok || IsMissing(v) {
		return truth, nil
	}
	if outcome, err := evidence.ParseOutcome(Text(v)); err == nil && outcome.Decided() {
		return outcome == evidence.Pass, nil
	}
	return false, fmt.Errorf("%.60q is not true or false: compare it with something", Text(v))
}

// SpellsTruth reports whether v is text that a spreadsheet rewrites as TRUE or FALSE.
func SpellsTruth(v any) bool {
	text, _ := v.(string)
	return strings.EqualFold(text, "true") || strings.EqualFold(text, "false")
}

// SplitList reads a list that is typed into a cell with commas.
func SplitList(text string) []string {
	var list []string
	for part := range strings.SplitSeq(text, ",") {
		part = strings.TrimSpace(part)
		if part != "" {
			list = append(list, part)
		}
	}
	return list
}
