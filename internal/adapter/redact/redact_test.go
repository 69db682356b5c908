package redact_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assay-eval/assay/internal/adapter/redact"
	"github.com/assay-eval/assay/internal/adapter/subprocess"
	"github.com/assay-eval/assay/internal/dev/testenv"
)

func TestPatternsThenFunction(t *testing.T) {
	testenv.Program(t, "python3")
	dir := t.TempDir()
	source := "def f(text): return None if text == 'lost' else text.replace('Ann', 'N')"
	testenv.WriteFile(t, dir, "r.py", source)
	redactor, err := redact.New(redact.Spec{Patterns: []string{`\d+`, `\w+@\w+`}, Spec: subprocess.Spec{Python: "r.py:f"}}, dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = redactor.Close() })
	got, err := redactor.Redact(t.Context(), []string{"Ann is ann42@host, 7", ""})
	if diff := cmp.Diff([]string{"N is [REDACTED], [REDACTED]", ""}, got); diff != "" || err != nil {
		t.Error(diff, err)
	}
	if _, err := redactor.Redact(t.Context(), []string{"lost"}); err == nil {
		t.Error("a function that returned no text was accepted")
	}
}

func TestBadPatterns(t *testing.T) {
	for _, pattern := range []string{`(`, `\d*`} {
		if (redact.Spec{Patterns: []string{pattern}}).Validate() == nil {
			t.Errorf("%q was accepted", pattern)
		}
	}
}
