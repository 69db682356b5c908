package sampling

import "github.com/assay-eval/assay/estimate"

// Names that are now in package estimate.
type (
	Basis       = estimate.Basis
	Rate        = estimate.Rate
	Agreement   = estimate.Agreement
	LabelsUsed  = estimate.LabelsUsed
	Calibration = estimate.Calibration
	PairLabels  = estimate.PairLabels
)

// The bases, which are now in package estimate.
const (
	NoBasis     = estimate.NoBasis
	Exact       = estimate.Exact
	AsJudged    = estimate.AsJudged
	OwnLabels   = estimate.OwnLabels
	LabelsAlone = estimate.LabelsAlone
	Borrowed    = estimate.Borrowed
)
