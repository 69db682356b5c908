package results

import "github.com/assay-eval/assay/estimate"

// Names that are now in package estimate.
type (
	Unit   = estimate.Unit
	Sample = estimate.Sample
)

// The units, which are now in package estimate.
const (
	Milliseconds = estimate.Milliseconds
	USD          = estimate.USD
	Count        = estimate.Count
	Bytes        = estimate.Bytes
)

// Functions that are now in package estimate.
var (
	Answered   = estimate.Answered
	AddOutcome = estimate.AddOutcome
)
