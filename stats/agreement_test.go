package stats

import "testing"

// The fails are labelled four times as densely as the passes. Weighted, the
// judge is 0.90/0.85; the raw counts would say 0.69/0.96.
var oversampledFails = twoStrata(Counts{72, 3, 0}, Counts{32, 68, 0})

func TestAgreementWeightsItsLabels(t *testing.T) {
	a := must(MeasureAgreement(oversampledFails))
	for i, want := range []float64{0.9, 0.85, 0.96, 0.24 / 0.35} {
		wantNear(t, "measure", a.measures()[i].Point, want)
	}
	if a.Sensitivity.N != 104 || a.Specificity.N != 71 || a.CheckJudge() != nil {
		t.Errorf("got %#v", a)
	}
}

func TestAgreementClaimsNothingWithoutLabels(t *testing.T) {
	wantUndefined(t, "kappa of nothing", Confusion{}.Agreement().Kappa)
	wantUndefined(t, "kappa without labels", must(MeasureAgreement(twoStrata(Counts{}, Counts{}))).Kappa)
	a := must(MeasureAgreement(twoStrata(Counts{36, 4, 0}, Counts{})))
	wantUndefined(t, "sensitivity with no label on the judge's fails", a.Sensitivity)
	wantNear(t, "precision", a.Precision.Point, 0.9)
	if kappa := (Confusion{TruePass: 20, TrueFail: 10}).Agreement().Kappa; kappa.Point != 1 || kappa.Low > 0.9 {
		t.Errorf("30 matching labels give kappa %v", kappa)
	}
}

func TestAgreementLeavesOutUnknownLabels(t *testing.T) {
	got := must(MeasureAgreement(twoStrata(Counts{600, 50, 100}, Counts{50, 200, 0})))
	for i, want := range []Estimate{Proportion(600, 650), Proportion(200, 250), Proportion(600, 650)} {
		wantEstimate(t, *got.measures()[i], want.Point, want.Low, want.High)
	}
	wantNear(t, "kappa", got.Kappa.Point, Confusion{600, 50, 200, 50}.Agreement().Kappa.Point)
}
