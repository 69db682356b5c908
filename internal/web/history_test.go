package web_test

import (
	"fmt"
	"os"
	"path/filepath"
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
