package dataset

import (
	"cmp"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/ingest"
	"github.com/assay-eval/assay/internal/store"
)

// labelColumn is a recorded file's labels for one criterion.
type labelColumn struct {
	evidence.LabelColumn
	criterion   evidence.Criterion
	criterionID evidence.ID
	grading     store.Row
	// labelled counts the rows that have a label.
	labelled int
}

func declareLabels(tx *store.Tx, criterion evidence.Criterion, spec ingest.RecordedSpec) (column *labelColumn, err error) {
	column = &labelColumn{criterion: criterion, criterionID: criterion.ID(), LabelColumn: evidence.LabelColumn{
		Labeller: spec.Labels[criterion.Name].String(),
		Source:   cmp.Or(spec.LabelledBy, evidence.ByPerson),
		Sampling: spec.Sampling,
	}}
	column.Grading = evidence.Hash("label column", []any{column.criterionID, column.Labeller, column.Source})
	column.grading, err = tx.PutGrading(column.Grading)
	return column, err
}

// of returns the row's label, once for each item that the row belongs to.
func (c *labelColumn) of(row ingest.Row, trace evidence.ID, owners []owner) []rowLabel {
	outcome := row.Labels[c.criterion.Name]
	if !outcome.Valid() {
		return nil
	}
	c.labelled++
	labels := make([]rowLabel, len(owners))
	for i, o := range owners {
		label := evidence.Label{Key: evidence.LabelKey(c.criterionID, trace, o.item.Reference), Outcome: outcome, Source: c.Source, Labeller: c.Labeller}
		labels[i] = rowLabel{store.NewLabel{Label: label, Criterion: c.criterionID}, c.grading, i}
	}
	return labels
}

// A rowLabel is stored twice over: as the row's own, which is what its run's
// estimate uses, and by its key, so that it can answer the same question when
// another run draws it.
type rowLabel struct {
	// NewLabel lacks its Execution and Item until the row is stored.
	store.NewLabel
	grading store.Row
	// owner is the item's place among the row's.
	owner int
}
