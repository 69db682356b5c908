package view

import "testing"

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
