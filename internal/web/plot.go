package web

import (
	"fmt"
	"math"

	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/internal/view"
	"github.com/assay-eval/assay/stats"
)

// axis places values along a plot. Places are percentages, so that a plot is
// crisp at any width. The template "axis" draws its labels, and "bar" an
// interval on it.
type axis struct {
	least, most float64
	Ticks       []tick
	// Mark, if set, is the place of a line to compare with, such as zero.
	Mark string
	// down is true for a vertical axis, whose greatest value is at place 0.
	down bool
	log  bool
}

type tick struct{ At, Label string }

// newAxis spans the finite values given, with a few round ticks.
func newAxis(label func(float64) string, values ...float64) axis {
	least, most := math.Inf(1), math.Inf(-1)
	for _, x := range values {
		if !math.IsNaN(x) && !math.IsInf(x, 0) {
			least, most = min(least, x), max(most, x)
		}
	}
	if least > most {
		least, most = 0, 1
	} else if least == most {
		least, most = min(least, 0), max(most, 0)
		if least == most {
			most = 1
		}
	}
	step := math.Pow(10, math.Floor(math.Log10((most-least)/5)))
	for _, factor := range []float64{1, 2, 5, 10} {
		if (most-least)/(step*factor) <= 5.001 {
			step *= factor
			break
		}
	}
	first, last := math.Floor(least/step+1e-9), math.Ceil(most/step-1e-9)
	a := axis{least: first * step, most: last * step}
	for i := first; i <= last; i++ {
		a.Ticks = append(a.Ticks, tick{a.at(i * step), label(i * step)})
	}
	return a
}

// logAxis spans whole powers of ten around two positive values.
func logAxis(label func(float64) string, least, most float64) axis {
	a := axis{least: math.Floor(math.Log10(least)), most: math.Floor(math.Log10(most)) + 1, log: true}
	for power := a.least; power <= a.most; power++ {
		a.Ticks = append(a.Ticks, tick{a.at(math.Pow(10, power)), label(math.Pow(10, power))})
	}
	return a
}

// rateAxis holds the intervals of some rates, as the terminal's plots do. With
// none it runs from 0 to 100%.
func rateAxis(rates ...stats.Estimate) axis {
	bars := make([]view.Bar, len(rates))
	for i, rate := range rates {
		bars[i].Estimate = rate
	}
	plot := view.RatePlot(bars)
	return newAxis(prose.WholePercent, plot.Least, plot.Most)
}

// differenceAxis holds the intervals of some differences of rates, evenly about zero.
func differenceAxis(differences ...stats.Estimate) axis {
	reach := 0.02
	for _, d := range differences {
		if d.Defined() {
			reach = max(reach, min(max(-d.Low, d.High), 1))
		}
	}
	label := func(x float64) string {
		if math.Abs(x) < 1e-9 {
			return "0"
		}
		return fmt.Sprintf("%+.0f", 100*x)
	}
	return newAxis(label, -reach, reach).Marked(0)
}

// Marked returns the axis with a line at a value.
func (a axis) Marked(x float64) axis {
	a.Mark = a.at(x)
	return a
}

func (a axis) share(x float64) float64 {
	if a.log {
		x = math.Log10(x)
	}
	share := min(max((x-a.least)/(a.most-a.least), 0), 1)
	if a.down {
		return 1 - share
	}
	return share
}

func (a axis) at(x float64) string { return fmt.Sprintf("%.2f%%", 100*a.share(x)) }

// bar is one or two intervals on an axis.
type bar struct {
	Axis axis
	// Main is drawn solid, and Beside hollow above it. Either may be nil.
	Main, Beside *span
}

type span struct{ Low, Point, High string }

func (a axis) span(e stats.Estimate) *span {
	if !e.Defined() {
		return nil
	}
	return &span{a.at(e.Low), a.at(e.Point), a.at(e.High)}
}

// Bar places one estimate.
func (a axis) Bar(e stats.Estimate) bar { return bar{Axis: a, Main: a.span(e)} }

// Pair places a rate as judged, and as corrected if it was.
func (a axis) Pair(judged stats.Estimate, corrected *stats.Estimate) bar {
	b := bar{Axis: a, Beside: a.span(judged)}
	if corrected != nil {
		b.Main = a.span(*corrected)
	}
	return b
}

// meter is the width of a count's bar, for the template "meter".
func meter(n, of int) string { return fmt.Sprintf("%.2f%%", 100*float64(n)/float64(max(of, n, 1))) }

// chart plots values against two axes, for the template "chart".
type chart struct {
	// Summary says in words what the chart shows, for those who cannot see it.
	Summary, XTitle, YTitle string
	X, Y                    axis
	Points                  []point
	Lines                   []line
}

// point is a mark with its vertical interval.
type point struct {
	X string
	span
	Label, Path string
	Hollow      bool
	// Left puts the label on that side, and Shift moves it down by so many pixels.
	Left  bool
	Shift int
	x, y  float64
}

type line struct {
	X1, Y1, X2, Y2 string
	Dashed         bool
}

func newChart(summary, xTitle string, x axis, yTitle string, y axis) *chart {
	y.down = true
	ticks := make([]tick, len(y.Ticks))
	for i, t := range y.Ticks {
		ticks[i] = tick{y.Ticks[len(ticks)-1-i].At, t.Label} // ticks are evenly spaced
	}
	y.Ticks = ticks
	return &chart{Summary: summary, XTitle: xTitle, YTitle: yTitle, X: x, Y: y}
}

// plot adds a point, unless y is undefined. Its label gives way to earlier ones.
func (c *chart) plot(x float64, y stats.Estimate, p point) {
	if !y.Defined() {
		return
	}
	const height, lineHeight = 320, 14 // in pixels, as the stylesheet has them
	p.X, p.span, p.x, p.y = c.X.at(x), *c.Y.span(y), c.X.share(x), height*c.Y.share(y.Point)
	const shortLabel, longestLabel = 8, 20 // in characters: what fits a fifth of a phone's plot, and half of it
	p.Label = view.Abridge(p.Label, longestLabel)
	p.Left = p.x > 0.8 || p.x > 0.5 && len(p.Label) > shortLabel
	for moved := p.Label != ""; moved; {
		moved = false
		for _, q := range c.Points {
			if gap := p.y + float64(p.Shift) - q.y - float64(q.Shift); q.Label != "" && math.Abs(p.x-q.x) < 0.14 && math.Abs(gap) < lineHeight-1 {
				p.Shift, moved = p.Shift+int(lineHeight-gap), true
			}
		}
	}
	c.Points = append(c.Points, p)
}

// join adds a line between two places.
func (c *chart) join(x1, y1, x2, y2 float64, dashed bool) {
	c.Lines = append(c.Lines, line{c.X.at(x1), c.Y.at(y1), c.X.at(x2), c.Y.at(y2), dashed})
}
