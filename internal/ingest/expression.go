package ingest

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/tmpl"
)

// An expression is a getter that computes over a row's columns. A cell has no
// type in a CSV file, and often the wrong one in a JSON file, so its operators
// are replaced by ones that read each operand as the other calls for.
type expression struct {
	source    string
	program   *vm.Program
	variables []*variable
	// fallsBack is true if it uses ??, and so provides for an empty cell.
	fallsBack bool
	env       map[string]any
	machine   vm.VM
}

// A variable is a column, or a fixed place inside one.
type variable struct {
	// name is as in info.task[0]. The program knows it by name plus a space,
	// which no function is called.
	name string
	root string
	// keys are strings and ints.
	keys []any
	cell *cell
}

// lookup returns nil for an empty cell, and false if the row has no such place.
func (v *variable) lookup(r *row) (any, bool) {
	if v.cell.index < 0 {
		return nil, false
	}
	value, found := r.decode(v.cell.index), true
	for _, key := range v.keys {
		switch key := key.(type) {
		case string:
			members, _ := value.(map[string]any)
			value, found = members[key]
		case int:
			elements, _ := value.([]any)
			if found = key < len(elements); found {
				value = elements[key]
			}
		}
		if !found {
			return nil, false
		}
	}
	return value, true
}

func (b *binder) expression(source, setting string) (*expression, error) {
	// Its syntax errors are those of every other expression.
	if _, err := tmpl.CompileExpr(source); err != nil {
		return nil, err
	}
	tree, err := parser.Parse(source)
	if err != nil {
		return nil, err
	}
	rewrite := rewriter{variables: make(map[string]*variable)}
	ast.Walk(&tree.Node, visitor(func(node *ast.Node) {
		if let, ok := (*node).(*ast.VariableDeclaratorNode); ok {
			rewrite.declared = append(rewrite.declared, let.Name)
		}
	}))
	e := &expression{source: source, env: make(map[string]any)}
	options := []expr.Option{expr.Patch(&rewrite), expr.Optimize(false)}
	for name, function := range looseFunctions {
		options = append(options, expr.Function(name, function))
	}
	if e.program, err = expr.Compile(source, options...); err != nil {
		return nil, e.explain(err)
	}
	e.fallsBack = rewrite.fallsBack
	root := e.program.Node()
	ast.Walk(&root, visitor(func(node *ast.Node) {
		if v := rewrite.variableAt(*node); v != nil && v.cell == nil {
			v.cell = b.cell(v.root)
			e.variables = append(e.variables, v)
			b.unseen = append(b.unseen, mention{setting, v.name, v.cell, func(r *row) bool {
				_, found := v.lookup(r)
				return found
			}})
		}
	}))
	if rewrite.variables[wholeRow+" "] != nil && rewrite.variables[wholeRow+" "].cell != nil {
		return nil, e.explain(errors.New(`name the column, as in $env["Model answer"]`))
	}
	return e, nil
}

func (e *expression) explain(err error) error {
	if located, ok := errors.AsType[*file.Error](err); ok {
		err = errors.New(located.Message)
	}
	return fmt.Errorf("in the expression %q: %w", e.source, err)
}

func (e *expression) eval(r *row) (any, error) {
	for _, v := range e.variables {
		e.env[v.name+" "], _ = v.lookup(r)
	}
	result, err := e.machine.Run(e.program, e.env)
	if err == nil {
		return result, nil
	}
	for _, v := range e.variables {
		if v.cell.index < 0 {
			return nil, fmt.Errorf("%w; the row has no %s", e.explain(err), missingColumn(v.root, r.Names))
		}
	}
	return nil, e.explain(err)
}

func (e *expression) get(r *row) (evidence.Value, error) {
	result, err := e.eval(r)
	if err != nil {
		return evidence.Value{}, err
	}
	value, err := evidence.ValueOf(result)
	if err != nil {
		return value, e.explain(fmt.Errorf("the result, %v, cannot be stored", result))
	}
	return value, nil
}

// holds reports whether the expression is true of the row.
func (e *expression) holds(r *row) (bool, error) {
	result, err := e.eval(r)
	if err != nil {
		return false, err
	}
	truth, err := toTruth(result)
	if err != nil {
		return false, e.explain(err)
	}
	return truth, nil
}

// lacksInput reports whether the row has nothing for the expression to go on:
// any of its cells is empty or, if it falls back, all are.
func (e *expression) lacksInput(r *row) bool {
	empty := 0
	for _, v := range e.variables {
		if value, _ := v.lookup(r); isMissing(value) {
			empty++
		}
	}
	return empty > 0 && (!e.fallsBack || empty == len(e.variables))
}

type visitor func(*ast.Node)

// Visit implements [ast.Visitor].
func (v visitor) Visit(node *ast.Node) { v(node) }

// wholeRow is the name through which columns with spaces are reached.
const wholeRow = "$env"

// A rewriter turns names into variables and operators into calls of
// looseFunctions. It meets a node's children before the node.
type rewriter struct {
	declared  []string
	variables map[string]*variable
	fallsBack bool
}

// Visit implements [ast.Visitor].
func (w *rewriter) Visit(node *ast.Node) {
	switch n := (*node).(type) {
	case *ast.IdentifierNode:
		if n.Value == "null" {
			ast.Patch(node, &ast.NilNode{})
		} else if !slices.Contains(w.declared, n.Value) {
			w.declare(node, &variable{name: n.Value, root: n.Value})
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
		if parent.name == wholeRow {
			w.declare(node, &variable{name: key.Value, root: key.Value})
			return
		}
		name := parent.name + "." + key.Value
		if strings.ContainsAny(key.Value, ". ") {
			name = parent.name + "[" + strconv.Quote(key.Value) + "]"
		}
		w.declare(node, &variable{name: name, root: parent.root, keys: append(slices.Clip(parent.keys), key.Value)})
	case *ast.IntegerNode:
		name := parent.name + "[" + strconv.Itoa(key.Value) + "]"
		w.declare(node, &variable{name: name, root: parent.root, keys: append(slices.Clip(parent.keys), key.Value)})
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

func (w *rewriter) declare(node *ast.Node, v *variable) {
	w.variables[v.name+" "] = v
	ast.Patch(node, &ast.IdentifierNode{Value: v.name + " "})
}

func (w *rewriter) variableAt(node ast.Node) *variable {
	if identifier, ok := node.(*ast.IdentifierNode); ok {
		return w.variables[identifier.Value]
	}
	return nil
}

func call(function string, arguments ...ast.Node) ast.Node {
	return &ast.CallNode{Callee: &ast.IdentifierNode{Value: function}, Arguments: arguments}
}
