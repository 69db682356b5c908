package stats

import (
	"errors"
	"strings"
	"testing"
)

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

func TestBorrowedRateWeightsItsLabels(t *testing.T) {
	got := must(BorrowedRate(Independent(Counts{Pass: 600, Fail: 400}), oversampledFails))
	wantNear(t, "point", got.Point, 0.6)
	if got.Low < 0.4 || got.High > 0.7 || got.Width() < 0.1 {
		t.Errorf("got %v", got)
	}
}
