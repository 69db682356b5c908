package tmpl

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/builtin"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"
)

// Expr is a compiled expression in the expr language. It is safe for concurrent use.
type Expr struct {
	source    string
	program   *vm.Program
	variables []string
	analysis  analysis
	tools     namedTools
}

// CompileExpr reads an expression. A variable that Vars lacks is nil, so callers
// check [Expr.Variables] against the names that they know.
func CompileExpr(source string) (*Expr, error) {
	tree, err := parser.Parse(source)
	if err != nil {
		return nil, exprError(source, err)
	}
	if err := checkLiterals(tree.Node); err != nil {
		return nil, exprError(source, err)
	}
	names := nameFinder{within: map[ast.Node]bool{}}
	ast.Walk(&tree.Node, &names)
	for _, function := range names.called {
		if !slices.Contains(names.declared, function) {
			return nil, fmt.Errorf("in the expression %q: there is no function %q", source, function)
		}
	}
	e := &Expr{source: source, variables: names.variables(), tools: toolsIn(&tree.Node)}
	// The clock would make a verdict change from one reading to the next.
	options := []expr.Option{expr.DisableBuiltin("now"), expr.Patch(wideMatches{}), expr.Patch(wideSearch{})}
	for _, variable := range e.variables {
		// A column may be called type, count or date, as a function is.
		root, _, _ := strings.Cut(variable, ".")
		if _, ok := builtin.Index[root]; ok {
			options = append(options, expr.DisableBuiltin(root))
		}
	}
	if e.program, err = expr.Compile(source, options...); err != nil {
		return nil, exprError(source, err)
	}
	return e, nil
}

// String returns the expression as it was written.
func (e *Expr) String() string { return e.source }

// Variables returns the dotted names that the expression reads, in order.
func (e *Expr) Variables() []string { return slices.Clone(e.variables) }

// Eval returns the expression's value.
func (e *Expr) Eval(vars Vars) (any, error) {
	value, err := expr.Run(e.program, map[string]any(vars))
	if err != nil {
		return nil, exprError(e.source, err)
	}
	return value, nil
}

// Bool returns the expression's value, which must be true or false.
func (e *Expr) Bool(vars Vars) (bool, error) {
	value, err := e.Eval(vars)
	if err != nil {
		return false, err
	}
	truth, ok := value.(bool)
	if !ok {
		return false, fmt.Errorf("the expression %q gives %.60s, not true or false", e.source, asJSON(value))
	}
	return truth, nil
}

func exprError(source string, err error) error {
	if located, ok := errors.AsType[*file.Error](err); ok {
		message := located.Message
		if strings.Contains(message, `"in" not defined on string`) {
			message = inOnText
		}
		return fmt.Errorf("in the expression %q, at character %d: %s", source, located.From+1, message)
	}
	return fmt.Errorf("in the expression %q: %w", source, err)
}

// nameFinder collects the names in an expression. Children are visited first.
type nameFinder struct {
	named []ast.Node
	// within marks a name that is only the start of a longer one, or is called.
	within   map[ast.Node]bool
	declared []string
	called   []string
}

// Visit implements [ast.Visitor].
func (f *nameFinder) Visit(node *ast.Node) {
	switch n := (*node).(type) {
	case *ast.IdentifierNode:
		f.named = append(f.named, n)
	case *ast.MemberNode:
		if dottedName(n) != "" {
			f.named, f.within[n.Node] = append(f.named, n), true
		}
	case *ast.VariableDeclaratorNode:
		f.declared = append(f.declared, n.Name)
	case *ast.CallNode:
		if callee, ok := n.Callee.(*ast.IdentifierNode); ok {
			f.called, f.within[callee] = append(f.called, callee.Value), true
		}
	}
}

func (f *nameFinder) variables() []string {
	var variables []string
	for _, node := range f.named {
		// $env["a column"] reads a variable whose name is not a word.
		name := strings.TrimPrefix(dottedName(node), "$env.")
		if root, _, _ := strings.Cut(name, "."); !f.within[node] && name != "$env" && !slices.Contains(f.declared, root) {
			variables = appendNew(variables, name)
		}
	}
	return variables
}

// dottedName returns a.b for a.b or a["b"], and "" for anything computed.
func dottedName(node ast.Node) string {
	switch n := node.(type) {
	case *ast.IdentifierNode:
		return n.Value
	case *ast.MemberNode:
		if property, ok := n.Property.(*ast.StringNode); ok {
			if parent := dottedName(n.Node); parent != "" {
				return parent + "." + property.Value
			}
		}
	}
	return ""
}
