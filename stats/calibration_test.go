package stats

import (
	"math"
	"slices"
	"strconv"
	"testing"
)

// statedAs gives n forecasts of one probability, of which some pass.
func statedAs(probability float64, passing, n int) []Forecast {
	return slices.Concat(repeat(passing, Forecast{Probability: probability, Passed: true}), repeat(n-passing, Forecast{Probability: probability}))
}

func TestCalibrationSeparatesErrorFromNoise(t *testing.T) {
	for _, n := range []int{100, 10_000} {
		honest := must(MeasureCalibration(statedAs(0.5, n/2+3, n), DefaultBins))
		if floor := z95 * 0.5 / math.Sqrt(float64(n)); honest.ECE.Low != 0 || math.Abs(honest.NoiseFloor/floor-1) > 0.1 {
			t.Errorf("an honest judge on %d items has ECE %v and floor %v, want %v", n, honest.ECE, honest.NoiseFloor, floor)
		}
	}
	if boastful := must(MeasureCalibration(statedAs(0.95, 60, 100), DefaultBins)); boastful.ECE.Low < 0.2 || boastful.Approximate {
		t.Errorf("got %+v", boastful)
	}
}

func TestCalibrationWithWeightsAndGroups(t *testing.T) {
	weighted := must(MeasureCalibration([]Forecast{{0.8, true, 4, ""}, {0.8, false, 1, ""}}, DefaultBins))
	wantNear(t, "weighted ECE", weighted.ECE.Point, 0)
	wantNear(t, "weighted Brier", weighted.Brier.Point, 0.16)

	forecasts := statedAs(0.7, 140, 200)
	plain := must(MeasureCalibration(forecasts, DefaultBins))
	for i := range forecasts {
		forecasts[i].Group = strconv.Itoa(i / 10)
	}
	grouped := must(MeasureCalibration(forecasts, DefaultBins))
	if !weighted.Approximate || !grouped.Approximate || grouped.NoiseFloor < 2*plain.NoiseFloor || grouped.ECE.High < 2*plain.ECE.High {
		t.Errorf("grouped: ECE %v, floor %v; independent: %v, %v", grouped.ECE, grouped.NoiseFloor, plain.ECE, plain.NoiseFloor)
	}
}

func TestImpossibleForecasts(t *testing.T) {
	wantError(t, errorOf(MeasureCalibration(nil, DefaultBins)), ErrNoData, "probability")
	wantError(t, errorOf(MeasureCalibration(statedAs(0.5, 1, 2), 0)), ErrInvalid, "0 bins")
	wantError(t, errorOf(MeasureCalibration(statedAs(85, 1, 2), DefaultBins)), ErrInvalid, "probability 85")
	wantError(t, errorOf(MeasureCalibration([]Forecast{{Weight: -1}}, DefaultBins)), ErrInvalid, "weight -1")
}
