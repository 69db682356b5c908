package estimate

import (
	"fmt"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/stats"
)

// Verdicts are the answers to one criterion in one run.
type Verdicts struct {
	Rows      Rows
	Criterion string
	// Outcomes holds zero for a verdict that is still to be made.
	Outcomes []evidence.Outcome
	// Violated marks the rows where the application failed after a check had found
	// fault with it. It may be nil.
	Violated []bool
	// HasJudge is false if only labels answer the criterion.
	HasJudge bool
	// Exact is true for a check, which needs no correction.
	Exact bool
	// Estimator is ppi or rogan_gladen. Any other name means auto.
	Estimator string
	// Labels holds every known label, drawn or not, and is nil without any. Only
	// Sample enters an estimate.
	Labels []evidence.Outcome
	// Sample is nil if the run has no drawn labels.
	Sample *Sample
	// Parts are the criteria that a derived one combines.
	Parts []Verdicts
}

// Sample is the labels drawn from a run for one criterion. Within each stratum
// the labelled rows are a simple random sample.
type Sample struct {
	// Strata refines the verdict: rows are in one stratum if they have the same
	// verdict and the same number here, or the same [FrozenStratum]. It is nil if
	// the verdict alone decides.
	Strata []uint16
	// Labels holds zero for a row that was not drawn or not answered.
	Labels []evidence.Outcome
	// Unseen marks the labels of frozen strata that the judge cannot have been tuned
	// on. It may be nil.
	Unseen []bool
	// Uniform is true if every row had the same chance of a label.
	Uniform bool
	Source  evidence.Source
	// Labeller names who or what gave the labels, such as a file's column.
	Labeller string
	// FromColumn is true if a file's column gave all the labels, so that Labeller names no one.
	FromColumn bool
	// Workload says how many of the labels each labeller gave. It is nil if that is not known.
	Workload Workload
}

// Judged is the rate among decided verdicts. It is undefined without a judge.
func (v Verdicts) Judged() stats.Estimate {
	none := stats.Rate(stats.Tally{})
	if !v.HasJudge {
		return none
	}
	rate := RateOf(v.Rows, func(row int32) evidence.Outcome { return v.Outcomes[row] })
	if v.WhyNoRate() != "" {
		none.UnknownRate = rate.UnknownRate
		return none
	}
	return rate
}

func (v Verdicts) tally() stats.Tally {
	return Tally(v.Rows, func(row int32) evidence.Outcome { return v.Outcomes[row] })
}

// WhyNoRate says why the decided verdicts make no rate, or returns "". That is so
// where UNKNOWNs took out the passes and left the failures: a crash is FAIL whatever
// was seen, and one FAIL decides a combination.
func (v Verdicts) WhyNoRate() string {
	if !slices.Contains(v.Outcomes, evidence.Unknown) && len(v.Parts) == 0 {
		return ""
	}
	for _, part := range v.Parts {
		if judged, unknown := part.countJudged(); unknown > judged {
			return fmt.Sprintf("No combined rate: most verdicts on %q are UNKNOWN, which would leave mainly failures to count.", part.Criterion)
		}
	}
	if judged, unknown := v.countJudged(); judged == 0 && unknown > 0 && slices.Contains(v.Outcomes, evidence.Fail) {
		return "No rate: every verdict is UNKNOWN, except where the application failed."
	}
	return ""
}

func (v Verdicts) countJudged() (judged, unknown int) {
	if !v.HasJudge {
		return 0, 0
	}
	for row, outcome := range v.Outcomes {
		if outcome == evidence.Unknown {
			unknown++
		} else if outcome.Decided() && !Unjudged(v.Rows, v.Outcomes, v.Violated, row) {
			judged++
		}
	}
	return judged, unknown
}

// Unjudged reports whether a row's FAIL says only that the application failed. The
// lists are as in [Verdicts].
func Unjudged(rows Rows, outcomes []evidence.Outcome, violated []bool, row int) bool {
	return outcomes[row] == evidence.Fail && rows.Failed(row) && (violated == nil || !violated[row])
}

// drawnLabel is a row's label in the sample, or zero. A failed application needs none.
func (v *Verdicts) drawnLabel(row int) evidence.Outcome {
	switch {
	case !Answered(v.Outcomes[row]):
		return v.Outcomes[row]
	case v.Rows.Failed(row):
		return evidence.Fail
	case v.Sample == nil:
		return 0
	}
	return v.Sample.Labels[row]
}

// nearlyAll is the share of rows with a label from which the labels are compared
// directly, and the few rows without one count as UNKNOWN.
const nearlyAll = 0.95

// AllLabelled reports whether so many rows have a label that labels can stand in
// for the verdicts.
func (v Verdicts) AllLabelled() bool {
	if v.Sample == nil {
		return false
	}
	var rows, labels float64
	for row := range v.Outcomes {
		if label := v.drawnLabel(row); label != evidence.NotApplicable {
			rows++
			if label != 0 {
				labels++
			}
		}
	}
	// What a queue leaves over is not a random part of the rows.
	return labels == rows || v.Sample.Uniform && labels >= nearlyAll*rows
}
