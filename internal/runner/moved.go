package runner

import "github.com/assay-eval/assay/summary"

// Names that are now in package summary.
type (
	Outdated = summary.Outdated
)

// Constants that are now in package summary.
const (
	ArmChanged        = summary.ArmChanged
	ArmRemoved        = summary.ArmRemoved
	ArmUnchecked      = summary.ArmUnchecked
	EvaluationChanged = summary.EvaluationChanged
)
