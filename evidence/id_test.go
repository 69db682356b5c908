package evidence_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"pgregory.net/rapid"

	"github.com/assay-eval/assay/evidence"
)

func value(t *testing.T, text string) evidence.Value {
	t.Helper()
	v, err := evidence.ParseValue([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestHashIsTheSHA256OfTheTagAndCanonicalJSON(t *testing.T) {
	got := evidence.Hash("tag", value(t, `{"b": 1.50, "a": [9007199254740993, "\u00e9"]}`))
	if want := evidence.HashBytes([]byte("assay/tag\x00" + `{"a":[9007199254740993,"é"],"b":1.5}`)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// A failure here means that stored evidence would be orphaned.
func TestIDsAreFrozen(t *testing.T) {
	c := evidence.Case{
		Input:       value(t, `{"question": "Refund?", "order": 9007199254740993}`),
		Attachments: []evidence.Attachment{{Name: "a.png", MediaType: "image/png", Digest: evidence.HashBytes([]byte("png"))}},
		History:     []evidence.Step{{Kind: evidence.StepUser, Text: "Hello"}},
		Contexts:    []evidence.Document{{ID: "d1", Text: "30 days", Score: new(0.5)}},
		Fixtures:    value(t, `{"balance": 10}`),
		Participant: &evidence.Participant{Turns: []string{"Yes"}, MaxTurns: 3},
	}
	item := evidence.Item{
		Name: "one", Case: c, Reference: evidence.Text("Yes"), Relevant: map[string]float64{"d1": 2},
		Expect: []evidence.Value{value(t, `{"icontains": "yes"}`)}, Group: "g", Tags: []string{"policy"},
		Metadata: map[string]evidence.Value{"origin": evidence.Text("ticket")},
	}
	itemID, _ := item.IDs()
	trace := evidence.Trace{
		Case: c.ID(), Execution: evidence.Completed, Capture: evidence.CaptureComplete,
		Steps: []evidence.Step{
			{Kind: evidence.StepUser, Text: "Refund?", Choice: &evidence.Choice{Steps: []int{1}}},
			{Kind: evidence.StepToolCall, Name: "refund", CallID: "c1", Arguments: value(t, `{"order": 1}`)},
			{Kind: evidence.StepAssistant, Text: "Yes"},
		},
		Observations: []evidence.Observation{{Subject: "balance", After: 3, Boundary: "file", Value: value(t, `0`)}},
	}
	criterion := evidence.Criterion{Name: "correct", Question: "Right?", Guidance: "Be strict."}
	other := evidence.HashBytes([]byte("other"))
	manifest := evidence.Manifest{
		Behaviour: other, DatasetDigest: itemID,
		Criteria: []evidence.GradedCriterion{{Criterion: criterion, JudgeID: other, When: "true"}},
		Metrics:  []evidence.GradedMetric{{Name: "ndcg", MetricID: other}},
	}
	for _, test := range []struct {
		recipe string
		got    evidence.ID
		want   string
	}{
		{"case", c.ID(), "26d6d3de80fa"},
		{"item", itemID, "0cc4bed168c9"},
		{"group", evidence.GroupID("g"), "93c788cc8b91"},
		{"trace", trace.ID(), "017c4c616f08"},
		{"criterion", criterion.ID(), "b6adab5ec5ca"},
		{"verdict key", evidence.VerdictKey(criterion.ID(), other, evidence.NewView(item, evidence.Execution{Trace: trace})), "8329f3e50828"},
		{"label key", evidence.LabelKey(criterion.ID(), trace.ID(), item.Reference), "27a1cd219691"},
		{"fingerprint", manifest.Fingerprint(), "b62d310a5b27"},
	} {
		if test.got.Short() != test.want {
			t.Errorf("the %s ID begins %s, want %s", test.recipe, test.got.Short(), test.want)
		}
	}
}

func TestSplitsAreFrozenAndInProportion(t *testing.T) {
	var first strings.Builder
	counts := map[evidence.Split]int{}
	for i := range 10_000 {
		split := evidence.SplitOf(evidence.ID{}, evidence.Case{Input: evidence.Text(strconv.Itoa(i))}.ID())
		if counts[split]++; i < 8 {
			first.WriteString(string(split) + " ")
		}
	}
	if want := "train test test test test train train test "; first.String() != want {
		t.Errorf("the first splits are %q, want %q", first.String(), want)
	}
	for split, want := range map[evidence.Split]int{evidence.Train: 2000, evidence.Dev: 4000, evidence.Test: 4000} {
		if got := counts[split]; got < want-150 || got > want+150 {
			t.Errorf("%s holds %d of 10,000 cases", split, got)
		}
	}
}

func TestAGroupHasOneSplit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		group := evidence.GroupID(rapid.StringN(1, 9, -1).Draw(t, "group"))
		a, b := evidence.Hash("case", rapid.Int().Draw(t, "a")), evidence.Hash("case", rapid.Int().Draw(t, "b"))
		if evidence.SplitOf(group, a) != evidence.SplitOf(group, b) {
			t.Fatal("two cases of one group are in different splits")
		}
	})
}

func TestACaseIsTheSameOnEverySystem(t *testing.T) {
	id := func(input string) evidence.ID { return evidence.Case{Input: value(t, input)}.ID() }
	clean := id(`{"f": 1, "é": ["café\nbar", 2]}`)
	if id(`{"e\u0301": ["cafe\u0301\r\nbar", 2], "f": 1}`) != clean {
		t.Error("decomposed accents and CRLF make another case")
	}
	if id(`"a\\r\\nb"`) == id(`"a\\nb"`) || id(`9007199254740993`) == id(`9007199254740992`) {
		t.Error("different inputs make one case")
	}
}

func TestAnItemsOtherFieldsLeaveItsCaseAlone(t *testing.T) {
	item := evidence.Item{Case: evidence.Case{Input: evidence.Text("q")}}
	plain, plainCase := item.IDs()
	item.Reference = evidence.Text("a")
	if changed, changedCase := item.IDs(); changed == plain || changedCase != plainCase {
		t.Error("a reference must change the item and not the case")
	}
}

func TestAFingerprintLeavesOutWhatDoesNotChangeResults(t *testing.T) {
	a, b := evidence.GradedCriterion{Criterion: evidence.Criterion{Name: "a"}}, evidence.GradedCriterion{Criterion: evidence.Criterion{Name: "b"}}
	plain := evidence.Manifest{Criteria: []evidence.GradedCriterion{a, b}}
	dressed := evidence.Manifest{Criteria: []evidence.GradedCriterion{b, a}, Arm: "v2", Goal: "g", Format: "json", Round: "r1", GitSHA: "abc"}
	if plain.Fingerprint() != dressed.Fingerprint() {
		t.Error("names, goal, format, round or the order of criteria changed the fingerprint")
	}
}

func TestAnIDReadsBackFromJSON(t *testing.T) {
	id := evidence.HashBytes(nil)
	var read evidence.ID
	if err := json.Unmarshal(evidence.Canonical(id), &read); err != nil || read != id || read.IsZero() || read.Key() < 0 {
		t.Errorf("read %s, %v", read, err)
	}
	for _, bad := range []string{"", id.String()[7:], id.String()[:70], "sha256:" + strings.Repeat("z", 64)} {
		if _, err := evidence.ParseID(bad); err == nil {
			t.Errorf("%q was taken for an ID", bad)
		}
	}
}
