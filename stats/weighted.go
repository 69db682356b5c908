package stats

import "math"

// MethodWeighted is that of [WeightedAgreement].
const MethodWeighted Method = "effective_size"

// Judged is a verdict with the label of the same item.
type Judged struct {
	Verdict, Label Outcome
	// Weight is how many items this one stands for.
	Weight float64
}

// WeightedAgreement measures a judge that saw only the labelled items of a sample
// that was stratified by something else. Each interval is that of a uniform
// sample of Kish's effective size. If the judge saw every item, use
// [MeasureAgreement], which is tighter.
func WeightedAgreement(items []Judged) Agreement {
	// cells holds the weights by verdict, then label.
	var cells [Unjudged + 1][Unjudged + 1]weights
	var all, unknown float64
	for _, it := range items {
		if min(it.Verdict, it.Label) < Pass || max(it.Verdict, it.Label) > Unjudged || !finite(it.Weight) || it.Weight <= 0 {
			return undefinedAgreement()
		}
		cell := &cells[it.Verdict][it.Label]
		*cell = cell.plus(weights{1, it.Weight, square(it.Weight)})
		all += it.Weight
		if it.Verdict == Unknown {
			unknown += it.Weight
		}
	}
	truePass, falsePass, trueFail, falseFail := cells[Pass][Pass], cells[Pass][Fail], cells[Fail][Fail], cells[Fail][Pass]
	a := Agreement{truePass.shareWith(falseFail), trueFail.shareWith(falsePass), truePass.shareWith(falsePass), undefinedAgreement().Kappa}

	decided := truePass.plus(falsePass).plus(trueFail).plus(falseFail)
	labelled, judged := (truePass.sum+falseFail.sum)/decided.sum, (truePass.sum+falsePass.sum)/decided.sum
	chance := labelled*judged + (1-labelled)*(1-judged)
	if kappa := ((truePass.sum+trueFail.sum)/decided.sum - chance) / (1 - chance); finite(kappa) {
		count := func(w weights) int { return int(math.Round(w.sum / decided.sum * decided.effective())) }
		limits := Confusion{count(truePass), count(falsePass), count(trueFail), count(falseFail)}.Agreement().Kappa
		a.Kappa = newEstimate(MethodWeighted, decided.n, kappa, limits.Low, limits.High)
	}
	for _, e := range []*Estimate{&a.Sensitivity, &a.Specificity, &a.Precision, &a.Kappa} {
		if unknown > 0 {
			e.UnknownRate = unknown / all
		}
	}
	return a
}

type weights struct {
	n            int
	sum, squares float64
}

func (w weights) plus(v weights) weights {
	return weights{w.n + v.n, w.sum + v.sum, w.squares + v.squares}
}

func (w weights) effective() float64 { return square(w.sum) / w.squares }

// shareWith estimates w's share of itself and the rest.
func (w weights) shareWith(rest weights) Estimate {
	both := w.plus(rest)
	if both.n == 0 {
		return undefined(MethodWeighted).Clip(0, 1)
	}
	low, high := wilsonJeffreys(w.sum/both.sum, both.effective(), z95)
	return newEstimate(MethodWeighted, both.n, w.sum/both.sum, low, high).Clip(0, 1)
}
