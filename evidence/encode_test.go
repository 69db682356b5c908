package evidence_test

import (
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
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

// Canonical orders members itself, and must agree with the library's RFC 8785.
func FuzzCanonicalAgreesWithTheLibrary(f *testing.F) {
	for _, seed := range []string{
		`{"b":[{"z":1,"a":{}},[]],"a!":"x\\","a":"\"},"}`, `{"\ufb33":1,"😀":2,"\n":3,"A":4}`, `[-0,-0.0,1E2,1.50,9007199254740993]`,
		`{"b": "\u0041\/", "": null, "a": -0}`, `"\ud800"`, `-0`, `{"b":1e400,"a":true}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var decoded any
		if json.Unmarshal(data, &decoded, jsontext.AllowInvalidUTF8(true)) != nil {
			return
		}
		for _, v := range []any{decoded, jsontext.Value(data), struct{ Z, A any }{string(data), decoded}} {
			want, err := json.Marshal(v, jsontext.AllowInvalidUTF8(true))
			if err == nil {
				err = (*jsontext.Value)(&want).Canonicalize(jsontext.CanonicalizeRawInts(false))
			}
			if err != nil {
				t.Fatal(err)
			}
			if got := evidence.Canonical(v); string(got) != string(want) {
				t.Errorf("got %s, want %s", got, want)
			}
		}
	})
}
