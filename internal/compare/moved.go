package compare

import "github.com/assay-eval/assay/estimate"

// Names that are now in package estimate.
type (
	Subject        = estimate.Subject
	Test           = estimate.Test
	Result         = estimate.Result
	LeftOut        = estimate.LeftOut
	Slice          = estimate.Slice
	Margin         = estimate.Margin
	NonInferiority = estimate.NonInferiority
)
