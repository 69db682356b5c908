package stats

import (
	"math"
	"slices"
)

// Quantile estimates the q-quantile (0 < q < 1) of independent values, with
// limits that hold for any distribution. A limit that the sample is too small
// to give is infinite: p95 has no upper limit below 72 values. Pass a timeout
// as a slow value; leaving it out flatters the result. Values that are already
// sorted are not copied.
func Quantile(values []float64, q float64) Estimate {
	return quantile(values, q, 1)
}

// ClusteredQuantile is [Quantile] for values that come in clusters. sizes holds
// the size of each cluster, in any order, and must add up to len(values).
func ClusteredQuantile(values []float64, sizes []int, q float64) Estimate {
	total, squares := 0, 0.0
	for _, size := range sizes {
		if size < 0 {
			return undefined(MethodQuantile)
		}
		total += size
		squares += square(float64(size))
	}
	if total != len(values) {
		return undefined(MethodQuantile)
	}
	return quantile(values, q, squares/float64(total))
}

func quantile(values []float64, q, clusterSize float64) Estimate {
	if !slices.IsSorted(values) {
		values = slices.Clone(values)
		slices.Sort(values)
	}
	// A NaN sorts first.
	if inRange := q > 0 && q < 1; !inRange || len(values) == 0 || math.IsNaN(values[0]) {
		return undefined(MethodQuantile)
	}
	n := len(values)
	effective := int(float64(n) / clusterSize)
	low, high := math.Inf(-1), math.Inf(1)
	if rank := binomialQuantile(DefaultAlpha/2, effective, q); rank >= 1 {
		low = values[int(float64(rank)*clusterSize)-1]
	}
	if rank := binomialQuantile(1-DefaultAlpha/2, effective, q) + 1; rank <= effective {
		high = values[min(int(math.Ceil(float64(rank)*clusterSize)), n)-1]
	}
	return newEstimate(MethodQuantile, n, orderStatistic(values, q), low, high)
}
