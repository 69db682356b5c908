package runner

import (
	"testing"

	"github.com/assay-eval/assay/evidence"
)

func TestOnlyEqualCrashesAndNothingElseAreABreakdown(t *testing.T) {
	// A letter is a crash with that message, a dot an answer, and T a timeout.
	for endings, want := range map[string]bool{
		"aaaa":    false,
		"aaaaa":   true,
		"aaaaab":  false,
		"abbbbbb": false,
		".aaaaaa": false,
		"aaaaa.":  false,
		"aaaaaT":  false,
		"TTTTTT":  false,
	} {
		var b breakdown
		for _, ending := range endings {
			trace := evidence.Trace{Execution: evidence.Crashed, Steps: []evidence.Step{{Kind: evidence.StepError, Text: string(ending)}}}
			switch ending {
			case '.':
				trace.Execution = evidence.Completed
			case 'T':
				trace.Execution = evidence.TimedOut
			}
			b.observe(trace)
		}
		if b.suspected() != want {
			t.Errorf("after %s: suspected is %t, want %t", endings, !want, want)
		}
	}
}
