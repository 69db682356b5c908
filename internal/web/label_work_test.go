package web_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/google/go-cmp/cmp"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/web"
)

func TestLabelPairsStaysWhileMoreWouldHelp(t *testing.T) {
	t.Parallel()
	s := newShop(t, 200) // the arms differ on 40 cases
	const comparison, queue = "/compare?a=zebra-old&b=zebra-new", "?versus=zebra-new&criterion=correct"
	for range 14 {
		for _, item := range decode[drawn](t, s.act("/label/zebra-old/next"+queue, url.Values{})).Items {
			_, outcome := truth(item.HTML)
			s.act("/label/zebra-old/answer"+queue, url.Values{"token": {item.Token}, "outcome": {outcome.String()}})
		}
	}
	holds(t, s.assay("compare", "zebra-old", "zebra-new", "--json"), `"own_labels"`, `"unlabelled_pairs"`)

	b := newBrowser(s)
	b.open(comparison)
	b.follow("Label pairs")
	b.see("Enough to correct the comparison")
	b.shoot("label-pairs")
	for range 10 {
		key, _ := truth(b.shownAnswer())
		b.press(key)
	}
	b.see("Nothing is left to label")
	b.allSent()
	b.open(comparison)
	lacks(t, b.text("main"), "Label pairs")
}

func TestSkippedItemsCanBeGoneBackTo(t *testing.T) {
	t.Parallel()
	s := newShopOfThree(t, 3)
	h := &hand{browser: newBrowser(s)}
	h.open("/label")
	h.follow("Label 3 criteria")
	h.see("At most 3 more to go")
	h.write("f")
	skipped := h.asked()
	h.write(kb.ArrowRight)
	h.see("Back to 1 skipped")
	h.clicks("#revisit", 1)
	if got := h.asked(); got != skipped {
		t.Errorf("went back to %q, want %q", got, skipped)
	}
	h.write(kb.ArrowRight)
	for range 6 {
		h.asked()
		h.write("p")
	}
	h.see("Only what you skipped is left")
	h.allSent()
	h.shoot("label-skipped")

	h.open("/label")
	h.follow("Label 3 criteria")
	if got := h.asked(); got != skipped {
		t.Errorf("a later visit begins with %q, want %q", got, skipped)
	}
	h.write("p")
	h.write("p")
	h.see("Every trace has a label")
	h.see("9 saved by you")
}

func TestEveryPageAnnouncesUnsentAnswers(t *testing.T) {
	t.Parallel()
	s := newShop(t, 20)
	front := makeUnreliable(s, web.Options{Actor: "ada"})
	b := newBrowser(s)
	b.expect("503")
	b.open("/label/zebra-old")
	meant := map[string]evidence.Outcome{b.asked(): evidence.Pass}
	front.refusing.Store(true)
	b.press("p")
	pages := strings.Fields(b.eval("[...document.querySelectorAll('.top a')].map((link) => link.pathname).join(' ')"))
	for _, page := range append(pages, "/review/zebra-old", "/runs/zebra-old/cases/1", "/label/zebra-new") {
		b.open(page)
		b.see("This browser keeps your 1 answer")
	}
	b.shoot("label-unsent")
	b.open("/runs")
	front.refusing.Store(false)
	b.allSent()
	b.until("document.querySelector('#unsent').hidden")
	if diff := cmp.Diff(meant, s.labelsOf("zebra-old")); diff != "" {
		t.Error(diff)
	}
}

func TestAReviewIsNotLostToALinkOrAServerThatHangs(t *testing.T) {
	t.Parallel()
	s := newShop(t, 20)
	front := makeUnreliable(s, web.Options{Actor: "ada"})
	h := &hand{browser: newBrowser(s)}
	passAndGoOn := func() {
		h.eval("['p', 'ArrowRight'].forEach((key) => document.body.dispatchEvent(new KeyboardEvent('keydown', {key, bubbles: true, cancelable: true})))")
	}
	h.open("/review/zebra-old")
	h.leave(passAndGoOn)
	h.see("1 reviewed")
	lacks(t, h.text("main"), "Previous")

	const note = "Payment sent without approval"
	h.clicks(".verdicts .bad", 1)
	h.write(note)
	func() {
		front.hang.Lock()
		defer front.hang.Unlock()
		h.write(kb.Enter)
		h.see("Still waiting: the server is not answering")
	}()
	h.see("2 reviewed")
	if got := s.standingReviews("zebra-old"); len(got) != 2 || got[0].Verdict != evidence.ReviewPass || got[1].Note != note {
		t.Errorf("stored %+v", got)
	}

	h.open("/runs/zebra-new/cases/1")
	h.leave(passAndGoOn)
	h.must("location.pathname.endsWith('/cases/2')")
	holds(t, s.get("/runs/zebra-new/cases/1"), "ada")
}

func TestALabellerSeesNothingOfTheArm(t *testing.T) {
	t.Parallel()
	s := newZebras(t)
	b := newBrowser(s)
	// The service crashed on five of the eight cases.
	for _, arm := range []string{"zebra-model", "zebra-service"} {
		b.open("/label/" + arm)
		b.see("At most 8 more to go")
		b.press(kb.ArrowRight)
		b.see("At most 7 more to go")
		page := b.eval("document.documentElement.outerHTML")
		holds(t, page, "ledger")
		lacks(t, page, s.tellTales()...)
	}
	b.press(kb.ArrowRight)
	b.see("At most 6 more to go")
	b.press(kb.ArrowRight)
	b.see("All the traces have been read")
}

func TestRunsAreOfferedByDateAndNote(t *testing.T) {
	t.Parallel()
	s := newSite(t, shopFiles(10))
	s.assay("eval", "--note", "Zebra_New is <b>terser</b> than the old one")
	b := newBrowser(s)
	for _, page := range []string{"review", "label"} {
		b.open("/" + page)
		if shown := b.text("main"); strings.Count(shown, "[…] is <b>terser</b> than the […] one") != 2 {
			t.Errorf("%s lacks a note for each run:\n%s", page, shown)
		}
		b.must(`/^\d{4}-\d\d-\d\d /.test(document.querySelector("tbody th").innerText)`)
		lacks(t, strings.ToLower(b.eval("document.documentElement.outerHTML")), "zebra")
		b.shoot(page + "-runs")
	}

	// A note that only one run of a command has would set it apart.
	s.assay("judge", "--arm", "zebra-old", "--note", "second thoughts")
	s.assay("judge")
	if page := s.get("/label"); strings.Count(page, "second thoughts") != 2 || strings.Count(page, "terser") != 2 {
		t.Errorf("the runs of one command differ:\n%s", page)
	}
}
