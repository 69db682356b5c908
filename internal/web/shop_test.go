package web_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
)

// The shop has two recorded arms. Its judge passes a "fine" answer, and also a
// "sly" one, which is wrong.
const shopConfig = `
datasets:
  orders: {path: cases.jsonl}
models:
  grader:
    provider: fake
    script:
      - {regex: 'sly \d', verdict: PASS, probability: 0.6171, reason: JUDGE-WHY it reads well}
      - {regex: 'fine \d', verdict: PASS, probability: 0.9393, reason: JUDGE-WHY it is right}
      - {regex: 'murky \d', verdict: UNKNOWN, reason: JUDGE-WHY it cannot be told}
      - {verdict: FAIL, probability: 0.1212, reason: JUDGE-WHY it is wrong}
judges:
  kindly: {model: grader, logprobs: true}
arms:
  zebra-old: {recorded: {path: old.jsonl}}
  zebra-new: {recorded: {path: new.jsonl}}
criteria:
  correct: {question: Is the answer right?, judge: kindly}
`

// shopFiles has n cases. Of every ten, the old arm gives one murky answer, three
// wrong and one sly. The new arm mends two of the wrong ones.
func shopFiles(n int) map[string]string {
	var cases, old, mended strings.Builder
	kinds := []string{"murky", "wrong", "wrong", "wrong", "sly", "fine", "fine", "fine", "fine", "fine"}
	for i := range n {
		fmt.Fprintf(&cases, `{"id": "order-%d", "input": "Where is parcel %[1]d?", "reference": "Depot %[1]d", "tags": ["%s"]}`+"\n", i, []string{"north", "south", "west"}[i%3])
		const row = `{"id": "order-%d", "output": "The %s %[1]d answer, from the depot.", "latency_ms": %[3]d, "cost_usd": %g}` + "\n"
		kind := kinds[i%10]
		fmt.Fprintf(&old, row, i, kind, 400+i%97, 0.002)
		if i%10 == 1 || i%10 == 2 {
			kind = "fine"
		}
		fmt.Fprintf(&mended, row, i, kind, 900+i%97, 0.005)
	}
	return map[string]string{"assay.yaml": shopConfig, "cases.jsonl": cases.String(), "old.jsonl": old.String(), "new.jsonl": mended.String()}
}

func newShop(tb testing.TB, n int) *site {
	tb.Helper()
	s := newSite(tb, shopFiles(n))
	s.assay("eval")
	return s
}

// decode reads what a command or an action printed.
func decode[T any](tb testing.TB, text string) (value T) {
	tb.Helper()
	if err := json.Unmarshal([]byte(text), &value, json.MatchCaseInsensitiveNames(true)); err != nil {
		tb.Fatalf("%v in:\n%s", err, text)
	}
	return value
}
