package stats

import (
	"math"
	"testing"
)

func countTo(n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = float64(n - i)
	}
	return values
}

func TestQuantileRanks(t *testing.T) {
	wantEstimate(t, Quantile(countTo(100), 0.5), 50, 40, 61)
	wantEstimate(t, Quantile(countTo(100), 0.95), 95, 90, 100)
	wantNear(t, "p7 of 100", Quantile(countTo(100), 0.07).Point, 7)
	wantNear(t, "high limit of p95 of 71", Quantile(countTo(71), 0.95).High, math.Inf(1))
	wantNear(t, "high limit of p95 of 72", Quantile(countTo(72), 0.95).High, 72)
	wantEstimate(t, Quantile(countTo(1), 0.5), 1, math.Inf(-1), math.Inf(1))
	wantEstimate(t, ClusteredQuantile(countTo(300), repeat(100, 3), 0.5), 150, 120, 183)
}

func TestImpossibleMetrics(t *testing.T) {
	for name, e := range map[string]Estimate{
		"quantile of nothing":     Quantile(nil, 0.5),
		"quantile 95":             Quantile(countTo(9), 95),
		"quantile with NaN":       Quantile([]float64{1, math.NaN(), 2}, 0.5),
		"sizes that do not match": ClusteredQuantile(countTo(9), []int{4, 4}, 0.5),
		"negative sizes":          ClusteredQuantile(countTo(9), []int{10, -1}, 0.5),
		"mean with NaN":           Mean(Singles([]float64{1, math.NaN()})),
		"a total of no values":    Mean([]Cluster{{1, 1}, {1, 0}}),
		"a score of 2":            MeanScore(Singles([]float64{0, 2})),
		"pass^0":                  PassK([]Counts{{Pass: 2}}, 0),
		"too few repeats":         PassK([]Counts{{Pass: 2}}, 3),
	} {
		wantUndefined(t, name, e)
	}
}

func TestMean(t *testing.T) {
	// The squares come to 10, and the padding to twice 2².
	half := 2.776445105 * math.Sqrt(18) / 5
	wantEstimate(t, Mean(Singles(countTo(5))), 3, 3-half, 3+half)
	wantEstimate(t, Mean([]Cluster{{12, 4}}), 3, math.Inf(-1), math.Inf(1))
	wantEstimate(t, Mean(repeat(9, Cluster{6, 2})), 3, 3, 3)
	if e := Mean(Singles(append(repeat(29, 1.0), 50))); e.High-e.Point < 2*(e.Point-e.Low) {
		t.Errorf("%v does not reach into the long tail", e)
	}
}

func TestMeanScoreGainsFromLowVariance(t *testing.T) {
	steady, binary := MeanScore(Singles(repeat(50, 0.45, 0.55))), MeanScore(Singles(repeat(50, 0.0, 1)))
	if steady.Width() > binary.Width()/4 || binary.Width() < Proportion(50, 100).Width() {
		t.Errorf("steady scores give %v, and passes and fails %v", steady, binary)
	}
}

func TestPassK(t *testing.T) {
	cases := []Counts{{4, 0, 0}, {3, 1, 0}, {1, 3, 0}, {1, 0, 3}}
	got := PassK(cases, 2)
	wantNear(t, "pass^2", got.Point, (1+0.5+0)/3)
	if got.N != 3 || got.UnknownRate != 3.0/16 {
		t.Errorf("got %#v", got)
	}
	grouped, apart := GroupedPassK(repeat(10, repeat(5, cases[0]), repeat(5, cases[2])), 2), PassK(repeat(50, cases[0], cases[2]), 2)
	if grouped.Point != apart.Point || grouped.Width() < 2*apart.Width() {
		t.Errorf("grouped %v, apart %v", grouped, apart)
	}
}

func TestRetrieval(t *testing.T) {
	r := Retrieval{Ranked: []string{"x", "a", "a", "junk", "b"}, Grades: map[string]float64{"a": 2, "b": 1, "c": 1, "junk": -1}}
	for name, pair := range map[string][2]float64{
		"recall@3, with a repeat":   {r.Recall(3), 1.0 / 3},
		"recall":                    {r.Recall(0), 2.0 / 3},
		"precision@10, five ranked": {r.Precision(10), 0.2},
		"precision":                 {r.Precision(0), 0.4},
		"reciprocal rank":           {r.ReciprocalRank(0), 0.5},
		"reciprocal rank@1":         {r.ReciprocalRank(1), 0},
		"nDCG@3, with c not found":  {r.NDCG(3), 2 / math.Log2(3) / (2 + 1/math.Log2(3) + 0.5)},
		"recall of nothing":         {Retrieval{}.Recall(5), 0},
		"precision of nothing":      {Retrieval{}.Precision(0), 0},
	} {
		wantNear(t, name, pair[0], pair[1])
	}
}
