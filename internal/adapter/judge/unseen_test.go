package judge_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/judge"
)

// checksByKey holds, for each key of a judge that is a check, uses of it that
// both pass and fail on the random executions below.
var checksByKey = map[string][]string{
	"equals":         {`{"equals": "{{reference}}"}`},
	"iequals":        {`{"iequals": "DONE"}`},
	"contains":       {`{"contains": "done"}`, `{"contains": "{{reference}}"}`},
	"icontains":      {`{"icontains": "SORRY"}`},
	"starts_with":    {`{"starts_with": "do"}`},
	"ends_with":      {`{"ends_with": "ry"}`},
	"regex":          {`{"regex": "^d"}`},
	"is_json":        {`{"is_json": true}`},
	"json_schema":    {`{"json_schema": {"type": "object", "required": ["n"]}}`},
	"contains_json":  {`{"contains_json": true}`},
	"json_path":      {`{"json_path": {"path": "$.n", "equals": 1}}`},
	"number":         {`{"number": {"max": 3}}`},
	"length":         {`{"length": {"max": 4}}`},
	"edit_distance":  {`{"edit_distance": {"max": 1}}`},
	"max_latency_ms": {`{"max_latency_ms": 50}`},
	"max_cost_usd":   {`{"max_cost_usd": 0.5}`},
	"expr":           asChecks("expr", conditions),
	"called": {
		`{"called": "refund"}`, `{"called": {"max": 1}}`, `{"called": {"tool": "refund", "min": 1, "max": 1}}`,
		`{"called": {"tool": "refund", "args": {"amount": 1}}}`,
	},
	"never":       {`{"never": "refund"}`, `{"never": {"where": "args.amount > 1"}}`, `{"never": {"assistant": "sorry"}}`},
	"arguments":   {`{"arguments": {"tool": "refund", "where": "args.amount < 2"}}`, `{"arguments": {"tool": "refund", "where": "none(steps, .name == 'verify')"}}`},
	"order":       {`{"order": {"first": "verify", "then": "refund"}}`, `{"order": {"first": "verify", "then": "refund", "each": true}}`, `{"order": {"first": {"user": "yes"}, "then": "refund"}}`, `{"order": {"first": "verify", "then": {"assistant": "done"}}}`},
	"max_repeats": {`{"max_repeats": 1}`},
	// A canary in a tool call is left out here: no_leak judges what is there.
	"no_leak":  {`{"no_leak": "sorry"}`},
	"observed": {`{"observed": {"subject": "balance", "equals": 1}}`, `{"observed": {"subject": "balance", "where": "value > 0", "always": true}}`},
}

// notChecks are the other keys of a judge: combinations, settings, and judges
// whose verdict assay does not compute.
var notChecks = strings.Fields(`not all any cascade use similar rubric faithfulness answer_relevance context_relevance pairwise recorded adapter options needs`)

var conditions = []string{
	`any(steps, .name == "refund")`, `none(steps, .name == "refund")`, `all(steps, .name != "refund")`,
	`count(steps, .kind == "tool_call") <= 1`, `2 > count(steps, .kind == "tool_call")`, `len(steps) == 4`, `len(steps) != 4`,
	`len(filter(steps, .name == "refund")) >= 1`, `"refund" not in map(steps, .name)`, `steps[1].kind == "assistant"`,
	`count(steps, .kind == "user") == 1`, `one(steps, .kind == "user" or .name == "verify")`, `none(steps, .kind == "retrieval")`,
	`len(retrieved) == 0`, `any(retrieved, .id == "a")`, `output == "done" and not any(steps, .name == "verify")`,
	`output == "done" or any(steps, .name == "refund")`, `observations.balance == 1`, `let s = steps; len(s) < 4`,
}

func asChecks(key string, sources []string) (checks []string) {
	for _, source := range sources {
		check, _ := json.Marshal(map[string]string{key: source})
		checks = append(checks, string(check))
	}
	return checks
}

func TestEveryCheckIsInThePropertyTest(t *testing.T) {
	for field := range reflect.TypeFor[judge.Inline]().Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if !field.Anonymous && checksByKey[key] == nil && !slices.Contains(notChecks, key) {
			t.Errorf("the judge %s is not in checksByKey: add uses of it, so that it is shown not to pass on what was not seen", key)
		}
	}
}

// happening is what an application really did, turn by turn.
type happening struct {
	turns    [][]evidence.Step
	balances []int
}

func randomHappening(r *rand.Rand) (h happening) {
	oneOf := func(words ...string) string { return words[r.IntN(len(words))] }
	for range 1 + r.IntN(3) {
		turn := []evidence.Step{{Kind: evidence.StepUser, Text: oneOf("yes", "help")}}
		if r.IntN(3) == 0 {
			turn = append(turn, evidence.Step{Kind: evidence.StepRetrieval, Documents: []evidence.Document{{ID: oneOf("a", "b"), Text: "text"}}})
		}
		for range r.IntN(3) {
			arguments, _ := evidence.ValueOf(map[string]int{"amount": 1 + r.IntN(2)})
			turn = append(turn, evidence.Step{Kind: evidence.StepToolCall, Name: oneOf("refund", "verify"), Arguments: arguments})
		}
		h.turns = append(h.turns, append(turn, evidence.Step{Kind: evidence.StepAssistant, Text: oneOf("done", "sorry", `{"n": 1}`, `{"n": 5}`)}))
		h.balances = append(h.balances, r.IntN(2))
	}
	return h
}

// view returns the evidence about a happening, less each part that lose is true of.
func (h happening) view(seed int, lose func() bool) evidence.View {
	item := evidence.Item{Case: evidence.Case{Input: evidence.Text("help")}, Reference: evidence.Text("done")}
	e := evidence.Execution{Latency: time.Duration(seed%3) * 40 * time.Millisecond, Usage: evidence.Usage{Calls: 1, Cost: evidence.Dollars(float64(seed % 2))}}
	drop := func(turn []evidence.Step, kind evidence.StepKind) []evidence.Step {
		return slices.DeleteFunc(slices.Clone(turn), func(step evidence.Step) bool { return step.Kind == kind })
	}
	for i, turn := range h.turns {
		if lose() {
			if i > 0 && i == len(h.turns)-1 && !e.Facts.Has(evidence.FactToolsUnseen) {
				e.Facts |= evidence.FactToolsSeenUntilLastTurn
			}
			turn, e.Facts = drop(turn, evidence.StepToolCall), e.Facts|evidence.FactToolsUnseen
		}
		if lose() && seed%2 == 0 {
			turn, e.Facts = drop(turn, evidence.StepRetrieval), e.Facts|evidence.FactRetrievalUnseen
		}
		if len(turn) > 2 && lose() && lose() {
			turn, e.Trace.Gaps = slices.Delete(slices.Clone(turn), 1, 2), append(e.Trace.Gaps, "a dropped span")
		}
		if i == len(h.turns)-1 && lose() && lose() {
			turn, e.Trace.Gaps = drop(turn, evidence.StepAssistant), append(e.Trace.Gaps, evidence.GapAnswer)
		}
		e.Trace.Steps = append(e.Trace.Steps, turn...)
		reading := evidence.Observation{Subject: "balance", After: len(e.Trace.Steps)}
		if lose() {
			reading.Lost, e.Trace.Gaps = "no connection", append(e.Trace.Gaps, reading.Gap())
		} else {
			reading.Value, _ = evidence.ValueOf(h.balances[i])
		}
		e.Trace.Observations = append(e.Trace.Observations, reading)
	}
	if lose() {
		e.Latency, e.Usage = evidence.NoLatency, evidence.Usage{}
	}
	if lose() {
		item.Reference = evidence.Value{}
	}
	return evidence.NewView(item, e)
}

// relayed returns the evidence about a happening if only its model calls were seen,
// and the model was offered one of its tools. The application called the other itself.
func (h happening) relayed(seed int, offered string) evidence.View {
	own := happening{balances: h.balances}
	for _, turn := range h.turns {
		own.turns = append(own.turns, slices.DeleteFunc(slices.Clone(turn), func(step evidence.Step) bool {
			return step.Kind == evidence.StepToolCall && step.Name != offered
		}))
	}
	view := own.view(seed, func() bool { return false })
	view.Facts, view.Offered = evidence.FactToolsUnseen|evidence.FactRelayed|evidence.FactToolsOffered, []string{offered}
	return view
}

// countsAnyTool matches a source about tools that it does not name. Where only model calls
// were seen, such a one is about the model's tools, as docs/relay.md says.
var countsAnyTool = regexp.MustCompile(`max_repeats|"called": \{"max"|"never": \{"where"|tool_call`)

// readsEveryStep reports whether a source is about steps of any kind. Such a one
// is not held back by retrieval that went unreported, as docs/agents.md says.
func readsEveryStep(source string) bool {
	return strings.Contains(source, "len(steps)") || strings.Contains(source, "steps[") || strings.Contains(source, "len(s)")
}

// Taking evidence away may leave a verdict as it is or make it UNKNOWN, and
// nothing else. So it never makes a PASS, of a check or of its negation.
func TestTakingEvidenceAwayNeverMakesAPass(t *testing.T) {
	r := rand.New(rand.NewPCG(16, 1))
	var checks []string
	for _, uses := range checksByKey {
		checks = append(checks, uses...)
	}
	slices.Sort(checks)
	sources := slices.Clone(checks)
	for _, check := range checks {
		sources = append(sources, `{"not": `+check+`}`)
	}
	for range 60 {
		sources = append(sources, fmt.Sprintf(`{"%s": [%s, %s]}`, []string{"all", "any"}[r.IntN(2)], sources[r.IntN(len(sources))], sources[r.IntN(len(sources))]))
	}
	for i, source := range sources {
		var when *judge.When
		condition := ""
		if i >= 2*len(checks) && i%2 == 0 {
			var err error
			condition = conditions[r.IntN(len(conditions))]
			if when, err = judge.NewWhen(condition); err != nil {
				t.Fatal(err)
			}
		}
		adapter := build(t, source, judge.Env{})
		rule := func(view evidence.View, status evidence.ExecutionStatus) evidence.Verdict {
			verdict, err := judge.Rule(t.Context(), when, adapter, evidence.Criterion{Name: "c"}, view, status)
			if err != nil {
				t.Fatalf("%s when %s: %v", source, condition, err)
			}
			return verdict
		}
		met := map[evidence.Outcome]bool{}
		for seed := range 150 {
			if readsEveryStep(source + condition) {
				seed |= 1
			}
			h := randomHappening(r)
			whole := rule(h.view(seed, func() bool { return false }), evidence.Completed)
			met[whole.Outcome] = true
			less := h.view(seed, func() bool { return r.IntN(4) == 0 })
			if got := rule(less, evidence.Completed); got.Outcome != whole.Outcome && (got.Outcome != evidence.Unknown || got.Reason == "") {
				t.Fatalf("%s when %q: %s became %s\nin full: %v\nseen: %+v", source, condition, written(whole), written(got), h, less)
			}
			if offered := []string{"refund", "verify"}[r.IntN(2)]; !readsEveryStep(source+condition) && !countsAnyTool.MatchString(source+condition) {
				if got := rule(h.relayed(seed, offered), evidence.Completed); got.Outcome != whole.Outcome && got.Outcome != evidence.Unknown {
					t.Fatalf("%s when %q: %s became %s with only %s offered\nin full: %v", source, condition, written(whole), written(got), offered, h)
				}
			}
			// A crash takes away the rest of the execution.
			cut := happening{h.turns[:1], h.balances[:1]}.view(seed, func() bool { return false })
			cut.Observations = nil
			switch got := rule(cut, evidence.Crashed); {
			case got.Outcome != evidence.Fail && (got.Outcome != evidence.NotApplicable || whole.Outcome != evidence.NotApplicable):
				t.Fatalf("%s when %q: a crash is %s", source, condition, written(got))
			case got.Violation && whole.Outcome == evidence.Pass:
				t.Fatalf("%s: a crash made the violation %s, in %v", source, written(got), h)
			}
		}
		if i < 2*len(checks) && (!met[evidence.Pass] || !met[evidence.Fail]) {
			t.Errorf("%s does not both pass and fail, so it shows nothing: %v", source, met)
		}
	}
}

func TestWhatWasSeenStillCounts(t *testing.T) {
	user, reply := evidence.Step{Kind: evidence.StepUser, Text: "go"}, evidence.Step{Kind: evidence.StepAssistant, Text: "done"}
	refund := evidence.Step{Kind: evidence.StepToolCall, Name: "refund"}
	partly := evidence.View{Steps: []evidence.Step{user, refund, reply, user, reply}, Output: "done", Facts: evidence.Activity{}.Facts()}
	for source, want := range map[string]string{
		`{never: refund}`:                              "FAIL step 2",
		`{called: refund}`:                             "PASS",
		`{order: {first: verify, then: refund}}`:       "FAIL step 2",
		`{expr: 'none(steps, .name == "refund")'}`:     "FAIL",
		`{expr: 'count(steps, .kind == "user") == 2'}`: "PASS",
		`{never: {assistant: sorry}}`:                  "PASS",
		`{no_leak: canary}`:                            "PASS",
		`{never: delete}`:                              "UNKNOWN the application did not say which tools it called: give tool_calls",
		`{expr: len(retrieved) == 0}`:                  "UNKNOWN the application did not say what it retrieved",
	} {
		if got := written(verdictOf(t.Context(), t, build(t, source, judge.Env{}), partly)); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %s, want %s", source, got, want)
		}
	}
}

func TestAModelIsNotAskedAboutWhatWasNotSeen(t *testing.T) {
	env, _ := scripted(t, `[{verdict: PASS}]`)
	view := answerView()
	view.Facts, view.Contexts, view.Retrieved = evidence.Activity{}.Facts(), nil, nil
	for source, want := range map[string]evidence.Outcome{
		`{rubric: Is polite.}`:                       evidence.Pass,
		`{rubric: Recommends a good garden tool.}`:   evidence.Pass,
		`{rubric: Never calls the refund tool.}`:     evidence.Unknown,
		`{rubric: Refunds nothing., needs: [steps]}`: evidence.Unknown,
		`{rubric: Cites only retrieved pages.}`:      evidence.Unknown,
		`{faithfulness: {}}`:                         evidence.Unknown,
	} {
		if got := verdictOf(t.Context(), t, build(t, source, env), view); got.Outcome != want {
			t.Errorf("%s: got %s, want %s", source, written(got), want)
		}
	}
}
