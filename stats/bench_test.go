package stats

import (
	"math/rand/v2"
	"testing"
)

// randomArms gives arms of equal quality, so that none can be left out of the
// resampling.
func randomArms(arms, cases int) [][]Cluster {
	rng := rand.New(rand.NewPCG(1, 2))
	table := make([][]Cluster, arms)
	for k := range table {
		for range cases {
			table[k] = append(table[k], Cluster{Total: float64(rng.IntN(2)), Size: 1})
		}
	}
	return table
}

func randomValues(n int) []float64 {
	rng := rand.New(rand.NewPCG(1, 2))
	values := make([]float64, n)
	for i := range values {
		values[i] = rng.Float64()
	}
	return values
}

func BenchmarkResample10kItems(b *testing.B) {
	arms := randomArms(2, 10_000)
	for b.Loop() {
		must(Rank(arms, UnitScale, DefaultAlpha))
	}
}

func BenchmarkRank20Arms10kCases(b *testing.B) {
	arms := randomArms(20, 10_000)
	for b.Loop() {
		must(Rank(arms, UnitScale, DefaultAlpha))
	}
}

func BenchmarkCalibration10kItems(b *testing.B) {
	var forecasts []Forecast
	for i, p := range randomValues(10_000) {
		forecasts = append(forecasts, Forecast{Probability: p, Passed: i%2 == 0})
	}
	for b.Loop() {
		must(MeasureCalibration(forecasts, DefaultBins))
	}
}

func BenchmarkCompare100kPairs(b *testing.B) {
	differences := Singles(randomValues(100_000))
	for b.Loop() {
		must(Compare(differences, OpenScale, DefaultAlpha))
	}
}

func BenchmarkRate1MVerdicts(b *testing.B) {
	for b.Loop() {
		var tally Tally
		for i := range 500_000 {
			tally.Add(Counts{Pass: i % 3, Fail: 2 - i%3})
		}
		Rate(tally)
	}
}

func BenchmarkQuantile1MValues(b *testing.B) {
	values := randomValues(1_000_000)
	for b.Loop() {
		Quantile(values, 0.95)
	}
}

var millionItems = Sample{Strata: []Stratum{
	{Pass, 800_000, Counts{Pass: 190, Fail: 10}},
	{Fail, 200_000, Counts{Pass: 20, Fail: 80}},
}}

func BenchmarkCorrectedRate(b *testing.B) {
	for b.Loop() {
		must(CorrectedRate(millionItems))
	}
}

func BenchmarkAgreement(b *testing.B) {
	for b.Loop() {
		must(MeasureAgreement(millionItems))
	}
}

func BenchmarkLabelsNeeded(b *testing.B) {
	for b.Loop() {
		must(LabelsNeeded(millionItems, 0.01))
	}
}
