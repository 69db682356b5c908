package stats

import (
	"math"
	"slices"
)

// Retrieval is one query's ranked documents and the grades they should have.
// Its methods score that query exactly, from 0 to 1; estimate the mean over
// queries with [MeanScore]. All of them give 0 when nothing is relevant, and
// take k <= 0 to mean no cut-off.
type Retrieval struct {
	// Ranked holds document ids, best first. A repeat takes up its rank but
	// earns nothing.
	Ranked []string
	// Grades holds each document's relevance. Above 0 is relevant, and a
	// document that is not listed is not.
	Grades map[string]float64
}

// Recall is the share of the relevant documents that are in the first k.
func (r Retrieval) Recall(k int) float64 {
	return ratio(countPositive(r.gains(k)), max(len(r.idealGains()), 1))
}

// Precision is the share of the first k ranks that hold a relevant document.
// Ranks left empty count against it.
func (r Retrieval) Precision(k int) float64 {
	if k <= 0 {
		k = max(len(r.Ranked), 1)
	}
	return ratio(countPositive(r.gains(k)), k)
}

// ReciprocalRank is 1 over the rank of the first relevant document, or 0 if
// none is in the first k. Its mean over queries is MRR.
func (r Retrieval) ReciprocalRank(k int) float64 {
	for i, gain := range r.gains(k) {
		if gain > 0 {
			return ratio(1, i+1)
		}
	}
	return 0
}

// NDCG is the discounted gain of the first k documents over the best possible,
// with linear gain and a discount of log2(rank + 1).
func (r Retrieval) NDCG(k int) float64 {
	ideal := discounted(firstK(r.idealGains(), k))
	if ideal == 0 {
		return 0
	}
	return min(discounted(r.gains(k))/ideal, 1)
}

func (r Retrieval) gains(k int) []float64 {
	ranked := firstK(r.Ranked, k)
	gains, seen := make([]float64, len(ranked)), map[string]bool{}
	for i, id := range ranked {
		if grade := r.Grades[id]; grade > 0 && !seen[id] {
			gains[i], seen[id] = grade, true
		}
	}
	return gains
}

func (r Retrieval) idealGains() []float64 {
	var gains []float64
	for _, grade := range r.Grades {
		if grade > 0 {
			gains = append(gains, grade)
		}
	}
	slices.Sort(gains)
	slices.Reverse(gains)
	return gains
}

func firstK[T any](list []T, k int) []T {
	if k <= 0 {
		return list
	}
	return list[:min(k, len(list))]
}

func countPositive(gains []float64) int {
	n := 0
	for _, gain := range gains {
		if gain > 0 {
			n++
		}
	}
	return n
}

func discounted(gains []float64) float64 {
	total := 0.0
	for i, gain := range gains {
		total += gain / math.Log2(float64(i+2))
	}
	return total
}
