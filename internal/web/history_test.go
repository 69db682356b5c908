package web_test

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// changedBot has run an arm with three prompts, the last on a sample.
func changedBot(t *testing.T) *site {
	t.Helper()
	cases := "input\n"
	for i := range 60 {
		cases += fmt.Sprintf("%s %d\n", []string{"A refund", "Sorry a parcel", "A late refund"}[i%3], i)
	}
	s := newSite(t, map[string]string{"cases.csv": cases, "assay.yaml": `
datasets:
  support: {path: cases.csv}
models:
  echo: {provider: fake}
  grader: {provider: fake, script: [{contains: Sorry, verdict: FAIL}, {verdict: PASS}]}
arms:
  bot: {model: echo, prompt_file: prompt.txt}
criteria:
  refund: {judge: {contains: refund}}
  kind: {question: "Is it kind?", judge: {model: grader}}
`, "prompt.txt": "{{input}}"})
	for _, step := range [][]string{
		{"Be brief.", "--note", "first try"}, {"Offer a <b>refund</b>.", "--note", "offer <i>money</i> back"}, {"Be calm.", "--sample", "20"},
	} {
		check(t, os.WriteFile(filepath.Join(s.dir, "prompt.txt"), []byte("You help.\n"+step[0]+"\n{{input}}"), 0o600))
		s.assay(append([]string{"eval"}, step[1:]...)...)
	}
	return s
}

func TestAnArmsHistory(t *testing.T) {
	t.Parallel()
	s := changedBot(t)
	page := s.get("/arms/bot")
	holds(t, page, "refund, oldest first: bot~2 66.7% (54–78), bot~1 100% (93–100), bot 65.0% (43–83)",
		"first try", "offer &lt;i&gt;money&lt;/i&gt; back", "sample of 20")
	holds(t, s.assay("report", "bot~2"), `"refund" in 66.7% (54–78)`)
	if joined := strings.Count(page, `class="join"`); joined != 3 {
		t.Errorf("%d lines join runs, want one for each criterion and none to the sample", joined)
	}

	holds(t, s.get("/runs"), "bot~2", "first try")
	holds(t, s.get("/runs/bot~1"), "100%", "offer &lt;i&gt;money")
	holds(t, s.get("/compare?a=bot~2&b=bot~1"), "bot~1 is BETTER than bot~2", "<del>Be brief.</del>", "<ins>Offer a &lt;b&gt;refund&lt;/b&gt;.</ins>")
	holds(t, s.get("/compare"), "<ins>Be calm.</ins>")
}

func TestTourOfHistory(t *testing.T) {
	t.Parallel()
	b := newBrowser(changedBot(t))
	for name, path := range map[string]string{"arm": "/arms/bot", "runs": "/runs", "compare": "/compare?a=bot~2&b=bot~1"} {
		b.open(path)
		b.shoot("history-" + name)
	}
}

func TestPagesCallAnEarlierRunAsCommandsDo(t *testing.T) {
	t.Parallel()
	s := changedBot(t)
	holds(t, s.get("/runs/bot~1"), "<h1>bot~1</h1>", "bot~1 passes", ">bot~2 (first try)</option>")
	holds(t, s.get("/runs/bot~1/cases?with=bot~2&state=won&criterion=refund"), "went better than in bot~2")
	holds(t, s.get("/runs/bot~1/cases/1?with=bot~2"), "<h2>bot~1</h2>", "<h2>bot~2</h2>")
	holds(t, s.get("/compare"), ">bot~2 (first try)</option>")
	holds(t, s.get("/compare?b="+s.runID("bot")+"&a="+s.runID("bot")+"~2"), "<h1>bot against bot~2</h1>")
	holds(t, s.get("/arms/bot"), "<code>assay runs bot</code>")

	s.assay("eval", "--sample", "20")
	page := s.get("/runs/bot/cases/1?with=bot~1")
	holds(t, page, "bot~1 gave the same output as bot.")
	lacks(t, page, "How the output of")
}

// labelAsJudged labels 40 of a run's traces as the judge of changedBot would.
func labelAsJudged(s *site, run string) {
	s.tb.Helper()
	path := filepath.Join(s.dir, "sheet.csv")
	s.assay("labels", "draw", "--arm", run, "--criterion", "kind", "-n", "40", "--source", "rule", "--out", path)
	sheet, err := os.ReadFile(path)
	check(s.tb, err)
	rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(string(sheet), "\ufeff"))).ReadAll()
	check(s.tb, err)
	filled := "token,label\n"
	for _, row := range rows[1:] {
		filled += fmt.Sprintf("%s,%t\n", row[slices.Index(rows[0], "token")], !strings.Contains(strings.Join(row, " "), "Sorry"))
	}
	check(s.tb, os.WriteFile(path, []byte(filled), 0o600))
	s.assay("labels", "read", path, "--source", "rule", "--labeller", "script")
}

func TestLabelsOfAnEarlierRunAreNotTakenForTheLatests(t *testing.T) {
	t.Parallel()
	s := changedBot(t)
	labelAsJudged(s, "bot~2")
	holds(t, s.get("/runs/bot"), "borrowed from an earlier run of bot")
	const answer = "It agrees with the labels on an earlier run of bot (kappa 1.00). No labels measure it on bot."
	holds(t, s.get("/judges"), answer)
	holds(t, strings.Join(strings.Fields(s.assay("judges", "status")), " "), answer)
	holds(t, s.get("/judges/kind"), "Confusion matrix", ">bot~2</a>")
}

func TestCasesOfRunsJudgedOtherwiseSayHowToCompareThem(t *testing.T) {
	t.Parallel()
	s := changedBot(t)
	path := filepath.Join(s.dir, "assay.yaml")
	config, err := os.ReadFile(path)
	check(t, err)
	check(t, os.WriteFile(path, []byte(strings.Replace(string(config), "contains: refund", "contains: late", 1)), 0o600))
	s.assay("eval")
	_, page, _ := s.send("/runs/bot/cases?with=bot~2&state=lost", nil)
	holds(t, page, "cannot be compared", "assay judge --arm "+s.runID("bot"))
}
