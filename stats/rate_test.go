package stats

import (
	"math"
	"slices"
	"sort"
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

func TestRateOfHugeSamples(t *testing.T) {
	for _, n := range []int{1e6, 1e8} {
		half := z95 * math.Sqrt(0.8*0.2/float64(n))
		wantEstimate(t, Proportion(n/5*4, n), 0.8, 0.8-half-1/float64(n), 0.8+half-1/float64(n))
	}
}

func TestRateWithoutEnoughData(t *testing.T) {
	wantUndefined(t, "no trials", Proportion(0, 0))
	wantUndefined(t, "more hits than trials", Proportion(5, 4))
	wantUndefined(t, "a negative count in a cluster", Rate(Clustered([]Counts{{5, 0, 0}, {-1, 3, 0}})))
	wantEstimate(t, Rate(Clustered([]Counts{{90, 10, 0}})), 0.9, 0, 1)
}

func TestAGiantClusterCountsAsOne(t *testing.T) {
	tally := Clustered(append(repeat(20, Counts{Fail: 1}), Counts{Pass: 1000}))
	if e := Rate(tally); e.Low > 0.1 || tally.Clusters() != 21 {
		t.Errorf("one passing cluster among %d gives %v", tally.Clusters(), e)
	}
}

func TestUnknownVerdicts(t *testing.T) {
	tally := Independent(Counts{Pass: 72, Fail: 8, Unknown: 20})
	want := Proportion(72, 80)
	want.UnknownRate = 0.2
	if got := Rate(tally); got != want {
		t.Errorf("Rate = %#v, want %#v", got, want)
	}
	share := Proportion(20, 100)
	wantEstimate(t, UnknownRate(tally), 0.2, share.Low, share.High)
	wantEstimate(t, RateBounds(tally), 0.9, Proportion(72, 100).Low, Proportion(92, 100).High)

	decided := repeat(10, Counts{3, 0, 0}, Counts{1, 2, 0})
	want = Rate(Clustered(decided))
	wantEstimate(t, Rate(Clustered(append(decided, repeat(50, Counts{Unknown: 3})...))), want.Point, want.Low, want.High)
}

func TestExactCoverageOfAProportion(t *testing.T) {
	worst, points, short := 1.0, 0, 0
	for n := 30; n <= 300; n++ {
		intervals := make([]Estimate, n+1)
		for hits := range intervals {
			intervals[hits] = Proportion(hits, n)
		}
		for percent := 50; percent <= 99; percent++ {
			rate := ratio(percent, 100)
			first := slices.IndexFunc(intervals, func(e Estimate) bool { return e.High >= rate })
			last := sort.Search(n+1, func(hits int) bool { return intervals[hits].Low > rate }) - 1
			coverage := binomialCDF(last, n, rate) - binomialCDF(first-1, n, rate)
			worst, points = min(worst, coverage), points+1
			if coverage < 0.935 {
				short++
			}
		}
	}
	t.Logf("the worst coverage is %.4f, and %d of %d points are under 0.935", worst, short, points)
	if worst < 0.928 || ratio(short, points) > 0.002 {
		t.Error("want at least 0.928, and at most 0.2% of the points")
	}
}
