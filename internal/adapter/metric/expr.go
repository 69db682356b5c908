package metric

import (
	"context"
	"errors"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/tmpl"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// expression has no value where a variable that it reads has none.
type expression string

func (e expression) validate() error {
	_, err := e.build(Env{})
	return err
}

func (e expression) build(Env) (*Adapter, error) {
	expr, err := tmpl.CompileViewExpr(string(e))
	if err != nil {
		return nil, yamlfile.At(err, "expr")
	}
	needs, err := tmpl.Needs(expr.Variables())
	if err != nil {
		return nil, yamlfile.At(err, "expr")
	}
	if needs.Reads&evidence.FieldSteps != 0 {
		needs.Requires |= evidence.FieldCapture // a count of some of the steps would be too low
	}
	return &Adapter{Metric: compiled{expr, needs}, ID: identify("expr", e), Versioned: true, AsksAbout: expr.AsksAbout(), sight: expr.Sight}, nil
}

type compiled struct {
	expr  *tmpl.Expr
	needs evidence.Fields
}

// Needs implements [evidence.Metric].
func (c compiled) Needs() evidence.Fields { return c.needs }

// Measure implements [evidence.Metric].
func (c compiled) Measure(_ context.Context, view evidence.View) (float64, bool, error) {
	vars := tmpl.ViewVars(view, tmpl.Parts(c.needs))
	if errors.Is(c.expr.Missing(vars), tmpl.ErrMissing) {
		return 0, false, nil
	}
	result, err := c.expr.Eval(vars)
	if err != nil {
		return 0, false, err
	}
	if text, ok := result.(string); ok { // a CSV leaves numbers as text
		if parsed, err := evidence.ParseValue([]byte(text)); err == nil || text == "" {
			result = parsed.Any()
		}
	}
	return numberOf(result)
}
