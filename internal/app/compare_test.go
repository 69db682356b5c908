package app_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/stats"
)

// Of the 120 cases, v1 fails the 40 hard ones, and v2 and v3 none.
const rivalsConfig = `
datasets:
  cases: {path: cases.jsonl}
models:
  weak: {provider: fake, script: [{contains: hard, reply: wrong}, {reply: right}]}
  strong: {provider: fake, model: strong-1, script: [{reply: right}]}
arms:
  v1: {model: weak, prompt: "{{input}}", goal: support}
  v2: {model: strong, prompt: "{{input}}", goal: support}
  v3: {model: strong, prompt: "Briefly: {{input}}", goal: support}
criteria:
  correct: {judge: {equals: "{{reference}}"}}
`

const rivalsGoal = `
goal_id: support
title: Answer support questions
statement: Customers get a right answer.
decision: Which model serves the help widget.
success_criteria: {measure: correct, direction: higher}
datasets: [{dataset: cases}]
`

// rivals is a project with three arms that compete for one goal.
type rivals struct {
	*app.App
	t   *testing.T
	dir string
}

func writeRivals(t *testing.T) *rivals {
	var cases strings.Builder
	for n := range 120 {
		kind := []string{"hard", "easy", "easy"}[n%3]
		fmt.Fprintf(&cases, `{"id": "q%d", "input": "Question %[1]d is %s", "reference": "right", "tags": ["%[2]s"]}`+"\n", n, kind)
	}
	r := &rivals{t: t, dir: testenv.WriteFiles(t, t.TempDir(), map[string]string{
		"assay.yaml": rivalsConfig, "cases.jsonl": cases.String(), "data/goals/support.yaml": rivalsGoal,
	})}
	r.open()
	return r
}

func evaluatedRivals(t *testing.T) *rivals {
	r := writeRivals(t)
	testenv.Must(r.Evaluate(t.Context(), app.EvaluateRequest{}))
	return r
}

func (r *rivals) open() {
	opened := app.New(app.Options{Dir: r.dir, KeepResults: true})
	r.App = opened
	r.t.Cleanup(func() { _ = opened.Close() })
}

func (r *rivals) reload() { r.App = testenv.Must(r.Reload()) }

func (r *rivals) emptyStore() {
	if err := r.Close(); err != nil {
		r.t.Fatal(err)
	}
	if err := os.RemoveAll(filepath.Join(r.dir, ".assay")); err != nil {
		r.t.Fatal(err)
	}
	r.open()
}

func (r *rivals) promote(arm string) (run string) {
	return testenv.Must(r.Promote(r.t.Context(), app.PromoteRequest{Name: arm, Reason: "it will do"})).Run
}

func (r *rivals) refuses(code notice.Code, err error) {
	r.t.Helper()
	if err == nil || notice.CodeOf(err) != code {
		r.t.Errorf("got %v with the code %q, want %q", err, notice.CodeOf(err), code)
	}
}

func comparing(names ...string) app.Comparing {
	return app.Comparing{Selection: app.Selection{Names: names}}
}

func TestCompareTakesEveryNameOfARun(t *testing.T) {
	r := evaluatedRivals(t)
	run := r.promote("v1")
	check := func(names ...string) {
		for _, name := range names {
			got := testenv.Must(r.Compare(t.Context(), app.CompareRequest{Comparing: comparing(name, "v2")}))
			if got.A.Name != name || got.A.Run != run || got.Verdict != stats.Better || got.Criteria[0].Wins != 40 {
				t.Errorf("%s: got %+v, %s and %d wins", name, got.A, got.Verdict, got.Criteria[0].Wins)
			}
		}
	}
	check("v1", run, "baseline", "baseline:001-v1", "baseline:support")

	r.emptyStore()
	testenv.Must(r.Evaluate(t.Context(), app.EvaluateRequest{Arms: []string{"v2"}}))
	check("baseline", "baseline:001-v1", "baseline:support")
}

func TestCompareKeepsApartWhatIsAskedDifferently(t *testing.T) {
	r := evaluatedRivals(t)
	cases := func(split string, tags ...string) int {
		request := comparing("v1", "v2")
		request.Split, request.Tags = split, tags
		return testenv.Must(r.Compare(t.Context(), app.CompareRequest{Comparing: request})).Cases
	}
	if all, hard, splits := cases(""), cases("", "hard"), cases("train")+cases("Dev")+cases("TEST"); all != 120 || hard != 40 || splits != 120 {
		t.Errorf("got %d cases, %d hard ones and %d in the splits", all, hard, splits)
	}
}

func TestCompareRefusesWithACode(t *testing.T) {
	r := evaluatedRivals(t)
	pair := app.Selection{Names: []string{"v1", "v2"}}
	for code, requests := range map[notice.Code][]app.Comparing{
		notice.InvalidRequest: {
			comparing("v1"), comparing("v1", "v1"), comparing(), {Selection: pair, Better: "lower"},
			{Selection: pair, Better: "up", Measures: []string{"correct"}}, {Selection: app.Selection{Names: pair.Names, Split: "all"}},
		},
		notice.NotFound:   {comparing("v1", "v9"), comparing("baseline", "v1"), {Selection: pair, Goal: "sales"}, {Selection: pair, Measures: []string{"polite"}}},
		notice.Incomplete: {{Selection: app.Selection{Names: pair.Names, Tags: []string{"none"}}}},
	} {
		for _, request := range requests {
			_, err := r.Compare(t.Context(), app.CompareRequest{Comparing: request})
			r.refuses(code, err)
		}
	}
}

func TestCompareWarnsOfAChangedArmButNotOfItsBaseline(t *testing.T) {
	r := evaluatedRivals(t)
	r.promote("v1")
	testenv.WriteFiles(t, r.dir, map[string]string{"assay.yaml": strings.Replace(rivalsConfig, `weak, prompt: "`, `weak, prompt: "Now `, 1)})
	r.reload()
	for name, want := range map[string]int{"v1": 1, "baseline": 0} {
		if got := testenv.Must(r.Compare(t.Context(), app.CompareRequest{Comparing: comparing(name, "v2")})).OutOfDate; len(got) != want {
			t.Errorf("%s: got %v, want %d", name, got, want)
		}
	}
}

func TestPairTestSetsAGoalsLeaderAgainstItsBaseline(t *testing.T) {
	r := evaluatedRivals(t)
	r.promote("v1")
	got := testenv.Must(r.PairTest(t.Context(), app.Comparing{Goal: "support"}))
	if got.A.Name != "v2" || got.B.Name != "baseline:001-v1" || got.Verdict != stats.Worse || got.CandidateIsWorse() {
		t.Errorf("got %s against %s: %s", got.B.Name, got.A.Name, got.Verdict)
	}
}

func TestChoosePairCompletesAndShortensNames(t *testing.T) {
	r := evaluatedRivals(t)
	run := r.promote("v2")
	for request, want := range map[app.PairRequest][]string{
		{}: {"v1", "v2"}, {B: "v1"}: {"v2", "v1"}, {A: run, B: "v3"}: {"v2", "v3"}, {A: "baseline"}: {"baseline", "v1"},
	} {
		if got := testenv.Must(r.ChoosePair(t.Context(), request)).Selection.Names; !slices.Equal(got, want) {
			t.Errorf("%+v: got %v, want %v", request, got, want)
		}
	}
}

func TestRankPutsTheWeakArmLast(t *testing.T) {
	r := evaluatedRivals(t)
	for _, request := range []app.Comparing{{}, {Goal: "support"}, comparing("v3", "v1", "v2")} {
		got := testenv.Must(r.Rank(t.Context(), request))
		if len(got.Arms) != 3 || got.Arms[2].Name != "v1" || !slices.Equal(got.Measurable, []string{"correct"}) {
			t.Errorf("%+v: got %+v, on %v", request, got.Arms, got.Measurable)
		}
	}
}

func TestInspectReadsAPageOfTheCasesThatDiffer(t *testing.T) {
	r := evaluatedRivals(t)
	got := testenv.Must(r.Inspect(t.Context(), app.InspectRequest{Comparing: comparing("v1", "v2"), Only: "Won", Limit: 2}))
	if got.Matching != 40 || len(got.Cases) != 2 || *got.Cases[0].Answers[0].Output != "wrong" {
		t.Errorf("got %d matching, and %+v", got.Matching, got.Cases)
	}
}

func TestCompareSequentiallyStopsEarly(t *testing.T) {
	r := writeRivals(t)
	got := testenv.Must(r.CompareSequentially(t.Context(), app.SequentialRequest{Comparing: comparing("v1", "v2")}))
	if got.Verdict != stats.Better || !got.StoppedEarly || got.Cases >= 120 {
		t.Errorf("got %s after %d cases", got.Verdict, got.Cases)
	}
}

func TestComparePairwiseNeedsABaselinesOutputs(t *testing.T) {
	r := evaluatedRivals(t)
	r.promote("v1")
	r.emptyStore()
	testenv.Must(r.Evaluate(t.Context(), app.EvaluateRequest{Arms: []string{"v2"}}))
	_, err := r.ComparePairwise(t.Context(), app.PairwiseRequest{Comparing: comparing("baseline", "v2")})
	r.refuses(notice.Refused, err)
}
