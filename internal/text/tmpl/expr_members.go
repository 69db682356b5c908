package tmpl

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"

	"github.com/assay-eval/assay/evidence"
)

// CompileViewExpr is [CompileExpr] for an expression over a view. It also refuses a
// field or a kind that no step or document has, since that would equal nothing.
func CompileViewExpr(source string) (*Expr, error) {
	e, err := CompileExpr(source)
	if err != nil {
		return nil, err
	}
	tree, err := parser.Parse(source)
	if err != nil {
		return nil, exprError(source, err)
	}
	if slices.Contains(e.variables, "output") && looksInOutput(tree.Node) {
		return nil, fmt.Errorf("in the expression %q: %s", source, inOnText)
	}
	checker := memberChecker{declared: map[string]shape{}}
	checker.check(tree.Node, unknownShape)
	if checker.err != nil {
		return nil, exprError(source, checker.err)
	}
	return e, nil
}

// shape is what a part of an expression is known to give.
type shape struct {
	of   string
	list bool
}

var (
	unknownShape  shape
	stepShape     = shape{of: "step"}
	documentShape = shape{of: "document"}
	kindShape     = shape{of: "kind"}

	// fieldsOf lists the keys that stepVars and documentVars give.
	fieldsOf = map[shape][]string{
		stepShape:     {"kind", "name", "text", "arguments", "documents"},
		documentShape: {"id", "text", "score"},
	}
	listsInView = map[string]shape{"steps": stepShape.many(), "history": stepShape.many(), "retrieved": documentShape.many(), "contexts": documentShape.many()}
	stepKinds   = []string{
		string(evidence.StepSystem), string(evidence.StepUser), string(evidence.StepAssistant), string(evidence.StepToolCall),
		string(evidence.StepToolResult), string(evidence.StepRetrieval), string(evidence.StepAttachment), string(evidence.StepError),
	}
)

func (s shape) many() shape { return shape{of: s.of, list: true} }

func (s shape) member() shape {
	if !s.list {
		return unknownShape
	}
	return shape{of: s.of}
}

// memberChecker follows steps and documents through an expression, and keeps the first fault.
type memberChecker struct {
	declared map[string]shape
	err      error
}

// check returns the shape of a node, within a predicate whose member is current.
func (c *memberChecker) check(node ast.Node, current shape) shape {
	switch n := node.(type) {
	case *ast.IdentifierNode:
		if declared, ok := c.declared[n.Value]; ok {
			return declared
		}
		return listsInView[n.Value]
	case *ast.PointerNode:
		if n.Name == "" {
			return current
		}
	case *ast.MemberNode:
		return c.checkMember(n, current)
	case *ast.BuiltinNode:
		return c.checkFunction(n, current)
	case *ast.BinaryNode:
		left, right := c.check(n.Left, current), c.check(n.Right, current)
		if n.Operator == "==" || n.Operator == "!=" || n.Operator == "in" {
			c.checkKinds(left, n.Right)
			c.checkKinds(right, n.Left)
		}
	case *ast.VariableDeclaratorNode:
		c.declared[n.Name] = c.check(n.Value, current)
		return c.check(n.Expr, current)
	case *ast.PredicateNode:
		return c.check(n.Node, current)
	case *ast.ChainNode:
		return c.check(n.Node, current)
	case *ast.SliceNode:
		return c.check(n.Node, current)
	case *ast.UnaryNode:
		c.check(n.Node, current)
	case *ast.ConditionalNode:
		c.checkEach(current, n.Cond, n.Exp1, n.Exp2)
	case *ast.ArrayNode:
		c.checkEach(current, n.Nodes...)
	}
	return unknownShape
}

func (c *memberChecker) checkEach(current shape, nodes ...ast.Node) {
	for _, node := range nodes {
		c.check(node, current)
	}
}

func (c *memberChecker) checkMember(n *ast.MemberNode, current shape) shape {
	holder := c.check(n.Node, current)
	field, named := n.Property.(*ast.StringNode)
	fields := fieldsOf[holder]
	switch {
	case !named:
		c.check(n.Property, current)
		return holder.member()
	case fields == nil:
	case !slices.Contains(fields, field.Value):
		c.err = cmp.Or(c.err, fmt.Errorf("a %s has no field %q: its fields are %s", holder.of, field.Value, strings.Join(fields, ", ")))
	case field.Value == "kind":
		return kindShape
	case field.Value == "documents":
		return documentShape.many()
	}
	return unknownShape
}

func (c *memberChecker) checkFunction(n *ast.BuiltinNode, current shape) shape {
	var list, last shape
	for i, argument := range n.Arguments {
		if _, isPredicate := argument.(*ast.PredicateNode); isPredicate {
			last = c.check(argument, list.member())
		} else {
			last = c.check(argument, current)
		}
		if i == 0 {
			list = last
		}
	}
	switch n.Name {
	case "filter", "reverse", "sortBy", "take", "uniq":
		return list
	case "concat":
		if list == last {
			return list
		}
	case "find", "findLast", "first", "last":
		return list.member()
	case "map":
		if !last.list {
			return last.many()
		}
	}
	return unknownShape
}

// checkKinds looks at the texts that a step's kind, or a list of kinds, is compared with.
func (c *memberChecker) checkKinds(compared shape, with ast.Node) {
	if compared.of != kindShape.of {
		return
	}
	switch n := with.(type) {
	case *ast.ArrayNode:
		for _, member := range n.Nodes {
			c.checkKinds(compared, member)
		}
	case *ast.StringNode:
		if !slices.Contains(stepKinds, n.Value) {
			c.err = cmp.Or(c.err, fmt.Errorf("no step has the kind %q: the kinds are %s", n.Value, strings.Join(stepKinds, ", ")))
		}
	}
}
