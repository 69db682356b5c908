package notice_test

import (
	"testing"

	"github.com/assay-eval/assay/notice"
)

func TestDescribeKeepsAdviceAndSpellsNoCommand(t *testing.T) {
	err := notice.Errorf(notice.Stopped, "the cap was reached").
		Advise("raise %s, then %s", notice.MaxCostUSD, notice.Eval.With(notice.Arm, "v1").Set(notice.Resume))
	want := `the cap was reached: raise max_cost_usd, then "eval with arm v1 and resume"`
	if got := notice.Describe(err); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
