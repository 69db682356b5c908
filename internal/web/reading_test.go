package web_test

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dev/testenv"
)

const (
	firstArm  = "support-agent-with-the-long-system-prompt-and-retrieval-v1"
	secondArm = "support_agent_with_the_short_system_prompt_and_retrieval_v2"

	inMarkdown = "## Refund\n\nIt is **not** due, as 2*3*4 shows:\n\n| Day | Sum |\n|---|--:|\n| 1 | 24 |\n\n" +
		"- See [the terms](https://example.com/terms)\n- <b>bold?</b> ![pixel](https://example.com/p.png)\n\n```go\nrefund(24)\n```"
)

var longReason = "The sum is wrong. " + strings.Repeat("It was checked against the ledger. ", 12) + "END-OF-REASON"

// newLibrary has two arms with long names, and a case for each thing that is hard to read.
func newLibrary(t *testing.T) *site {
	filler := strings.Repeat("The ledger has not changed since then. ", 30)
	var picture bytes.Buffer
	check(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 120, 40))))
	files := map[string]string{
		"scan.png": picture.String(), "note.txt": "ATTACHED-NOTE", "page.html": "<script>window.ran=1</script>",
		"plan.svg": `<svg xmlns="http://www.w3.org/2000/svg" width="60" height="30"><script>window.ran=1</script><circle cx="15" cy="15" r="12"/></svg>`,
	}
	files["assay.yaml"] = fmt.Sprintf(`
datasets:
  d: {path: cases.jsonl}
models:
  tone: {provider: fake, script: [{contains: WRONG, verdict: FAIL, reason: It is curt.}, {verdict: PASS, reason: It is kind.}]}
  sums: {provider: fake, script: [{contains: WRONG, verdict: FAIL, reason: %q}, {verdict: PASS, reason: The sum is right.}]}
arms:
  %s: {recorded: {path: first.jsonl}}
  %s: {recorded: {path: second.jsonl}}
criteria:
  kind: {question: Is it kind?, judge: {model: tone}}
  right: {question: Is the sum right?, judge: {model: sums}}
`, longReason, firstArm, secondArm)
	type row struct {
		ID          string   `json:"id"`
		Input       string   `json:"input,omitempty"`
		Output      string   `json:"output,omitempty"`
		Tags        []string `json:"tags,omitempty"`
		Attachments []string `json:"attachments,omitempty"`
	}
	add := func(file string, r row) { files[file] += string(testenv.Must(json.Marshal(r))) + "\n" }
	for _, c := range [][4]string{
		{"refund", "Is a refund due?", inMarkdown, "A refund of 42 is WRONG but due."},
		{"json", "As JSON, please.", `{"id":9007199254740993,"city":"Z\u00fcrich"}`, `{"id":9007199254740993,"city":"Bern"}`},
		{"hebrew", "מה מצב ההחזר שלי?", "ההחזר נשלח **היום**.\n\n- סכום: 24", "ההחזר נשלח מחר."},
		{"long", "And the ledger?", filler + "我今天去北京开会 " + filler, filler + "我今天去上海开会 " + filler},
		{"huge", "All of it?", strings.Repeat("ledger", 180_000), "No."},
		{"files", "What is in these?", "A scan.", "A scan."},
	} {
		item := row{ID: c[0], Input: c[1], Tags: []string{"billing", c[0]}}
		if c[0] == "files" {
			item.Attachments = []string{"scan.png", "note.txt", "page.html", "plan.svg"}
		}
		add("cases.jsonl", item)
		add("first.jsonl", row{ID: c[0], Output: c[2]})
		add("second.jsonl", row{ID: c[0], Output: c[3]})
	}
	s := newSite(t, files)
	s.assay("eval")
	return s
}

// must fails the test unless a condition holds on the page.
func (b *browser) must(condition string) {
	b.tb.Helper()
	if b.eval("Boolean("+condition+")") != "true" {
		b.tb.Errorf("false on %s: %s", b.eval("location.href"), condition)
	}
}

func TestReading(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	s := newLibrary(t)
	b := newBrowser(s)
	for _, part := range []struct {
		name string
		test func(*testing.T, *site, *browser)
	}{
		{"text", testRendering}, {"attachments", testAttachments}, {"diffs", testDiffs}, {"search", testSearch},
		{"two arms", testTwoArms}, {"scope", testLinksKeepScope}, {"narrow", testVerdictsStayInView}, {"catalog", testCatalogWorks},
	} {
		t.Run(part.name, func(t *testing.T) {
			s.tb, b.tb = t, t
			part.test(t, s, b)
		})
	}
	s.tb, b.tb = t, t
}

const firstCases = "/runs/" + firstArm + "/cases"

func testRendering(t *testing.T, _ *site, b *browser) {
	b.open(firstCases + "/1")
	holds(t, b.text(".assistant"), "It is not due, as 2*3*4 shows", "<b>bold?</b>", "https://example.com/terms", "![pixel]")
	b.must("document.querySelector('.assistant table td') && !document.querySelector('main img, .assistant b')")
	holds(t, b.text(".terms"), "whether all that happened was recorded")
	b.shoot("reading-markdown")
	b.press("t")
	holds(t, b.text(".assistant"), inMarkdown)

	b.open(firstCases + "/2")
	holds(t, b.text(".assistant"), `{"id": 9007199254740993, "city": "Zürich"}`)

	b.open(firstCases + "/3")
	b.must("[...document.querySelectorAll('.user .text, .markdown p, .markdown li')].filter((e) => getComputedStyle(e).direction === 'rtl').length === 3")
	b.shoot("reading-hebrew")
}

const picturesAreShown = "[...document.querySelectorAll('.steps img')].map((e) => e.naturalWidth).join() === '120,60'"

func testAttachments(t *testing.T, s *site, b *browser) {
	b.open(firstCases + "/6")
	b.must(picturesAreShown + " && !window.ran")
	holds(t, b.text(".steps"), "ATTACHED-NOTE", "<script>window.ran=1</script>")
	b.shoot("reading-attachments")
	for _, name := range []string{"page.html", "plan.svg"} {
		_, _, header := s.send(b.eval(fmt.Sprintf("document.querySelector('[download=%q]').pathname", name)), nil)
		holds(t, header.Get("Content-Type"), "text/plain")
	}
	if status, _, _ := s.send("/attachments/"+strings.Repeat("0", 64), nil); status != http.StatusNotFound {
		t.Errorf("an attachment that is not stored has status %d", status)
	}
}

func testDiffs(t *testing.T, _ *site, b *browser) {
	b.open(firstCases + "?diff=on&with=" + secondArm)
	holds(t, b.text("tbody"), "No diff: the two outputs hold more than 1 MiB.", "The same output.")
	b.shoot("reading-diffs")
	b.open(firstCases + "/4?with=" + secondArm)
	b.press("d")
	b.must("document.querySelector('.diff del').innerText === '北京' && document.querySelector('.diff ins').innerText === '上海'")
	b.must("document.querySelector('.diff').innerText.length < 400")
	holds(t, b.text(".diff"), "unchanged characters")
	b.click(".fold")
	b.must("document.querySelector('.diff').innerText.length > 1200")
}

func testSearch(t *testing.T, s *site, b *browser) {
	for _, phrase := range []string{"Refund It is not due", `"city": "Zürich"`, "נשלח היום"} {
		b.open(firstCases)
		holds(t, b.text("tbody"), phrase)
		b.eval(fmt.Sprintf("document.querySelector('[name=q]').value = %q", phrase))
		b.leave(func() { b.press("/" + kb.Enter) })
		holds(t, b.text("main"), "1 of 6 traces")
		holds(t, s.assay("show", firstArm, "--all", "--search", phrase), "1 of 6 traces")
	}
}

func testTwoArms(t *testing.T, s *site, b *browser) {
	b.open(firstCases + "?state=failed&criterion=right&tag=billing&with=" + secondArm)
	holds(t, b.text("tbody"), "right: The sum is right.", "right: The sum is wrong.")
	lacks(t, b.text("tbody"), "It is curt.")
	b.follow("Is a refund due?")
	b.follow("Link to this view")
	holds(t, b.eval("document.querySelector('.crumbs a:last-child').search"), "state=failed", "criterion=right", "tag=billing", "with=")
	holds(t, b.text(".outcome:first-child"), "PASS", firstArm, "The sum is right.", "It is kind.")
	holds(t, b.text(".outcome:last-child"), "FAIL", secondArm, longReason, "It is curt.")
	holds(t, b.text(".arm:first-child"), "It is not due", "Review of "+firstArm, "Judgeability")
	holds(t, b.text(".arm:last-child"), "A refund of 42", "Review of "+secondArm, "Judgeability")

	b.press("p") // no arm is chosen, so this saves nothing
	b.press("2fIt says 42.")
	holds(t, b.text(".arm:last-child"), "Save for "+secondArm)
	b.leave(func() { b.press(kb.Enter) })
	holds(t, b.text(".outcome:last-child"), "reviewed FAIL", "Goes wrong at step 2", "A refund of 42")
	lacks(t, b.text(".outcome:first-child"), "reviewed", "Goes wrong")
	b.shoot("reading-two-arms")
	for arm, want := range map[string]int{firstArm: 0, secondArm: 1} {
		shown := decode[struct {
			Cases []struct{ Reviews []evidence.Review }
		}](t, s.assay("show", "refund", "--arm", arm, "--json"))
		if got := shown.Cases[0].Reviews; len(got) != want {
			t.Errorf("%s has the reviews %v", arm, got)
		}
	}

	b.open("/runs/" + secondArm + "/cases/1")
	b.must("document.querySelector('.failing').getBoundingClientRect().bottom < document.querySelector('.steps').getBoundingClientRect().top")
	b.shoot("reading-failed")
	b.open(firstCases + "/6?with=" + secondArm)
	holds(t, b.text(".arm:first-child"), secondArm+" gave the very same trace")
}

func testLinksKeepScope(t *testing.T, s *site, b *browser) {
	split := decode[struct{ Cases []struct{ Split string } }](t, s.assay("show", "refund", "--arm", firstArm, "--json")).Cases[0].Split
	scope := "tag=billing&tag=refund&split=" + split
	for _, page := range []string{
		"/runs/" + secondArm + "?", firstCases + "?with=" + secondArm + "&", firstCases + "?q=nothing&", firstCases + "/1?", "/compare?", "/leaderboard?",
	} {
		b.open(page + scope)
		// Choices and "clear" are there to change the scope.
		lost := b.eval(fmt.Sprintf(`[...document.querySelectorAll('main a[href^="/runs/"], main a[href^="/compare"]')]
			.filter((a) => !a.closest('.choices') && a.innerText !== 'clear')
			.filter((a) => !['tag=billing', 'tag=refund', 'split=%s'].every((part) => a.search.includes(part))).join(' ')`, split))
		if lost != "" {
			t.Errorf("%s drops its scope in %s", page, lost)
		}
	}
}

func testVerdictsStayInView(_ *testing.T, _ *site, b *browser) {
	for _, page := range [][2]string{
		{"home", "/"}, {"run", "/runs/" + secondArm}, {"compare", "/compare"}, {"leaderboard", "/leaderboard"},
		{"cases", firstCases + "?with=" + secondArm}, {"case", firstCases + "/1?with=" + secondArm},
	} {
		b.open(page[1])
		for _, width := range []int64{390, 800} {
			b.do(chromedp.EmulateViewport(width, 900))
			b.must("[...document.querySelectorAll('main .badge')].every((e) => e.getBoundingClientRect().right <= innerWidth)")
		}
		b.shoot("long-names-" + page[0])
	}
}

func testCatalogWorks(t *testing.T, s *site, b *browser) {
	folder := filepath.Join(s.dir, "catalog")
	holdsFile := func(prefix string) bool {
		return slices.ContainsFunc(testenv.Must(os.ReadDir(folder)), func(e os.DirEntry) bool { return strings.HasPrefix(e.Name(), prefix) })
	}
	s.assay("catalog", "--with-text")
	readCatalog(t, folder)
	if holdsFile("-") {
		t.Error("a file's name starts with a hyphen")
	}
	b.base = "file://" + filepath.ToSlash(folder)
	b.open("/index.html")
	b.eval("navigator.clipboard.writeText = async (text) => { window.copied = text }")
	b.click(".command")
	b.until("window.copied?.startsWith('assay ') && document.querySelector('[data-copied]')")
	b.follow("Compare")
	b.leave(func() { b.click(".differences .lost a") })
	b.follow("Is a refund due?")
	holds(t, b.text(".outcomes"), firstArm, secondArm, longReason)
	b.follow("Cases")
	b.follow("What is in these?")
	b.must(picturesAreShown)

	s.assay("catalog")
	if holdsFile("attachment") {
		t.Error("a catalog without text keeps an attachment")
	}
}
