package judge

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/tmpl"
)

// condition is an expression over the view and, optionally, one more variable.
type condition struct {
	expr  *tmpl.Expr
	local string
	needs evidence.Fields
}

func newCondition(source, local string) (*condition, error) {
	expr, err := tmpl.CompileViewExpr(source)
	if err != nil {
		return nil, err
	}
	if answer, constant := expr.Constant(); constant {
		return nil, fmt.Errorf("%q is always %t, so it checks nothing: write a condition on the evidence, such as len(output) > 0", source, answer)
	}
	needs, err := tmpl.Needs(slices.DeleteFunc(expr.Variables(), func(name string) bool {
		root, _, _ := strings.Cut(name, ".")
		return root == local
	}))
	return &condition{expr, local, needs}, err
}

func (c *condition) holds(view evidence.View, local evidence.Value) (bool, error) {
	vars := viewVars(view, c.needs)
	if c.local != "" {
		vars[c.local] = local.Any()
	}
	if hidden := c.expr.HiddenIn(view); !c.expr.Whole(hidden) {
		return c.settled(view, vars, hidden)
	}
	if err := c.expr.Missing(vars); err != nil {
		return false, err
	}
	return c.expr.Bool(vars)
}

type expression struct{ source *string }

func (e expression) validate() error { return compiles(e) }

func (e expression) build(context.Context, *builder) (*Adapter, error) {
	test, err := newCondition(*e.source, "")
	if err != nil {
		return nil, err
	}
	return onPath(test.expr.AsksAbout(), exact(brief(*e.source), test.needs, func(view evidence.View) (evidence.Verdict, error) {
		if ok, err := test.holds(view, evidence.Value{}); ok || err != nil {
			return pass(), err
		}
		return fail("not true: %s", brief(*e.source)), nil
	})), nil
}
