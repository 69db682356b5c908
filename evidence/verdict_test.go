package evidence_test

import (
	"testing"

	"github.com/assay-eval/assay/evidence"
)

func TestAVerdictMayEndAsASentence(t *testing.T) {
	for cell, want := range map[string]evidence.Outcome{"Pass.": evidence.Pass, "No.": evidence.Fail, ".": 0, "yes...": 0} {
		if got, err := evidence.ParseOutcome(cell); got != want || (err != nil) != (want == 0) {
			t.Errorf("%q gave %v, %v", cell, got, err)
		}
	}
}
