package web_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/web"
)

const helpdeskGoal = `
goal_id: support
title: Answer support questions
statement: Customers get a right answer <b>at once</b>.
decision: Which model serves the help widget.
context: Customers, who cannot check the answer.
success_criteria: {measure: correct, direction: higher, min_items: 100}
datasets: [{dataset: cases, role: validation}]
axes: {cost: {limit: $0.01}}
guardrails: [Never promise a refund.]
links: [https://example.com/spec, docs/support.md, "javascript:alert(1)"]
`

const helpdeskProject = `
datasets:
  cases: {path: cases.jsonl}
models:
  tiny: {provider: fake, price: {input: 20, output: 20}, script: [{contains: hard, reply: wrong}, {reply: right}]}
  small: {provider: fake, price: {input: 60, output: 60}, script: [{contains: hardest, reply: wrong}, {reply: right}]}
  large:
    provider: fake
    model: large-2
    price: {input: 400, output: 400}
    params: {temperature: 0}
    deployment: {tag: "large-2:q8", server: vLLM 0.9}
    script: [{contains: " 7 is", reply: wrong}, {reply: right}]
  huge: {provider: fake, price: {input: 3000, output: 3000}, script: [{reply: right}]}
arms:
  v1-large: {model: large, prompt: "PROMPT-TEXT {{input}}", goal: support, round: r1}
  v1-huge: {model: huge, prompt: "{{input}}", goal: support, round: r1}
  v2-small: {model: small, prompt: "{{input}}", goal: support, round: r2}
  v2-tiny: {model: tiny, prompt: "{{input}}", goal: support, round: r2}
criteria:
  correct: {judge: {equals: "{{reference}}"}}
`

// newHelpdesk serves a goal with a closed round, an open one, a label set and a capture.
func newHelpdesk(t *testing.T) *site {
	var cases strings.Builder
	for n := range 300 {
		kind := map[bool]string{true: "hard", false: "easy"}[n < 60] + map[bool]string{true: "est"}[n < 4]
		fmt.Fprintf(&cases, `{"input": "Question %d is %s", "reference": "right"}`+"\n", n, kind)
	}
	s := &site{tb: t, dir: testenv.WriteFiles(t, t.TempDir(), map[string]string{
		"assay.yaml": helpdeskProject, "cases.jsonl": cases.String(), "data/goals/support.yaml": helpdeskGoal,
		"ledger.csv": "model,prompt_hash\nlarge-2,0123456789\nlarge-2,0123456789\nlarge-2,\n",
	})}
	s.assay("round-open", "--hypothesis", "A large model can answer at all")
	s.assay("eval", "--arm", "v1-large", "--arm", "v1-huge")
	s.assay("round-close", "--conclusion", "The large model is good enough", "--promote", "v1-large")
	s.assay("round-open", "--hypothesis", "A small model will do", "--change", "Try two cheaper models", "--keep", "v1-large", "--budget-usd", "2")
	s.assay("eval")
	s.assay("label-sets", "add", "taught", "--from-run", "v1-large")
	s.assay("judge", "--reference", "taught")
	s.assay("captures", "add", "june", filepath.Join(s.dir, "ledger.csv"))
	return serve(t, s.dir, web.Options{Actor: "ada"})
}

func TestGoalPages(t *testing.T) {
	t.Parallel()
	s := newHelpdesk(t)
	const answer = "v1-large is the baseline on cases. v2-small is now recommended."
	holds(t, s.assay("goals"), answer, "below the baseline's")
	holds(t, s.get("/"), answer, "below the baseline&#39;s")
	lacks(t, s.get("/"), "cases@taught")
	page := s.get("/goals/support")
	holds(t, page, answer, "labels/cases/taught", `<a href="https://example.com/spec"`, "<code>docs/support.md</code>",
		"v1-huge is past the limit of $0.01 on cost", "2 records ran prompt_hash 0123456789",
		`<details class="card"><summary>Deploy sheet of v1-large`, "Never promise a refund.", "Customers, who cannot check", "is recommended")
	lacks(t, page, "<b>at once", `href="javascript`)
	holds(t, s.get("/goals/support/r2"), "assay round-retire --goal support --round r2 --arm v2-tiny", "the best of r1")
	for _, path := range []string{"/goals/other", "/goals/support/r9", "/arms/other"} {
		if status, _, _ := s.send(path, nil); status != http.StatusNotFound {
			t.Errorf("%s gives %d", path, status)
		}
	}

	s.assay("catalog")
	pages := readCatalog(t, filepath.Join(s.dir, "catalog"))
	holds(t, pages, answer, "Round r1", "large-2:q8")
	lacks(t, pages, "PROMPT-TEXT")

	b := newBrowser(s)
	b.open("/")
	b.shoot("goals-home")
	b.follow("Answer support questions")
	holds(t, b.text(".lead"), answer)
	b.shoot("goals-goal")
	b.follow("v1-large")
	holds(t, b.text("main"), "The large model is good enough", "large-2:q8", "PROMPT-TEXT", "1 record does not say")
	b.shoot("goals-arm")
	b.open("/goals/support/r2")
	b.shoot("goals-round")
}

func TestPagesOfProjectWithoutGoals(t *testing.T) {
	t.Parallel()
	s := newShop(t, 20)
	for _, path := range []string{"/", "/runs", "/leaderboard", "/arms/zebra-old"} {
		lacks(t, strings.ToLower(s.get(path)), "goal", " round")
	}
}
