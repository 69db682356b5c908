package ingest

import (
	"fmt"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/celltype"
	"github.com/assay-eval/assay/internal/text/tmpl/loose"
)

// An expression is a getter that computes over a row's columns.
type expression struct {
	*loose.Expr
	// cells and values go with the Variables.
	cells   []*cell
	values  []any
	machine loose.Machine
}

func (b *binder) expression(source, setting string) (*expression, error) {
	compiled, err := loose.Compile(source)
	if err != nil {
		return nil, err
	}
	e := &expression{Expr: compiled, values: make([]any, len(compiled.Variables))}
	for i, v := range e.Variables {
		e.cells = append(e.cells, b.cell(v.Column))
		b.unseen = append(b.unseen, mention{setting, v.Name, e.cells[i], func(r *row) bool {
			_, found := e.lookup(i, r)
			return found
		}})
	}
	return e, nil
}

// lookup returns nil for an empty cell, and false if the row has no such place.
func (e *expression) lookup(variable int, r *row) (any, bool) {
	if e.cells[variable].index < 0 {
		return nil, false
	}
	return e.Variables[variable].In(r.decode(e.cells[variable].index))
}

// valuesIn returns a slice that the next call overwrites.
func (e *expression) valuesIn(r *row) []any {
	for i := range e.values {
		e.values[i], _ = e.lookup(i, r)
	}
	return e.values
}

func (e *expression) eval(r *row) (any, error) {
	result, err := e.machine.Eval(e.Expr, e.valuesIn(r))
	if err == nil {
		return result, nil
	}
	for i, v := range e.Variables {
		if e.cells[i].index < 0 {
			return nil, fmt.Errorf("%w; the row has no %s", err, missingColumn(v.Column, r.Names))
		}
	}
	return nil, err
}

func (e *expression) get(r *row) (evidence.Value, error) {
	result, err := e.eval(r)
	if err != nil {
		return evidence.Value{}, err
	}
	value, err := evidence.ValueOf(result)
	if err != nil {
		return value, e.Explain(fmt.Errorf("the result, %v, cannot be stored", result))
	}
	return value, nil
}

// holds reports whether the expression is true of the row.
func (e *expression) holds(r *row) (bool, error) {
	result, err := e.eval(r)
	if err != nil {
		return false, err
	}
	truth, err := celltype.Truth(result)
	if err != nil {
		return false, e.Explain(err)
	}
	return truth, nil
}

// lacksInput reports whether the row has nothing for the expression to go on.
func (e *expression) lacksInput(r *row) bool { return e.LacksInput(e.valuesIn(r)) }
