package measure

import (
	"context"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/stats"
)

// Sample is the labels drawn from a run for one criterion. Within each stratum
// the labelled rows are a simple random sample.
type Sample struct {
	// Strata refines the verdict: rows are in one stratum if they have the same
	// verdict and the same number here. It is nil if the verdict alone decides.
	Strata []uint8
	// Labels holds zero for a row that was not drawn or not answered.
	Labels []evidence.Outcome
	// Uniform is true if every row had the same chance of a label.
	Uniform bool
	Source  evidence.Source
	// Labeller names who or what gave the labels, such as a file's column.
	Labeller string
}

// mayHaveSample tells from the manifest alone whether a run is worth loading
// for its sample. It must hold wherever readSample finds one.
func mayHaveSample(c evidence.GradedCriterion) bool {
	return c.Labels != nil && c.Labels.Sampling == evidence.Random
}

// readSample sets a column's Labels and Sample, once it has its Outcomes.
func (r resultReader) readSample(ctx context.Context, c *CriterionColumn) error {
	column := c.GradedCriterion.Labels
	if column == nil {
		return nil
	}
	c.Labels = make([]evidence.Outcome, len(c.Outcomes))
	err := r.read(ctx, column.Grading, func(row int, r *result) {
		if label := evidence.Outcome(r.outcome); answered(label) {
			c.Labels[row] = label
		}
	})
	if column.Sampling == evidence.Random {
		c.Sample = &Sample{Labels: c.Labels, Uniform: true, Source: column.Source, Labeller: column.Labeller}
	}
	return err
}

// Calibration is what a run's sample says about its judge.
type Calibration struct {
	// Sample leaves out the rows where the application failed, which no judge saw.
	Sample stats.Sample
	// Confusion holds the raw counts, which mean something only if Uniform.
	Confusion stats.Confusion
	// Rows counts the sample's rows, and Labels those with a label.
	Rows, Labels int
	Uniform      bool
	Source       evidence.Source
	Labeller     string
}

// Enough reports whether the labels suffice for a rate of the run's own.
func (c *Calibration) Enough() bool { return c.Labels > 0 && c.Needed() == 0 }

// Needed is the number of labels to add before they are [Calibration.Enough].
func (c *Calibration) Needed() int { return max(min(stats.MinLabels, c.Rows)-c.Labels, 0) }

// Calibration summarises a criterion's sample, which may be empty.
func (t *Table) Calibration(c *CriterionColumn) Calibration {
	calibration := Calibration{Sample: t.stratify(c, false)}
	if s := c.Sample; s != nil {
		calibration.Uniform, calibration.Source, calibration.Labeller = s.Uniform, s.Source, s.Labeller
	}
	for _, h := range calibration.Sample.Strata {
		calibration.Rows += h.Size
		calibration.Labels += h.Labels.Total()
		if h.Verdict == stats.Pass {
			calibration.Confusion.TruePass += h.Labels.Pass
			calibration.Confusion.FalsePass += h.Labels.Fail
		}
		if h.Verdict == stats.Fail {
			calibration.Confusion.FalseFail += h.Labels.Pass
			calibration.Confusion.TrueFail += h.Labels.Fail
		}
	}
	return calibration
}

// stratify counts a sample. With failures, the rows where the application
// failed form one more stratum, known to fail without any label.
func (t *Table) stratify(c *CriterionColumn, failures bool) stats.Sample {
	verdict := func(row int32) evidence.Outcome {
		if !failures && t.Rows[row].Status.Failed() {
			return evidence.NotApplicable
		}
		return c.Outcomes[row]
	}
	label := func(row int32) evidence.Outcome {
		switch {
		case !answered(verdict(row)):
			return 0
		case t.Rows[row].Status.Failed():
			return evidence.Fail
		case c.Sample == nil:
			return 0
		}
		return c.Sample.Labels[row]
	}
	// The first stratum is that of the failures; three follow for each refinement.
	strata := []stats.Stratum{{Verdict: stats.Fail}}
	verdicts := [...]stats.Outcome{stats.Pass, stats.Fail, stats.Unknown}
	if !c.HasJudge() {
		verdicts[2] = stats.Unjudged
	}
	for row := range int32(len(t.Rows)) {
		outcome, h := verdict(row), 0
		if !answered(outcome) {
			continue
		}
		if !t.Rows[row].Status.Failed() {
			h = int(outcome)
			if c.Sample != nil && c.Sample.Strata != nil {
				h += len(verdicts) * int(c.Sample.Strata[row])
			}
		}
		for len(strata) <= h {
			strata = append(strata, stats.Stratum{Verdict: verdicts[(len(strata)-1)%len(verdicts)]})
		}
		strata[h].Size++
		count(&strata[h].Labels, label(row))
	}
	sample := stats.Sample{Strata: strata, Verdicts: t.tally(verdict)}
	if c.Sample != nil {
		sample.Labels = t.tally(label)
	}
	return sample
}
