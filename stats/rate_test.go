package stats

import (
	"testing"
)

func TestRateCheckValues(t *testing.T) {
	wantEstimate(t, Proportion(97, 100), 0.97, 0.915481, 0.991480)

	var tally Tally
	for _, passes := range []int{3, 3, 2, 3, 0, 3, 1, 3, 3, 3} {
		tally.Add(Counts{Pass: passes, Fail: 3 - passes})
	}
	wantEstimate(t, Rate(tally), 0.8, 0.469780, 0.962748)
}
