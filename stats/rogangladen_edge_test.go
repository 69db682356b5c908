package stats_test

import (
	"testing"

	"github.com/assay-eval/assay/stats"
)

func TestABorrowedRateIsNeverCertain(t *testing.T) {
	judge := stats.Confusion{TruePass: 160, FalseFail: 40, TrueFail: 160, FalsePass: 40}
	strata := stats.Sample{Strata: []stats.Stratum{
		{Verdict: stats.Pass, Size: 200, Labels: stats.Counts{Pass: 160, Fail: 40}},
		{Verdict: stats.Fail, Size: 200, Labels: stats.Counts{Pass: 40, Fail: 160}},
	}}
	for _, verdicts := range []stats.Counts{{Pass: 291, Fail: 9}, {Pass: 9, Fail: 291}} {
		closed, err := stats.RoganGladen(stats.Independent(verdicts), judge)
		if err != nil || closed.High-closed.Low < 0.012 {
			t.Errorf("RoganGladen(%+v) = %+v, %v", verdicts, closed, err)
		}
		drawn, err := stats.BorrowedRate(stats.Independent(verdicts), strata)
		if err != nil || drawn.High-drawn.Low < 0.012 {
			t.Errorf("BorrowedRate(%+v) = %+v, %v", verdicts, drawn, err)
		}
	}
}
