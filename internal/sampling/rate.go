package sampling

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/results"
)

// RateOf estimates a criterion's pass rate, as [estimate.Verdicts.Rate] does. With nil
// others it never borrows.
func RateOf(ctx context.Context, t *results.Table, c *results.CriterionColumn, others *Calibrations) (estimate.Rate, error) {
	rate, err := t.VerdictsOf(c).Rate(BorrowingFor(ctx, t, c, others))
	rate.LabelsSkipped = skippedRows(c)
	if len(c.Parts) > 0 {
		rate.Note = cmp.Or(rate.Note, noteOnAll(t, c))
	}
	return rate, err
}

// skippedRows counts the rows that are UNKNOWN in the sample for want of any label.
func skippedRows(c *results.CriterionColumn) (skipped int) {
	if c.Sample == nil || c.Labels == nil {
		return 0
	}
	for row, label := range c.Sample.Labels {
		if label == evidence.Unknown && c.Labels[row] == 0 {
			skipped++
		}
	}
	return skipped
}

// BorrowingFor returns what [estimate.Verdicts.Rate] needs to borrow for a table or any
// part of it. It looks for the calibration once, and is nil if others is.
func BorrowingFor(ctx context.Context, t *results.Table, c *results.CriterionColumn, others *Calibrations) func() (*estimate.OtherRun, error) {
	if others == nil {
		return nil
	}
	return sync.OnceValues(func() (*estimate.OtherRun, error) {
		found, err := others.ToBorrow(ctx, t, c)
		if found == nil {
			return nil, err
		}
		// Labels of the borrower's own arm whose run is not stored are of an earlier one.
		earlier := found.Earlier || found.Run.Name == "" && found.Run.Manifest.Arm == t.Run.Manifest.Arm
		return &estimate.OtherRun{Calibration: found.Calibration, Arm: found.Run.Manifest.Arm, Run: found.Run.Name, Earlier: earlier, Whole: found.OwnRun}, err
	})
}

// JudgeCalibrationOf is [CalibrationOf] without the labels that the judge may have been tuned on.
func JudgeCalibrationOf(t *results.Table, c *results.CriterionColumn) estimate.Calibration {
	return t.VerdictsOf(c).JudgeCalibration()
}

// CalibrationOf summarises a criterion's sample, which may be empty.
func CalibrationOf(t *results.Table, c *results.CriterionColumn) estimate.Calibration {
	return t.VerdictsOf(c).Calibration()
}

func noteOnAll(t *results.Table, all *results.CriterionColumn) string {
	var notes []string
	if !all.Exact {
		notes = append(notes, "As judged: labels correct each criterion, but not their combination.")
	}
	if slices.ContainsFunc(t.Criteria, func(c *results.CriterionColumn) bool { return !c.HasJudge() }) {
		notes = append(notes, "Criteria without a judge are left out.")
	}
	return strings.Join(notes, " ")
}
