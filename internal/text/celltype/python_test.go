package celltype_test

import (
	"encoding/json"
	"testing"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/celltype"
)

func TestUnpacked(t *testing.T) {
	for cell, want := range map[string]string{
		`['a', "b's", 'c\'"\n\xe9']`:      `["a","b's","c'\"\né"]`,
		"['a' 'b'\n 'c']":                 `["a","b","c"]`,
		`{'ok': True, 'n': [None, -1.5]}`: `{"n":[null,-1.5],"ok":true}`,
		`['a', Page(2)]`:                  `"['a', Page(2)]"`,
		`['cut sho`:                       `"['cut sho"`,
		`[1 2]`:                           `"[1 2]"`,
		`[draft] Hello`:                   `"[draft] Hello"`,
	} {
		if got := celltype.Unpacked(evidence.Text(cell)).JSON(); string(got) != want {
			t.Errorf("%s: got %s, want %s", cell, got, want)
		}
	}
}

func FuzzUnpacked(f *testing.F) {
	f.Add(`{'a': ['b\x00', "c", nan]}`)
	f.Add(`['\`)
	f.Fuzz(func(t *testing.T, cell string) {
		text := evidence.Text(cell)
		if got := celltype.Unpacked(text); !json.Valid(got.JSON()) || got.IsText() && got != text {
			t.Errorf("%q became %s", cell, got.JSON())
		}
	})
}
