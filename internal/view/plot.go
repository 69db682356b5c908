package view

import (
	"math"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/stats"
)

// Plot is an interval for each row of a table, on one axis.
type Plot struct {
	// Least and Most are the ends of the axis, and Label writes a place on it.
	Least, Most float64
	Label       func(float64) string
	Bars        []Bar
}

// Bar is an interval drawn as ├──●──┤.
type Bar struct {
	Estimate stats.Estimate
	// Beside, if set, is another value to mark, with ○.
	Beside *float64
	// Zero marks no difference, with │ or, inside the interval, ┼.
	Zero bool
}

const track = "·"

// RatePlot puts rates on the shortest axis of whole tenths that holds them and
// is at least two tenths long.
func RatePlot(bars []Bar) Plot {
	least, most := 10.0, 0.0
	for _, bar := range bars {
		if !bar.Estimate.Defined() {
			continue
		}
		least, most = min(least, 10*bar.Estimate.Low), max(most, 10*bar.Estimate.High)
		if bar.Beside != nil {
			least, most = min(least, 10**bar.Beside), max(most, 10**bar.Beside)
		}
	}
	low, high := max(int(math.Floor(least)), 0), min(int(math.Ceil(most)), 10)
	if len(bars) == 1 || low > high {
		low, high = 0, 10 // with nothing to compare, the whole scale says most
	}
	// An even number of tenths puts the middle label on a tenth too.
	for high-low < 2 || (high-low)%2 == 1 {
		if high < 10 {
			high++
		} else {
			low--
		}
	}
	return Plot{Least: float64(low) / 10, Most: float64(high) / 10, Label: prose.WholePercent, Bars: bars}
}

// draw returns the axis and then each bar.
func (p Plot) draw(width int) []string {
	width -= 1 - width%2 // an odd width has a middle
	lines := []string{p.axis(width)}
	for _, bar := range p.Bars {
		lines = append(lines, bar.Draw(p.Least, p.Most, width))
	}
	return lines
}

func (p Plot) axis(width int) string {
	left, middle, right := p.Label(p.Least), p.Label((p.Least+p.Most)/2), p.Label(p.Most)
	before := (width-Width(middle)+1)/2 - Width(left)
	after := width - Width(left+middle+right) - before
	if min(before, after) < 2 {
		return left + strings.Repeat(" ", max(width-Width(left+right), 1)) + right
	}
	return left + strings.Repeat(" ", before) + middle + strings.Repeat(" ", after) + right
}

// Draw returns the bar on an axis from least to most. A limit beyond the axis
// is an arrowhead.
func (b Bar) Draw(least, most float64, width int) string {
	cells, e := slices.Repeat([]string{track}, width), b.Estimate
	if !e.Defined() || most <= least {
		return strings.Join(cells, "")
	}
	at := func(x float64) int {
		return int(math.Round(min(max((x-least)/(most-least), 0), 1) * float64(width-1)))
	}
	for i := at(e.Low); i <= at(e.High); i++ {
		cells[i] = "─"
	}
	cells[at(e.Low)] = "├"
	if e.Low < least {
		cells[at(e.Low)] = "<"
	}
	cells[at(e.High)] = "┤"
	if e.High > most {
		cells[at(e.High)] = ">"
	}
	switch {
	case b.Zero && e.Contains(0):
		cells[at(0)] = "┼"
	case b.Zero && (at(0) < at(e.Low) || at(0) > at(e.High)):
		cells[at(0)] = "│"
	}
	if b.Beside != nil {
		cells[at(*b.Beside)] = "○"
	}
	cells[at(e.Point)] = "●"
	return strings.Join(cells, "")
}

// paintBar dims the track and colours what is on it.
func (p *Page) paintBar(bar string) string {
	var painted strings.Builder
	for bar != "" {
		rest := strings.TrimLeft(bar, track)
		marks, _, _ := strings.Cut(rest, track)
		painted.WriteString(p.paint(Faint, bar[:len(bar)-len(rest)]) + p.paint(Accent, marks))
		bar = rest[len(marks):]
	}
	return painted.String()
}
