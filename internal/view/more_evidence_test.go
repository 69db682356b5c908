package view

import (
	"fmt"
	"strings"
	"testing"

	"github.com/assay-eval/assay/estimate"
)

func TestAForecastOfCasesIsRough(t *testing.T) {
	size := sampleSize{cases: 300, groups: 70}
	for cases, want := range map[int]string{
		30: "7 more groups", 5_000: "1,200 more groups", 890_000: "3,000 times as many groups",
	} {
		if got := size.more(cases); got != want {
			t.Errorf("%d more cases are %q, want %q", cases, got, want)
		}
	}
}

func TestNoAbsurdNumberOfCasesIsAdvised(t *testing.T) {
	var r estimate.Result
	r.Wins, r.Losses, r.Ties, r.Clusters, r.MoreNeeded, r.Detects = 10, 10, 280, 70, 890_000, 0.001
	var said string
	remarkOnSize(r, func(_ Tone, format string, args ...any) { said += fmt.Sprintf(format, args...) })
	if !strings.HasPrefix(said, "No practical number of groups") || asksForCases(r) {
		t.Errorf("it says %q, and asks for cases: %v", said, asksForCases(r))
	}
}
