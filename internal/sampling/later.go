package sampling

import (
	"context"
	"slices"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
)

// AddLaterLabels gives a table that was read from a baseline's file the samples that
// the store has of its outputs. The file's own sample stays if it is the better one,
// as it is when its labels were never saved.
func AddLaterLabels(ctx context.Context, st *store.Store, t *results.Table) error {
	for _, c := range t.Criteria {
		if len(c.Parts) > 0 {
			continue
		}
		later := *c
		// Only a recorded column's labels can be joined to the drawn ones.
		if c.Sample != nil && (!c.Sample.FromColumn || c.Sample.Strata != nil) {
			later.Sample = nil
		}
		strata, err := readDraws(ctx, t, st, &later)
		if err != nil {
			return err
		}
		if len(strata) == 0 || betterSample(later.Sample, c.Sample) != later.Sample {
			continue
		}
		*c = later
		setApart(t, c, exampleExecutions(t, c, strata))
	}
	return nil
}

// betterSample chooses between two samples as between sources, and then by their
// decided labels. The first wins a tie. Either may be nil.
func betterSample(first, second *estimate.Sample) *estimate.Sample {
	return bySource(func(source evidence.Source) (best *estimate.Sample, most int) {
		for _, s := range []*estimate.Sample{first, second} {
			if s == nil || s.Source != source {
				continue
			}
			decided := 0
			for _, label := range s.Labels {
				if label.Decided() {
					decided++
				}
			}
			if decided > most {
				best, most = s, decided
			}
		}
		return best, most
	})
}

// exampleExecutions finds the drawn executions that the judge was shown.
func exampleExecutions(t *results.Table, c *results.CriterionColumn, strata []*Stratum) map[store.Row]bool {
	shown := map[store.Row]bool{}
	for _, stratum := range strata {
		for _, slot := range stratum.Slots {
			if slot.Draw != nil && slices.Contains(c.Examples, slot.Draw.Keys[0]) {
				shown[t.Rows[slot.Rows[0]].ExecutionRow] = true
			}
		}
	}
	return shown
}
