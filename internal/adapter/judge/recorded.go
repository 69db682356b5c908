package judge

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/celltype"
	"github.com/assay-eval/assay/internal/text/tmpl/loose"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// Recorded reads a verdict that some judge left in the row.
type Recorded struct {
	Field       string `json:"field,omitempty" jsonschema:"The column, or JSONPath, that holds the verdict."`
	Expr        string `json:"expr,omitempty" jsonschema:"An expression over the columns that is true for PASS, such as score >= 0.5."`
	Probability string `json:"probability,omitempty" jsonschema:"The column, or JSONPath, that holds the probability of PASS."`
	Swapped     string `json:"swapped,omitempty" jsonschema:"For a pair of answers: as field or expr, for the verdict with b shown first. In both, PASS means that b is better."`
}

// cell reads one value from a row's other columns. An empty one is absent.
type cell struct {
	// name is as the user wrote it.
	name string
	// columns are those that it reads.
	columns []string
	read    func(row map[string]evidence.Value) (evidence.Value, error)
}

func (r *Recorded) validate() error { return compiles(r) }

func (r *Recorded) build(context.Context, *builder) (*Adapter, error) {
	if r.Swapped == "" {
		return r.reader("")
	}
	given, swapped := *r, Recorded{Expr: r.Swapped}
	given.Swapped = ""
	if r.Field != "" {
		swapped = Recorded{Field: r.Swapped}
	}
	aFirst, err := given.reader("")
	if err != nil {
		return nil, err
	}
	bFirst, err := swapped.reader("swapped")
	if err != nil {
		return nil, err
	}
	a := bothOrders(aFirst, bFirst)
	a.Name = aFirst.Name + ", in both orders"
	return a, nil
}

// reader returns the judge that reads one verdict. Its faults are put at key, if
// that is not empty.
func (r *Recorded) reader(key string) (*Adapter, error) {
	var outcome, probability cell
	var err error
	switch {
	case (r.Field == "") == (r.Expr == ""):
		return nil, errors.New("give one of field and expr")
	case r.Field != "":
		outcome, err = fieldCell(r.Field)
		err = yamlfile.At(err, cmp.Or(key, "field"))
	default:
		outcome, err = exprCell(r.Expr)
		err = yamlfile.At(err, cmp.Or(key, "expr"))
	}
	if err == nil && r.Probability != "" {
		probability, err = fieldCell(r.Probability)
		err = yamlfile.At(err, "probability")
	}
	if err != nil {
		return nil, err
	}
	// All the metadata is read, since a column may be named in any letter case.
	needs := evidence.Fields{Reads: evidence.FieldMetadata, Requires: evidence.FieldRecorded, Metadata: append(outcome.columns, probability.columns...)}
	a := exact("recorded "+outcome.name, needs, func(view evidence.View) (evidence.Verdict, error) {
		return recordedVerdict(outcome, probability, view.Metadata)
	})
	a.ID, a.Exact = identify("recorded", r), false
	return a, nil
}

func recordedVerdict(outcome, probability cell, row map[string]evidence.Value) (verdict evidence.Verdict, err error) {
	value, err := outcome.read(row)
	if err == nil && !celltype.IsMissing(value.String()) {
		verdict.Outcome, err = evidence.ParseOutcome(value.String())
		// Among scores only the ones would pass, and on most scales those are the worst.
		if _, notNumber := celltype.Number(value.String()); err != nil && notNumber == nil {
			err = fmt.Errorf("%s is %s, which is a score and no verdict: say which scores pass, as in recorded: {expr: score >= 4}", outcome.name, value)
			return verdict, &evidence.ApparatusError{Err: err, Fatal: true}
		}
	}
	switch {
	case err != nil:
		return verdict, fmt.Errorf("%s: %w", outcome.name, err)
	case verdict.Outcome == 0:
		return unknown("no verdict is recorded in %s", outcome.name), nil
	case verdict.Outcome == evidence.Unknown:
		return unknown("%s is recorded as unknown", outcome.name), nil
	case probability.read == nil:
		return verdict, nil
	}
	if value, err = probability.read(row); err != nil || celltype.IsMissing(value.String()) {
		return verdict, err
	}
	if number, err := celltype.Number(value.String()); err == nil && isProbability(celltype.Float(number)) {
		verdict.Probability = new(celltype.Float(number))
	} else {
		verdict.Reason = fmt.Sprintf("%s is %s, which is no probability from 0 to 1", probability.name, show(value))
	}
	return verdict, nil
}

func fieldCell(source string) (cell, error) {
	field, err := loose.ParseField(source)
	return cell{source, []string{field.Column}, field.In}, err
}

func exprCell(source string) (cell, error) {
	expr, err := loose.Compile(source)
	if err != nil {
		return cell{}, err
	}
	var columns []string
	for _, variable := range expr.Variables {
		columns = append(columns, variable.Column)
	}
	return cell{source, columns, func(row map[string]evidence.Value) (evidence.Value, error) {
		values := make([]any, len(expr.Variables))
		for i, variable := range expr.Variables {
			values[i], _ = variable.In(celltype.Structured(loose.Column(row, variable.Column)).Any())
		}
		if expr.LacksInput(values) {
			return evidence.Value{}, nil
		}
		result, err := new(loose.Machine).Eval(expr, values)
		if err != nil {
			return evidence.Value{}, err
		}
		return evidence.ValueOf(result)
	}}, nil
}
