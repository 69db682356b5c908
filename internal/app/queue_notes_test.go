package app

import (
	"testing"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/project"
)

func TestANoteLosesTheNamesOfArms(t *testing.T) {
	names := armNamesOf(&project.Project{}, []Run{
		{Name: "k3x9", Manifest: evidence.Manifest{Arm: "v2", Target: evidence.TargetSheet{Model: "llama-3.1"}}},
		{Manifest: evidence.Manifest{Arm: "qa-terse-0.7"}},
		{Manifest: evidence.Manifest{Arm: "新版"}},
	})
	for note, want := range map[string]string{
		"answer in one sentence":        "answer in one sentence",
		"V2's prompt, as in k3x9":       "[…]'s prompt, as in […]",
		"qa-terse-0.7 against v2":       "[…] against […]",
		"QA_Terse 0.7, then (v2)":       "[…], then ([…])",
		"the terse one, on Llama":       "the […] one, on […]",
		"try QaTerse07 and llama31chat": "try […] and […]",
		"试试v2的提示":                       "试试[…]的提示",
		"试试新版的提示 again":                 "[…] again",
		"v21 is no arm":                 "v21 is no arm",
	} {
		if got := names.hideIn(note); got != want {
			t.Errorf("%q becomes %q, want %q", note, got, want)
		}
	}
}
