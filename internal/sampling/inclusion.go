package sampling

import (
	"context"
	"slices"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
)

// Inclusion has the share of each stratum that is in a sample, which is the
// probability that any one of its rows is.
type Inclusion map[uint16]float64

// InclusionOf measures a column's sample, and is nil if there is none.
func InclusionOf(t *results.Table, c *results.CriterionColumn) Inclusion {
	if c.Sample == nil {
		return nil
	}
	sizes, shares := map[uint16]float64{}, Inclusion{}
	for row, outcome := range c.Outcomes {
		if !estimate.Answered(outcome) || t.Rows[row].Status.Failed() {
			continue
		}
		stratum := stratumDrawnFrom(c.Sample, int32(row))
		sizes[stratum]++
		if c.Sample.Labels[row] != 0 {
			shares[stratum]++
		}
	}
	for stratum := range shares {
		shares[stratum] /= sizes[stratum]
	}
	return shares
}

// Of returns a row's probability. The sample may be a part of the one that was measured.
func (i Inclusion) Of(s *estimate.Sample, row int32) float64 { return i[stratumDrawnFrom(s, row)] }

func stratumDrawnFrom(s *estimate.Sample, row int32) uint16 {
	if s.Uniform || s.Strata == nil {
		return 0
	}
	return s.Strata[row]
}

// NotedLabels returns the labels of a row that stand and have a note.
func NotedLabels(ctx context.Context, st *store.Store, t *results.Table, c *results.CriterionColumn, row int32) ([]evidence.Label, error) {
	d := emptyDesign(st, Side{Table: t, Column: c})
	key, err := d.labelKey(ctx, t.Rows[row])
	if err != nil {
		return nil, err
	}
	labels, err := st.StandingLabels(ctx, key)
	return WithNotes(labels), err
}

// WithNotes returns those of some labels that have a note.
func WithNotes(labels []evidence.Label) []evidence.Label {
	return slices.DeleteFunc(slices.Clone(labels), func(l evidence.Label) bool { return l.Note == "" })
}
