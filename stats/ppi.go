package stats

import (
	"fmt"
	"math"
)

// Prediction is a labelled item's true value and the judge's guess at it.
type Prediction struct {
	Truth, Predicted float64
}

// PPI is the PPI++ estimate of a pass rate, as ppi_mean_ci of the Python
// package ppi-python gives it. It is here for comparison with that package;
// prefer [CorrectedRate]. It needs independent items and uniformly drawn labels,
// covers well only with hundreds of labels and a rate far from 0 and 1, and is
// not clipped to that range. unlabelled must leave out the labelled items.
func PPI(labelled Confusion, unlabelled Counts) (Estimate, error) {
	if err := labelled.check(); err != nil {
		return undefined(MethodPPI), err
	}
	if !unlabelled.valid() {
		return undefined(MethodPPI), invalidf("negative count in %+v", unlabelled)
	}
	var sample, rest predictionSums
	sample.add(Prediction{1, 1}, labelled.TruePass)
	sample.add(Prediction{0, 1}, labelled.FalsePass)
	sample.add(Prediction{0, 0}, labelled.TrueFail)
	sample.add(Prediction{1, 0}, labelled.FalseFail)
	rest.add(Prediction{Predicted: 1}, unlabelled.Pass)
	rest.add(Prediction{Predicted: 0}, unlabelled.Fail)
	e, err := tunedPPI(&sample, &rest)
	return e.withUnknown(unlabelled.Plus(Counts{Pass: labelled.Total()})), err
}

// PPIMean is [PPI] for predictions that are scores or probabilities.
func PPIMean(labelled []Prediction, unlabelled []float64) (Estimate, error) {
	return tunedPPI(sumPredictions(labelled, unlabelled))
}

func sumPredictions(labelled []Prediction, unlabelled []float64) (sample, rest *predictionSums) {
	sample, rest = new(predictionSums), new(predictionSums)
	for _, p := range labelled {
		sample.add(p, 1)
	}
	for _, predicted := range unlabelled {
		rest.add(Prediction{Predicted: predicted}, 1)
	}
	return sample, rest
}

// predictionSums holds sums of the truth y and the prediction f.
type predictionSums struct {
	n                float64
	y, f, yy, yf, ff sum
}

func (s *predictionSums) add(p Prediction, count int) {
	n := float64(count)
	s.n += n
	s.y.add(n * p.Truth)
	s.f.add(n * p.Predicted)
	s.yy.add(n * p.Truth * p.Truth)
	s.yf.add(n * p.Truth * p.Predicted)
	s.ff.add(n * p.Predicted * p.Predicted)
}

func (s *predictionSums) covariance(product, a, b sum) float64 {
	return (product.value() - a.value()*b.value()/s.n) / s.n
}

func tunedPPI(sample, rest *predictionSums) (Estimate, error) {
	if sample.n == 0 || rest.n == 0 {
		return undefined(MethodPPI), fmt.Errorf("%w: PPI needs both labelled and unlabelled items", ErrNoData)
	}
	if !finite(sample.yy.value() + sample.ff.value() + rest.ff.value()) {
		return undefined(MethodPPI), invalidf("a label or a prediction is not a finite number")
	}
	n, squares := sample.n+rest.n, sample.ff.value()+rest.ff.value()
	spread := squares - square(sample.f.value()+rest.f.value())/n
	lambda := 0.0
	if spread > 1e-12*squares { // otherwise the predictions are constant but for rounding
		lambda = sample.covariance(sample.yf, sample.y, sample.f) / ((1 + sample.n/rest.n) * spread / (n - 1))
	}
	return weightedPPI(sample, rest, clip(lambda, 0, 1)), nil
}

// weightedPPI gives the predictions the weight lambda.
func weightedPPI(sample, rest *predictionSums, lambda float64) Estimate {
	point := lambda*rest.f.value()/rest.n + (sample.y.value()-lambda*sample.f.value())/sample.n
	residual := sample.covariance(sample.yy, sample.y, sample.y) -
		2*lambda*sample.covariance(sample.yf, sample.y, sample.f) +
		square(lambda)*sample.covariance(sample.ff, sample.f, sample.f)
	variance := square(lambda)*rest.covariance(rest.ff, rest.f, rest.f)/rest.n + residual/sample.n
	half := z95 * math.Sqrt(max(variance, 0))
	return newEstimate(MethodPPI, int(sample.n+rest.n), point, point-half, point+half)
}
