package stats

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

// Confusion counts labelled items by verdict and label. A false pass is an item
// that the judge passed and the labeller failed.
type Confusion struct {
	TruePass  int `json:"true_pass"`
	FalsePass int `json:"false_pass"`
	TrueFail  int `json:"true_fail"`
	FalseFail int `json:"false_fail"`
}

// Total is the number of labelled items.
func (c Confusion) Total() int { return c.TruePass + c.FalsePass + c.TrueFail + c.FalseFail }

func (c Confusion) check() error {
	if min(c.TruePass, c.FalsePass, c.TrueFail, c.FalseFail) < 0 {
		return invalidf("negative count in %+v", c)
	}
	return nil
}

// Agreement says how well a judge's decided verdicts match decided labels. Each
// N counts the labels behind that measure.
type Agreement struct {
	// Sensitivity is the share of true passes that the judge passes.
	Sensitivity Estimate `json:"sensitivity"`
	// Specificity is the share of true fails that the judge fails.
	Specificity Estimate `json:"specificity"`
	// Precision is the share of the judge's passes that are true.
	Precision Estimate `json:"precision"`
	// Kappa is Cohen's agreement beyond chance, from -1 to 1.
	Kappa Estimate `json:"kappa"`
}

// CheckJudge returns a [*RefusalError] unless the judge is known to be good
// enough to correct by.
func (a Agreement) CheckJudge() error { return checkJudge(a.Sensitivity.Point, a.Specificity.Point) }

// Agreement measures agreement from independent items that were all equally
// likely to be labelled. It serves for two labellers too. For labels from any
// other queue, use [MeasureAgreement].
func (c Confusion) Agreement() Agreement {
	a, err := MeasureAgreement(Sample{Strata: []Stratum{
		{Pass, c.TruePass + c.FalsePass, Counts{Pass: c.TruePass, Fail: c.FalsePass}},
		{Fail, c.TrueFail + c.FalseFail, Counts{Pass: c.FalseFail, Fail: c.TrueFail}},
	}})
	if err != nil {
		return undefinedAgreement()
	}
	return a
}

func undefinedAgreement() Agreement {
	share := undefined(MethodPosterior).Clip(0, 1)
	return Agreement{share, share, share, undefined(MethodPosterior).Clip(-1, 1)}
}

// MeasureAgreement measures agreement from a sample, weighting each stratum by
// its size, so it is right for labels from any queue. Its UnknownRate is the
// share of UNKNOWN verdicts. Until the judge's passes and its fails both have a
// label, the measures that need both are undefined.
func MeasureAgreement(s Sample) (Agreement, error) {
	d, err := s.design()
	if err != nil {
		return undefinedAgreement(), err
	}
	a := undefinedAgreement()
	if d.confusion().Total() > 0 {
		a = d.agreement()
	}
	for _, e := range a.measures() {
		e.UnknownRate = ratio(d.unknown, d.items)
	}
	return a, nil
}

func (a *Agreement) measures() [4]*Estimate {
	return [4]*Estimate{&a.Sensitivity, &a.Specificity, &a.Precision, &a.Kappa}
}

func (d *design) agreement() Agreement {
	c := d.confusion()
	counts := [4]int{c.TruePass + c.FalseFail, c.TrueFail + c.FalsePass, c.TruePass + c.FalsePass, c.Total()}
	points := d.table().measures()
	var lows, highs [4][]float64
	d.drawTables(newSource(), doubtJudge, trustJudge, func(low, high table) {
		l, h := low.measures(), high.measures()
		for i := range lows {
			lows[i], highs[i] = append(lows[i], l[i]), append(highs[i], h[i])
		}
	})
	a := undefinedAgreement()
	for i, e := range a.measures() {
		if finite(points[i]) {
			low, high := drawnLimits(lows[i], highs[i], e.Low, e.High)
			*e = newEstimate(MethodPosterior, counts[i], points[i], low, high).Clip(e.Low, e.High)
		}
	}
	if d.fullyLabelled() && d.verdicts.independent() {
		a.Sensitivity = Proportion(c.TruePass, counts[0])
		a.Specificity = Proportion(c.TrueFail, counts[1])
		a.Precision = Proportion(c.TruePass, counts[2])
	}
	return a
}

// drawnLimits sorts the draws and takes their outer percentiles. A draw that is
// undefined counts as the end of the range.
func drawnLimits(lows, highs []float64, least, most float64) (low, high float64) {
	for i := range lows {
		if !finite(lows[i]) {
			lows[i] = least
		}
		if !finite(highs[i]) {
			highs[i] = most
		}
	}
	slices.Sort(lows)
	slices.Sort(highs)
	return orderStatistic(lows, DefaultAlpha/2), orderStatistic(highs, 1-DefaultAlpha/2)
}

// confusion holds the raw, unweighted counts.
func (d *design) confusion() Confusion {
	var passed, failed Counts
	for _, h := range d.strata {
		if h.Verdict == Pass {
			passed = passed.Plus(h.Labels)
		}
		if h.Verdict == Fail {
			failed = failed.Plus(h.Labels)
		}
	}
	return Confusion{TruePass: passed.Pass, FalsePass: passed.Fail, TrueFail: failed.Fail, FalseFail: failed.Pass}
}

// table is a weighted [Confusion], on any scale.
type table struct{ truePass, falsePass, trueFail, falseFail float64 }

func (t *table) add(verdict Outcome, weight, passRate float64) {
	if verdict == Pass {
		t.truePass += weight * passRate
		t.falsePass += weight * (1 - passRate)
	}
	if verdict == Fail {
		t.falseFail += weight * passRate
		t.trueFail += weight * (1 - passRate)
	}
}

func (t table) sensitivity() float64 { return t.truePass / (t.truePass + t.falseFail) }

func (t table) specificity() float64 { return t.trueFail / (t.trueFail + t.falsePass) }

// measures are in the order of the fields of [Agreement].
func (t table) measures() [4]float64 {
	judgedPass, judgedFail := t.truePass+t.falsePass, t.trueFail+t.falseFail
	kappa := 2 * (t.truePass*t.trueFail - t.falsePass*t.falseFail) /
		(judgedPass*(t.trueFail+t.falsePass) + judgedFail*(t.truePass+t.falseFail))
	return [4]float64{t.sensitivity(), t.specificity(), t.truePass / judgedPass, kappa}
}

// table leaves a verdict's row NaN if none of its items has a decided label.
func (d *design) table() table {
	c := d.confusion()
	labelled := map[Outcome]bool{Pass: c.TruePass+c.FalsePass > 0, Fail: c.TrueFail+c.FalseFail > 0}
	var t table
	for _, h := range d.strata {
		rate := math.NaN()
		if labelled[h.Verdict] {
			rate = h.labelRate()
		}
		t.add(h.Verdict, h.decidable(), rate)
	}
	return t
}

// prior gives the imagined labels added to a stratum with that verdict. Each
// limit is drawn under a prior that leans its way, which keeps coverage when a
// stratum shows no error.
type prior func(verdict Outcome) (pass, fail float64)

func leanPass(Outcome) (pass, fail float64) { return 0.6, 0.1 }

func leanFail(Outcome) (pass, fail float64) { return 0.1, 0.6 }

func trustJudge(verdict Outcome) (pass, fail float64) {
	if verdict == Pass {
		return leanPass(verdict)
	}
	return leanFail(verdict)
}

func doubtJudge(verdict Outcome) (pass, fail float64) {
	fail, pass = trustJudge(verdict)
	return pass, fail
}

// drawTables visits pairs of tables drawn from the posterior under two priors.
// Counts are divided by how many items of a cluster they typically include,
// which is safe however alike those items are.
func (d *design) drawTables(src rand.Source, lowPrior, highPrior prior, visit func(low, high table)) {
	gamma := func(shape float64) float64 { return distuv.Gamma{Alpha: shape, Beta: 1, Src: src}.Rand() }
	clusterSize := d.verdicts.typicalSize()
	passRate := func(h Stratum, p prior) float64 {
		together := 1 + (clusterSize-1)*ratio(h.Labels.Decided(), max(h.Size, 1))
		pass, fail := p(h.Verdict)
		pass = gamma(pass + float64(h.Labels.Pass)/together)
		return pass / (pass + gamma(fail+float64(h.Labels.Fail)/together))
	}
	// A verdict that the judge never gave may still occur in the population.
	strata := slices.DeleteFunc(slices.Clone(d.strata), func(h Stratum) bool { return h.Verdict > Fail })
	for _, verdict := range []Outcome{Pass, Fail} {
		if !slices.ContainsFunc(strata, func(h Stratum) bool { return h.Verdict == verdict }) {
			strata = append(strata, Stratum{Verdict: verdict})
		}
	}
	for range resamples {
		var low, high table
		for _, h := range strata {
			weight := gamma(h.decidable()/clusterSize + 0.5)
			low.add(h.Verdict, weight, passRate(h, lowPrior))
			high.add(h.Verdict, weight, passRate(h, highPrior))
		}
		visit(low, high)
	}
}
