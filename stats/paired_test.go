package stats

import (
	"testing"
)

func TestComparePairsCheckValue(t *testing.T) {
	c := must(ComparePairs(Pairs{Wins: 12, Losses: 4, Ties: 84}, DefaultAlpha))
	wantEstimate(t, c.Difference, 0.08, -0.002650, 0.159513)
	wantNear(t, "p", c.PValue, 0.057817)
}
