package evidence_test

import (
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/assay-eval/assay/evidence"
)

func TestTextSurvivesStorage(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.String().Draw(t, "text")
		var read evidence.Value
		if err := json.Unmarshal(evidence.Canonical(evidence.Text(text)), &read); err != nil {
			t.Fatal(err)
		}
		if read != evidence.Text(text) || read.String() != text || read.Any() != text {
			t.Fatalf("read back %q", read)
		}
	})
}

func TestValues(t *testing.T) {
	made, err := evidence.ValueOf(map[string]any{"id": int64(9007199254740993), "list": []any{0.5, true, nil}})
	if err != nil || made != value(t, `{"list": [5e-1, true, null], "id": 9007199254740993}`) {
		t.Fatalf("made %s, %v", made, err)
	}
	if diff := cmp.Diff(map[string]any{"id": int64(9007199254740993), "list": []any{0.5, true, nil}}, made.Any()); diff != "" {
		t.Error(diff)
	}
	if null := value(t, `null`); !null.IsZero() || null.String() != "" || null.Any() != nil || evidence.Text("").IsZero() {
		t.Error("null must be absent, and empty text present")
	}
	if _, err := evidence.ParseValue([]byte(`{"a": 1, "a": 2}`)); err == nil {
		t.Error("a repeated key was accepted")
	}
	if _, err := evidence.ValueOf(func() {}); err == nil {
		t.Error("a function was accepted")
	}
}

func TestOutcomesReadAsPeopleWriteThem(t *testing.T) {
	for want, cells := range map[evidence.Outcome][]string{
		evidence.Pass:          {"PASS", " true ", "Yes", "1", "1.0"},
		evidence.Fail:          {"fail", "FALSE", "no", "0", "0.0"},
		evidence.Unknown:       {"Unknown", "u"},
		evidence.NotApplicable: {"NOT_APPLICABLE"},
		0:                      {"", "  "},
	} {
		written, _ := want.MarshalText()
		for _, cell := range append(cells, string(written)) {
			var got evidence.Outcome
			if err := got.UnmarshalText([]byte(cell)); err != nil || got != want {
				t.Errorf("%q read as %v, %v; want %v", cell, got, err, want)
			}
		}
	}
	for _, cell := range []string{"passable", "0.7", "2"} {
		if got, err := evidence.ParseOutcome(cell); err == nil || got.Valid() {
			t.Errorf("%q read as %v", cell, got)
		}
	}
	if !evidence.PassIf(false).Decided() || evidence.PassIf(true) != evidence.Pass || evidence.Unknown.Decided() {
		t.Error("only PASS and FAIL are decided")
	}
}

func TestSplitNames(t *testing.T) {
	var split evidence.Split
	if err := split.UnmarshalText([]byte("Dev")); err != nil || split != evidence.Dev {
		t.Errorf("got %q, %v", split, err)
	}
	if split.UnmarshalText([]byte("validation")) == nil {
		t.Error("an unknown split was accepted")
	}
}
