package sampling

import (
	"context"
	"slices"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/stats"
)

// hasRandomColumn reports whether a recorded file brought a sample of its own.
func hasRandomColumn(c evidence.GradedCriterion) bool {
	return c.Labels != nil && c.Labels.Sampling == evidence.Random
}

// NewStore reads the tables of st with their labels. The cache may be nil.
func NewStore(st *store.Store, cache *results.Cache) *results.Store {
	return results.NewStore(st, readSamples, cache)
}

// readSamples sets each column's Labels and Sample, once it has its Outcomes.
func readSamples(ctx context.Context, st *store.Store, t *results.Table) error {
	for _, c := range t.Criteria {
		if len(c.Parts) > 0 {
			continue
		}
		c.Labels, c.Sample = c.RecordedLabels, nil
		if hasRandomColumn(c.GradedCriterion) {
			column := c.GradedCriterion.Labels
			c.Sample = &estimate.Sample{Labels: c.RecordedLabels, Uniform: true, Source: column.Source, Labeller: column.Labeller, FromColumn: true}
		}
		_, err := readDraws(ctx, t, st, c)
		if err == nil && c.Sample != nil {
			err = setExamplesApart(ctx, t, st, c)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// setExamplesApart gives the labelled traces that the judge was shown a stratum
// of their own. It was told their answers, so they speak for no other row.
func setExamplesApart(ctx context.Context, t *results.Table, st *store.Store, c *results.CriterionColumn) error {
	shown := map[store.Row]bool{}
	for _, key := range c.Examples {
		executions, err := st.LabelledExecutions(ctx, t.Run.Row, key)
		if err != nil {
			return err
		}
		for _, execution := range executions {
			shown[execution] = true
		}
	}
	setApart(t, c, shown)
	return nil
}

// setApart gives the labelled rows of some executions a stratum of their own.
func setApart(t *results.Table, c *results.CriterionColumn, shown map[store.Row]bool) {
	if len(shown) == 0 {
		return
	}
	s := c.Sample
	if s.Strata == nil {
		s.Strata = make([]uint16, len(s.Labels))
	}
	apart, census := slices.Max(s.Strata)+1, true
	for i, row := range t.Rows {
		census = census && (s.Labels[i] != 0 || !estimate.Answered(c.Outcomes[i]) || row.Status.Failed())
		if s.Labels[i] != 0 && shown[row.ExecutionRow] {
			s.Strata[i] = apart
		}
	}
	s.Uniform = census || s.Uniform && !slices.Contains(s.Strata, apart)
}

// readDraws adds the drawn labels to the column's, and returns the strata that they are in.
func readDraws(ctx context.Context, t *results.Table, st *store.Store, c *results.CriterionColumn) ([]*Stratum, error) {
	frames, err := readFrames(ctx, st, c.Criterion.ID())
	if err != nil || len(frames) == 0 {
		return nil, err
	}
	d := emptyDesign(st, Side{Table: t, Column: c})
	if err := d.read(ctx, frames); err != nil || len(d.Strata) == 0 {
		return nil, err
	}
	recorded := c.Sample
	c.Sample = bySource(func(source evidence.Source) (*estimate.Sample, int) { return d.sample(recorded, source) })
	if c.Sample == nil {
		return nil, nil
	}
	if err := d.allowForTuning(ctx, frames); err != nil {
		return nil, err
	}
	c.LabelledMS = d.Votes.lastLabelled(d.Strata)
	c.Labels = slices.Clone(c.Labels)
	if c.Labels == nil {
		c.Labels = make([]evidence.Outcome, len(c.Outcomes))
	}
	for _, stratum := range d.Strata {
		for _, slot := range stratum.Slots {
			if d.Votes.Answered(&slot, c.Sample.Source) {
				c.Labels[slot.Rows[0]] = d.Votes.Outcome(slot.Draw.Keys[0], c.Sample.Source)
			}
		}
	}
	return d.Strata, nil
}

// bySource returns the sample of the first source that has enough labels, or
// else the largest, or nil if none has any.
func bySource[S any](of func(evidence.Source) (sample *S, labels int)) (best *S) {
	most := 0
	for _, source := range sources {
		sample, labels := of(source)
		if labels >= stats.MinLabels {
			return sample
		}
		if labels > most {
			best, most = sample, labels
		}
	}
	return best
}

// sample joins a source's drawn labels to a recorded file's random ones, if any.
// The union of two random samples of a stratum is one too.
func (d *Design) sample(recorded *estimate.Sample, source evidence.Source) (s *estimate.Sample, labels int) {
	counted := d.Votes.Counted(d.Strata, source)
	s = &estimate.Sample{Labels: make([]evidence.Outcome, len(d.Sides[0].Rows)), Source: source, Uniform: true}
	var recordedBy []string
	if recorded != nil && recorded.Source == source {
		copy(s.Labels, recorded.Labels)
		s.Labeller, s.FromColumn, recordedBy = recorded.Labeller, true, []string{recorded.Labeller}
	}
	if counted.Len() > 0 {
		s.Labeller = counted.Labellers(recordedBy...)
		s.FromColumn = s.FromColumn && s.Labeller == recorded.Labeller
		if recordedBy == nil {
			s.Workload = counted.workload(d.Strata, 0)
		}
		s.Strata, s.Uniform = d.rowStrata()
		for _, stratum := range d.Strata {
			for _, slot := range stratum.Slots {
				s.Uniform = s.Uniform && (slot.Draw == nil || slot.Draw.Queue == UniformQueue)
				if labels, counts := counted.Labels(slot); counts {
					s.Labels[slot.Rows[0]] = labels[0]
				}
			}
		}
	}
	for _, label := range s.Labels {
		if label != 0 {
			labels++
		}
	}
	s.Uniform = s.Uniform || labels == d.Size()
	return s, labels
}

// UniformQueue names the queue that gives every trace the same chance.
const UniformQueue = "random"

// LoadLabelled is [Load] of all rows, but returns nil, and logs no read, for a
// run without a sample.
func LoadLabelled(ctx context.Context, st *results.Store, run store.Run, purpose string) (*results.Table, error) {
	t, err := st.Whole(ctx, run)
	if err != nil || !slices.ContainsFunc(t.Criteria, func(c *results.CriterionColumn) bool { return c.Sample != nil }) {
		return nil, err
	}
	return t, results.LogRead(ctx, st.Store, run, purpose, t.TestCases())
}
