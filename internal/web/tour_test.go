package web_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/web"
)

// started serves the project that a command makes in a new folder.
func started(tb testing.TB, args ...string) *site {
	tb.Helper()
	dir := tb.TempDir()
	if code, _, stderr := runAssay(dir, args...); code != 0 {
		tb.Fatal(stderr)
	}
	if args[0] == "demo" {
		dir = filepath.Join(dir, "assay-demo")
	}
	return serve(tb, dir, web.Options{Actor: "ada"})
}

// runID returns the ID of an arm's latest run.
func (s *site) runID(arm string) string {
	s.tb.Helper()
	runs, err := s.store.RunsOf(s.tb.Context(), arm)
	check(s.tb, err)
	return store.Latest(runs)[0].Name
}

// tour opens every kind of page, each of which must fit and log no error.
func tour(s *site, name string) {
	s.tb.Helper()
	runs, err := s.store.Runs(s.tb.Context())
	check(s.tb, err)
	first, last := runs[len(runs)-1], runs[0]
	run, criterion := "/runs/"+first.Name, first.Manifest.Criteria[0].Criterion.Name
	b := newBrowser(s)
	for _, page := range [][2]string{
		{"home", "/"}, {"runs", "/runs"}, {"run", run}, {"cases", run + "/cases"},
		{"beside", run + "/cases?diff=on&with=" + last.Name}, {"case", run + "/cases/1?with=" + last.Name},
		{"compare", "/compare"}, {"leaderboard", "/leaderboard"}, {"judges", "/judges"}, {"judge", "/judges/" + criterion},
		{"review-runs", "/review"}, {"review", "/review/" + first.Name},
		{"label-runs", "/label"}, {"label", "/label/" + first.Name + "?criterion=" + criterion},
	} {
		if b.open(page[1]); page[0] == "label" {
			b.until("document.querySelector('#mine').textContent !== '–'")
		}
		b.shoot(name + "-" + page[0])
	}
}

func TestTourOfDemo(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	tour(started(t, "demo"), "demo")
}

func TestTourOfShortAnswers(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	s := started(t, "init", "--from", testenv.Data(t, "nq301/systems.jsonl"))
	s.assay("eval")
	tour(s, "nq301")
}

func TestTourOfAgentTraces(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	s := newSite(t, map[string]string{"assay.yaml": fmt.Sprintf(`
datasets:
  airline: {path: %[1]q, kind: agent, fields: {input: $.info.task.instruction}}
arms:
  gpt-4o:
    recorded: {path: %[1]q, fields: {input: $.info.task.instruction, messages: traj, repeat: trial}}
criteria:
  solved: {question: "Did the agent do what the customer needed, within the policy?", judge: {recorded: {field: reward}}}
`, testenv.Data(t, "tau-airline/gpt-4o-airline.json"))})
	s.assay("eval")
	tour(s, "tau")
}

func TestTourOfObservedConversations(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	testenv.Program(t, "python3")
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS(filepath.Join(testenv.Root(t), "examples", "wallet"))))
	s := serve(t, dir, web.Options{Actor: "ada"})
	s.assay("eval", "--sample", "20")
	tour(s, "wallet")
	holds(t, s.get("/runs/good/cases/1?tag=turns:adaptive"), "adaptive choice", "Chosen after seeing", "judge-only", "visible to the participant")
	holds(t, s.get("/runs/unobserved/cases/1"), "lacks evidence", "Not captured")
}
