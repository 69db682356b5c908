package main

import (
	"github.com/assay-eval/assay/stats"
)

func rateSuites() []suite {
	plain := suite{name: "Rate", runs: 20_000, regular: &cell{"1,000 cases, rate 0.8", plainRate(1000, 0.8)}}
	for _, n := range sampleSizes {
		for _, rate := range passRates {
			plain.add(plainRate(n, rate), "%d cases, rate %g", n, rate)
		}
	}

	clustered := suite{name: "Rate, clustered (3 to 100 clusters)", runs: 10_000,
		regular: &cell{"300 cases by 5 repeats, rate 0.8", clusteredRate(regularLayout, 0.8)}}
	passK := suite{name: "pass^k", runs: 3000,
		regular: &cell{"300 cases by 5 repeats, rate 0.8, k = 3", passPowerK(regularLayout, 0.8, 3)}}
	for _, l := range clusteredLayouts {
		for _, rate := range passRates {
			clustered.add(clusteredRate(l, rate), "%v, rate %g", l, rate)
		}
		passK.add(passPowerK(l, 0.5, 3), "%v, rate 0.5, k = 3", l)
		passK.add(passPowerK(l, 0.95, 2), "%v, rate 0.95, k = 2", l)
	}

	bounds := suite{name: "Rate with UNKNOWN verdicts, as bounds", runs: 3000}
	for _, n := range sampleSizes {
		bounds.add(boundedRate(n, 0, 0.3), "%d cases, only fails are UNKNOWN", n)
		bounds.add(boundedRate(n, 0.1, 0), "%d cases, only passes are UNKNOWN", n)
	}
	return []suite{plain, clustered, bounds, passK}
}

func plainRate(n int, rate float64) trial {
	return func(r *random) []claim { return covers(stats.Proportion(r.binomial(n, rate), n), rate) }
}

func drawCases(r *random, l layout, rate float64) []stats.Counts {
	cases := make([]stats.Counts, l.clusters)
	for g := range cases {
		size := l.drawSize(r)
		passes := r.binomial(size, r.clusterRate(rate, l.correlation))
		cases[g] = stats.Counts{Pass: passes, Fail: size - passes}
	}
	return cases
}

func clusteredRate(l layout, rate float64) trial {
	return func(r *random) []claim { return covers(stats.Rate(stats.Clustered(drawCases(r, l, rate))), rate) }
}

func passPowerK(l layout, rate float64, k int) trial {
	// The truth is the k-th moment of the Beta law of the cases' own rates.
	strength, truth := 1/l.correlation-1, 1.0
	for i := range k {
		truth *= (rate*strength + float64(i)) / (strength + float64(i))
	}
	return func(r *random) []claim { return covers(stats.PassK(drawCases(r, l, rate), k), truth) }
}

func boundedRate(n int, passesHidden, failsHidden float64) trial {
	const rate = 0.8
	return func(r *random) []claim {
		pass, fail := rate*(1-passesHidden), (1-rate)*(1-failsHidden)
		c := r.multinomial(n, pass, fail, 1-pass-fail)
		return covers(stats.RateBounds(stats.Independent(stats.Counts{Pass: c[0], Fail: c[1], Unknown: c[2]})), rate)
	}
}
