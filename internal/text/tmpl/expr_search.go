package tmpl

import (
	"fmt"

	"github.com/expr-lang/expr/ast"
	"golang.org/x/text/unicode/norm"

	"github.com/assay-eval/assay/internal/text/tmpl/pattern"
)

var searches = map[string]func(text, needle string) bool{
	"contains": pattern.Contains, "startsWith": pattern.HasPrefix, "endsWith": pattern.HasSuffix,
}

// wideSearch has the operators that look for text find its typographic variants, as checks do.
type wideSearch struct{}

// Visit implements [ast.Visitor].
func (wideSearch) Visit(node *ast.Node) {
	operation, ok := (*node).(*ast.BinaryNode)
	if !ok || searches[operation.Operator] == nil {
		return
	}
	search := func(left, right any) (bool, error) {
		if left == nil || right == nil {
			return false, nil
		}
		text, leftIsText := left.(string)
		needle, rightIsText := right.(string)
		if !leftIsText || !rightIsText {
			return false, fmt.Errorf("%s takes text, not %.60s and %.60s", operation.Operator, asJSON(left), asJSON(right))
		}
		return searches[operation.Operator](norm.NFC.String(text), norm.NFC.String(needle)), nil
	}
	ast.Patch(node, &ast.CallNode{Callee: &ast.ConstantNode{Value: search}, Arguments: []ast.Node{operation.Left, operation.Right}})
}
