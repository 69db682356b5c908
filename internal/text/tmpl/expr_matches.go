package tmpl

import (
	"fmt"

	"github.com/expr-lang/expr/ast"

	"github.com/assay-eval/assay/internal/text/tmpl/pattern"
)

// wideMatches gives the operator matches the meaning that a pattern has in a check.
type wideMatches struct{}

// Visit implements [ast.Visitor].
func (wideMatches) Visit(node *ast.Node) {
	operation, ok := (*node).(*ast.BinaryNode)
	if !ok || operation.Operator != "matches" {
		return
	}
	source, ok := operation.Right.(*ast.StringNode)
	if !ok {
		return
	}
	compiled, err := pattern.Compile(source.Value)
	if err != nil {
		return // the compiler reports it, with its place
	}
	matches := func(value any) (bool, error) {
		text, isText := value.(string)
		if !isText && value != nil {
			return false, fmt.Errorf("matches takes text, not %.60s", asJSON(value))
		}
		return isText && compiled.MatchString(text), nil
	}
	ast.Patch(node, &ast.CallNode{Callee: &ast.ConstantNode{Value: matches}, Arguments: []ast.Node{operation.Left}})
}
