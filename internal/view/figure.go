package view

import (
	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/stats"
)

// Figure is an estimate as text, in the two parts that a web page sets apart.
type Figure struct {
	Point string
	// Limits is empty if there is no interval to show.
	Limits string
}

// String writes the limits in brackets after the point.
func (f Figure) String() string {
	if f.Limits == "" {
		return f.Point
	}
	return f.Point + " (" + f.Limits + ")"
}

// RateFigure is [Rate] in parts.
func RateFigure(e stats.Estimate) Figure {
	if !e.Defined() {
		return Figure{Point: None}
	}
	return Figure{Percent(e.Point), Limits(e)}
}

// LevelFigure writes one arm's mean of a measure.
func LevelFigure(s estimate.Subject, e stats.Estimate) Figure {
	if s.IsRate() {
		return RateFigure(e)
	}
	return IntervalFigure(e, InUnit(s.Unit))
}

// DifferenceFigure is [Difference] in parts.
func DifferenceFigure(s estimate.Subject, e stats.Estimate) Figure {
	if !e.Defined() {
		return Figure{Point: None}
	}
	point, limits := differenceParts(s, e)
	return Figure{point, limits}
}
