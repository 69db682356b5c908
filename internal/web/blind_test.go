package web_test

import (
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/dev/testenv"
)

// Everything that belongs to one arm has "zebra" in it: its name, its
// prompt, its address, its environment, the files that it observes and its errors.
const zebraConfig = `
datasets:
  orders: {path: cases.jsonl}
models:
  small: {provider: fake, script: [{reply: An answer.}]}
  grader: {provider: fake, script: [{verdict: FAIL, reason: JUDGE-WHY}]}
environments:
  zebra-field:
    observe:
      ledger: {file: zebra-field.json}
      audit: {file: zebra-field-lost.json, optional: true}
  zebra-barn:
    observe:
      ledger: {file: zebra-barn.json}
      audit: {file: zebra-barn-lost.json, optional: true}
arms:
  zebra-model: {model: small, system: You are zebra-model., prompt: '{{input}}', environment: zebra-field}
  zebra-service: {http: {url: '%s/zebra-service', body: {q: '{{input}}'}, answer_path: $.answer}, version: '1', environment: zebra-barn}
criteria:
  correct: {question: Is the answer right?, judge: {model: grader}}
`

// newZebras has a run of each arm, of which one often failed and the other is out of date.
func newZebras(t *testing.T) *site {
	t.Helper()
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body := testenv.Must(io.ReadAll(r.Body)); regexp.MustCompile(`parcel [01357]`).Match(body) {
			http.Error(w, "zebra-service crashed", http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"answer": "Another answer."}`)
	}))
	t.Cleanup(service.Close)
	config := fmt.Sprintf(zebraConfig, service.URL)
	s := newSite(t, map[string]string{
		"assay.yaml": config, "cases.jsonl": testenv.Lines(8, `{"id": "order-%[1]d", "input": "Where is parcel %[1]d?"}`),
		"zebra-field.json": `{"balance": 70}`, "zebra-barn.json": `{"balance": 80}`,
	})
	s.assay("eval")
	testenv.WriteFiles(t, s.dir, map[string]string{"assay.yaml": strings.Replace(config, "You are zebra", "You were zebra", 1)})
	return s
}

// tellTales are what no blind response may hold.
func (s *site) tellTales() []string {
	return []string{"zebra", "JUDGE-WHY", "grader", s.runID("zebra-model"), s.runID("zebra-service")}
}

var queueLink = regexp.MustCompile(`href="(/(?:label|review)/[^"]+)"`)

// crawl returns the pages that can be reached from one by links to queues, by their paths.
func (s *site) crawl(start ...string) map[string]string {
	pages := map[string]string{}
	for waiting := start; len(waiting) > 0; waiting = waiting[1:] {
		if path := waiting[0]; pages[path] == "" {
			_, body, header := s.send(path, nil)
			pages[path] = fmt.Sprintln(body, header)
			for _, match := range queueLink.FindAllStringSubmatch(body, -1) {
				waiting = append(waiting, html.UnescapeString(match[1]))
			}
		}
	}
	return pages
}

func TestQueuesNameNoArmRunOrVerdict(t *testing.T) {
	t.Parallel()
	s := newZebras(t)
	holds(t, s.get("/runs/zebra-service/cases/1"), "zebra-service crashed", "zebra-barn.json", "zebra-barn-lost.json")
	holds(t, s.get("/runs/zebra-model/cases/1"), "JUDGE-WHY")

	var seen strings.Builder
	for _, page := range s.crawl(
		"/label", "/review", "/label/zebra-model", "/review/zebra-model", "/review/"+s.runID("zebra-service"), "/review/zebra-modl", "/label/zebra-modl",
		"/label/zebra-model?versus=zebra-service", "/label/zebra-model?criterion=nonesuch", "/review/zebra-model?basis=nonesuch",
	) {
		seen.WriteString(page)
	}
	seen.WriteString(s.act("/label/zebra-model/next", url.Values{}))
	_, refusal, _ := s.send("/review/zebra-model/0123456789", url.Values{"verdict": {"PASS"}})
	seen.WriteString(refusal)

	holds(t, seen.String(), "An answer.", "Another answer.", "balance", "it could not be read", "could tell the arms apart", "Out of date", "nonesuch")
	lacks(t, seen.String(), s.tellTales()...)
}

func TestSheetsNameNoArmRunOrVerdict(t *testing.T) {
	t.Parallel()
	s := newZebras(t)
	for _, form := range [][]string{{}, {"--json"}} {
		code, sheet, stderr := runAssay(s.dir, append([]string{"labels", "draw", "--arm", "zebra-model", "-n", "2"}, form...)...)
		if code != 0 {
			t.Fatalf("exits %d: %s", code, stderr)
		}
		holds(t, sheet, "An answer.", "balance", "it could not be read")
		lacks(t, sheet, s.tellTales()...)
		holds(t, stderr, "zebra-model") // whoever draws it is told that the run is out of date
	}
}
