package web_test

import (
	"slices"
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

func TestALateNoteCanJoinTheFailBeforeIt(t *testing.T) {
	t.Parallel()
	s := newShop(t, 20)
	h := &hand{browser: newBrowser(s)}
	h.open("/label/zebra-old")
	// Each begins with a different shortcut, or none.
	reasons := []string{"Paid twice", "not sent", "wrong sum"}
	for _, reason := range reasons {
		h.asked()
		h.write("f")
		next := h.asked()
		h.write(reason)
		h.see("This note will go with your next answer")
		h.write(kb.ArrowUp)
		h.must("document.querySelector('#late-note').hidden && !document.querySelector('#note').value")
		if now := h.asked(); now != next {
			t.Fatalf("after %q, %q became %q", reason, next, now)
		}
	}
	h.write("p")
	h.write("my own")
	h.must("document.querySelector('#late-note').hidden")
	h.write(kb.ArrowUp + kb.Enter)
	h.write("f")
	h.allSent()

	var notes []string
	for _, label := range s.exportedLabels() {
		notes = append(notes, label.Note)
	}
	slices.Sort(notes)
	if want := []string{"", "Paid twice", "my own", "not sent", "wrong sum"}; !slices.Equal(notes, want) {
		t.Errorf("the notes are %q, want %q", notes, want)
	}
	h.write("too late")
	h.shoot("label-late-note")
}

func TestANoteAfterTheLastTraceIsNotLost(t *testing.T) {
	t.Parallel()
	s := newShop(t, 1)
	h := &hand{browser: newBrowser(s)}
	h.open("/label/zebra-old")
	h.asked()
	h.write("p")
	h.see("Pass: saved")
	h.write("only just")
	h.see("This note is not saved")
	lacks(t, h.text(".dock"), ": saved")
	h.write(kb.ArrowUp)
	h.see("Pass: saved with note")
}

func TestThePagesSayHowToCode(t *testing.T) {
	t.Parallel()
	s := newNotedShop(t)
	holds(t, s.get("/failures/incidents"), "Tick the incidents", "test is kept unread")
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
