package assay_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/store"
)

// thinker is an Anthropic server whose replies to prompts with "hard" need many tokens.
type thinker struct {
	url   string
	calls atomic.Int64
}

func newThinker(t *testing.T, needs int) *thinker {
	k := &thinker{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		k.calls.Add(1)
		body := testenv.Must(io.ReadAll(r.Body))
		var sent struct {
			Limit int `json:"max_tokens"`
		}
		if err := json.Unmarshal(body, &sent); err != nil {
			t.Error(err)
		}
		text, stop, tokens := "ok", "end_turn", 5
		if strings.Contains(string(body), "PASS") {
			text = `{"reason": "fine", "verdict": "PASS"}`
		}
		if strings.Contains(string(body), "hard") {
			tokens = needs
		}
		if tokens > sent.Limit {
			text, stop, tokens = "", "max_tokens", sent.Limit
		}
		fmt.Fprintf(w, `{"content": [{"type": "text", "text": %q}], "stop_reason": %q, "usage": {"input_tokens": 9, "output_tokens": %d}}`, text, stop, tokens)
	}))
	t.Cleanup(server.Close)
	k.url = server.URL
	return k
}

func (k *thinker) project(rest string) string {
	return "datasets: {qa: {path: cases.jsonl}}\nmodels: {m: {provider: anthropic, model: m, base_url: '" + k.url + "'}}\n" + rest
}

func easyAndHard(easy, hard int) string {
	return testenv.Lines(easy, `{"input": "easy %d"}`) + testenv.Lines(hard, `{"input": "hard %d"}`)
}

// alter changes the project's store behind assay's back.
func (w workbench) alter(statements ...string) {
	s := testenv.Must(store.OpenSQLite(w.t.Context(), w.dir))
	defer s.Close()
	for _, statement := range statements {
		if err := s.Write(func(tx *store.Tx) error { return tx.Exec(statement) }); err != nil {
			w.t.Fatal(err)
		}
	}
}

func TestCutsAtTheUsersLimitAreCounted(t *testing.T) {
	w, k := newWorkbench(t, 0, answerAndJudge), newThinker(t, 6000)
	w.write("cases.jsonl", easyAndHard(3, 2))
	w.configure(k.project("arms: {a: {model: m, params: {max_tokens: 100}}}\ncriteria: {c: {question: Right?, judge: {model: m, params: {max_tokens: 100}}}}"))
	for _, when := range []string{"cold", "warm"} {
		run := w.evaluate(assay.Options{})
		if judged := run.Criteria[0]; run.Truncated != 2 || judged.Truncated != 2 || judged.Verdicts.Unknown != 2 {
			t.Errorf("%s: %d traces and %d verdicts were cut, want 2 of each", when, run.Truncated, judged.Truncated)
		}
	}
}

func TestPayingForRepliesThatAreThrownAwayStops(t *testing.T) {
	for name, config := range map[string]string{
		"arm":   "arms: {a: {model: m}}",
		"judge": "arms: {a: {adapter: silent}}\ncriteria: {c: {question: Right?, judge: {model: m}}}",
	} {
		t.Run(name, func(t *testing.T) {
			w, k := newWorkbench(t, 0, answerAndJudge), newThinker(t, 20000)
			w.write("cases.jsonl", easyAndHard(0, 200))
			w.configure(k.project(config))
			if w.refuses(assay.Options{Concurrency: 1}, "thrown away"); k.calls.Load() != 24 {
				t.Errorf("paid for %d replies, want 24", k.calls.Load())
			}
		})
	}
}

func TestWhatTheOldDefaultLimitCutIsDoneAgain(t *testing.T) {
	w, k := newWorkbench(t, 0, answerAndJudge), newThinker(t, 6000)
	w.write("cases.jsonl", easyAndHard(3, 2))
	w.configure(k.project("arms: {a: {model: m}}\ncriteria: {c: {question: Right?, judge: {model: m}}}"))
	w.evaluate(assay.Options{})
	w.alter(fmt.Sprintf(`UPDATE executions SET facts = %d, output_tokens = MIN(output_tokens, 4096)`, evidence.FactUnstated), `DELETE FROM results`,
		`UPDATE verdicts SET body = CAST('{"outcome":"UNKNOWN","reason":"the judge''s reply was truncated at its output limit, which reasoning counts `+
			`towards: raise max_tokens or max_completion_tokens in its params"}' AS BLOB) WHERE id = 1`)
	for _, want := range []int64{3, 0} {
		k.calls.Store(0)
		if run := w.evaluate(assay.Options{}); k.calls.Load() != want || run.Criteria[0].Verdicts.Pass != 5 {
			t.Errorf("%d calls and %+v, want %d calls and 5 passes", k.calls.Load(), run.Criteria[0].Verdicts, want)
		}
	}
}

// hangs makes the stalling targets wait for their timeout.
var hangs atomic.Bool

func stall(ctx context.Context, input string) (string, error) {
	if hangs.Load() && strings.Contains(input, "hard") {
		<-ctx.Done()
	}
	return "ok", ctx.Err()
}

func init() { assay.RegisterFunc("stalling", stall) }

func TestATimeoutIsReusedUntilItIsRaised(t *testing.T) {
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer, _ := stall(r.Context(), string(testenv.Must(io.ReadAll(r.Body))))
		fmt.Fprint(w, answer)
	}))
	defer service.Close()
	w := newWorkbench(t, 0, answerAndJudge)
	w.write("cases.jsonl", easyAndHard(2, 1))
	for _, target := range []string{"adapter: stalling", "http: {url: '" + service.URL + "'}"} {
		hangs.Store(true)
		for _, step := range []struct {
			timeout          string
			reused, failures int
		}{{"500ms", 0, 1}, {"500ms", 3, 1}, {"400ms", 3, 1}, {"1m", 2, 0}, {"2m", 3, 0}} {
			w.configure("datasets: {qa: {path: cases.jsonl}}\narms: {a: {" + target + ", version: '1', timeout: " + step.timeout + "}}")
			if run := w.evaluate(assay.Options{}); run.Reused != step.reused || run.ApplicationFailures != step.failures {
				t.Errorf("%s with %+v: %d reused and %d failed", target, step, run.Reused, run.ApplicationFailures)
			}
			hangs.Store(false)
		}
	}
}

func TestTriesThatTimedOutAreTheRunsAndNotTheTraces(t *testing.T) {
	var tries atomic.Int64
	release := make(chan struct{})
	w := newWorkbench(t, 1, func(testenv.ModelCall) (int, string) {
		if tries.Add(1) == 1 {
			<-release
		}
		return http.StatusOK, "ok"
	})
	defer close(release)
	w.configure(strings.Replace(payingProject, "price", "timeout: 1s, price", 1) + "arms: {a: {model: m}}")
	run := w.evaluate(assay.Options{})
	if cost := run.Metric("cost"); run.Usage.Calls != 2 || run.Usage.Unmetered != 1 || cost == nil || cost.Missing != 0 {
		t.Errorf("the run used %+v, and its trace cost %+v", run.Usage, cost)
	}
}
