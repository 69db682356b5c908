package contract

import (
	"context"

	"github.com/assay-eval/assay/gate"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/notice"
)

// noteUnusedLabels says where a requirement takes a judge's word although labels would
// correct it, as happens when the contract was written before the labelling.
func (c *candidate) noteUnusedLabels(ctx context.Context) error {
	others := sampling.NewCalibrations(c.Store)
	for _, r := range c.requirements {
		metric := metricOf(r)
		column := criterion(c.Table, metric.Column)
		if r.Correction != gate.AsJudged || metric.Aggregate != gate.PassRate || column == nil || column.Exact {
			continue
		}
		rate, err := sampling.RateOf(ctx, c.Table, column, others)
		if err != nil {
			return err
		}
		if rate.Corrected == nil || !rate.Corrected.Defined() {
			continue
		}
		c.notices = append(c.notices, notice.New(notice.LabelsUnused, metric.Column,
			"Requirement %s takes the judge's word, but labels put %s at %s where the judge says %s. To go by them, change its correction from none to borrowed.",
			r.ID, metric.Column, prose.WholePercent(rate.Corrected.Point), prose.WholePercent(rate.Judged.Point)))
	}
	return nil
}
