package loose

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/text/celltype"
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
	"loose truth": func(v ...any) (any, error) { return celltype.Truth(v[0]) },
	"loose text":  func(v ...any) (any, error) { return celltype.Text(v[0]), nil },
	"loose number": func(v ...any) (any, error) {
		if celltype.IsMissing(v[0]) {
			return math.NaN(), nil // which is neither less nor more than anything
		}
		return celltype.Number(v[0])
	},
	"loose present": func(v ...any) (any, error) {
		if celltype.IsMissing(v[0]) {
			v[0] = nil
		}
		return v[0], nil
	},
}

// compareNumbers keeps all the digits of whole numbers.
func compareNumbers(a, b any) (int, error) {
	x, err := celltype.Number(a)
	if err != nil {
		return 0, err
	}
	y, err := celltype.Number(b)
	if err != nil {
		return 0, err
	}
	i, xWhole := x.(int64)
	j, yWhole := y.(int64)
	if xWhole && yWhole {
		return cmp.Compare(i, j), nil
	}
	return cmp.Compare(celltype.Float(x), celltype.Float(y)), nil
}

func is[T any](v any) bool {
	_, ok := v.(T)
	return ok
}

func isNumber(v any) bool { return is[int](v) || is[int64](v) || is[float64](v) }

func equal(a, b any) bool {
	switch {
	case is[string](a) && is[string](b):
		return a == b || celltype.SpellsTruth(a) && strings.EqualFold(celltype.Text(a), celltype.Text(b))
	case celltype.IsMissing(a) || celltype.IsMissing(b):
		return celltype.IsMissing(a) && celltype.IsMissing(b)
	case is[bool](a) || is[bool](b) || celltype.SpellsTruth(a) || celltype.SpellsTruth(b):
		x, errX := celltype.Truth(a)
		y, errY := celltype.Truth(b)
		return errX == nil && errY == nil && x == y
	case isNumber(a) || isNumber(b):
		order, err := compareNumbers(a, b)
		return err == nil && order == 0
	default:
		return celltype.Text(a) == celltype.Text(b)
	}
}

// ordering returns an operator that is true for the given results of a
// comparison. Nothing is less or more than an empty cell.
func ordering(wanted ...int) func(...any) (any, error) {
	return func(v ...any) (any, error) {
		a, b := v[0], v[1]
		if celltype.IsMissing(a) || celltype.IsMissing(b) {
			return false, nil
		}
		order, err := compareNumbers(a, b)
		if err != nil && is[string](a) && is[string](b) {
			order, err = strings.Compare(celltype.Text(a), celltype.Text(b)), nil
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
		return isIn(member, celltype.SplitList(collection))
	case map[string]any:
		_, found := collection[celltype.Text(member)]
		return found, nil
	default:
		return false, fmt.Errorf("in needs a list, not %.60s", celltype.Text(collection))
	}
}

// plus adds two numbers, and joins anything else as text.
func plus(a, b any) any {
	x, errX := celltype.Number(a)
	y, errY := celltype.Number(b)
	if errX != nil || errY != nil {
		if celltype.IsMissing(a) && isNumber(b) || isNumber(a) && b == nil {
			return math.NaN()
		}
		return celltype.Text(a) + celltype.Text(b)
	}
	i, xWhole := x.(int64)
	j, yWhole := y.(int64)
	if xWhole && yWhole {
		return i + j
	}
	return celltype.Float(x) + celltype.Float(y)
}
