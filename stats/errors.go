package stats

import (
	"errors"
	"fmt"
)

// ErrInvalid is wrapped by every error about input that cannot be right, such
// as more labels than items.
var ErrInvalid = errors.New("invalid input")

// ErrNoData is wrapped by every error about having nothing to estimate from.
var ErrNoData = errors.New("no data")

func invalidf(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrInvalid, fmt.Sprintf(format, args...))
}

// TooFewLabelsError says that a correction needs more labels.
type TooFewLabelsError struct {
	Have, Need int
}

// Error says how many labels to add.
func (e *TooFewLabelsError) Error() string {
	return fmt.Sprintf("a correction needs %d labels and has %d: label %d more", e.Need, e.Have, e.Need-e.Have)
}

// MinInformedness is the value of sensitivity + specificity - 1 at or below
// which a judge is too close to guessing to correct by.
const MinInformedness = 0.1

// RefusalReason says why a judge's error rates cannot correct its verdicts.
type RefusalReason string

// The reasons for a [RefusalError].
const (
	NoLabelledPasses   RefusalReason = "no_labelled_passes"
	NoLabelledFails    RefusalReason = "no_labelled_fails"
	UninformativeJudge RefusalReason = "uninformative_judge"
)

// RefusalError says that correcting by the judge's error rates would give a
// meaningless number. [CorrectedRate] does not divide by them and stays valid.
type RefusalError struct {
	Reason RefusalReason
	// Sensitivity and Specificity are set when Reason is UninformativeJudge.
	Sensitivity, Specificity float64
}

// Error explains the refusal and its remedy.
func (e *RefusalError) Error() string {
	const prefix = "cannot correct by this judge: "
	switch e.Reason {
	case NoLabelledPasses:
		return prefix + "no label is a PASS, so its sensitivity is unknown; label more items"
	case NoLabelledFails:
		return prefix + "no label is a FAIL, so its specificity is unknown; label more items"
	default:
		return fmt.Sprintf(prefix+"sensitivity %.2f + specificity %.2f - 1 = %.2f is too close to guessing "+
			"(it must be clearly above %.1f); improve the judge or rely on labels",
			e.Sensitivity, e.Specificity, e.Sensitivity+e.Specificity-1, MinInformedness)
	}
}

func checkJudge(sensitivity, specificity float64) error {
	// 0.6 + 0.5 - 1 is just over 0.1 in binary.
	const slack = 1e-12
	switch {
	case !finite(sensitivity):
		return &RefusalError{Reason: NoLabelledPasses}
	case !finite(specificity):
		return &RefusalError{Reason: NoLabelledFails}
	case sensitivity+specificity-1 <= MinInformedness+slack:
		return &RefusalError{UninformativeJudge, sensitivity, specificity}
	}
	return nil
}
