package stats_test

import (
	"math"
	"testing"

	"github.com/assay-eval/assay/stats"
)

// Newcombe (1998), table II, method 10: 56 of 70 against 48 of 80, from their Wilson intervals.
func TestCompareRatesMatchesNewcombe(t *testing.T) {
	a := stats.Estimate{Point: 0.6, Low: 0.490455, High: 0.700382, N: 80}
	b := stats.Estimate{Point: 0.8, Low: 0.691834, High: 0.876953, N: 70}
	c, err := stats.CompareRates(a, b, stats.DefaultAlpha)
	if d := c.Difference; err != nil || math.Abs(d.Low-0.0524) > 1e-4 || math.Abs(d.High-0.3339) > 1e-4 || c.Verdict != stats.Better {
		t.Errorf("got %+v, %v", c, err)
	}
}
