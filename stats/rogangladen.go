package stats

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// RoganGladen corrects a judged rate by the judge's sensitivity and
// specificity, with the Lang-Reiczigel interval. It describes decided verdicts
// only. The labelled items may come from another run if the judge errs alike on
// both, but must be drawn uniformly or by their true class; for labels from any
// other queue use [BorrowedRate].
//
// The error is a [*RefusalError] when the judge is too poor, or too little
// measured, to correct by. With a run's own labels, [CorrectedRate] is tighter
// and covers better.
func RoganGladen(verdicts Tally, labelled Confusion) (Estimate, error) {
	judged, err := judgedShare(verdicts)
	if err == nil {
		err = labelled.check()
	}
	if err != nil {
		return undefined(MethodRoganGladen), err
	}
	truePasses, trueFails := labelled.TruePass+labelled.FalseFail, labelled.TrueFail+labelled.FalsePass
	sensitivity, specificity := ratio(labelled.TruePass, truePasses), ratio(labelled.TrueFail, trueFails)
	if err := checkJudge(sensitivity, specificity); err != nil {
		return undefined(MethodRoganGladen), err
	}
	sens, spec := ratio(labelled.TruePass+1, truePasses+2), ratio(labelled.TrueFail+1, trueFails+2)
	if sens+spec <= 1 {
		return undefined(MethodRoganGladen), &RefusalError{UninformativeJudge, sensitivity, specificity}
	}

	p, n, zSq := judged.total/judged.size, judged.effectiveSize(), square(z95)
	padded := (n*p + zSq/2) / (n + zSq)
	theta := unmix(padded, sens, spec)
	sensVariance, specVariance := sens*(1-sens)/float64(truePasses+2), spec*(1-spec)/float64(trueFails+2)
	centre := theta + 2*zSq*(theta*sensVariance-(1-theta)*specVariance)
	variance := padded*(1-padded)/(n+zSq) + square(1-theta)*specVariance + square(theta)*sensVariance
	half := z95 * math.Sqrt(variance) / (sens + spec - 1)
	e := newEstimate(MethodRoganGladen, int(judged.size), unmix(p, sensitivity, specificity), centre-half, centre+half)
	return noSurerThanLabels(e, n).withUnknown(verdicts.counts), nil
}

// BorrowedRate is the Rogan-Gladen correction with the judge's error rates
// taken from another run's sample, drawn by any queue. It holds only if the
// judge errs alike on both runs, which verdicts alone cannot confirm. The error
// may be a [*RefusalError] or a [*TooFewLabelsError].
func BorrowedRate(verdicts Tally, calibration Sample) (Estimate, error) {
	judged, err := judgedShare(verdicts)
	if err != nil {
		return undefined(MethodRoganGladen), err
	}
	d, err := calibration.labelledDesign()
	if err != nil {
		return undefined(MethodRoganGladen), err
	}
	t := d.table()
	if err := checkJudge(t.sensitivity(), t.specificity()); err != nil {
		return undefined(MethodRoganGladen), err
	}

	p, n, src := judged.total/judged.size, judged.effectiveSize(), newSource()
	judgedRate := distuv.Beta{Alpha: n*p + 0.5, Beta: n*(1-p) + 0.5, Src: src}
	lows, highs := make([]float64, 0, resamples), make([]float64, 0, resamples)
	d.drawTables(src, leanFail, leanPass, func(low, high table) {
		drawn := judgedRate.Rand()
		lows = append(lows, unmix(drawn, low.sensitivity(), low.specificity()))
		highs = append(highs, unmix(drawn, high.sensitivity(), high.specificity()))
	})
	low, high := drawnLimits(lows, highs, 0, 1)
	e := newEstimate(MethodRoganGladen, int(judged.size), unmix(p, t.sensitivity(), t.specificity()), low, high)
	return noSurerThanLabels(e, n).withUnknown(verdicts.counts), nil
}

// noSurerThanLabels clips a correction to the unit interval. A judged rate beyond what
// the judge's error rates allow would leave no width at all, so each limit stops
// where it would if all n items were labelled and agreed.
func noSurerThanLabels(e Estimate, n float64) Estimate {
	low, _ := wilsonJeffreys(1, n, z95)
	e = e.Clip(0, 1)
	e.Low, e.High = min(e.Low, low), max(e.High, 1-low)
	return e
}

func judgedShare(verdicts Tally) (moments, error) {
	m := verdicts.share(passes, decisions)
	switch {
	case verdicts.invalid:
		return m, invalidf("negative count of verdicts")
	case m.size == 0:
		return m, fmt.Errorf("%w: no verdict is a PASS or a FAIL", ErrNoData)
	}
	return m, nil
}

// effectiveSize is the number of independent items that would give the same
// interval with a normal critical value.
func (m moments) effectiveSize() float64 {
	return m.size / m.designEffect() * square(z95/m.critical())
}

// unmix is the true rate behind a judged one, or NaN if the judge is no better
// than guessing.
func unmix(judged, sensitivity, specificity float64) float64 {
	if sensitivity+specificity <= 1 {
		return math.NaN()
	}
	return (judged + specificity - 1) / (sensitivity + specificity - 1)
}
