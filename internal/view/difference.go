package view

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/stats"
	"github.com/assay-eval/assay/summary"
)

// VerdictCell writes a comparison's verdict in its colour.
func VerdictCell(verdict stats.Verdict) Cell {
	return Cell{string(verdict), map[stats.Verdict]Tone{stats.Better: Good, stats.Worse: Bad}[verdict]}
}

// Difference writes B - A with its interval, as in "+5.8 (+4.4 to +7.2)". That
// of two rates is in points, with its limits rounded outwards.
func Difference(s estimate.Subject, e stats.Estimate) string { return DifferenceFigure(s, e).String() }

// differenceInWords is [Difference] for a sentence, which names the points.
func differenceInWords(s estimate.Subject, e stats.Estimate) string {
	if !s.IsRate() || !e.Defined() {
		return Difference(s, e)
	}
	point, limits := differenceParts(s, e)
	return point + " points (" + limits + ")"
}

func differenceParts(s estimate.Subject, e stats.Estimate) (point, limits string) {
	if !s.IsRate() {
		write := InUnit(s.Unit)
		if math.IsInf(e.Width(), 0) {
			return signed(e.Point, write), "too few"
		}
		return signed(e.Point, write), signed(e.Low, write) + " to " + signed(e.High, write)
	}
	// A limit never rounds to zero, where it would seem to contradict the verdict.
	limit := func(x float64, outwards func(float64) float64) string {
		if rounded := outwards(1000*x) / 1000; rounded != 0 {
			return signed(rounded, points)
		}
		return signed(x, func(size float64) string { return fmt.Sprintf("%.1g", 100*size) })
	}
	return signed(e.Point, points), limit(e.Low, math.Floor) + " to " + limit(e.High, math.Ceil)
}

func points(share float64) string { return fmt.Sprintf("%.1f", 100*share) }

func signed(x float64, write func(float64) string) string {
	switch {
	case x > 0:
		return "+" + write(x)
	case x < 0:
		return "-" + write(-x)
	}
	return write(0)
}

// spoken names a measure in a sentence, where "all" alone would read oddly.
func spoken(s estimate.Subject) string {
	if s.Criterion == evidence.All {
		return "all criteria at once"
	}
	return s.Name()
}

// level writes one arm's mean without its interval.
func level(s estimate.Subject, e stats.Estimate) string {
	switch {
	case !e.Defined():
		return None
	case s.IsRate():
		return Percent(e.Point)
	}
	return InUnit(s.Unit)(e.Point)
}

// levelWithLimits writes one arm's mean with its interval.
func levelWithLimits(s estimate.Subject, e stats.Estimate) string { return LevelFigure(s, e).String() }

// gap writes the size of a difference.
func gap(s estimate.Subject, size float64) string {
	if s.IsRate() {
		return points(size) + " points"
	}
	return InUnit(s.Unit)(size)
}

// differencePlot puts differences on an axis whose middle, marked in each bar, is zero.
func differencePlot(s estimate.Subject, estimates []stats.Estimate) Plot {
	plot := Plot{Label: func(x float64) string { return signed(x, InUnit(s.Unit)) }}
	for _, e := range estimates {
		plot.Bars = append(plot.Bars, Bar{Estimate: e, Zero: true})
		for _, x := range [...]float64{e.Point, e.Low, e.High} {
			if !math.IsInf(x, 0) && !math.IsNaN(x) {
				plot.Most = max(plot.Most, math.Abs(x))
			}
		}
	}
	if s.IsRate() {
		plot.Most = max(math.Ceil(plot.Most*20), 1) / 20
		plot.Label = func(x float64) string {
			return signed(x, func(size float64) string { return Number(math.Round(100 * size)) })
		}
	}
	plot.Least = -plot.Most
	return plot
}

// PValue writes a p-value to the precision that matters.
func PValue(p float64) string {
	if p < 0.001 {
		return "<0.001"
	}
	return fmt.Sprintf("%.3f", p)
}

// footing says in a few words what a comparison's values are.
func footing(s estimate.Subject, labels estimate.LabelsUsed) string {
	switch {
	case s.ByLabels():
		return "by labels from " + labels.Maker()
	case s.Basis == estimate.AsJudged:
		return "as judged"
	case s.LowerIsBetter:
		return "lower is better"
	}
	return ""
}

// phrases joins the parts of a heading's detail that are not empty.
func phrases(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}

// sideRemarks notes the runs that are incomplete, were stopped on purpose or were partly redone.
func sideRemarks(sides ...summary.Side) (remarks []Remark) {
	for _, side := range sides {
		if !side.Complete {
			remarks = append(remarks, remarkf(Bad, "The run of %s is incomplete, and the cases that it lacks may be its hard ones.", side.Name))
		}
		if side.StoppedEarly {
			remarks = append(remarks, remarkf(Caution, "The run of %s was stopped on a good streak, which inflates a difference.", side.Name).
				advise("For the rest: %s", notice.Eval.With(notice.Arm, side.Arm)))
		}
		remarks = append(remarks, redoneRemarks(side.Name, side.Redone)...)
		remarks = append(remarks, Remarks(Plain, report.ReusedNotices(side.Name, side.ReusedCalls)...)...)
	}
	return remarks
}

// redoneRemarks warns of what a run holds in place of results that were made again.
func redoneRemarks(whose string, redone evidence.Redone) []Remark {
	return Remarks(Caution, report.RedoneNotices(whose, redone)...)
}

// measuring returns the action with the arguments that name a measure and narrow the cases.
func measuring(s estimate.Subject, scope []notice.Argument, action notice.Action) notice.Action {
	action = action.With(notice.Measure, s.Name())
	action.Arguments = slices.Concat(action.Arguments, scope)
	return action
}
