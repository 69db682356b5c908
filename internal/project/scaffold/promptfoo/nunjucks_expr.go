package promptfoo

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"
	"github.com/go-json-experiment/json/jsontext"
)

var (
	variablePath = regexp.MustCompile(`^[\pL_][\pL\d_]*(\.[\pL_][\pL\d_]*)*$`)
	// filterCall matches a filter, or quoted text so that a bar inside it is passed over.
	filterCall   = regexp.MustCompile(`"[^"]*"|'[^']*'|\|\s*(\w+)\s*(\(\s*\)|\()?`)
	errNoSuchUse = errors.New("this use of Nunjucks is not converted")
)

// filterPrefix marks a filter that has been written as a method.
const filterPrefix = "filter_"

// evaluate gives a Nunjucks expression the value that JavaScript would. The expr
// language has nearly the same grammar, so its parser is used.
func evaluate(source string, vars *node) (*node, error) {
	// A filter binds as tightly as a method does.
	asMethods := filterCall.ReplaceAllStringFunc(source, func(match string) string {
		parts := filterCall.FindStringSubmatch(match)
		if parts[1] == "" {
			return match
		}
		return "." + filterPrefix + parts[1] + cmp.Or(parts[2], "()")
	})
	tree, err := parser.Parse(asMethods)
	if err != nil {
		return nil, fmt.Errorf("%.60q: %w", source, errNoSuchUse)
	}
	value, err := evaluateTree(tree.Node, vars)
	if err != nil {
		return nil, fmt.Errorf("%.60q: %w", source, err)
	}
	return value, nil
}

func evaluateTree(tree ast.Node, vars *node) (*node, error) {
	switch tree := tree.(type) {
	case *ast.StringNode:
		return textNode(Place{}, tree.Value), nil
	case *ast.IntegerNode:
		return numberNode(Place{}, float64(tree.Value)), nil
	case *ast.BoolNode:
		return boolNode(tree.Value), nil
	case *ast.IdentifierNode:
		if slices.Contains([]string{"env", "_conversation"}, tree.Value) && vars.get(tree.Value) == nil {
			return nil, errors.New("its value is known only during a run: give it as a variable of the case")
		}
		return vars.get(tree.Value), nil
	case *ast.MemberNode:
		operands, err := evaluateEach(vars, tree.Node, tree.Property)
		if err != nil {
			return nil, err
		}
		return member(operands[0], operands[1]), nil
	case *ast.UnaryNode:
		value, err := evaluateTree(tree.Node, vars)
		if _, onComparison := tree.Node.(*ast.BinaryNode); tree.Operator == "not" && !onComparison {
			return boolNode(!value.truthy()), err
		}
	case *ast.BinaryNode:
		return evaluateBinary(tree, vars)
	case *ast.CallNode:
		if method, ok := tree.Callee.(*ast.MemberNode); ok {
			operands, err := evaluateEach(vars, append([]ast.Node{method.Property, method.Node}, tree.Arguments...)...)
			if err != nil {
				return nil, err
			}
			if name, ok := strings.CutPrefix(operands[0].String(), filterPrefix); ok {
				return applyFilter(name, operands[1], operands[2:])
			}
		}
	}
	return nil, errNoSuchUse
}

func evaluateEach(vars *node, trees ...ast.Node) (values []*node, err error) {
	for _, tree := range trees {
		value, err := evaluateTree(tree, vars)
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, nil
}

func evaluateBinary(tree *ast.BinaryNode, vars *node) (*node, error) {
	operands, err := evaluateEach(vars, tree.Left, tree.Right)
	if err != nil {
		return nil, err
	}
	left, right := operands[0], operands[1]
	if tree.Operator == "and" || tree.Operator == "or" {
		if left.truthy() == (tree.Operator == "or") {
			return left, nil
		}
		return right, nil
	}
	// Nunjucks reads "not a == b" as the opposite of the whole comparison, and expr does not.
	_, negated := tree.Left.(*ast.UnaryNode)
	var order int
	switch {
	case negated:
		return nil, errNoSuchUse
	case left == nil || right == nil:
		if tree.Operator != "==" && tree.Operator != "!=" {
			return nil, errNoSuchUse
		}
		return boolNode((left == right) == (tree.Operator == "==")), nil
	case left.kind == right.kind && (left.kind == kindText || left.kind == kindBool):
		order = strings.Compare(left.text, right.text)
	case left.number() != nil && right.number() != nil:
		order = cmp.Compare(*left.number(), *right.number())
	default:
		return nil, errNoSuchUse
	}
	holds, known := map[string]bool{"==": order == 0, "!=": order != 0, "<": order < 0, "<=": order <= 0, ">": order > 0, ">=": order >= 0}[tree.Operator]
	if !known {
		return nil, errNoSuchUse
	}
	return boolNode(holds), nil
}

func member(of, key *node) *node {
	switch index := key.number(); {
	case of == nil || of.is(kindObject):
		return of.get(key.String())
	case key.String() == "length":
		return length(of)
	case of.is(kindList) && index != nil && *index >= 0 && *index < float64(len(of.items)):
		return of.items[int(*index)]
	}
	return nil
}

func length(of *node) *node {
	if of.is(kindList) || of.is(kindObject) {
		return numberNode(Place{}, float64(len(of.items)))
	}
	return numberNode(Place{}, float64(len(utf16.Encode([]rune(of.String())))))
}

func applyFilter(name string, value *node, arguments []*node) (*node, error) {
	first := append(arguments, nil)[0]
	text := func(s string) (*node, error) { return textNode(Place{}, s), nil }
	switch {
	case name == "safe" || name == "string":
		return text(value.String())
	case name == "trim":
		return text(strings.TrimSpace(value.String()))
	case name == "upper":
		return text(strings.ToUpper(value.String()))
	case name == "lower":
		return text(strings.ToLower(value.String()))
	case name == "length":
		return length(value), nil
	case name == "replace" && len(arguments) == 2:
		return text(strings.ReplaceAll(value.String(), first.String(), arguments[1].String()))
	case name == "join" && value.is(kindList) && len(arguments) < 2:
		return text(value.join(first.String()))
	case name == "default" || name == "d":
		if value == nil || len(arguments) > 1 && arguments[1].truthy() && !value.truthy() {
			return first, nil
		}
		return value, nil
	case name == "dump" && value == nil:
		return text("")
	case name == "dump" && first == nil:
		return text(value.json())
	case name == "dump" && first.String() == "2":
		return text(value.json(jsontext.WithIndent("  ")))
	case name == "load" && parseJSON(value) != nil:
		return parseJSON(value), nil
	}
	return nil, fmt.Errorf("the filter %s is not converted", name)
}
