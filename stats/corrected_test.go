package stats

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
)

func TestCorrectedRateCheckValues(t *testing.T) {
	for _, tt := range []struct {
		strata           []Stratum
		point, low, high float64
	}{
		{[]Stratum{{Fail, 190, Counts{3, 15, 0}}, {Pass, 780, Counts{76, 3, 0}}, {Unknown, 30, Counts{2, 1, 0}}}, 0.802046, 0.745616, 0.853232},
		{[]Stratum{{Fail, 12, Counts{}}, {Pass, 988, Counts{30, 0, 0}}}, 0.988, 0.917094, 1},
		{[]Stratum{{Fail, 10, Counts{2, 8, 0}}, {Pass, 90, Counts{88, 2, 0}}}, 0.9, 0.825634, 0.947415},
	} {
		wantEstimate(t, must(CorrectedRate(Sample{Strata: tt.strata})), tt.point, tt.low, tt.high)
	}
}

func twoStrata(passed, failed Counts) Sample {
	return Sample{Strata: []Stratum{{Pass, 750, passed}, {Fail, 250, failed}}}
}

var usualSample = twoStrata(Counts{60, 3, 0}, Counts{12, 25, 0})

func TestCorrectedRateNeedsLabels(t *testing.T) {
	few := twoStrata(Counts{Pass: 20}, Counts{Fail: 9})
	for _, err := range []error{errorOf(CorrectedRate(few)), errorOf(DatasetRate(few)), errorOf(BorrowedRate(Independent(Counts{Pass: 1}), few))} {
		if e, ok := errors.AsType[*TooFewLabelsError](err); !ok || e.Have != 29 || !strings.Contains(e.Error(), "label 1 more") {
			t.Errorf("got %v", err)
		}
	}
	small := Sample{Strata: []Stratum{{Unjudged, 10, Counts{7, 3, 0}}}}
	got, want := must(CorrectedRate(small)), Proportion(7, 10)
	wantEstimate(t, got, 0.7, want.Low, want.High)
	wantNear(t, "unknown rate without a judge", got.UnknownRate, 0)
	wantEstimate(t, must(DatasetRate(small)), 0.7, 0.7, 0.7)
}

func TestImpossibleSamples(t *testing.T) {
	labelled := []Stratum{{Pass, 40, Counts{Pass: 40}}}
	for mentions, s := range map[string]Sample{
		"stratum 0 has no verdict": {Strata: []Stratum{{Size: 5}}},
		"stratum 1 has labels":     {Strata: []Stratum{{}, {Pass, 5, Counts{Pass: 6}}}},
		"hold 40 items":            {Strata: labelled, Verdicts: Independent(Counts{Pass: 39})},
		"strata hold labels":       {Strata: labelled, Labels: Independent(Counts{Fail: 40})},
	} {
		wantError(t, errorOf(CorrectedRate(s)), ErrInvalid, mentions)
	}
	wantError(t, errorOf(CorrectedRate(Sample{})), ErrNoData, "no items")
}

func TestUnknownLabelsWidenBothWays(t *testing.T) {
	got := must(CorrectedRate(twoStrata(Counts{60, 3, 7}, Counts{12, 25, 0})))
	asFail := must(CorrectedRate(twoStrata(Counts{60, 10, 0}, Counts{12, 25, 0})))
	asPass := must(CorrectedRate(twoStrata(Counts{67, 3, 0}, Counts{12, 25, 0})))
	wantEstimate(t, got, must(CorrectedRate(usualSample)).Point, asFail.Low, asPass.High)
}

func TestCorrectedRateWithClusters(t *testing.T) {
	clustered := usualSample
	clustered.Verdicts = Clustered(slices.Concat(repeat(75, Counts{Pass: 10}), repeat(25, Counts{Fail: 10})))
	own, plain, wide := must(DatasetRate(clustered)), must(CorrectedRate(usualSample)), must(CorrectedRate(clustered))
	if own.Width() >= plain.Width() || plain.Width()*1.3 >= wide.Width() {
		t.Errorf("want rising widths: this dataset %v, independent %v, clustered %v", own, plain, wide)
	}

	clustered.Strata = []Stratum{{Pass, 750, Counts{700, 50, 0}}, {Fail, 250, Counts{100, 150, 0}}}
	clustered.Labels = Clustered(repeat(50, Counts{9, 1, 0}, Counts{7, 3, 0}))
	want := Rate(clustered.Labels)
	wantEstimate(t, must(CorrectedRate(clustered)), 0.8, want.Low, want.High)
}

func TestRoganGladen(t *testing.T) {
	verdicts, labelled := Independent(Counts{750, 250, 250}), Confusion{72, 3, 17, 8}
	got := must(RoganGladen(verdicts, labelled))
	wantEstimate(t, got, 0.8, 0.701033, 0.894286)
	wantNear(t, "unknown rate", got.UnknownRate, 0.2)

	clustered := must(RoganGladen(Clustered(repeat(10, Counts{Pass: 75}, Counts{Fail: 25})), labelled))
	if clustered.Width() < 1.5*got.Width() {
		t.Errorf("20 clusters give %v, and 1,000 items %v", clustered, got)
	}
	wantError(t, errorOf(RoganGladen(Tally{}, labelled)), ErrNoData, "no verdict")
	wantError(t, errorOf(RoganGladen(verdicts, Confusion{TruePass: -1})), ErrInvalid, "negative")
	wantError(t, errorOf(BorrowedRate(Independent(Counts{Pass: -1}), usualSample)), ErrInvalid, "negative")
}

func TestRefusalsExplainThemselves(t *testing.T) {
	verdicts := Independent(Counts{Pass: 80, Fail: 20})
	for _, tt := range []struct {
		err      error
		reason   RefusalReason
		mentions string
	}{
		{errorOf(RoganGladen(verdicts, Confusion{TruePass: 40, FalseFail: 2})), NoLabelledFails, "no label is a FAIL"},
		{errorOf(RoganGladen(verdicts, Confusion{TrueFail: 40})), NoLabelledPasses, "no label is a PASS"},
		{errorOf(RoganGladen(verdicts, Confusion{60, 50, 50, 40})), UninformativeJudge, "0.60 + specificity 0.50 - 1 = 0.10"},
		{errorOf(RoganGladen(verdicts, Confusion{20, 0, 1, 80})), UninformativeJudge, "too close to guessing"},
		{errorOf(BorrowedRate(verdicts, twoStrata(Counts{20, 20, 0}, Counts{20, 20, 0}))), UninformativeJudge, "= 0.00"},
		{Confusion{10, 40, 10, 40}.Agreement().CheckJudge(), UninformativeJudge, "= -0.60"},
	} {
		if e, ok := errors.AsType[*RefusalError](tt.err); !ok || e.Reason != tt.reason || !strings.Contains(e.Error(), tt.mentions) {
			t.Errorf("got %v, want %s and %q", tt.err, tt.reason, tt.mentions)
		}
	}
}

// The fails are labelled four times as densely as the passes. Weighted, the
// judge is 0.90/0.85; the raw counts would say 0.69/0.96.
var oversampledFails = twoStrata(Counts{72, 3, 0}, Counts{32, 68, 0})

func TestBorrowedRateWeightsItsLabels(t *testing.T) {
	got := must(BorrowedRate(Independent(Counts{Pass: 600, Fail: 400}), oversampledFails))
	wantNear(t, "point", got.Point, 0.6)
	if got.Low < 0.4 || got.High > 0.7 || got.Width() < 0.1 {
		t.Errorf("got %v", got)
	}
}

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

func TestPPIRefusesImpossibleInput(t *testing.T) {
	wantError(t, errorOf(PPI(Confusion{TruePass: 40}, Counts{})), ErrNoData, "unlabelled")
	wantError(t, errorOf(PPI(Confusion{TruePass: -1}, Counts{Pass: 1})), ErrInvalid, "negative")
	wantError(t, errorOf(PPI(Confusion{TruePass: 1}, Counts{Pass: -1})), ErrInvalid, "negative")
	wantError(t, errorOf(PPIMean([]Prediction{{1, 1}}, []float64{math.NaN()})), ErrInvalid, "finite")
}
