package web_test

import (
	"testing"

	"github.com/chromedp/chromedp/kb"
)

func TestALabelsNoteKeepsWhatWasTyped(t *testing.T) {
	t.Parallel()
	s := newShop(t, 20)
	h := &hand{browser: newBrowser(s)}
	h.open("/label/zebra-old")
	first := h.asked()
	h.write("not sent" + kb.Enter)
	// The rest of the word comes a second after its capital.
	h.write("P")
	h.write("aid twice" + kb.Enter)
	// An accent takes a key of its own.
	h.eval("['p', 'r', 'Dead', 'ê'].forEach((key) => document.body.dispatchEvent(new KeyboardEvent('keydown', {key, bubbles: true, cancelable: true})))")
	const note = "document.querySelector('#note').value === 'not sent Paid twice prê'"
	h.must(note)
	h.allSent()

	h.open("/label/zebra-old")
	if again := h.asked(); again != first {
		t.Fatalf("%q became %q", first, again)
	}
	h.must(note)
	if labels := s.labelsOf("zebra-old"); len(labels) > 0 {
		t.Errorf("stored %v", labels)
	}
}

func TestAReviewsNoteChoosesNoVerdict(t *testing.T) {
	t.Parallel()
	s := newShop(t, 20)
	h := &hand{browser: newBrowser(s)}
	h.open("/review/zebra-old")
	h.write("not approved" + kb.Enter)
	h.must("document.querySelector('.review textarea').value === 'not approved' && !document.querySelector('[name=verdict]:checked')")
	if reviews := s.standingReviews("zebra-old"); len(reviews) > 0 {
		t.Errorf("stored %+v", reviews)
	}
}
