package evidence_test

import (
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"github.com/assay-eval/assay/evidence"
)

// Text takes a short cut, which a leading space rules out.
func FuzzParseValueShortCut(f *testing.F) {
	for _, seed := range []string{`"plain"`, `"a\nb\\"`, `"\u0041\/"`, `"a"b"`, `"a\"`, "\"\t\"", "\"\xff\"", `"é\u2028"`, `"`, `""`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		got, err := evidence.ParseValue(data)
		want, wantErr := evidence.ParseValue(append([]byte(" "), data...))
		if got != want || (err == nil) != (wantErr == nil) {
			t.Errorf("ParseValue(%q) = %s, %v; want %s, %v", data, got.JSON(), err, want.JSON(), wantErr)
		}
	})
}

func TestAnEncodedItemReadsBack(t *testing.T) {
	asked := evidence.Case{Input: evidence.Text("one\r\ntwo")}
	for _, item := range []evidence.Item{{}, {Case: asked}, {Name: "q"}, {Name: "q", Case: asked, Tags: []string{"t"}}} {
		body, id, of := item.Encode()
		var read evidence.Item
		if err := json.Unmarshal(body, &read); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(item, read, cmp.Comparer(func(a, b evidence.Value) bool { return a == b })); diff != "" {
			t.Error(diff)
		}
		rest := item
		rest.Case = evidence.Case{}
		if of != item.Case.ID() || id != evidence.Hash("item", map[string]any{"case": of, "rest": rest}) {
			t.Errorf("the IDs of %s do not follow their recipe", body)
		}
	}
}
