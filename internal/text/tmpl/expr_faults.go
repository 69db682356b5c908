package tmpl

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/tmpl/pattern"
)

var quotedVariable = regexp.MustCompile(`\{\{\s*((\w+)[\w.]*)\s*\}\}`)

// checkLiterals reports quoted text that does not mean what it seems to.
func checkLiterals(root ast.Node) (err error) {
	ast.Find(root, func(node ast.Node) bool {
		if err == nil {
			err = checkLiteral(node)
		}
		return false
	})
	return err
}

func checkLiteral(node ast.Node) error {
	switch n := node.(type) {
	case *ast.StringNode:
		if found := quotedVariable.FindStringSubmatch(n.Value); found != nil && evidence.FieldNamed(found[2]) != 0 {
			return fmt.Errorf("%s is not filled in here: write %s, without braces or quotes", found[0], found[1])
		}
	case *ast.BinaryNode:
		if source, ok := n.Right.(*ast.StringNode); ok && n.Operator == "matches" && pattern.CheckQuoting(source.Value) != nil {
			return fmt.Errorf("quoting has changed the pattern to %q: put it between backticks, with single backslashes, and the expression in single quotes", source.Value)
		}
	}
	return nil
}

const inOnText = `"in" looks in a list: to look in text, write it as output contains "word"`

// looksInOutput reports whether "in" is used on the output, which is always text.
func looksInOutput(root ast.Node) bool {
	found := ast.Find(root, func(node ast.Node) bool {
		n, isBinary := node.(*ast.BinaryNode)
		return isBinary && n.Operator == "in" && dottedName(n.Right) == "output"
	})
	return found != nil
}

// Constant returns the answer of a condition that plainly gives the same one
// whatever it reads, such as true, output == output or len(output) >= 0.
func (e *Expr) Constant() (answer, constant bool) {
	if len(e.variables) == 0 && !strings.Contains(e.source, "$env") {
		answer, err := e.Bool(nil)
		return answer, err == nil
	}
	tree, err := parser.Parse(e.source)
	if err != nil {
		return false, false
	}
	return constantOf(tree.Node)
}

func constantOf(node ast.Node) (answer, constant bool) {
	switch n := node.(type) {
	case *ast.BoolNode:
		return n.Value, true
	case *ast.UnaryNode:
		answer, constant = constantOf(n.Node)
		return !answer, constant
	case *ast.BinaryNode:
		switch n.Operator {
		case "||", "or":
			return constantJunction(n, true)
		case "&&", "and":
			return constantJunction(n, false)
		}
		return constantComparison(n)
	}
	return false, false
}

func constantJunction(n *ast.BinaryNode, decisive bool) (answer, constant bool) {
	left, leftKnown := constantOf(n.Left)
	right, rightKnown := constantOf(n.Right)
	if leftKnown && left == decisive || rightKnown && right == decisive {
		return decisive, true
	}
	return !decisive, leftKnown && rightKnown
}

func constantComparison(n *ast.BinaryNode) (answer, constant bool) {
	right := n.Right.String()
	same := n.Left.String() == right
	call, _ := n.Left.(*ast.BuiltinNode)
	countWithZero := call != nil && (call.Name == "len" || call.Name == "count") && right == "0"
	switch n.Operator {
	case "==", "<=":
		return true, same
	case ">=":
		return true, same || countWithZero
	case "!=", ">":
		return false, same
	case "<":
		return false, same || countWithZero
	case "contains", "startsWith", "endsWith":
		return true, same || right == `""`
	}
	return false, false
}
