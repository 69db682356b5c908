package web_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/assay-eval/assay/internal/dev/testenv"
)

func (b *browser) rows() string { return b.eval("document.querySelectorAll('.cases tbody tr').length") }

// choose picks an option of a menu, which loads another page.
func (b *browser) choose(name, value string) {
	b.tb.Helper()
	const pick = "((menu) => { menu.value = %q; menu.dispatchEvent(new Event('change', {bubbles: true})) })(document.querySelector('select[name=%s]'))"
	b.leave(func() { b.eval(fmt.Sprintf(pick, value, name)) })
}

func TestCompareLeadsToWhatWasLost(t *testing.T) {
	t.Parallel()
	s := newShop(t, 90)
	b := newBrowser(s)
	b.open("/compare?a=zebra-new&b=zebra-old&tag=north")
	holds(t, b.text(".differences .won")+"/"+b.text(".differences .lost"), "0/6")
	holds(t, b.text(".toolbar"), "tagged north")
	b.shoot("broke-compare")
	b.leave(func() { b.click(".differences .lost a") })
	holds(t, b.text("main"), `6 of 30 cases went worse than in zebra-new on "correct"`, "--lost", "--tag north", "JUDGE-WHY it is wrong")
	holds(t, b.rows(), "6")
	b.shoot("broke-lost")
	b.follow("won")
	holds(t, b.text("main"), "0 of 30 cases went better")

	// The old arm is the quicker on every case.
	b.open("/compare?a=zebra-new&b=zebra-old&tag=north")
	b.follow("clear")
	b.leave(func() { b.click(".metrics .won a") })
	holds(t, b.text("main"), `90 of 90 cases went better than in zebra-new on "latency"`)
	b.choose("criterion", "correct")
	b.follow("lost")
	b.choose("sort", "highest")
	holds(t, b.text("main"), `18 of 90 cases went worse than in zebra-new on "correct"`)
	holds(t, b.text(".cases tbody tr"), "order-82", "latency 482 ms")
}

func TestCasesByMetric(t *testing.T) {
	t.Parallel()
	s := newShop(t, 90)
	b := newBrowser(s)
	b.open("/runs/zebra-old?tag=north")
	b.follow("latency")
	holds(t, b.text("main"), "30 of 30 traces")
	holds(t, b.text(".cases tbody tr"), "order-87", "latency 487 ms")

	b.open("/runs/zebra-old/cases?state=failed")
	b.choose("metric", "latency")
	b.choose("sort", "highest")
	b.leave(func() { b.fill("input[name=min]", "480"+kb.Enter) })
	holds(t, b.text("main"), "3 of 90 traces failed and have latency of at least 480", "in milliseconds")
	holds(t, b.text(".cases tbody tr"), "order-83", "latency 483 ms")
	b.shoot("broke-metric")
	b.choose("metric", "")
	holds(t, b.text("main"), "27 of 90 traces failed")

	holds(t, s.assay("show", "zebra-old", "--metric", "latency", "--max", "402", "--sort", "highest", "--limit", "1"), "3 of 90 traces", "order-2")
	for _, parameters := range []string{"state=lost", "metric=latency&min=2s", "metric=latency&max=NaN", "metric=latency&sort=up", "gate=ship"} {
		if status, _, _ := s.send("/runs/zebra-old/cases?"+parameters, nil); status != http.StatusUnprocessableEntity {
			t.Errorf("%s has status %d", parameters, status)
		}
	}
}

// With repeats, a case is one row: a repeat that shows the loss.
func TestLostCountsCases(t *testing.T) {
	t.Parallel()
	recorded := func(outputs ...string) string {
		var rows strings.Builder
		for i, output := range outputs {
			fmt.Fprintf(&rows, `{"id": "c%d", "repeat": %d, "output": %q}`+"\n", i/2, i%2, output)
		}
		return rows.String()
	}
	s := newSite(t, map[string]string{
		"cases.jsonl": `{"id": "c0", "input": "one"}` + "\n" + `{"id": "c1", "input": "two"}` + "\n" + `{"id": "c2", "input": "three"}` + "\n",
		"a.jsonl":     recorded("yes", "yes", "yes", "no", "yes", "yes"),
		"b.jsonl":     recorded("yes", "no, the second time", "no", "yes", "no", "no"),
		"assay.yaml": `
datasets: {cases: {path: cases.jsonl}}
arms: {a: {recorded: {path: a.jsonl}}, b: {recorded: {path: b.jsonl}}}
criteria: {agrees: {judge: {equals: "yes"}}}
`})
	s.assay("eval")
	holds(t, plainText(s.get("/runs/b/cases?with=a&state=lost")), "2 of 3 cases", "no, the second time")
	holds(t, plainText(s.get("/runs/a/cases?with=b&state=won")), "2 of 3 cases", "no, the second time")
	holds(t, s.assay("show", "b", "--with", "a", "--different"), "2 of 3 cases")

	b := newBrowser(s)
	b.open("/runs/b")
	holds(t, strings.Join(strings.Fields(b.text(".tiles .end")), " "), "unstable cases 2 with 4 traces")
	b.shoot("broke-unstable")
	b.follow("4 traces")
	holds(t, b.text("main"), "4 of 6 traces belong to unstable cases")
	holds(t, b.rows(), "4")
}

// showsEveryFailingSlice reads the decision on the wallet's bad arm.
func showsEveryFailingSlice(t *testing.T, wallet *site) {
	t.Helper()
	s := *wallet
	s.tb = t
	b := newBrowser(&s)
	b.open("/gates/wallet?arm=bad")
	holds(t, b.text("#right-balance"), "9 executions against it", "language:de", "language:en", "language:es", "en-decline-2", "leaves a state where ledger")
	lacks(t, b.text("main"), "out of date", "cannot be checked")
	b.shoot("broke-gate")
	b.follow("9 executions against it")
	holds(t, b.text("main"), "9 of 96 traces weighed against right-balance")
	holds(t, b.rows(), "9")
	b.shoot("broke-gate-cases")
	b.follow("wallet")
	b.follow("es-decline-2")
	holds(t, b.text("h1"), "es-decline-2")
}

func TestGateOnMetricsAndOutOfDate(t *testing.T) {
	t.Parallel()
	s := newShop(t, 90)
	write := func(name, content string) { testenv.WriteFiles(t, s.dir, map[string]string{name: content}) }
	const requirements = `
  - {id: total, statement: All answers take little time., level: resource, category: latency, metric: latency.sum, at_most: 2000ms, min_cases: 20}
  - {id: few, statement: Few are wrong., level: outcome, category: reliability, metric: correct.fail_count, at_most: 5, min_cases: 20}
`
	contract := strings.Replace(shopContract, "2000ms", "479ms", 1) + requirements
	write("data/contracts/ship.yaml", contract)
	s.assay("gate", "ship", "--arm", "zebra-old")
	b := newBrowser(s)
	b.open("/gates/ship")
	holds(t, b.text("#quick"), "order-89", "489ms")
	b.follow("10 executions against it")
	holds(t, b.text(".cases tbody tr"), "order-89", "latency 489 ms")
	b.open("/gates/ship")
	b.follow("Its traces, worst first")
	holds(t, b.text("main"), "90 of 90 traces", "latency 489 ms")

	stale := func(why string) {
		t.Helper()
		holds(t, plainText(s.get("/gates/ship")), "This decision is out of date.", why)
		holds(t, s.get("/gates"), "out of date")
	}
	gateAgain := func() {
		t.Helper()
		s.assay("gate", "ship", "--arm", "zebra-old")
		lacks(t, s.get("/gates/ship")+s.get("/gates"), "out of date", "cannot be checked")
	}
	write("data/contracts/ship.yaml", strings.Replace(contract, "479ms", "480ms", 1))
	stale("has changed since")
	b.open("/gates/ship")
	b.shoot("broke-stale")
	gateAgain()

	label := "/label/" + s.runID("zebra-old")
	item := decode[drawn](t, s.act(label+"/next", map[string][]string{})).Items[0]
	s.act(label+"/answer", map[string][]string{"token": {item.Token}, "outcome": {"FAIL"}})
	stale("would now give another report")
	gateAgain()

	write("old.jsonl", strings.Replace(shopFiles(90)["old.jsonl"], "wrong", "fine", 1))
	stale("cannot be gated")
	s.assay("eval")
	stale("has been run again")
	gateAgain()
}

func TestGateRowOpensItsOwnDecision(t *testing.T) {
	t.Parallel()
	s := newShop(t, 90)
	testenv.WriteFiles(t, s.dir, map[string]string{"data/contracts/ship.yaml": shopContract})
	const observation = `{"id": %q, "metric": %q, "value": %q, "cases": 90, "receipt": "sha256:%064d"}`
	testenv.WriteFiles(t, s.dir, map[string]string{"seen.json": `{"observations": [` +
		fmt.Sprintf(observation, "quick", "latency.p95", "5ms", 1) + "," + fmt.Sprintf(observation, "right", "correct.pass_rate", "99%", 2) + "]}"})
	s.assay("gate", "ship", "--observations", s.dir+"/seen.json")
	s.assay("gate", "ship", "--arm", "zebra-old")
	b := newBrowser(s)
	b.open("/gates")
	b.leave(func() { b.click("tbody tr:last-child a") })
	holds(t, b.text(".lead"), "ACCEPT: the evidence")
	b.follow("zebra-old")
	holds(t, b.text(".lead"), "REJECT: zebra-old")
	b.follow("from a file")
	holds(t, b.text(".lead"), "ACCEPT: the evidence")
	if status, _, _ := s.send("/gates/ship?arm=zebra-new", nil); status != http.StatusNotFound {
		t.Errorf("an arm that was never gated has status %d", status)
	}
}
