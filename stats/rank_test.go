package stats

import (
	"math"
	"slices"
	"testing"
)

// passing gives an arm that passes cases from up to but not including to, of 200.
func passing(from, to int) []Cluster {
	return slices.Concat(repeat(from, Cluster{0, 1}), repeat(to-from, Cluster{1, 1}), repeat(200-to, Cluster{0, 1}))
}

func TestRank(t *testing.T) {
	r := must(Rank([][]Cluster{passing(0, 80), passing(12, 170), passing(0, 160)}, UnitScale, DefaultAlpha))
	if r.Leader != 2 || r.Settled() || len(r.Pairs) != 3 {
		t.Fatalf("got %+v", r)
	}
	for k, want := range []struct {
		best, worst int
		verdict     Verdict
		difference  float64
	}{{3, 3, Worse, -0.4}, {1, 2, Inconclusive, -0.01}, {1, 2, Inconclusive, 0}} {
		s := r.Arms[k]
		if s.BestRank != want.best || s.WorstRank != want.worst || s.AgainstLeader.Verdict != want.verdict {
			t.Errorf("arm %d is %+v, want %+v", k, s, want)
		}
		wantNear(t, "difference from the leader", s.AgainstLeader.Alone.Difference.Point, want.difference)
	}
	// 12 wins to 10 is 0.43 standard errors, or first in two resamples of three.
	if share := r.Arms[2].FirstShare; math.Abs(share-0.665) > 0.03 {
		t.Errorf("the leader came first in %v of resamples", share)
	}
	wantNear(t, "sum of shares", r.Arms[1].FirstShare+r.Arms[2].FirstShare, 1)
}

func TestRankAdjustsForEveryPair(t *testing.T) {
	r := must(Rank(append(repeat(4, passing(0, 100)), passing(0, 108)), UnitScale, DefaultAlpha))
	against := r.Arms[0].AgainstLeader
	wantNear(t, "adjusted p", against.PValue, 10*against.Alone.PValue)
	if against.Alone.Verdict != Worse || against.Verdict != Inconclusive {
		t.Errorf("got %+v", against)
	}
}

func TestFirstShares(t *testing.T) {
	twins := must(Rank([][]Cluster{passing(0, 100), passing(0, 100)}, UnitScale, DefaultAlpha))
	wantNear(t, "share of a twin", twins.Arms[1].FirstShare, 0.5)
	apart := must(Rank([][]Cluster{passing(0, 20), passing(0, 190)}, OpenScale, DefaultAlpha))
	if !apart.Settled() || apart.Arms[1].FirstShare != 1 {
		t.Errorf("got %+v", apart)
	}
}

func TestHolmCountsNaNAsNoEvidence(t *testing.T) {
	if got := Holm([]float64{math.NaN(), 0.02}); !slices.Equal(got, []float64{1, 0.04}) {
		t.Errorf("got %v", got)
	}
}

// With 60 wins and 40 losses, a resample's lead is about normal with mean 20 and
// variance 100, so the leader comes first in 97.7% of them at any number of ties.
func TestFirstSharesAreAlikeForFewKindsOfCaseAndMany(t *testing.T) {
	for _, n := range []int{200, 50_000} {
		arms := [][]Cluster{make([]Cluster, n), make([]Cluster, n)}
		for g := range n {
			arms[0][g].Size, arms[1][g].Size = 1, 1
			if g < 100 {
				arms[min(g/60, 1)][g].Total = 1
			}
		}
		if share := must(Rank(arms, UnitScale, DefaultAlpha)).Arms[0].FirstShare; math.Abs(share-0.977) > 0.012 {
			t.Errorf("among %d cases the leader came first in %.3f of the resamples", n, share)
		}
	}
}
