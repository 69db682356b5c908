package metric

import (
	"context"
	"fmt"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/celltype"
	"github.com/assay-eval/assay/internal/text/tmpl/loose"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// recorded names the column or JSONPath of a score that is already in the row.
type recorded string

func (r recorded) validate() error {
	_, err := r.build(Env{})
	return err
}

func (r recorded) build(Env) (*Adapter, error) {
	field, err := loose.ParseField(string(r))
	if err != nil {
		return nil, yamlfile.At(err, "recorded")
	}
	return &Adapter{Metric: recordedScore{field}, ID: identify("recorded", r), Versioned: true}, nil
}

type recordedScore struct{ field loose.Field }

// Needs implements [evidence.Metric]. A score belongs to the output that it was recorded
// with, so another arm's answer to the same item has none.
func (s recordedScore) Needs() evidence.Fields {
	return evidence.Fields{Reads: evidence.FieldMetadata, Requires: evidence.FieldRecorded, Metadata: []string{s.field.Column}}
}

// Measure implements [evidence.Metric].
func (s recordedScore) Measure(_ context.Context, view evidence.View) (float64, bool, error) {
	value, err := s.field.In(view.Metadata)
	if err != nil || celltype.IsMissing(value.String()) {
		return 0, false, err
	}
	number, err := celltype.Number(value.String())
	if err != nil {
		return 0, false, fmt.Errorf("%s: %w", s.field.Column, err)
	}
	return celltype.Float(number), true, nil
}
