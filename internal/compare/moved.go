package compare

import (
	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/summary"
)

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

// Names that are now in package summary.
type (
	Comparison = summary.Comparison
	Side       = summary.Side
	Focus      = summary.Focus
	Inspection = summary.Inspection
	Contrast   = summary.Contrast
	Answer     = summary.Answer
)

// Constants that are now in package summary.
const (
	Differing = summary.Differing
	Won       = summary.Won
	Lost      = summary.Lost
	Unstable  = summary.Unstable
)
