package summary

import "github.com/assay-eval/assay/notice"

// Outdated says that a run is not known to be of its arm and evaluation as they now stand.
type Outdated struct {
	Code       OutdatedCode `json:"code"`
	Arm        string       `json:"arm"`
	Run        string       `json:"run"`
	Evaluation string       `json:"evaluation"`
	// Changed names the parts that differ, for [ArmChanged] and [EvaluationChanged].
	Changed []string `json:"changed,omitempty"`
	// Cause says why the arm could not be read, for [ArmUnchecked].
	Cause string `json:"cause,omitempty"`
}

// OutdatedCode is a kind of [Outdated].
type OutdatedCode string

// The codes.
const (
	ArmChanged OutdatedCode = "arm_changed"
	ArmRemoved OutdatedCode = "arm_removed"
	// ArmUnchecked means that the arm cannot be built, as when a variable is not set.
	ArmUnchecked OutdatedCode = "arm_unchecked"
	// EvaluationChanged means that the arm is as it was, but not the dataset, a criterion, a judge or a metric.
	EvaluationChanged OutdatedCode = "evaluation_changed"
)

// Why is a clause for a refusal or a notice, such as "the arm's prompt changed".
func (o *Outdated) Why() string {
	switch o.Code {
	case ArmRemoved:
		return "the project no longer has the arm"
	case ArmUnchecked:
		return "the arm cannot be read here (" + o.Cause + ")"
	case EvaluationChanged:
		return "the " + notice.List(o.Changed) + " changed"
	default:
		return "the arm's " + notice.List(o.Changed) + " changed"
	}
}
