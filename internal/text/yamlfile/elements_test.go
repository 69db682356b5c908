package yamlfile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/text/yamlfile"
)

func TestElements(t *testing.T) {
	for _, test := range []struct{ yaml, want string }{
		{"# nothing\n", "0"},
		{"- {text: [1.10, 30], n: 1.10}", `1 line 1 {"text":["1.10",30],"n":1.10}`},
		{"- &a x\n- *a", `2 line 2 "x"`},
		{"- a\n- {a: 1, a: 2}\n- b", `line 2: the key "a" is repeated`},
		{"tests:\n- a", "line 1: expected a list"},
	} {
		count, got := 0, "0"
		for element, err := range yamlfile.Elements(strings.NewReader(test.yaml), "text") {
			count++
			if got = fmt.Sprintf("%d line %d %s", count, element.Line, element.JSON); err != nil {
				got = err.Error()
			}
		}
		if !strings.HasPrefix(got, test.want) {
			t.Errorf("got %.200s, want %s", got, test.want)
		}
	}
}
