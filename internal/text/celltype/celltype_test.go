package celltype_test

import (
	"testing"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/celltype"
)

func TestTyped(t *testing.T) {
	for _, c := range []struct {
		cell          string
		commaForPoint bool
		want          string
	}{
		{"42", false, `42`},
		{"TRUE", false, `true`},
		{"1.5E-07", false, `1.5e-7`},
		{` {"a": NaN}`, false, `{"a":null}`},
		{"0,5", true, `0.5`},
		{"0,5", false, `"0,5"`},
		{"1,250", true, `"1,250"`},
		{"007", false, `"007"`},
		{"1.10", false, `"1.10"`},
		{"[draft] Hello", false, `"[draft] Hello"`},
	} {
		if got := celltype.Typed(evidence.Text(c.cell), c.commaForPoint).JSON(); string(got) != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
