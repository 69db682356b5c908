package estimate

import (
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/stats"
)

// Calibration is what a run's sample says about its judge.
type Calibration struct {
	// Sample leaves out the rows where the application failed, which no judge saw.
	Sample stats.Sample
	// Confusion holds the raw counts, which mean something only if Uniform.
	Confusion stats.Confusion
	// Rows counts the sample's rows, and Labels those with a label.
	Rows, Labels int
	// TunedOn counts the labels that are left out, as the judge may have been tuned on them.
	TunedOn  int
	Uniform  bool
	Source   evidence.Source
	Labeller string
	// Unsampled counts the rows in strata with no label, such as the new items of
	// a grown dataset, and emptyStrata those strata.
	Unsampled, emptyStrata int
}

// Enough reports whether the labels suffice for a rate of the run's own.
func (c *Calibration) Enough() bool { return c.Labels > 0 && c.Needed() == 0 }

// Needed is the number of labels to add before they are [Calibration.Enough].
// Labels that say nothing of most of the rows are not.
func (c *Calibration) Needed() int {
	needed := max(min(stats.MinLabels, c.Rows)-c.Labels, 0)
	if 2*c.Unsampled > c.Rows {
		return max(needed, c.emptyStrata)
	}
	return needed
}

// Calibration summarises the criterion's sample, which may be empty.
func (v Verdicts) Calibration() Calibration {
	calibration := Calibration{Sample: v.Stratify(false)}
	if s := v.Sample; s != nil {
		calibration.Uniform, calibration.Source, calibration.Labeller = s.Uniform, s.Source, s.Labeller
	}
	calibration.Count()
	return calibration
}

// Count fills in what follows from the strata of Sample. Call it once.
func (c *Calibration) Count() {
	for _, h := range c.Sample.Strata {
		c.Rows += h.Size
		c.Labels += h.Labels.Total()
		if h.Size > 0 && h.Labels.Total() == 0 {
			c.Unsampled += h.Size
			c.emptyStrata++
		}
		if h.Verdict == stats.Pass {
			c.Confusion.TruePass += h.Labels.Pass
			c.Confusion.FalsePass += h.Labels.Fail
		}
		if h.Verdict == stats.Fail {
			c.Confusion.FalseFail += h.Labels.Pass
			c.Confusion.TrueFail += h.Labels.Fail
		}
	}
}

// Stratify counts a sample. With failures, the rows where the application
// failed form one more stratum, known to fail without any label.
func (v Verdicts) Stratify(failures bool) stats.Sample {
	verdict := func(row int32) evidence.Outcome {
		if !failures && v.Rows.Failed(int(row)) {
			return evidence.NotApplicable
		}
		return v.Outcomes[row]
	}
	label := func(row int32) evidence.Outcome {
		if !Answered(verdict(row)) {
			return 0
		}
		return v.drawnLabel(int(row))
	}
	// The first stratum is that of the failures; three follow for each refinement.
	strata := []stats.Stratum{{Verdict: stats.Fail}}
	verdicts := [...]stats.Outcome{stats.Pass, stats.Fail, stats.Unknown}
	if !v.HasJudge {
		verdicts[2] = stats.Unjudged
	}
	for row := range int32(len(v.Outcomes)) {
		outcome, h := verdict(row), 0
		if !Answered(outcome) {
			continue
		}
		if !v.Rows.Failed(int(row)) {
			number, _ := v.Sample.stratumOf(int(row))
			h = int(v.FirstVerdict(int(row))) + len(verdicts)*number
		}
		for len(strata) <= h {
			strata = append(strata, stats.Stratum{Verdict: verdicts[(len(strata)-1)%len(verdicts)]})
		}
		strata[h].Size++
		AddOutcome(&strata[h].Labels, label(row))
	}
	sample := stats.Sample{Strata: strata, Verdicts: Tally(v.Rows, verdict)}
	if v.Sample != nil {
		sample.Labels = Tally(v.Rows, label)
	}
	return sample
}

// Strays tests whether the judge can have erred on other verdicts as it did here. It
// is 1 if it passed clearly more of them than its sensitivity allows, -1 if clearly
// fewer than its false passes alone would give, and else 0.
func (c *Calibration) Strays(verdicts stats.Tally) int { return newLender(*c).strays(verdicts) }
