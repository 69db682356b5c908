package web_test

import (
	"context"
	"net/http"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/dev/testenv"
)

// startStuckRun evaluates the shop with a third arm, and then starts a second run of that
// arm which sticks at 18 of 20 cases: one is never answered, and one never judged.
func startStuckRun(t *testing.T) (s *site, interrupt func()) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	models := testenv.NewModelServer(t, func(call testenv.ModelCall) (int, string) {
		sticksAt := map[string]string{"echo": "slow Where is parcel 7?", "grader": "slow Where is parcel 3?"}
		switch {
		case strings.Contains(call.Prompt, sticksAt[call.Model]):
			<-ctx.Done()
			return http.StatusServiceUnavailable, "overloaded"
		case call.Model == "echo":
			return http.StatusOK, call.Prompt
		case strings.Contains(call.Prompt, "fine "):
			return http.StatusOK, `{"reason": "It is right.", "verdict": "PASS"}`
		default:
			return http.StatusOK, `{"reason": "It is wrong.", "verdict": "FAIL"}`
		}
	})
	files := shopFiles(20)
	files["prompt.txt"] = "fine {{input}}"
	files["assay.yaml"] = strings.ReplaceAll(`
datasets: {orders: {path: cases.jsonl}}
models:
  echo: {provider: openai, model: echo, base_url: "URL"}
  grader: {provider: openai, model: grader, base_url: "URL"}
arms:
  stuck: {model: echo, prompt_file: prompt.txt}
  zebra-old: {recorded: {path: old.jsonl}}
  zebra-new: {recorded: {path: new.jsonl}}
criteria:
  correct: {question: Is the answer right?, judge: {model: grader}}
`, "URL", models.URL)
	s = newSite(t, files)
	s.assay("eval")
	testenv.WriteFiles(t, s.dir, map[string]string{"prompt.txt": "slow {{input}}"})

	ended := make(chan struct{})
	go func() {
		defer close(ended)
		evaluator := app.New(app.Options{Dir: s.dir})
		if _, err := evaluator.Evaluate(ctx, app.EvaluateRequest{Arms: []string{"stuck"}}); err == nil {
			t.Error("the run was not cut short")
		}
		if err := evaluator.Close(); err != nil {
			t.Error(err)
		}
	}()
	interrupt = func() {
		cancel()
		<-ended
	}
	t.Cleanup(interrupt)
	return s, interrupt
}

func TestPartialRunIsMarkedEverywhere(t *testing.T) {
	t.Parallel()
	s, interrupt := startStuckRun(t)
	const progress = "18 of 20 cases finished, and 1 run but not judged"
	b := newBrowser(s)
	b.open("/")
	b.see("is still going: " + progress)
	holds(t, b.text(".progress"), "running", "18 of 20 finished")
	holds(t, s.assay("runs"), "running, 18 of 20 finished")
	b.shoot("partial-live")

	interrupt()
	b.see("was interrupted: " + progress)
	lacks(t, b.text("main"), "running", "still going")
	holds(t, b.text("main"), "stuck~1 is highest", "last finished run", "assay eval --arm stuck --resume")
	holds(t, strings.Join(strings.Fields(s.assay(strings.Fields(b.text(".remark .command"))[1:]...)), " "), b.text(".lead"))
	_, reported, _ := runAssay(s.dir, "report")
	holds(t, strings.Join(strings.Fields(reported), " "), "zebra-new is highest", "stuck is not ranked until its run is finished")
	holds(t, s.assay("runs"), "interrupted, 18 of 20 finished")
	b.shoot("partial-home")
	for _, path := range []string{
		"/runs/stuck", "/runs/stuck/cases", "/runs/stuck/cases/1", "/runs/zebra-old/cases?with=stuck", "/arms/stuck",
		"/compare?a=zebra-old&b=stuck", "/leaderboard", "/judges",
	} {
		holds(t, s.get(path), "of stuck was interrupted: "+progress)
	}
	lacks(t, s.get("/runs/zebra-old"), "interrupted")
	holds(t, s.get("/judges"), "labels draw --arm zebra-")
	lacks(t, s.get("/judges"), "labels draw --arm stuck")
	lacks(t, s.get("/runs/stuck"), "Label a blind sample")
	lacks(t, s.get("/compare?a=zebra-old&b=stuck"), "Label pairs")

	b.open("/runs")
	holds(t, b.text(".progress"), "interrupted", "18 of 20 finished")
	holds(t, b.eval("document.querySelector('.meter').lastChild.getAttribute('width')"), "90.00%")
	b.open("/compare?a=zebra-old&b=stuck")
	holds(t, b.text(".differences"), "none yet")
	lacks(t, b.text("main"), "WORSE", "BETTER", "UNKNOWN", "Need about")
	b.shoot("partial-compare")

	const unranked = "No ranking yet: the run of stuck is incomplete."
	b.open("/leaderboard")
	holds(t, b.text(".lead"), unranked)
	lacks(t, b.text("main"), "zebra-new", "leads")
	b.shoot("partial-leaderboard")
	b.follow("Rank the finished arms")
	holds(t, b.text(".lead"), "zebra-new leads")
	for _, command := range []string{"leaderboard", "family-test", "rank-stability"} {
		_, printed, _ := runAssay(s.dir, command)
		holds(t, printed, unranked, " leaderboard zebra-old zebra-new")
		lacks(t, printed, "leads", "settled")
	}

	testenv.WriteFiles(t, s.dir, map[string]string{"data/goals/parcels.yaml": shopGoal, "data/contracts/ship.yaml": shopContract})
	s.assay("round-open", "--keep", "stuck", "--keep", "zebra-new")
	b.open("/goals/parcels")
	holds(t, b.text(".lead"), "That leaves out stuck, for want of a finished run")
	holds(t, strings.Join(strings.Fields(s.assay("goals")), " "), b.text(".lead"))
}
