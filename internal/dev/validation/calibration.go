package main

import (
	"math"
	"strconv"

	"github.com/assay-eval/assay/stats"
)

// forecaster reports uniform probabilities p for items that truly pass with
// chance 0.5 + slope(p - 0.5). A slope of 1 is perfect calibration.
type forecaster struct {
	slope  float64
	layout layout
	// thinned labels only a third of the confident items, and weights them up.
	thinned bool
}

func (f forecaster) trial(r *random) []claim {
	var forecasts []stats.Forecast
	for g := range f.layout.clusters {
		p, luck := r.Float64(), r.Float64()
		for range f.layout.drawSize(r) {
			own := luck
			if !r.chance(math.Sqrt(f.layout.correlation)) {
				own = r.Float64()
			}
			item := stats.Forecast{Probability: p, Passed: own < 0.5+f.slope*(p-0.5), Weight: 1, Group: strconv.Itoa(g)}
			if f.thinned && math.Abs(p-0.5) > 0.2 {
				item.Weight = 3
			}
			if r.chance(1 / item.Weight) {
				forecasts = append(forecasts, item)
			}
		}
	}
	c := must(stats.MeasureCalibration(forecasts, stats.DefaultBins))
	ece, brier := (1-f.slope)/4, 0.25+(1-2*f.slope)/12
	return append(covers(c.ECE, ece), covers(c.Brier, brier)...)
}

func calibrationSuites() []suite {
	s := suite{name: "Calibration (worse of ECE and Brier)", runs: 1000}
	for _, slope := range []float64{1, 0.4} {
		for _, f := range []forecaster{
			{slope, independent(30), false}, {slope, independent(100), false},
			{slope, independent(150), true}, {slope, layout{30, 3, 0.8, false}, false},
		} {
			s.add(f.trial, "%v, slope %g, weighted %t", f.layout, slope, f.thinned)
		}
	}
	return []suite{s}
}
