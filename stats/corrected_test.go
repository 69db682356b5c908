package stats

import (
	"testing"
)

func TestCorrectedRateCheckValues(t *testing.T) {
	for _, tt := range []struct {
		strata           []Stratum
		point, low, high float64
	}{
		{[]Stratum{{Fail, 190, Counts{3, 15, 0}}, {Pass, 780, Counts{76, 3, 0}}, {Unknown, 30, Counts{2, 1, 0}}}, 0.802046, 0.745616, 0.853232},
		{[]Stratum{{Fail, 12, Counts{}}, {Pass, 988, Counts{30, 0, 0}}}, 0.988, 0.917094, 1},
		{[]Stratum{{Fail, 10, Counts{2, 8, 0}}, {Pass, 90, Counts{88, 2, 0}}}, 0.9, 0.825634, 0.947415},
	} {
		wantEstimate(t, must(CorrectedRate(Sample{Strata: tt.strata})), tt.point, tt.low, tt.high)
	}
}
