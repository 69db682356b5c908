package web_test

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/google/go-cmp/cmp"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/web"
)

const kindsConfig = `
datasets:
  pairs: {path: pairs.jsonl, kind: pairwise}
  letters: {path: letters.jsonl}
models:
  small: {provider: fake, script: [{reply: "A **bold** answer.%s"}]}
  grader: {provider: fake, script: [{verdict: PASS}]}
environments:
  bank: {observe: {ledger: {file: ledger.json}}}
arms:
  arena: {dataset: pairs, recorded: {path: pairs.jsonl}}
  writer: {dataset: letters, model: small, system: Be kind., prompt: '{{input}}', environment: bank}
criteria:
  good: {question: Is it good?, judge: {model: grader}}
`

func TestLabelPageShowsEachKindOfTrace(t *testing.T) {
	t.Parallel()
	s := newSite(t, map[string]string{
		"assay.yaml":    strings.Replace(kindsConfig, "%s", strings.Repeat(`\n\nAnd more.`, 60), 1),
		"pairs.jsonl":   testenv.Lines(2, `{"input": "Question %d?", "output_a": "First %[1]d.", "output_b": "Second %[1]d."}`),
		"letters.jsonl": `{"input": "Answer the letter.", "reference": "Thank them.", "attachments": ["letter.txt"]}`,
		"letter.txt":    "ATTACHED-LETTER", "ledger.json": `{"balance": 70}`,
	})
	s.assay("eval")
	b := newBrowser(s)

	b.open("/label/writer")
	b.until("document.querySelector('#item strong')")
	order := "[...document.querySelectorAll('.step:not(.system)')].map((step) => step.className).join()"
	labelled := b.eval(order)
	holds(t, b.text("#item"), "ATTACHED-LETTER", "balance")
	b.shoot("label-long")
	b.do(chromedp.EmulateViewport(390, 700))
	b.eval("scrollTo(0, 1000)")
	b.must(`scrollY > 900 && ["h1", ".reference", "[data-outcome]"].every((selector) => {
		const part = document.querySelector(selector), box = part.getBoundingClientRect();
		return part.contains(document.elementFromPoint(box.x + 5, box.y + box.height / 2));
	})`)
	b.open("/runs/writer/cases/1")
	if diff := cmp.Diff(b.eval(order), labelled); diff != "" {
		t.Errorf("the steps differ from the trace page's: %s", diff)
	}

	b.open("/label/arena")
	first, h := b.asked(), &hand{browser: b}
	for _, note := range []string{"Bad", "A is wrong"} {
		h.write(note + kb.Enter)
		if got := b.eval("document.querySelector('#note').value"); !strings.HasSuffix(got, note) || b.asked() != first {
			t.Errorf("after %q was typed the note is %q, and %q became %q", note, got, first, b.asked())
		}
	}
	meant := map[string]evidence.Outcome{}
	for key, outcome := range map[string]evidence.Outcome{"a": evidence.Fail, "b": evidence.Pass} {
		meant[strings.Replace(b.asked(), "First", "Second", 1)] = outcome
		holds(t, b.text("main"), "Which is better", "A is better", "B is better")
		lacks(t, b.text("main"), "Pass", "Fail")
		b.shoot("label-pairwise")
		b.press(key)
	}
	b.see("2 saved by you")
	if diff := cmp.Diff(meant, s.labelsOf("arena")); diff != "" {
		t.Error(diff)
	}
}

// The arms share most outputs, so many draws of the second are answered by the labels of
// the first, and more of them in some strata than in others.
func TestTalliesMoveAlikeForEveryVerdict(t *testing.T) {
	t.Parallel()
	s := newShop(t, 150)
	for _, arm := range []string{"zebra-old", "zebra-new"} {
		path, skipped := "/label/"+arm, url.Values{}
		for range 6 {
			next := decode[drawn](t, s.act(path+"/next", skipped))
			before := next.Tallies[0]
			for i, item := range next.Items {
				outcome, want := "pass", before
				want.Left, want.Needed, want.Mine = want.Left-1, want.Needed-1, want.Mine+1
				if i%3 == 0 {
					outcome, want.Mine = "skip", before.Mine
					skipped.Add("except", item.Token)
				}
				before = decode[drawn](t, s.act(path+"/answer", url.Values{"token": {item.Token}, "outcome": {outcome}})).Tallies[0]
				if before != want {
					t.Fatalf("%s of %s gives %+v, want %+v", outcome, arm, before, want)
				}
			}
			if arm == "zebra-old" {
				// Its skips are answered, as they would settle the same outputs of the other arm.
				for _, token := range skipped["except"] {
					s.act(path+"/answer", url.Values{"token": {token}, "outcome": {"pass"}})
				}
			}
		}
	}
}

func TestOneReadingCorrectsEveryCriterion(t *testing.T) {
	t.Parallel()
	s := newShopOfThree(t, 60)
	holds(t, s.get("/label"), "Label 3 criteria", "1 of 2", "2 of 2")
	path := "/label/zebra-old"
	for range 6 {
		for _, item := range decode[drawn](t, s.act(path+"/next"+allThree, url.Values{})).Items {
			_, outcome := truth(item.HTML)
			for _, token := range item.Tokens {
				s.act(path+"/answer"+allThree, url.Values{"token": {token}, "outcome": {outcome.String()}})
			}
		}
	}
	for _, criterion := range []string{"correct", "polite", "brief"} {
		if got := decode[drawn](t, s.act(path+"/next", url.Values{"criterion": {criterion}})).Tallies[0]; got.Mine != 30 || got.Needed != 0 {
			t.Errorf("%s alone has %+v", criterion, got)
		}
		holds(t, s.get("/judges/"+criterion), "Confusion matrix")
	}
}

func TestAnOpenPageKeepsItsItems(t *testing.T) {
	t.Parallel()
	s := newShopOfThree(t, 40)
	other := serve(t, s.dir, web.Options{Actor: "bo"})
	lapse := func() {
		check(t, s.store.Write(func(tx *store.Tx) error { return tx.Exec(`UPDATE handouts SET until_ms = 0`) }))
		check(t, s.store.Write(func(tx *store.Tx) error { return tx.Exec(`UPDATE review_holds SET until_ms = 0`) }))
	}
	b := newBrowser(s)
	// comeBack has the page renew its holds, which it does every half minute too.
	comeBack := func() {
		b.eval("(performance.clearResourceTimings(), dispatchEvent(new Event('focus')))")
		b.until("performance.getEntriesByType('resource').some((request) => request.name.endsWith('/keep'))")
	}

	b.open("/label/zebra-old" + allThree)
	mine := b.shownAnswer()
	lapse()
	comeBack()
	theirs := other.act("/label/zebra-old/next"+allThree, url.Values{})
	holds(t, theirs, "from the depot")
	lacks(t, theirs, mine)

	title := regexp.MustCompile(`Case order-\d+`)
	b.open("/review/zebra-old")
	lapse()
	comeBack()
	page := other.get("/review/zebra-old")
	holds(t, page, "1 open on someone else")
	if both := slices.Compact([]string{b.text("h1"), title.FindString(page)}); len(both) != 2 {
		t.Errorf("both review %s", both[0])
	}
	lapse()
	holds(t, other.get("/review/zebra-old"), b.text("h1"))
	b.expect("422")
	comeBack()
	b.see("someone else has this trace open")
}
