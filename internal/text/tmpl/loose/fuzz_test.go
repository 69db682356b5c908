package loose_test

import (
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/text/celltype"
	"github.com/assay-eval/assay/internal/text/tmpl/loose"
)

// FuzzExpr holds the rewriting of comparisons, and the readers of cells, to giving an answer or an error.
func FuzzExpr(f *testing.F) {
	for _, seed := range []string{`label == 1`, `not done and $env["a b"] >= 0.5`, `(score ?? 0) + 1 in [1, 2]`, `a.b?.c == "x" ? 1 : 0`, `"x" in tags`} {
		f.Add(seed, "1.0")
	}
	f.Fuzz(func(t *testing.T, source, cell string) {
		if number, err := celltype.Number(cell); err == nil && number == nil {
			t.Fatalf("%q is neither a number nor an error", cell)
		}
		for _, word := range celltype.SplitList(cell) {
			if word == "" || word != strings.TrimSpace(word) {
				t.Fatalf("%q has the member %q", cell, word)
			}
		}
		expr, err := loose.Compile(source)
		if err != nil {
			return
		}
		values := make([]any, len(expr.Variables))
		for i := range values {
			values[i] = cell
		}
		if _, err := new(loose.Machine).Eval(expr, values); err != nil && err.Error() == "" {
			t.Fatal("an error says nothing")
		}
	})
}
