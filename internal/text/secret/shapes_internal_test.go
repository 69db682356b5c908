package secret

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestContainsHintAgreesWithContains(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, hint := rapid.StringMatching(`[sk_A]{0,20}`).Draw(t, "text"), rapid.StringMatching(`[sk_A]{1,3}`).Draw(t, "hint")
		if got := containsHint(text, hint); got != strings.Contains(text, hint) {
			t.Fatalf("got %t", got)
		}
	})
}
