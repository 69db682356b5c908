package web_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/google/go-cmp/cmp"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/label"
	"github.com/assay-eval/assay/internal/report/cases"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/web"
)

// shownAnswer waits for an item to label, and returns its output.
func (b *browser) shownAnswer() string {
	b.tb.Helper()
	b.until("document.querySelector('#item .assistant')")
	return b.text("#item .assistant .prose")
}

// storedLabels returns the label of each of an arm's outputs that has one.
func (s *site) storedLabels(arm string) map[string]evidence.Outcome {
	s.tb.Helper()
	labels := map[string]evidence.Outcome{}
	for _, c := range decode[cases.CaseList](s.tb, s.assay("show", arm, "--all", "--json")).Cases {
		if label := c.Verdicts[0].Label; label != 0 {
			labels[c.Trace.Output()] = label
		}
	}
	return labels
}

func truth(output string) (key string, outcome evidence.Outcome) {
	switch {
	case strings.Contains(output, "fine"):
		return "p", evidence.Pass
	case strings.Contains(output, "murky"):
		return "u", evidence.Unknown
	}
	return "f", evidence.Fail
}

func TestLabelHundredByKeyboard(t *testing.T) {
	t.Parallel()
	s := newShop(t, 150)
	b := newBrowser(s)
	b.open("/runs/zebra-old")
	b.see("needs labels")
	b.follow("Label a blind sample")
	given := map[string]evidence.Outcome{}
	for i := range 100 {
		output := b.shownAnswer()
		if given[output] != 0 {
			t.Fatalf("%q was shown twice", output)
		}
		key, outcome := truth(output)
		given[output] = outcome
		if b.press(key); i == 49 {
			b.do(chromedp.Reload()) // at once, while the last answers may be on their way
		}
	}
	b.see("100 saved by you")
	b.shoot("shop-label")
	if diff := cmp.Diff(given, s.storedLabels("zebra-old")); diff != "" {
		t.Error(diff)
	}
	// The run's page was cached before the labels came.
	b.open("/runs/zebra-old")
	holds(t, b.text(".lead"), "corrected by")
	holds(t, strings.Join(strings.Fields(s.assay("report", "zebra-old")), " "), b.text(".lead"))
	b.follow("kindly")
	holds(t, b.text("main"), "Confusion matrix", "false passes", "Calibration error", "The sly")
	b.shoot("shop-judge")
}

func TestSkipUndoAndNotes(t *testing.T) {
	t.Parallel()
	s := newShop(t, 20)
	b := newBrowser(s)
	b.open("/label/" + s.runID("zebra-old"))
	skipped := b.shownAnswer()
	b.press(kb.ArrowRight)
	second := b.shownAnswer()
	b.press("p")
	b.see("1 saved by you")
	b.press("z")
	b.see("0 saved by you")
	if back := b.shownAnswer(); back != second || skipped == second {
		t.Fatalf("skipped %q, answered %q, and undid %q", skipped, second, back)
	}
	b.press("nput off" + kb.Enter + "f") // the letters of a note are not answers
	b.see("1 saved by you")
	b.do(chromedp.Reload())
	if again := b.shownAnswer(); again != skipped {
		t.Fatalf("after a reload %q comes before the skipped %q", again, skipped)
	}
	for range 19 {
		b.shownAnswer()
		b.press("u")
	}
	b.see("20 saved by you")
	b.see("Nothing is left to label")
	if got := s.storedLabels("zebra-old"); got[second] != evidence.Fail || got[skipped] != evidence.Unknown {
		t.Error(got)
	}
	var note string
	check(t, s.store.Get(t.Context(), `SELECT body FROM label_notes`).Scan(&note))
	holds(t, note, "put off")
}

func TestFailedSaveIsShownAndRetried(t *testing.T) {
	t.Parallel()
	s := newShop(t, 20)
	var down atomic.Bool
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if down.Load() && strings.HasSuffix(r.URL.Path, "/answer") {
			http.Error(w, "the disk is full", http.StatusServiceUnavailable)
		} else {
			s.handler.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(front.Close)
	s.url = front.URL
	b := newBrowser(s)
	b.expect("503")
	b.open("/label/" + s.runID("zebra-old"))
	down.Store(true)
	given := map[string]evidence.Outcome{}
	for range 2 {
		given[b.shownAnswer()] = evidence.Pass
		b.press("p")
	}
	b.see("Not saved yet: the disk is full")
	holds(t, b.text(".tally"), "0 saved by you")
	b.do(chromedp.Reload())
	b.see("Not saved yet")
	if output := b.shownAnswer(); given[output] != 0 {
		t.Errorf("%q is asked again while its answer waits", output)
	}
	b.shoot("shop-label-unsaved")
	down.Store(false)
	b.see("2 saved by you")
	lacks(t, b.text("main"), "Not saved")
	if diff := cmp.Diff(given, s.storedLabels("zebra-old")); diff != "" {
		t.Error(diff)
	}
}

type drawn struct {
	Items []struct {
		Token, HTML string
		Tokens      []string
	}
	Tallies []label.Tally
}

// act posts to an action, which must succeed.
func (s *site) act(path string, form url.Values, headers ...string) string {
	s.tb.Helper()
	status, body, _ := s.send(path, form, append(headers, "Accept", "application/json")...)
	if status != http.StatusOK {
		s.tb.Fatalf("%s has status %d: %s", path, status, body)
	}
	return body
}

func TestLabellingRoutesAreBlind(t *testing.T) {
	t.Parallel()
	s := newShop(t, 60)
	path := "/label/" + s.runID("zebra-old")
	var seen, items strings.Builder
	for _, order := range []string{"default", "random", "uncertain", "default", "default", "default", "default", "default"} {
		body := s.act(path+"/next", url.Values{"order": {order}})
		items.WriteString(body)
		for _, item := range decode[drawn](t, body).Items {
			_, outcome := truth(item.HTML)
			items.WriteString(s.act(path+"/answer", url.Values{"token": {item.Token}, "outcome": {outcome.String()}}))
		}
	}
	holds(t, s.get("/runs/zebra-old"), "corrected by 40 labels")
	holds(t, items.String(), "fine", "wrong")
	lacks(t, items.String(), "PASS", "FAIL", "UNKNOWN", "point", "estimate", "%")

	testenv.WriteFiles(t, s.dir, map[string]string{"assay.yaml": strings.Replace(shopConfig, "zebra-old: {recorded", "zebra-old: {model: nonesuch, recorded", 1)})
	for _, page := range []string{"/label", path, path + "?criterion=nonesuch", path + "?versus=" + s.runID("zebra-new"), "/label/zebra-old"} {
		_, body, header := s.send(page, nil)
		fmt.Fprintln(&seen, body, header)
	}
	for _, form := range []url.Values{{"criterion": {"nonesuch"}}, {"order": {"nonesuch"}}, {"token": {"nonesuch"}, "outcome": {"pass"}}} {
		for _, action := range []string{"/next", "/answer"} {
			_, body, _ := s.send(path+action, form)
			seen.WriteString(body)
		}
	}
	holds(t, seen.String(), "Is the answer right?", "nonesuch")
	lacks(t, seen.String()+items.String(), "zebra", "JUDGE-WHY", "kindly", "6171", "9393", "1212", "tratum", "robability", "%")
}

func TestLabellersAtOnceDuringImportAndEval(t *testing.T) {
	t.Parallel()
	s := newShop(t, 200)
	path := "/label/" + s.runID("zebra-old")
	testenv.WriteFiles(t, s.dir, map[string]string{
		"more.jsonl": testenv.Lines(12000, `{"input": "Where is crate %[1]d?", "output": "The fine %[1]d answer."}`),
		"assay.yaml": strings.Replace(shopConfig, "arms:\n", "arms:\n  echo: {model: grader, prompt: '{{input}}'}\n", 1),
	})
	var busy, labellers sync.WaitGroup
	for _, args := range [][]string{{"import", filepath.Join(s.dir, "more.jsonl"), "--arm", "logged"}, {"eval", "--arm", "echo", "--repeats", "5"}} {
		busy.Go(func() {
			if code, _, stderr := runAssay(s.dir, args...); code != 0 {
				t.Errorf("assay %s exits %d: %s", args[0], code, stderr)
			}
		})
	}
	var idle atomic.Bool
	var answered sync.Map
	var total atomic.Int64
	for _, name := range []string{"ada", "bo", "cy"} {
		own := serve(t, s.dir, web.Options{Actor: name})
		labellers.Go(func() {
			for first := true; first || !idle.Load(); first = false {
				items := decode[drawn](t, own.act(path+"/next", url.Values{})).Items
				if len(items) == 0 {
					return
				}
				for _, item := range items {
					own.act(path+"/answer", url.Values{"token": {item.Token}, "outcome": {"pass"}})
					if other, twice := answered.LoadOrStore(item.Token, name); twice {
						t.Errorf("%s was given an item that %s has", name, other)
					}
					total.Add(1)
				}
			}
		})
	}
	busy.Wait()
	idle.Store(true)
	labellers.Wait()
	if got := len(s.storedLabels(s.runID("zebra-old"))); got != int(total.Load()) {
		t.Errorf("%d labels are stored of %d", got, total.Load())
	}
	names, err := store.Collect(s.store.Query(t.Context(), `SELECT DISTINCT labeller FROM labels ORDER BY 1`), store.ScanOne[string])
	check(t, err)
	if diff := cmp.Diff([]string{"ada", "bo", "cy"}, names); diff != "" {
		t.Error(diff)
	}
}
