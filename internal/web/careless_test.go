package web_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/report/cases"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/web"
)

// threeQuestions gives the shop two more criteria.
const threeQuestions = shopConfig + `  polite: {question: Is it polite?, guidance: Curt is not polite., judge: kindly}
  brief: {question: Is it brief?, judge: kindly}
`

const allThree = "?criterion=correct&criterion=polite&criterion=brief"

func newShopOfThree(tb testing.TB, n int) *site {
	tb.Helper()
	files := shopFiles(n)
	files["assay.yaml"] = threeQuestions
	s := newSite(tb, files)
	s.assay("eval")
	return s
}

// asked waits for a question, and returns its criterion and the output that it is about.
func (b *browser) asked() string {
	b.tb.Helper()
	output := b.shownAnswer()
	return b.eval("document.querySelector('[data-criterion][aria-current]').dataset.criterion") + " of " + output
}

// allSent waits until the browser keeps no answer.
func (b *browser) allSent() { b.tb.Helper(); b.until("localStorage.length === 0") }

// labelsOf returns an arm's labels, by what [browser.asked] calls them.
func (s *site) labelsOf(arm string) map[string]evidence.Outcome {
	s.tb.Helper()
	labels := map[string]evidence.Outcome{}
	for _, c := range decode[cases.CaseList](s.tb, s.assay("show", arm, "--all", "--json")).Cases {
		for _, v := range c.Verdicts {
			if v.Label != 0 {
				labels[v.Criterion+" of "+c.Trace.Output()] = v.Label
			}
		}
	}
	return labels
}

func TestCarelessLabellingStoresWhatWasMeant(t *testing.T) {
	t.Parallel()
	s := newShopOfThree(t, 60)
	front := makeUnreliable(s, web.Options{Actor: "ada"})
	h := &hand{browser: startBrowser(s)}
	h.expect("net::ERR_")
	path := "/label/" + s.runID("zebra-old") + allThree
	h.open(path)

	random := rand.New(rand.NewPCG(23, 1))
	meant := map[string]evidence.Outcome{}
	// mean decides the question on a screen, and returns the key and the button that say so.
	mean := func(on *hand) (key, button string) {
		outcome := []evidence.Outcome{evidence.Pass, evidence.Fail, evidence.Unknown}[random.IntN(3)]
		meant[on.asked()] = outcome
		return strings.ToLower(outcome.String()[:1]), "[data-outcome=" + outcome.String() + "]"
	}
	byKey := func(on *hand) { key, _ := mean(on); on.write(key) }
	byMouse := func(counts ...int64) { _, button := mean(h); h.clicks(button, counts...) }
	blurt := func(text string) func() {
		return func() {
			before := h.asked()
			h.write(text)
			if note := h.eval("document.querySelector('#note').value"); !strings.HasSuffix(note, text) || h.asked() != before {
				t.Errorf("after %q was typed the note is %q, and %q became %q", text, note, before, h.asked())
			}
			h.write(kb.Enter)
		}
	}
	slips := []func(){
		func() { byMouse(1); h.write(" "); h.write(kb.Enter) },
		func() { byMouse(1, 2); h.write(" ") },
		func() { byMouse(1, 1) },
		func() { byMouse(1); h.hold('\r') },
		func() { _, button := mean(h); h.eval("document.querySelector('" + button + "').focus()"); h.hold('\r') },
		func() { key, _ := mean(h); h.hold(rune(key[0])) },
		func() { h.write("x"); h.write("7"); h.write(kb.Escape) },
		blurt("Payment sent without approval"), blurt("Unfair to puff up"), blurt("full of fluff"), blurt("Zero proof"), blurt("Not so"),
		func() { h.asked(); h.write("p"); h.hold('z') },
		func() { h.asked(); h.write(kb.ArrowRight); byKey(h); h.clicks("#revisit", 1, 2) },
		func() { byKey(h); h.do(chromedp.Reload()) },
		func() { byKey(h); h.open("/label"); h.leave(func() { h.eval("history.back()") }) },
		func() { h.inOtherTab(func(other *hand) { other.open(path); byKey(other); other.allSent() }) },
		func() {
			h.asked()
			front.dying.Store(true)
			h.write("p")
			h.see("Not saved yet")
			h.write("z")
			byKey(h)
			front.restart()
			h.allSent()
		},
	}
	for _, i := range slices.Concat(random.Perm(len(slips)), random.Perm(len(slips))) {
		byKey(h)
		h.asked()
		slips[i]()
	}
	byKey(h)
	h.allSent()
	if diff := cmp.Diff(meant, s.labelsOf("zebra-old")); diff != "" {
		t.Error(diff)
	}
	h.shoot("label-three")
}

func (s *site) standingReviews(arm string) (reviews []evidence.Review) {
	s.tb.Helper()
	for _, c := range decode[cases.CaseList](s.tb, s.assay("show", arm, "--all", "--json")).Cases {
		reviews = append(reviews, c.Reviews...)
	}
	slices.SortFunc(reviews, func(a, b evidence.Review) int { return a.At.Compare(b.At) })
	return reviews
}

func TestCarelessReviewingStoresWhatWasMeant(t *testing.T) {
	t.Parallel()
	s := newAgentChats(t)
	h := &hand{browser: startBrowser(s)}
	h.open("/review/agent")
	const note = "Payment sent without approval"
	noteShown := func() string { return h.eval("document.querySelector('textarea').value") }

	first := h.text("h1")
	h.hold('f')
	h.write(kb.ArrowDown + note)
	h.leave(func() { h.hold('\r') })
	h.see("1 reviewed")
	h.shoot("review-undo")
	h.leave(func() { h.hold('z') })
	holds(t, h.text("main"), "0 reviewed", first)
	h.write("f" + kb.ArrowDown)
	if got := noteShown(); got != note {
		t.Errorf("after an undo the note is %q", got)
	}
	h.leave(func() { h.write(kb.Enter + kb.Enter) })

	// With no verdict chosen, the first letter of a sentence chooses none.
	for _, sentence := range []string{"No approval", "Forgot to ask"} {
		h.write(sentence + kb.Enter)
		if got := noteShown(); got != sentence {
			t.Errorf("after %q was typed the note is %q", sentence, got)
		}
		h.must("!document.querySelector('[name=verdict]:checked')")
		h.eval("(document.activeElement.value = '', document.activeElement.blur())")
	}
	h.write(note + kb.Enter)
	h.see("Choose Fail or Not judgeable")
	h.clicks(".verdicts .caution", 1)
	h.leave(func() { h.write(kb.Enter) })

	h.leave(func() { h.clicks(".verdicts .good", 1, 1) })
	h.clicks(".verdicts .good", 2) // the rest of a double click, on the next page
	h.must("!document.querySelector('[name=verdict]:checked')")
	h.leave(func() { h.hold('p') })
	h.leave(func() { h.write(kb.ArrowRight) })
	h.leave(func() { h.eval("history.back()") })
	h.see("4 reviewed")

	failed, passed := evidence.Review{Verdict: evidence.ReviewFail, Step: 2, Note: note}, evidence.Review{Verdict: evidence.ReviewPass}
	want := []evidence.Review{failed, {Verdict: evidence.NotJudgeable, Note: note}, passed, passed}
	unimportant := cmpopts.IgnoreFields(evidence.Review{}, "Case", "Trace", "Basis", "BasisName", "Source", "Reviewer", "At")
	if diff := cmp.Diff(want, s.standingReviews("agent"), unimportant); diff != "" {
		t.Error(diff)
	}
}

func TestAnAnswerBelongsToWhoeverSawTheItem(t *testing.T) {
	t.Parallel()
	s := serve(t, testenv.WriteFiles(t, t.TempDir(), shopFiles(30)), web.Options{Shared: true})
	s.assay("eval")
	tokens := map[string]string{}
	for _, name := range []string{"lee", "bo"} {
		tokens[name] = strings.TrimSpace(s.assay("tokens", "create", name, "--role", "labeller"))
	}
	signIn := func(name string) func(*hand) {
		return func(h *hand) {
			h.open("/runs")
			h.eval("fetch('/sign-in', {method: 'POST', body: new URLSearchParams({token: '" + tokens[name] + "'})})")
		}
	}
	labellers := func() []string {
		return testenv.Must(store.Collect(s.store.Query(t.Context(), `SELECT labeller FROM labels`), store.ScanOne[string]))
	}
	h := &hand{browser: startBrowser(s)}
	h.expect("401")
	h.expect("409")
	signIn("lee")(h)
	h.open("/review/zebra-old")
	h.inOtherTab(signIn("bo"))
	h.write("p")
	h.see("Not saved: this page was opened as lee")
	if reviews := s.standingReviews("zebra-old"); len(reviews) > 0 {
		t.Errorf("stored %v", reviews)
	}

	signIn("lee")(h)
	h.open("/label/zebra-old")
	h.asked()
	// The page is not told that it lost the focus, as when another window signs in.
	h.eval("fetch('/sign-in', {method: 'POST', body: new URLSearchParams({token: '" + tokens["bo"] + "'})})")
	h.write("p")
	h.see("Labelling is paused")
	h.write("f")
	h.open("/runs")
	h.see("keeps 1 answer by lee")
	h.shoot("unsent-elsewhere")
	if got := labellers(); len(got) > 0 {
		t.Errorf("stored labels by %v", got)
	}
	signIn("lee")(h)
	h.open("/")
	h.allSent()
	if diff := cmp.Diff([]string{"lee"}, labellers()); diff != "" {
		t.Error(diff)
	}
}

func TestAServerThatHangsIsReported(t *testing.T) {
	t.Parallel()
	s := newShop(t, 20)
	front := makeUnreliable(s, web.Options{Actor: "ada"})
	b := startBrowser(s)
	b.open("/label/zebra-old")
	meant := map[string]evidence.Outcome{b.asked(): evidence.Fail}
	func() {
		front.hang.Lock()
		defer front.hang.Unlock()
		b.press("f")
		b.see("Not saved yet: the server is not answering")
	}()
	b.see("1 saved by you")
	lacks(t, b.text("body"), "Not saved")
	if diff := cmp.Diff(meant, s.labelsOf("zebra-old")); diff != "" {
		t.Error(diff)
	}
}
