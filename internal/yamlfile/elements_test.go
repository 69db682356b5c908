package yamlfile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/yamlfile"
)

func TestElements(t *testing.T) {
	// Long enough for several batches, and 6,000 lines.
	long := strings.Repeat("- text: |\n    - not a member, though it looks like one\n", 3000)
	for _, test := range []struct{ yaml, want string }{
		{"# nothing\n", "0"},
		{"- {text: [1.10, 30], n: 1.10}", `1 line 1 {"text":["1.10",30],"n":1.10}`},
		{"[a, b]", `2 line 1 "b"`},
		{long + "- last", `3001 line 6001 "last"`},
		{long + "- &a x\n" + long + "- *a", `6002 line 12002 "x"`},
		{"- 'a" + strings.Repeat("\n- a", 30_000) + "'\n- last", `2 line 30002 "last"`},
		{long + "- {a: 1, a: 2}\n" + long, `line 6001: the key "a" is repeated: it is also on line 6001`},
		{long + "- a: b: c\n" + long, "line 6001: not valid YAML"},
		{long + "---\n" + long, "line 6001: a second YAML document"},
		{"tests:\n- a", "line 1: expected a list"},
		{"- " + strings.Repeat("a", 33<<20), "line 1: a member is larger than the limit"},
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
