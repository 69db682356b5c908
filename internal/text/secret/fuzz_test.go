package secret_test

import (
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/text/secret"
)

func FuzzExpand(f *testing.F) {
	const key = "fuzz-sentinel-4711"
	f.Setenv("FUZZ_KEY", key)
	for _, seed := range []string{"Bearer ${FUZZ_KEY}", "http://u:${FUZZ_KEY}@host/?a=${", "$${FUZZ_KEY}}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, key) {
			return
		}
		identity, _ := secret.Identity(text)
		expanded, _ := secret.Expand(text)
		if strings.Contains(identity+" "+secret.Scrub(expanded), key) {
			t.Fatalf("the key shows in %q or %q", identity, secret.Scrub(expanded))
		}
	})
}
