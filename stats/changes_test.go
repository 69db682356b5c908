package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func daysOf(size int, passes ...int) (days []Day) {
	for _, passed := range passes {
		days = append(days, Day{Clusters: size, Passed: float64(passed)})
	}
	return days
}

func drawDay(r *rand.Rand, clusters, each int, rate float64) (day Day) {
	for range clusters {
		var cluster Counts
		// The rows of a cluster nearly all go one way.
		shared := r.Float64() < rate
		for row := range each {
			if row%4 == 3 && r.Float64() < rate || row%4 != 3 && shared {
				cluster.Pass++
			} else {
				cluster.Fail++
			}
		}
		day.Add(cluster)
	}
	return day
}

func TestFisherIsTheHypergeometricTail(t *testing.T) {
	// 8 or more of 10 failures among 20 of 60, counted exactly.
	want := float64(125970*780+167960*40+184756) / 75394027566
	if got := math.Exp(logFisher(12, 20, 38, 40)); math.Abs(got/want-1) > 1e-9 {
		t.Errorf("p = %v, want %v", got, want)
	}
}

func TestChanges(t *testing.T) {
	for name, test := range map[string]struct {
		days []Day
		want []Change
	}{
		"no days":        {},
		"one day":        {days: daysOf(100, 10)},
		"noise":          {days: daysOf(100, 95, 93, 90, 96, 91)},
		"a bad day":      {daysOf(100, 95, 95, 60), []Change{{0, 2, 2, true}}},
		"of few traces":  {daysOf(20, 19, 19, 12), []Change{{0, 2, 2, true}}},
		"and recovery":   {daysOf(100, 95, 95, 60, 61, 95, 60), []Change{{0, 2, 2, true}, {2, 4, 4, false}, {4, 5, 5, true}}},
		"a slow showing": {daysOf(100, 95, 95, 95, 95, 95, 95, 87, 87, 87, 87), []Change{{0, 6, 9, true}}},
		"of UNKNOWNs":    {days: append(daysOf(100, 95, 95), Day{Clusters: 100, Passed: 60, Unknown: 35})},
	} {
		if got := Changes(test.days); !slices.Equal(got, test.want) {
			t.Errorf("%s: changes are %+v, want %+v", name, got, test.want)
		}
	}
}

func TestASteadyRateIsSeldomFlaggedThoughLookedAtEveryDay(t *testing.T) {
	const histories, length = 200, 90
	r := rand.New(rand.NewPCG(1, 2))
	for _, shape := range []struct {
		clusters, each int
		rate           float64
	}{{10, 1, 0.5}, {200, 1, 0.5}, {200, 1, 0.97}, {30, 4, 0.8}} {
		flagged := 0
		for range histories {
			var days []Day
			var sums = runningSums{{}}
			seen := false
			for range length {
				morning := drawDay(r, shape.clusters/2, shape.each, shape.rate)
				early := append(slices.Clone(sums), sums[len(days)].plus(morning))
				seen = seen || len(days) > 0 && (early.changed(true) || early.changed(false))
				day := morning.plus(drawDay(r, shape.clusters/2, shape.each, shape.rate))
				days, sums = append(days, day), append(sums, sums[len(days)].plus(day))
			}
			if seen || len(Changes(days)) > 0 {
				flagged++
			}
		}
		if flagged > histories/20 {
			t.Errorf("%+v: %d of %d steady histories were flagged", shape, flagged, histories)
		}
		t.Logf("%+v: %d of %d flagged", shape, flagged, histories)
	}
}

func TestADropIsFoundAfterAYear(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	const histories, steady = 40, 365
	found := 0
	for range histories {
		var days []Day
		for day := range steady + 4 {
			days = append(days, drawDay(r, 100, 1, map[bool]float64{true: 0.95, false: 0.85}[day < steady]))
		}
		if slices.ContainsFunc(Changes(days), func(c Change) bool { return c.Drop && c.Seen >= steady }) {
			found++
		}
	}
	if found < histories*9/10 {
		t.Errorf("a fall from 95%% to 85%% was found within four days in %d of %d histories", found, histories)
	}
}
