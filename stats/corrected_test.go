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

func TestPPIRefusesImpossibleInput(t *testing.T) {
	wantError(t, errorOf(PPI(Confusion{TruePass: 40}, Counts{})), ErrNoData, "unlabelled")
	wantError(t, errorOf(PPI(Confusion{TruePass: -1}, Counts{Pass: 1})), ErrInvalid, "negative")
	wantError(t, errorOf(PPI(Confusion{TruePass: 1}, Counts{Pass: -1})), ErrInvalid, "negative")
	wantError(t, errorOf(PPIMean([]Prediction{{1, 1}}, []float64{math.NaN()})), ErrInvalid, "finite")
}
