package stats

import (
	"math"
	"slices"
	"testing"
)

func TestComparePairsCheckValue(t *testing.T) {
	c := must(ComparePairs(Pairs{Wins: 12, Losses: 4, Ties: 84}, DefaultAlpha))
	wantEstimate(t, c.Difference, 0.08, -0.002650, 0.159513)
	wantNear(t, "p", c.PValue, 0.057817)
}

func differencesOf(p Pairs) []Cluster {
	return slices.Concat(repeat(p.Wins, Cluster{1, 1}), repeat(p.Losses, Cluster{-1, 1}), repeat(p.Ties, Cluster{0, 1}))
}

func TestVerdicts(t *testing.T) {
	for _, tt := range []struct {
		pairs Pairs
		alpha float64
		want  Verdict
	}{
		{Pairs{12, 4, 84}, 0.05, Inconclusive}, {Pairs{12, 4, 84}, 0.1, Better},
		{Pairs{4, 20, 76}, 0.05, Worse}, {Pairs{1, 0, 0}, 0.05, Inconclusive}, {Pairs{0, 0, 50}, 0.05, Inconclusive},
	} {
		c := must(ComparePairs(tt.pairs, tt.alpha))
		if c.Verdict != tt.want || c != must(Compare(differencesOf(tt.pairs), UnitScale, tt.alpha)) {
			t.Errorf("%+v at %v gives %+v, want %s from counts and clusters alike", tt.pairs, tt.alpha, c, tt.want)
		}
	}
}

func TestCopiesOfACaseAddNoEvidence(t *testing.T) {
	copies := differencesOf(Pairs{12, 4, 84})
	for i := range copies {
		copies[i] = Cluster{5 * copies[i].Total, 5}
	}
	wantEstimate(t, must(Compare(copies, UnitScale, DefaultAlpha)).Difference, 0.08, -0.002650, 0.159513)
}

func TestIdenticalArms(t *testing.T) {
	c := must(Compare(repeat(20, Cluster{0, 1}), OpenScale, DefaultAlpha))
	if !c.Identical || c.PValue != 1 || c.Verdict != Inconclusive || c.MoreNeeded(0) != (Need{}) {
		t.Errorf("got %+v", c)
	}
}

func TestImpossibleComparisons(t *testing.T) {
	one, labelled := []Cluster{{1, 1}}, []PairStratum{{Verdict: Tie, Size: 40, Labels: Pairs{Ties: 40}}}
	for mentions, err := range map[string]error{
		"alpha is 5":          errorOf(Compare(one, UnitScale, 5)),
		"alpha is 0":          errorOf(ComparePairs(Pairs{Wins: 1}, 0)),
		"alpha is NaN":        errorOf(CompareCorrected(PairedSample{Strata: labelled}, math.NaN())),
		"alpha is 1":          errorOf(Rank([][]Cluster{one, one}, UnitScale, 1)),
		"negative":            errorOf(ComparePairs(Pairs{Wins: -1}, DefaultAlpha)),
		"the scale must":      errorOf(Compare(one, 0, DefaultAlpha)),
		"use OpenScale":       errorOf(Compare([]Cluster{{120, 1}}, UnitScale, DefaultAlpha)),
		"finite total":        errorOf(Compare([]Cluster{{math.Inf(1), 1}}, OpenScale, DefaultAlpha)),
		"has no verdict":      errorOf(CompareCorrected(PairedSample{Strata: []PairStratum{{Size: 1}}}, DefaultAlpha)),
		"has labels":          errorOf(CompareCorrected(PairedSample{Strata: []PairStratum{{Verdict: Win, Size: 1, Labels: Pairs{Wins: 2}}}}, DefaultAlpha)),
		"the clusters hold 1": errorOf(CompareCorrected(PairedSample{labelled, one}, DefaultAlpha)),
		"other clusters":      errorOf(Rank([][]Cluster{one, {{1, 2}}}, UnitScale, DefaultAlpha)),
		"arm 1 has a score":   errorOf(Rank([][]Cluster{one, {{-1, 1}}}, UnitScale, DefaultAlpha)),
		"outside -1 to 1":     errorOf(NewSequential(0).Add(Cluster{2, 1})),
	} {
		wantError(t, err, ErrInvalid, mentions)
	}
	for _, err := range []error{
		errorOf(Compare(nil, UnitScale, DefaultAlpha)), errorOf(ComparePairs(Pairs{}, DefaultAlpha)),
		errorOf(CompareCorrected(PairedSample{}, DefaultAlpha)), errorOf(NewSequential(9).Result()),
		errorOf(Rank(nil, UnitScale, DefaultAlpha)), errorOf(Rank([][]Cluster{nil}, UnitScale, DefaultAlpha)),
	} {
		wantError(t, err, ErrNoData, "there are no")
	}
	if c, _ := Compare(nil, UnitScale, DefaultAlpha); c.NoWorse(1) || (Comparison{}).NoWorse(1) {
		t.Error("a comparison of nothing is shown to be no worse")
	}
}

func TestNoWorseIsGuardedAgainstFewLosses(t *testing.T) {
	c := must(ComparePairs(Pairs{Losses: 1, Ties: 99}, DefaultAlpha))
	if c.Difference.Low < -0.05 || c.NoWorse(0.05) || !c.NoWorse(0.06) {
		t.Errorf("got %+v", c)
	}
}

func TestMoreNeeded(t *testing.T) {
	c := must(ComparePairs(Pairs{12, 4, 84}, DefaultAlpha))
	for difference, want := range map[float64]Need{0.05: {430, 0.05}, -0.01: {14000, 0.01}, 0: {110, 0.08}, 0.5: {1, 0.5}} {
		if got := c.MoreNeeded(difference); got != want {
			t.Errorf("MoreNeeded(%v) = %+v, want %+v", difference, got, want)
		}
	}
	wantNear(t, "difference sought between level arms", must(ComparePairs(Pairs{4, 4, 92}, DefaultAlpha)).MoreNeeded(0).Difference, 0.02)
}

func TestCompareCorrected(t *testing.T) {
	full := []PairStratum{{Verdict: Win, Size: 30, Labels: Pairs{12, 0, 18}}, {Verdict: Tie, Size: 60, Labels: Pairs{0, 4, 56}}, {Verdict: Undecided, Size: 10, Labels: Pairs{Ties: 10}}}
	c := must(CompareCorrected(PairedSample{Strata: full}, DefaultAlpha))
	wantEstimate(t, c.Difference, 0.08, -0.002650, 0.159513)
	wantNear(t, "unknown rate", c.Difference.UnknownRate, 0.1)

	// A judge that is lenient to B sees 200 wins, of which few are real.
	lenient := PairedSample{Strata: []PairStratum{{Verdict: Win, Size: 200, Labels: Pairs{4, 0, 36}}, {Verdict: Tie, Size: 780, Labels: Pairs{1, 1, 58}}, {Verdict: Loss, Size: 20, Labels: Pairs{}}}}
	plain := must(CompareCorrected(lenient, DefaultAlpha))
	wantNear(t, "difference", plain.Difference.Point, 0)

	lenient.Differences = slices.Concat(repeat(4, Cluster{50, 50}), repeat(15, Cluster{0, 50}), []Cluster{{-20, 50}})
	clustered := must(CompareCorrected(lenient, DefaultAlpha))
	if plain.Verdict != Inconclusive || clustered.Difference.Width() < 1.5*plain.Difference.Width() {
		t.Errorf("independent %+v, clustered %+v", plain, clustered)
	}
}
