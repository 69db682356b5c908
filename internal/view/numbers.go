package view

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/stats"
)

// None stands where there is no value.
const None = "–"

// Percent writes a share to one decimal. Only all is 100% and only none is 0%.
func Percent(share float64) string {
	switch {
	case math.IsNaN(share):
		return None
	case share > 0.999 && share < 1:
		return "99.9%"
	case share > 0 && share < 0.0005:
		return "<0.1%"
	case share == 1:
		return "100%"
	}
	return fmt.Sprintf("%.1f%%", 100*share)
}

// Limits writes a rate's interval in percent without the sign, rounded outwards:
// to whole points, or to tenths if it is narrow.
func Limits(e stats.Estimate) string {
	const narrow, slack = 0.03, 1e-9
	scale, places := 100.0, 0
	if e.Width() < narrow {
		scale, places = 1000, 1
	}
	write := func(x float64) string {
		return strings.Replace(strconv.FormatFloat(x*100/scale, 'f', places, 64), "100.0", "100", 1)
	}
	return write(math.Floor(e.Low*scale+slack)) + "–" + write(math.Ceil(e.High*scale-slack))
}

// Rate writes a rate with its interval, as in "71.1% (65–77)".
func Rate(e stats.Estimate) string { return RateFigure(e).String() }

// RateCell is [Rate], padded so that a left-aligned column lines up.
func RateCell(e stats.Estimate) Cell {
	return Cell{Text: strings.Repeat(" ", max(len("00.0%")-Width(Percent(e.Point)), 0)) + Rate(e)}
}

// Interval writes any estimate with its limits, leaving out a unit that the
// limits share with the point, as in "1.20 s (1.10–1.35)".
func Interval(e stats.Estimate, write func(float64) string) string {
	return IntervalFigure(e, write).String()
}

// IntervalFigure is [Interval] in parts.
func IntervalFigure(e stats.Estimate, write func(float64) string) Figure {
	if !e.Defined() {
		return Figure{Point: None}
	}
	point := write(e.Point)
	if e.Low == e.High {
		return Figure{Point: point}
	}
	_, unit, _ := strings.Cut(point, " ")
	shared := func(x float64) bool { return math.IsInf(x, 0) || strings.HasSuffix(write(x), " "+unit) }
	limit := func(x float64) string {
		// Beside the estimate, such a bound is zero to every digit shown.
		if math.Abs(x) < 1e-3*math.Abs(e.Point) {
			x = 0
		}
		if shared(e.Low) && shared(e.High) {
			return strings.TrimPrefix(strings.TrimSuffix(write(x), " "+unit), "$")
		}
		return strings.TrimPrefix(write(x), "$")
	}
	switch noLow, noHigh := math.IsInf(e.Low, 0), math.IsInf(e.High, 0); {
	case noHigh && (noLow || e.Low == 0):
		return Figure{point, "too few"}
	case noLow:
		return Figure{point, "≤" + limit(e.High)}
	case noHigh:
		return Figure{point, "≥" + limit(e.Low)}
	case e.Low < 0:
		return Figure{point, limit(e.Low) + " to " + limit(e.High)}
	}
	return Figure{point, limit(e.Low) + "–" + limit(e.High)}
}

// Count writes a whole number with commas.
func Count[N int | int64](n N) string { return prose.Count(n) }

// Plural counts a noun whose plural ends in s.
func Plural[N int | int64](n N, noun string) string { return prose.Plural(n, noun) }

// Number writes a whole number as it is, and another to three significant digits.
func Number(x float64) string {
	size := math.Abs(x)
	switch {
	case size >= 1e15 || size != 0 && size < 1e-6:
		return strconv.FormatFloat(x, 'g', 3, 64)
	case size >= 100 || x == math.Trunc(x):
		return Count(int64(math.Round(x)))
	}
	return strconv.FormatFloat(x, 'f', 2-int(math.Floor(math.Log10(size))), 64)
}

// Money writes dollars to the cent, or to two significant digits below ten cents.
func Money(usd float64) string { return prose.Money(usd) }

// Duration writes milliseconds in the unit that suits them.
func Duration(ms float64) string {
	switch size := math.Abs(ms); {
	case size >= 120_000:
		return fmt.Sprintf("%.1f min", ms/60_000)
	case size >= 999.5:
		return Number(ms/1000) + " s"
	case size >= 10 || size == 0:
		return fmt.Sprintf("%.0f ms", ms)
	case size >= 1:
		return fmt.Sprintf("%.1f ms", ms)
	}
	return fmt.Sprintf("%.2f ms", ms)
}

// InUnit returns the function that writes a metric's values.
func InUnit(unit estimate.Unit) func(float64) string {
	switch unit {
	case estimate.Milliseconds:
		return Duration
	case estimate.USD:
		return Money
	default:
		return Number
	}
}
