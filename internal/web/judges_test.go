package web_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/dev/testenv"
)

// labelledFiles has two arms of n cases with random labels, of which half pass. The judge
// "fair" is right on good, and passes half of what fails on sly. The judge "soft" passes everything.
func labelledFiles(n int) map[string]string {
	var cases, good, sly strings.Builder
	for i := range n {
		fmt.Fprintf(&cases, `{"id": "c%d", "input": "Question %[1]d", "tags": ["tag-%d"]}`+"\n", i, i%45)
		label := ""
		if i < n/2 {
			label = []string{"pass", "fail"}[i%2]
		}
		const row = `{"id": "c%d", "output": "%s %[1]d", "label": %[3]q}` + "\n"
		fmt.Fprintf(&good, row, i, []string{"fine", "wrong"}[i%2], label)
		fmt.Fprintf(&sly, row, i, []string{"fine too", "wrong too", "fine too", "sly"}[i%4], label)
	}
	return map[string]string{"cases.jsonl": cases.String(), "good.jsonl": good.String(), "sly.jsonl": sly.String(), "assay.yaml": `
datasets: {cases: {path: cases.jsonl}}
models:
  fair: {provider: fake, script: [{regex: 'wrong (too )?\d', verdict: FAIL}, {verdict: PASS}]}
  soft: {provider: fake, script: [{verdict: PASS}]}
judges: {fair: {model: fair}, soft: {model: soft}}
arms:
  good: {recorded: {path: good.jsonl, labels: {correct: label, kind: label}, sampling: random}}
  sly: {recorded: {path: sly.jsonl, labels: {correct: label, kind: label}, sampling: random}}
criteria:
  correct: {question: Is it right?, judge: fair}
  kind: {question: Is it kind?, judge: soft}
`}
}

func TestJudgesLeadWithTrustAndCompareWithCorrectedRates(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	s := newSite(t, labelledFiles(184))
	s.assay("eval")
	const (
		soft = `Do not trust soft on "kind". It does about as well as guessing on good (kappa 0.00) and sly (kappa 0.00).`
		fair = `Do not trust fair on "correct" alone: go by the corrected rates. It is often wrong on sly (kappa 0.50). It agrees with the labels on good (kappa 1.00).`
	)
	holds(t, strings.Join(strings.Fields(s.assay("judges", "status")), " "), soft+" "+fair)
	b := newBrowser(s)
	b.open("/judges")
	holds(t, b.text(".lead"), soft)
	holds(t, b.text("main"), fair)
	lacks(t, b.text("main"), "current")
	holds(t, b.eval("[...document.querySelectorAll('.trust .badge')].map((badge) => badge.textContent)"), "often wrong,trusted,guessing,guessing")
	b.shoot("trust-judges")
	b.follow("sly")
	holds(t, b.text(".lead"), fair)
	holds(t, b.text(".tiles"), "0.50")
	b.shoot("trust-judge")
	b.open("/judges/correct") // it opens on the arm where the judge does worst
	holds(t, b.text(".tiles"), "0.50")
	holds(t, s.get("/"), "Do not trust soft")

	// The judge passes 75% of sly, of which 50% is right.
	b.open("/compare?a=good&b=sly&measure=correct")
	rates := b.text(".differences td:nth-of-type(2)")
	holds(t, rates, "as judged 75.0%")
	lacks(t, strings.TrimSuffix(rates, "as judged 75.0%"), "75.0%")
	holds(t, strings.Join(strings.Fields(s.assay("compare", "good", "sly", "--measure", "correct")), " "), b.text(".differences td:nth-of-type(2) b"))
	holds(t, b.text("main"), "the worst 30 of 45 slices")
	b.shoot("trust-compare")
	for _, path := range []string{"/compare?a=good&b=sly", "/runs/good"} {
		b.open(path)
		b.follow("Show all 45")
		if shown := strings.Count(b.text("main"), "tag-"); shown != 45 {
			t.Errorf("%s shows %d slices", path, shown)
		}
	}
}

func TestJudgeClaimsNoMatchWithoutDevLabels(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	s := newSite(t, labelledFiles(184))
	s.assay("eval", "--split", "test")
	page := s.get("/judges/correct")
	holds(t, page, "None of these labels is in the dev split")
	lacks(t, page, "The judge matches")
	s.assay("eval")
	holds(t, s.get("/judges/correct?run=good"), "The judge matches the ")
}
