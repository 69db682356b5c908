package loose

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/evidence"
)

// functions stand in for an expression's operators. Each reads text as a
// number or a truth value where the operator or the other operand calls for one.
var functions = map[string]func(operands ...any) (any, error){
	"loose ==":    func(v ...any) (any, error) { return equal(v[0], v[1]), nil },
	"loose !=":    func(v ...any) (any, error) { return !equal(v[0], v[1]), nil },
	"loose <":     ordering(-1),
	"loose <=":    ordering(-1, 0),
	"loose >":     ordering(1),
	"loose >=":    ordering(0, 1),
	"loose in":    func(v ...any) (any, error) { return isIn(v[0], v[1]) },
	"loose +":     func(v ...any) (any, error) { return plus(v[0], v[1]), nil },
	"loose truth": func(v ...any) (any, error) { return Truth(v[0]) },
	"loose text":  func(v ...any) (any, error) { return toText(v[0]), nil },
	"loose number": func(v ...any) (any, error) {
		if IsMissing(v[0]) {
			return math.NaN(), nil // which is neither less nor more than anything
		}
		return Number(v[0])
	},
	"loose present": func(v ...any) (any, error) {
		if IsMissing(v[0]) {
			v[0] = nil
		}
		return v[0], nil
	},
}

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

var (
	decimalComma = regexp.MustCompile(`^[-+]?\d+,\d+$`)
	// MaybeThousands matches what could be a whole number with its thousands marked.
	MaybeThousands = regexp.MustCompile(`^[-+]?[1-9]\d{0,2},\d{3}$`)
)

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
	return nil, fmt.Errorf("%.60q is not a number: write digits and a decimal point only", toText(v))
}

// Float converts what [Number] returns.
func Float(number any) float64 {
	if whole, ok := number.(int64); ok {
		return float64(whole)
	}
	fraction, _ := number.(float64)
	return fraction
}

// compareNumbers keeps all the digits of whole numbers.
func compareNumbers(a, b any) (int, error) {
	x, err := Number(a)
	if err != nil {
		return 0, err
	}
	y, err := Number(b)
	if err != nil {
		return 0, err
	}
	i, xWhole := x.(int64)
	j, yWhole := y.(int64)
	if xWhole && yWhole {
		return cmp.Compare(i, j), nil
	}
	return cmp.Compare(Float(x), Float(y)), nil
}

func toText(v any) string {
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
	if outcome, err := evidence.ParseOutcome(toText(v)); err == nil && outcome.Decided() {
		return outcome == evidence.Pass, nil
	}
	return false, fmt.Errorf("%.60q is not true or false: compare it with something", toText(v))
}

func is[T any](v any) bool {
	_, ok := v.(T)
	return ok
}

func isNumber(v any) bool { return is[int](v) || is[int64](v) || is[float64](v) }

func equal(a, b any) bool {
	switch {
	case is[string](a) && is[string](b):
		return a == b || SpellsTruth(a) && strings.EqualFold(toText(a), toText(b))
	case IsMissing(a) || IsMissing(b):
		return IsMissing(a) && IsMissing(b)
	case is[bool](a) || is[bool](b) || SpellsTruth(a) || SpellsTruth(b):
		x, errX := Truth(a)
		y, errY := Truth(b)
		return errX == nil && errY == nil && x == y
	case isNumber(a) || isNumber(b):
		order, err := compareNumbers(a, b)
		return err == nil && order == 0
	default:
		return toText(a) == toText(b)
	}
}

// SpellsTruth reports whether v is text that a spreadsheet rewrites as TRUE or FALSE.
func SpellsTruth(v any) bool {
	text, _ := v.(string)
	return strings.EqualFold(text, "true") || strings.EqualFold(text, "false")
}

// ordering returns an operator that is true for the given results of a
// comparison. Nothing is less or more than an empty cell.
func ordering(wanted ...int) func(...any) (any, error) {
	return func(v ...any) (any, error) {
		a, b := v[0], v[1]
		if IsMissing(a) || IsMissing(b) {
			return false, nil
		}
		order, err := compareNumbers(a, b)
		if err != nil && is[string](a) && is[string](b) {
			order, err = strings.Compare(toText(a), toText(b)), nil
		}
		return slices.Contains(wanted, order), err
	}
}

// isIn looks in a list, among an object's keys, or in text as in a cell of tags.
func isIn(member, collection any) (bool, error) {
	isMember := func(element any) bool { return equal(member, element) }
	switch collection := collection.(type) {
	case nil:
		return false, nil
	case []any:
		return slices.ContainsFunc(collection, isMember), nil
	case []int: // a range
		return slices.ContainsFunc(collection, func(element int) bool { return isMember(element) }), nil
	case []string:
		return slices.ContainsFunc(collection, func(element string) bool { return isMember(element) }), nil
	case string:
		return isIn(member, SplitList(collection))
	case map[string]any:
		_, found := collection[toText(member)]
		return found, nil
	default:
		return false, fmt.Errorf("in needs a list, not %.60s", toText(collection))
	}
}

// plus adds two numbers, and joins anything else as text.
func plus(a, b any) any {
	x, errX := Number(a)
	y, errY := Number(b)
	if errX != nil || errY != nil {
		if IsMissing(a) && isNumber(b) || isNumber(a) && b == nil {
			return math.NaN()
		}
		return toText(a) + toText(b)
	}
	i, xWhole := x.(int64)
	j, yWhole := y.(int64)
	if xWhole && yWhole {
		return i + j
	}
	return Float(x) + Float(y)
}

// SplitList reads a list that is typed into a cell with commas.
func SplitList(text string) []string {
	var list []string
	for part := range strings.SplitSeq(text, ",") {
		if part = strings.TrimSpace(part); part != "" {
			list = append(list, part)
		}
	}
	return list
}
