// Package loose evaluates expressions over a row's columns. A cell has no type
// in a CSV file, and often the wrong one in a JSON file, so the operators are
// replaced by ones that read each operand as the other calls for.
package loose

import (
	"errors"
	"fmt"
	"slices"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"

	"github.com/assay-eval/assay/internal/text/celltype"
	"github.com/assay-eval/assay/internal/text/tmpl"
)

// Expr is a compiled expression. It is safe for concurrent use.
type Expr struct {
	// Variables are what it reads, in order.
	Variables []*Variable

	source  string
	program *vm.Program
	// fallsBack is true if it uses ??, and so provides for an empty cell.
	fallsBack bool
}

// Variable is a column, or a fixed place inside one.
type Variable struct {
	// Name is as in info.task[0]. The program knows it by Name plus a space,
	// which no function is called.
	Name   string
	Column string
	// keys are strings and ints.
	keys []any
}

// In returns the variable's value within that of its column, and false if there
// is no such place.
func (v *Variable) In(column any) (any, bool) {
	value, found := column, true
	for _, key := range v.keys {
		switch key := key.(type) {
		case string:
			members, _ := value.(map[string]any)
			value, found = members[key]
		case int:
			elements, _ := value.([]any)
			found = key < len(elements)
			if found {
				value = elements[key]
			}
		}
		if !found {
			return nil, false
		}
	}
	return value, true
}

// Compile reads an expression.
func Compile(source string) (*Expr, error) {
	// Its syntax errors are those of every other expression.
	if _, err := tmpl.CompileExpr(source); err != nil {
		return nil, err
	}
	tree, err := parser.Parse(source)
	if err != nil {
		return nil, err
	}
	rewrite := rewriter{variables: make(map[string]*Variable)}
	ast.Walk(&tree.Node, visitor(func(node *ast.Node) {
		if let, ok := (*node).(*ast.VariableDeclaratorNode); ok {
			rewrite.declared = append(rewrite.declared, let.Name)
		}
	}))
	e := &Expr{source: source}
	options := []expr.Option{expr.Patch(&rewrite), expr.Optimize(false)}
	for name, function := range functions {
		options = append(options, expr.Function(name, function))
	}
	if e.program, err = expr.Compile(source, options...); err != nil {
		return nil, e.Explain(err)
	}
	e.fallsBack = rewrite.fallsBack
	root := e.program.Node()
	ast.Walk(&root, visitor(func(node *ast.Node) {
		if v := rewrite.variableAt(*node); v != nil && !slices.Contains(e.Variables, v) {
			e.Variables = append(e.Variables, v)
		}
	}))
	if slices.Contains(e.Variables, rewrite.variables[wholeRow+" "]) {
		return nil, e.Explain(errors.New(`name the column, as in $env["Model answer"]`))
	}
	return e, nil
}

// Explain says that err arose in this expression.
func (e *Expr) Explain(err error) error {
	if located, ok := errors.AsType[*file.Error](err); ok {
		err = errors.New(located.Message)
	}
	return fmt.Errorf("in the expression %q: %w", e.source, err)
}

// Machine holds what one goroutine can reuse from row to row. The zero Machine is ready.
type Machine struct {
	vm  vm.VM
	env map[string]any
}

// Eval returns the expression's value, given one for each of its Variables.
func (m *Machine) Eval(e *Expr, values []any) (any, error) {
	if m.env == nil {
		m.env = make(map[string]any, len(values))
	}
	for i, v := range e.Variables {
		m.env[v.Name+" "] = values[i]
	}
	result, err := m.vm.Run(e.program, m.env)
	if err != nil {
		return nil, e.Explain(err)
	}
	return result, nil
}

// LacksInput reports whether the values give the expression nothing to go on:
// any of them is empty or, if it falls back, all are.
func (e *Expr) LacksInput(values []any) bool {
	empty := 0
	for _, value := range values {
		if celltype.IsMissing(value) {
			empty++
		}
	}
	return empty > 0 && (!e.fallsBack || empty == len(values))
}
