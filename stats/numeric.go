package stats

import (
	"math"
	"math/rand/v2"
	"sort"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"
)

const (
	// DefaultAlpha is the error rate of a 95% interval.
	DefaultAlpha = 0.05

	// z95 is the 0.975 quantile of the standard normal distribution.
	z95 = 1.959963984540054

	// resamples is the number of draws behind every simulated limit.
	resamples = 2000
)

// newSource returns the generator of all resampling. PCG's output is fixed by
// its definition, and a fixed seed leaves nobody a lucky one to look for.
func newSource() *rand.PCG { return rand.NewPCG(0x6173736179, 0x7374617473) }

func clip(x, least, most float64) float64 { return min(max(x, least), most) }

func square(x float64) float64 { return x * x }

func ratio(a, b int) float64 { return float64(a) / float64(b) }

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// tCritical is the two-sided critical value of Student's t.
func tCritical(df, alpha float64) float64 {
	if df < 1 {
		return math.Inf(1)
	}
	return distuv.StudentsT{Sigma: 1, Nu: df}.Quantile(1 - alpha/2)
}

// binomialCDF is P(X <= k) for X ~ Binomial(n, p).
func binomialCDF(k, n int, p float64) float64 {
	switch {
	case k < 0:
		return 0
	case k >= n:
		return 1
	}
	return mathext.RegIncBeta(float64(n-k), float64(k+1), 1-p)
}

// binomialQuantile is the least k with P(X <= k) >= level.
func binomialQuantile(level float64, n int, p float64) int {
	return sort.Search(n, func(k int) bool { return binomialCDF(k, n, p) >= level })
}

// orderStatistic is value number ceil(qn) of n sorted values.
func orderStatistic(sorted []float64, q float64) float64 {
	// 0.07 * 100 is just over 7 in binary, and must not round up to 8.
	rank := int(math.Ceil(q * float64(len(sorted)) * (1 - 1e-14)))
	return sorted[max(rank, 1)-1]
}

// sum adds in twice the working precision, so that the order of the terms does
// not show in the result.
type sum struct{ rounded, lost float64 }

func (s *sum) add(x float64) {
	total := s.rounded + x
	kept := total - s.rounded
	s.lost += (s.rounded - (total - kept)) + (x - kept)
	s.rounded = total
}

func (s *sum) value() float64 { return s.rounded + s.lost }

func isProbability(x float64) bool { return x >= 0 && x <= 1 }
