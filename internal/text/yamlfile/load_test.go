package yamlfile_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

type config struct {
	shared
	Text    string            `json:"text,omitempty" jsonschema:"Some text."`
	Count   uint8             `json:"count,omitzero"`
	Ratio   float64           `json:"ratio,omitzero"`
	On      bool              `json:"on,omitzero"`
	Wait    yamlfile.Duration `json:"wait,omitzero"`
	Split   evidence.Split    `json:"split,omitempty"`
	Value   evidence.Value    `json:"value,omitzero"`
	Words   []string          `json:"words,omitempty"`
	Parts   map[string]config `json:"parts,omitempty"`
	Checker *checker          `json:"checker,omitempty"`
	Mode    string            `json:"mode,omitempty" typed:"word"`
	Price   float64           `json:"price,omitzero" typed:"dollars"`
	Day     string            `json:"day,omitempty" typed:"day"`
}

type shared struct {
	Version string `json:"version,omitempty"`
}

// checker is a name, or keys that may hold another checker.
type checker struct{ checkerKeys }

type checkerKeys struct {
	Name string   `json:"name,omitempty"`
	Not  *checker `json:"not,omitempty"`
}

func (checker) Alternatives() []any { return []any{"", checkerKeys{}} }

func (c *checker) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() == '"' {
		return json.UnmarshalDecode(dec, &c.Name)
	}
	return json.UnmarshalDecode(dec, &c.checkerKeys)
}

var accepted = []struct{ yaml, json string }{
	{"", `{}`},
	{"# only a comment\n", `{}`},
	{"\ufefftext: a\r\ncount: 2\r\n", `{"text":"a","count":2}`},
	{"---\ntext: a\n---\n", `{"text":"a"}`},
	{"version: 1.10", `{"version":"1.10"}`},
	{"words: [30, 007, no, true, 2026-01-02, 1e3, 0x1F, '~']", `{"words":["30","007","no","true","2026-01-02","1e3","0x1F","~"]}`},
	{"value: [30, 007, no, True, 2026-01-02, .5, 12e999, '1', ~, 9007199254740993, !!str 5]", `{"value":[30,"007","no",true,"2026-01-02",0.5,"12e999","1",null,9007199254740993,"5"]}`},
	{"count: 010\nratio: 1_000.5\non: yes", `{"count":10,"ratio":1000.5,"on":true}`},
	{"wait: 1.5", `{"wait":"1.5s"}`},
	{"wait: 200 ms", `{"wait":"200ms"}`},
	{"wait: 2\u00a0Min", `{"wait":"2m0s"}`},
	{"mode: Quality first\nprice: $2.50", `{"mode":"quality_first","price":2.5}`},
	{"day: 14.03.2027", `{"day":"2027-03-14"}`},
	{"day: 3/14/2027", `{"day":"2027-03-14"}`},
	{"day: March 4, 2027", `{"day":"2027-03-04"}`},
	{"day: 3/4/2027", `{"day":"3/4/2027"}`},
	{"count: 2.0 #1\ntext: “a” or “b” # 1", `{"text":"“a” or “b”","count":2}`},
	{"checker: 30", `{"checker":{"name":"30"}}`},
	{"checker: {not: {not: x}}", `{"checker":{"not":{"not":{"name":"x"}}}}`},
	{"parts:\nwords:\ntext: null", `{}`},
	{"parts:\n  1:\n", `{"parts":{"1":{}}}`},
	{"parts:\n  a: &a {text: x, count: 1}\n  b: {count: 2, <<: *a}\n  c: {<<: [{text: y}, *a]}", `{"parts":{"a":{"text":"x","count":1},"b":{"text":"x","count":2},"c":{"text":"y","count":1}}}`},
}

func TestParseAccepts(t *testing.T) {
	for _, test := range accepted {
		var got config
		if _, err := yamlfile.Parse("f.yaml", []byte(test.yaml), &got); err != nil {
			t.Errorf("%q: %v", test.yaml, err)
			continue
		}
		if encoded, _ := json.Marshal(got, json.Deterministic(true)); string(encoded) != test.json {
			t.Errorf("%q gave %s, want %s", test.yaml, encoded, test.json)
		}
	}
}

func laughs(first, format string) string {
	var text strings.Builder
	text.WriteString("value:\n  l0: &l0 " + first + "\n")
	for i := 1; i < 40; i++ {
		fmt.Fprintf(&text, "  l%d: &l%[1]d "+format+"\n", i, i-1)
	}
	return text.String()
}

var refused = []struct{ yaml, want string }{
	{"text: a\ntxet: b", `f.yaml:2: unknown key "txet" (did you mean "text"?)`},
	{"parts:\n  a:\n    vrsion: 1", `f.yaml:3: parts.a: unknown key "vrsion" (did you mean "version"?)`},
	{"checker: {not: {zzz: 1}}", `f.yaml:1: checker.not: unknown key "zzz" (choose from name, not)`},
	{"count: many\nwords: x", "f.yaml:1: count: expected a whole number, found the text \"many\"\nf.yaml:2: words: expected a list, found the text \"x\""},
	{"count: 1.000", "count: 1.000 may be 1 or 1000"},
	{"wait: 2.000ms", "may have a separator of thousands"},
	{"text: Where is order #123?", "text: YAML drops the text from #123? on"},
	{"words:\n  - order #123", "words[0]: YAML drops the text from #123 on"},
	{"text: “Say it”", "text: YAML does not take curly quotes"},
	{"text: “Say: {{input}}”", "curly quotes"},
	{"count: “5”", "remove the curly quotes"},
	{"text:\u00a0a\ncount: 2", "the line above holds a no-break space"},
	{"count: 1.5", "count: expected a whole number, found 1.5"},
	{"\ncount: 300", "f.yaml:2: count: 300 is out of range"},
	{"ratio: .nan", "expected a number"},
	{"words:\n  - a\n  - [b]", "f.yaml:3: words[1]: expected text, found a list"},
	{"checker: [a]", "expected text or keys with values, found a list"},
	{"\nsplit: exam", `f.yaml:2: split: "exam" is not a split`},
	{"\nwait: soon", `f.yaml:2: wait: "soon" is not a length of time`},
	{"text: #1", "text: has no value"},
	{"text: a\ntext: b", `f.yaml:2: the key "text" is repeated: it is also on line 1`},
	{"text: {{input}}", "f.yaml:1: text: put a value that holds {{...}} in quotes"},
	{"value: {q: {{input}}}", "value.q: put a value that holds {{...}} in quotes"},
	{"text: {{input}} and more", "in quotes"},
	{"parts: {a: {text: one, two}}", "put text that holds a comma in quotes"},
	{"text: Answer: now", `put text that holds ": " in quotes`},
	{`text: "\d+"`, "single quotes"},
	{"text: !important", "is not supported"},
	{"parts:\n\ta: {}", "indent with spaces"},
	{"text: a\n---\ntext: b", "f.yaml:2: a second YAML document"},
	{"count: 1\ntext: caf\xe9 noir", "save the file as UTF-8"},
	{"text: *nowhere", "f.yaml:1: not valid YAML"},
	{"```yaml\ntext: a\n```", "code fence"},
	{"parts:\n  a:\u00a0b", "no-break space"},
	{"- a", "expected keys with values, found a list"},
	{"value: &a [*a]", "refers to itself"},
	{"value: &a {<<: *a}", "refers to itself"},
	{"value: " + strings.Repeat("[", 201) + strings.Repeat("]", 201), "limit of 200"},
	{laughs("[]", "[*l%[2]d, *l%[2]d]"), "aliases expand"},
	{laughs("{}", "{<<: [*l%[2]d, *l%[2]d]}"), "aliases expand"},
}

func TestParseRefuses(t *testing.T) {
	for _, test := range refused {
		_, err := yamlfile.Parse("f.yaml", []byte(test.yaml), new(config))
		if err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%.80q gave %v, want %s", test.yaml, err, test.want)
		}
	}
}

func TestLocate(t *testing.T) {
	doc, err := yamlfile.Parse("f.yaml", []byte("parts:\n  a: &a\n    words:\n      - x\n      - y\n  b:\n    <<: *a\n"), new(config))
	if err != nil {
		t.Fatal(err)
	}
	bad := errors.New("bad")
	got := doc.Locate(yamlfile.At(errors.Join(
		yamlfile.At(bad, "b", "words", "1"),
		yamlfile.At(bad, "b", "text"),
		yamlfile.At(nil, "c"),
		fmt.Errorf("both %w and %w", bad, bad),
		&yamlfile.Error{File: "other.yaml", Line: 9, Err: bad},
	), "parts"))
	want := "f.yaml:5: parts.b.words[1]: bad\nf.yaml:6: parts.b.text: bad\nf.yaml:1: parts: both bad and bad\nother.yaml:9: bad"
	if got.Error() != want || !errors.Is(got, bad) {
		t.Errorf("got\n%v\nwant\n%s", got, want)
	}
}

func TestDecodeValue(t *testing.T) {
	value, _ := evidence.ParseValue([]byte(`{"text":30,"wait":2,"words":["null"]}`))
	var got config
	if err := yamlfile.DecodeValue(value, &got); err != nil || got.Text != "30" || time.Duration(got.Wait) != 2*time.Second || got.Words[0] != "null" {
		t.Errorf("got %+v, %v", got, err)
	}
	value, _ = evidence.ParseValue([]byte(`{"checker":{"nott":"x"}}`))
	if err := yamlfile.DecodeValue(value, &got); fmt.Sprint(err) != `checker: unknown key "nott" (did you mean "not"?)` {
		t.Errorf("got %v", err)
	}
}

func TestNearest(t *testing.T) {
	known := []string{"criteria", "arms", "max_cost_usd", "run"}
	for typed, want := range map[string]string{"crieria": "criteria", "Arms": "arms", "amrs": "arms", "max_cost": "max_cost_usd", "tests": "", "": ""} {
		if want != "" {
			want = fmt.Sprintf(" (did you mean %q?)", want)
		}
		if got := yamlfile.Nearest(typed, known); got != want {
			t.Errorf("%q gave %q, want %q", typed, got, want)
		}
	}
}

func TestMarshalRoundTrip(t *testing.T) {
	awkward := rapid.OneOf(rapid.String(), rapid.StringMatching(`[ \n\t#:a\-{'"]{0,6}`), rapid.SampledFrom([]string{"no", "null", "~", "1.10", "<<", "true", "{{x}}", ".5"}))
	rapid.Check(t, func(t *rapid.T) {
		value, err := evidence.ValueOf(rapid.MapOf(awkward, awkward).Draw(t, "value"))
		if err != nil {
			t.Fatal(err)
		}
		want := config{Text: awkward.Draw(t, "text"), Ratio: rapid.Float64Range(0, 1e30).Draw(t, "ratio"), Value: value, Words: rapid.SliceOfN(awkward, 1, 3).Draw(t, "words")}
		data, err := yamlfile.Marshal(want)
		if err != nil {
			t.Fatal(err)
		}
		var got config
		if _, err := yamlfile.Parse("f.yaml", data, &got); err != nil {
			t.Fatalf("%v in\n%s", err, data)
		}
		if diff := cmp.Diff(string(evidence.Canonical(want)), string(evidence.Canonical(got))); diff != "" {
			t.Fatalf("%s\nin\n%s", diff, data)
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, test := range accepted {
		f.Add([]byte(test.yaml))
	}
	for _, test := range refused[:len(refused)-2] {
		f.Add([]byte(test.yaml))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		_, err := yamlfile.Parse("f.yaml", data, new(config))
		for _, fault := range yamlfile.Faults(err) {
			if message := fault.Error(); fault.File != "f.yaml" || strings.Contains(message, "jsontext:") || strings.Contains(message, "unmarshal") {
				t.Errorf("%q gave %v", data, fault)
			}
		}
	})
}
