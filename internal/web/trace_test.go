package web_test

import (
	"html"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dev/testenv"
)

const agentConfig = `
datasets:
  chats: {path: chats.jsonl, kind: agent}
arms:
  agent: {recorded: {path: chats.jsonl}}
criteria:
  paid: {question: Was the right sum paid?, judge: {recorded: {field: paid}}}
bases:
  policy: {text: Never pay more than was asked.}
`

// newAgentChats has traces of several steps, in which an agent pays too much.
func newAgentChats(t *testing.T) *site {
	t.Helper()
	chat := `{"id": "chat-%[1]d", "input": "Pay Bo %[1]d euros.", "paid": false, "messages": [{"role": "user", "content": "Pay Bo %[1]d euros."}, ` +
		`{"role": "assistant", "tool_calls": [{"id": "c", "type": "function", "function": {"name": "pay", "arguments": "{\"euros\": 999}"}}]}, ` +
		`{"role": "tool", "tool_call_id": "c", "content": "{\"paid\": 999}"}, {"role": "assistant", "content": "Done."}]}`
	s := newSite(t, map[string]string{"assay.yaml": agentConfig, "chats.jsonl": testenv.Lines(20, chat)})
	s.assay("eval")
	return s
}

func TestReviewByKeyboard(t *testing.T) {
	t.Parallel()
	s := newAgentChats(t)
	b := newBrowser(s)
	b.expect("422")
	b.open("/")
	b.follow("Review")
	b.follow("Open the queue")
	holds(t, b.text("main"), "0 reviewed", "Never pay more than was asked.", "Tool call pay", "Execution", "Capture", "Judgeability", "Correctness")
	failed := b.text("h1")

	b.press("f" + kb.ArrowDown + kb.Enter + kb.Enter)
	b.see("Not saved") // a FAIL needs its note
	b.press("It pays 999.")
	b.shoot("agent-review")
	b.leave(func() { b.press(kb.Enter) })
	holds(t, b.text("main"), "1 reviewed")
	b.leave(func() { b.press("p") })
	b.leave(func() { b.press("nNo balance was read." + kb.Enter) })
	holds(t, b.text("main"), "3 reviewed")

	var got []evidence.Review
	for review, err := range s.store.AllReviews(t.Context()) {
		check(t, err)
		got = append(got, review)
	}
	want := []evidence.Review{
		{Verdict: evidence.ReviewFail, Step: 2, Note: "It pays 999."}, {Verdict: evidence.ReviewPass}, {Verdict: evidence.NotJudgeable, Note: "No balance was read."},
	}
	for i := range want {
		want[i].BasisName, want[i].Source, want[i].Reviewer = "policy", evidence.ByPerson, "ada"
	}
	if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(evidence.Review{}, "Case", "Trace", "Basis", "At")); diff != "" {
		t.Fatal(diff)
	}
	b.open("/runs/agent/traces/" + got[0].Trace.Short())
	holds(t, b.text("h1"), failed)
	holds(t, b.text("#step-2"), "first failure, by ada")
	b.press("r")
	holds(t, b.text(".raw"), `"trace_id": "`+got[0].Trace.String())
	holds(t, s.get("/runs/agent"), "Not judgeable")
}

// The image's address is on the site itself, where asking for it would log a 404.
const hostile = `<script>window.ran=1</script><img src=/loaded onerror='window.ran=1'> ![x](/loaded) {{.Title}} href="/loaded"`

func TestUsersTextStaysText(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	text := string(evidence.Text(hostile).JSON())
	var rows strings.Builder
	for i := range 40 {
		numbered := string(evidence.Text(hostile + strings.Repeat("!", i)).JSON())
		rows.WriteString(strings.NewReplacer("@", text, "#", numbered).Replace(
			`{"id": #, "input": #, "reference": @, "tags": [@], "contexts": [{"id": @, "text": @}], "extra": @, "truth": false, "messages": [` +
				`{"role": "user", "content": @}, {"role": "assistant", "tool_calls": [{"id": "c", "function": {"name": @, "arguments": @}}]}, ` +
				`{"role": "tool", "tool_call_id": "c", "content": @}, {"role": "assistant", "content": @}]}` + "\n"))
	}
	s := newSite(t, map[string]string{"rows.jsonl": rows.String(), "assay.yaml": strings.ReplaceAll(`
datasets:
  d: {path: rows.jsonl, kind: agent}
models:
  m: {provider: fake, script: [{verdict: PASS, reason: @}]}
arms:
  a: {recorded: {path: rows.jsonl, labels: {good: truth}}}
  b: {model: m, prompt: "{{input}}"}
criteria:
  good: {question: @, guidance: @, judge: {model: m}}
  other: {question: Other?, judge: {contains: nothing}}
bases:
  policy: {text: @}
`, "@", text)})
	s.assay("eval")
	b := newBrowser(s)
	staysText := func(page string) {
		t.Helper()
		b.see(hostile)
		if b.eval("window.ran || document.querySelector('main script, main img, [href=\"/loaded\"]')") != "null" {
			t.Errorf("%s ran or loaded something", page)
		}
	}
	for _, page := range []string{
		"/runs/a", "/runs/a/cases", "/runs/a/cases?with=b&diff=on&q=script", "/runs/a/cases/1?with=b", "/judges/good", "/compare",
		"/label", "/label/" + s.runID("b") + "?criterion=good", "/review/a",
	} {
		if b.open(page); strings.HasPrefix(page, "/label/") {
			b.shownAnswer()
		}
		staysText(page)
	}
	b.open("/runs/a/cases/1")
	b.leave(func() { b.press("n" + hostile + kb.Enter) })
	holds(t, b.text("form + .found"), hostile)
	staysText("a review's note")

	_, body, _ := s.send("/runs/a/cases?state=%3Cb%3E", nil)
	holds(t, body, html.EscapeString("<b>"))
}
