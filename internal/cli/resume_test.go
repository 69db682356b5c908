package cli

import (
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/view"
)

func TestResumptionRepeatsWhatWasAskedFor(t *testing.T) {
	for given, want := range map[string]string{
		"eval":                                   "assay eval --resume",
		"-C shop eval --arm=a --fresh --json":    "assay eval --arm a --json --resume",
		"eval --redo failed -Cshop v1 --resume":  "assay eval v1 --resume",
		"eval --json=false --arm a --arm b":      "assay eval --arm a --arm b --resume",
		"compare --sequential a b --dir=../shop": "assay compare a b --sequential --resume",
		"failures regress slow --arm a":          "assay failures regress slow --arm a --resume",
	} {
		if got := (view.Commands{}).Action(resumption(strings.Fields(given), true)); got != want {
			t.Errorf("after %q it suggests %q, want %q", given, got, want)
		}
	}
}
