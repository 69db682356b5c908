package distributed_test

import (
	"io"
	"net/http"
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/assay-eval/assay/internal/dev/testenv"
)

func TestWorkGoesOnWithNobodyAttached(t *testing.T) {
	t.Parallel()
	model := newProvider(t, nil)
	c := newCheckout(t, model.config("api_key_env: WORKERS_KEY"), 30)
	c.run(0, "eval", "--distributed", "--detach") // with no key here
	c.run(2, "eval").await("assay eval --attach")
	if listed := c.run(0, "runs").stdout.String(); !strings.Contains(listed, "queued") {
		t.Errorf("the runs are %s", listed)
	}

	remote := c.clone("", "")
	remote.env = []string{"WORKERS_KEY=sk-only-on-the-worker"}
	worker := remote.worker("--listen", "127.0.0.1:0")
	worker.await("left a batch")
	if got := c.run(0, "report", "--json").report(); got != (runReport{30, true}) {
		t.Errorf("the workers left %+v", got)
	}
	if got := c.run(0, "eval", "--attach", "--json").report(); got != (runReport{30, true}) {
		t.Errorf("attaching gives %+v", got)
	}
	c.run(0, "eval")
	model.wantCalls(t, 30, 30)

	address := regexp.MustCompile(`"address":"(.*?)"`).FindStringSubmatch(worker.stderr())[1]
	for path, want := range map[string]string{"/healthz": "ok\n", "/metrics": "\nassay_worker_rows_total 30\n"} {
		response, err := http.Get("http://" + address + path)
		c.check(err)
		body, _ := io.ReadAll(response.Body)
		response.Body.Close()
		if !strings.Contains(string(body), want) {
			t.Errorf("%s: %s", path, body)
		}
	}
}

func TestWorkersRefuseWhatTheyCannotMatch(t *testing.T) {
	t.Parallel()
	model := newProvider(t, nil)
	c := newCheckout(t, model.config(""), 10)
	c.clone("'{{input}}'", "'Be brief. {{input}}'").worker()
	c.clone("contains: q1", "contains: q2").worker()
	c.clone("model: m,", "model: m, api_key_env: NOT_SET_HERE,").worker()
	c.clone("arms:", "redact: {patterns: [q1]}\narms:").worker()
	eval := c.run(2, "eval", "--distributed")
	for _, want := range []string{"arm v1 differs", "metric ok differs", "NOT_SET_HERE", "redact: differs", "every worker (4) refused"} {
		eval.await(want)
	}
	model.wantCalls(t, 0, 0)

	c.worker()
	c.run(0, "eval", "--distributed")
	model.wantCalls(t, 10, 10)
}

func TestALongCallIsNotTakenOver(t *testing.T) {
	t.Parallel()
	model := newProvider(t, taking(7*time.Second))
	c := newCheckout(t, model.config(""), 1)
	c.worker("--takeover", "3s")
	c.worker("--takeover", "3s")
	eval := c.run(0, "eval", "--distributed")
	model.wantCalls(t, 1, 1)
	if strings.Contains(eval.stderr(), "Waiting") {
		t.Error("a busy worker was taken for none")
	}
}

func TestStoppingKeepsTheCallsInFlight(t *testing.T) {
	testenv.Unix(t, "signals")
	for name, stop := range map[string]func(c *checkout, eval *process, workers []*process){
		"Ctrl-C": func(c *checkout, eval *process, _ []*process) {
			c.check(eval.Process.Signal(os.Interrupt))
			eval.exits(2).await("To go on: assay eval --distributed")
		},
		"cancel": func(c *checkout, eval *process, _ []*process) {
			c.run(0, "eval", "--cancel")
			eval.exits(2)
		},
		"workers": func(c *checkout, eval *process, workers []*process) {
			for _, worker := range workers {
				c.check(worker.Process.Signal(syscall.SIGTERM))
				worker.exits(0)
			}
			eval.kill()
			c.run(0, "eval", "--cancel")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			stopped := make(chan struct{})
			model := newProvider(t, func(int) int {
				select {
				case <-stopped:
				case <-time.After(300 * time.Millisecond):
				}
				return 0
			})
			c := newCheckout(t, model.config(""), 700)
			workers := []*process{c.worker("--concurrency", "4"), c.worker("--concurrency", "4")}
			eval := c.start("eval", "--distributed")
			model.reach(t, 12)
			stop(c, eval, workers)
			model.wantCalls(t, 12, 350)
			close(stopped)
			c.run(0, "eval")
			model.wantCalls(t, 700, 700)
		})
	}
}

func TestOneWorkersFatalErrorStopsAll(t *testing.T) {
	t.Parallel()
	model := newProvider(t, func(call int) int {
		time.Sleep(200 * time.Millisecond)
		return map[int]int{10: http.StatusUnauthorized}[call]
	})
	c := newCheckout(t, model.config(""), 400)
	c.worker("--concurrency", "4")
	c.worker("--concurrency", "4")
	c.run(2, "eval", "--distributed").await("the key was refused")
	model.wantCalls(t, 10, 200)

	c.run(0, "forget", "--dataset", "cases", "--yes", "--reason", "the customer asked")
	if said := c.run(2, "eval", "--attach").stderr(); strings.Contains(said, "the key was refused") || !strings.Contains(said, "deleted on request") {
		t.Errorf("after forgetting, attaching says %s", said)
	}
}

func TestTheCapCoversAllWorkers(t *testing.T) {
	t.Parallel()
	model := newProvider(t, taking(50*time.Millisecond))
	c := newCheckout(t, model.config(""), 400)
	for range 3 {
		c.worker("--concurrency", "4")
	}
	c.run(2, "eval", "--distributed", "--max-cost-usd", "1.5").await("the spending cap is reached")
	model.wantCalls(t, 150, 150)
}

func TestARateLimitCoversAllWorkers(t *testing.T) {
	t.Parallel()
	model := newProvider(t, nil)
	c := newCheckout(t, model.config("requests_per_minute: 1200"), 61)
	for range 3 {
		c.worker("--concurrency", "4")
	}
	c.run(0, "eval", "--distributed")
	// The limit makes it 3 s, less any delay to the first call. Apart, they would take 1 s.
	if took := model.span(); took < 2500*time.Millisecond {
		t.Errorf("61 calls were made in %s", took)
	}
}

func TestWorkersPayOnceForWhatIsEqual(t *testing.T) {
	t.Parallel()
	app, judge := newProvider(t, taking(100*time.Millisecond)), newProvider(t, taking(time.Second))
	c := newCheckout(t, `
models: {app: `+app.model("")+`, grader: `+judge.model("")+`}
arms:
  v1: {model: app, prompt: '{{input}}'}
  twin: {model: app, prompt: '{{input}}'}
criteria: {ok: {question: "Is it right?", judge: {model: grader}}}
`, 3)
	for range 3 {
		c.worker("--concurrency", "2")
	}
	c.run(0, "eval", "--distributed")
	app.wantCalls(t, 3, 3)
	judge.wantCalls(t, 3, 3)
}

func TestABrokenSetUpIsNotScored(t *testing.T) {
	t.Parallel()
	broken := newProvider(t, func(int) int { return http.StatusInternalServerError })
	c := newCheckout(t, `
arms: {v1: {http: {url: "`+broken.url+`", body: {messages: [{content: "{{input}}"}]}}}}
criteria: {ok: {judge: {contains: q1}}}
`, 8)
	c.worker()
	eval := c.run(2, "eval", "--distributed", "--json")
	eval.await("its set-up is broken")
	if got := eval.report(); got != (runReport{}) {
		t.Errorf("the run is %+v", got)
	}
}

func TestOneWorkersBrokenSetUpIsNotScored(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "python3")
	c := newCheckout(t, "arms: {v1: {python: 'app.py:answer', version: '1'}}\ncriteria: {ok: {judge: {contains: q}}}\n", 400)
	c.write("app.py", "import os, time\ndef answer(q):\n    time.sleep(0.02)\n    return os.environ['GREETING'] + q\n")
	broken := c.worker("--concurrency", "2")
	c.env = []string{"GREETING=hello"}
	c.worker("--concurrency", "2")
	eval := c.run(2, "eval", "--distributed", "--json")
	eval.await("failures were not scored")
	if got := eval.report(); got.Traces == 0 || got.Complete {
		t.Errorf("the run is %+v", got)
	}

	broken.kill()
	if out := c.run(0, "eval", "--concurrency", "8").stdout.String(); !strings.Contains(out, `passes "ok" in 100`) {
		t.Errorf("with the worker gone:\n%s", out)
	}
}
