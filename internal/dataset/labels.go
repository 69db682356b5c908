package dataset

import (
	"cmp"
	"slices"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/ingest"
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
		labels[i] = rowLabel{column: c, owner: i, key: evidence.LabelKey(c.criterionID, trace, o.item.Reference), outcome: outcome}
	}
	return labels
}

// A rowLabel is stored twice over: as the row's own, which is what its run's
// estimate uses, and by its key, so that it can answer the same question when
// another run draws it.
type rowLabel struct {
	column *labelColumn
	// owner is the item's place among the row's. The two rows are set when it is stored.
	owner           int
	execution, item store.Row
	key             evidence.ID
	outcome         evidence.Outcome
}

func (l rowLabel) putResult(tx *store.Tx) (added bool, err error) {
	return tx.PutResult(store.Result{Grading: l.column.grading, Execution: l.execution, Item: l.item, Outcome: l.outcome})
}

// putByKey sorts the labels, so that each page of their index is read once.
func putByKey(tx *store.Tx, labels []rowLabel, at time.Time) error {
	slices.SortStableFunc(labels, func(a, b rowLabel) int { return cmp.Compare(a.key.Key(), b.key.Key()) })
	for _, l := range labels {
		label := evidence.Label{Key: l.key, Outcome: l.outcome, Source: l.column.Source, Labeller: l.column.Labeller}
		if _, err := tx.PutLabel(l.column.criterionID, label, l.execution, l.item, at); err != nil {
			return err
		}
	}
	return nil
}
