package loose

import (
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"
)

type visitor func(*ast.Node)

// Visit implements [ast.Visitor].
func (v visitor) Visit(node *ast.Node) { v(node) }

// wholeRow is the name through which columns with spaces are reached.
const wholeRow = "$env"

// A rewriter turns names into variables and operators into calls of
// functions. It meets a node's children before the node.
type rewriter struct {
	declared  []string
	variables map[string]*Variable
	fallsBack bool
}

// Visit implements [ast.Visitor].
func (w *rewriter) Visit(node *ast.Node) {
	switch n := (*node).(type) {
	case *ast.IdentifierNode:
		if n.Value == "null" {
			ast.Patch(node, &ast.NilNode{})
		} else if !slices.Contains(w.declared, n.Value) {
			w.declare(node, &Variable{Name: n.Value, Column: n.Value})
		}
	case *ast.MemberNode:
		w.member(node, n)
	case *ast.ChainNode: // a variable is nil where the row lacks it, as ?. asks
		if w.variableAt(n.Node) != nil {
			*node = n.Node
		}
	case *ast.UnaryNode:
		if n.Operator == "!" || n.Operator == "not" {
			n.Node = call("loose truth", n.Node)
		} else if w.variableAt(n.Node) != nil {
			n.Node = call("loose number", n.Node)
		}
	case *ast.ConditionalNode:
		n.Cond = call("loose truth", n.Cond)
	case *ast.BinaryNode:
		w.binary(node, n)
	}
}

func (w *rewriter) member(node *ast.Node, n *ast.MemberNode) {
	parent := w.variableAt(n.Node)
	if parent == nil {
		return
	}
	switch key := n.Property.(type) {
	case *ast.StringNode:
		if parent.Name == wholeRow {
			w.declare(node, &Variable{Name: key.Value, Column: key.Value})
			return
		}
		name := parent.Name + "." + key.Value
		if strings.ContainsAny(key.Value, ". ") {
			name = parent.Name + "[" + strconv.Quote(key.Value) + "]"
		}
		w.declare(node, &Variable{Name: name, Column: parent.Column, keys: append(slices.Clip(parent.keys), key.Value)})
	case *ast.IntegerNode:
		name := parent.Name + "[" + strconv.Itoa(key.Value) + "]"
		w.declare(node, &Variable{Name: name, Column: parent.Column, keys: append(slices.Clip(parent.keys), key.Value)})
	}
}

func (w *rewriter) binary(node *ast.Node, n *ast.BinaryNode) {
	both := func(function string) { n.Left, n.Right = call(function, n.Left), call(function, n.Right) }
	switch n.Operator {
	case "==", "!=":
		if is[*ast.StringNode](n.Left) || is[*ast.StringNode](n.Right) {
			both("loose text") // "007" in quotes is not the number 7
		}
		ast.Patch(node, call("loose "+n.Operator, n.Left, n.Right))
	case "<", "<=", ">", ">=", "in", "+":
		ast.Patch(node, call("loose "+n.Operator, n.Left, n.Right))
	case "&&", "||", "and", "or":
		both("loose truth")
	case "-", "*", "/", "%", "**", "^", "..":
		both("loose number")
	case "contains", "startsWith", "endsWith", "matches":
		n.Left = call("loose text", n.Left)
		if _, literal := n.Right.(*ast.StringNode); !literal {
			n.Right = call("loose text", n.Right)
		}
	case "??":
		w.fallsBack = true
		n.Left = call("loose present", n.Left)
	}
}

func (w *rewriter) declare(node *ast.Node, v *Variable) {
	w.variables[v.Name+" "] = v
	ast.Patch(node, &ast.IdentifierNode{Value: v.Name + " "})
}

func (w *rewriter) variableAt(node ast.Node) *Variable {
	if identifier, ok := node.(*ast.IdentifierNode); ok {
		return w.variables[identifier.Value]
	}
	return nil
}

func call(function string, arguments ...ast.Node) ast.Node {
	return &ast.CallNode{Callee: &ast.IdentifierNode{Value: function}, Arguments: arguments}
}
