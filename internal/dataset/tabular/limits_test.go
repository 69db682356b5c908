package tabular_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/dataset/tabular"
)

// A record of tiny values takes far more memory than bytes.
func TestARecordOfCountlessValuesIsRefused(t *testing.T) {
	var keys strings.Builder
	for i := range 100_001 {
		fmt.Fprintf(&keys, `"k%d":0,`, i)
	}
	for format, c := range map[string]struct{ file, want string }{
		"csv":   {"q,a\n1,2\n3," + strings.Repeat(",", 200_000) + "\n", "limit of 100,000 columns"},
		"jsonl": {"{" + keys.String() + `"q":1}`, "limit of 100,000 columns"},
		"yaml":  {"- q: [" + strings.Repeat("0,", 1_000_001) + "0]\n", "limit of 1,000,000 lines, commas and brackets"},
	} {
		if _, err := readAll(strings.NewReader(c.file), tabular.Options{Format: format}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v", format, err)
		}
	}
}
