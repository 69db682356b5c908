package stats

import (
	"cmp"
	"math"
	"slices"
)

// Holm adjusts p-values so that the chance of any false verdict among them is
// at most alpha. The result is in the order given; a NaN counts as 1.
func Holm(pValues []float64) []float64 {
	adjusted := make([]float64, len(pValues))
	order := make([]int, len(pValues))
	for i, p := range pValues {
		if math.IsNaN(p) {
			p = 1
		}
		adjusted[i], order[i] = p, i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(adjusted[a], adjusted[b]) })
	largest := 0.0
	for position, i := range order {
		largest = max(largest, adjusted[i]*float64(len(order)-position))
		adjusted[i] = min(largest, 1)
	}
	return adjusted
}

// Adjusted is a comparison judged as one of a family.
type Adjusted struct {
	// Alone is the comparison by itself; its interval is not widened.
	Alone Comparison `json:"alone"`
	// PValue and Verdict allow for the whole family.
	PValue  float64 `json:"p_value"`
	Verdict Verdict `json:"verdict"`
}

// Adjust applies [Holm] to comparisons made together, such as one for each
// criterion, or every arm against a baseline that was named in advance. For
// arms against a leader picked from the same data, use [Rank].
func Adjust(family []Comparison) []Adjusted {
	pValues := make([]float64, len(family))
	for i, c := range family {
		pValues[i] = c.PValue
	}
	adjusted := make([]Adjusted, len(family))
	for i, p := range Holm(pValues) {
		adjusted[i] = Adjusted{Alone: family[i], PValue: p, Verdict: Inconclusive}
		if p <= family[i].Alpha {
			adjusted[i].Verdict = family[i].Verdict
		}
	}
	return adjusted
}
