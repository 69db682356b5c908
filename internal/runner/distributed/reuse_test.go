package distributed_test

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/dev/testenv"
)

func TestWorkersCountLoadedFiles(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "python3")
	c := newCheckout(t, "arms: {v1: {python: 'app.py:answer', sources: [app.py]}}\ncriteria: {ok: {judge: {contains: good}}}\n", 6)
	other := c.clone("", "")
	for _, checkout := range []*checkout{c, other} {
		checkout.write("app.py", "def answer(q):\n    import helper\n    return helper.TEXT\n")
	}
	worker := c.worker()
	for _, step := range [][2]string{{"good", "in 100"}, {"bad", "in 0"}, {"good", "in 100"}} {
		c.write("helper.py", "TEXT = '"+step[0]+"'")
		if out := c.run(0, "eval", "--distributed").stdout.String(); !strings.Contains(out, `passes "ok" `+step[1]) {
			t.Fatalf("with a %s helper:\n%s", step[0], out)
		}
	}

	worker.kill()
	other.write("helper.py", "TEXT = 'of another branch'")
	other.worker()
	c.run(2, "eval", "--distributed", "--repeats", "2").await("helper.py differs")
}

func TestWorkersRedoOnRequest(t *testing.T) {
	t.Parallel()
	models := testenv.NewModelServer(t, func(call testenv.ModelCall) (int, string) {
		if strings.Contains(call.Prompt, "q1") {
			return http.StatusOK, "garbled"
		}
		return http.StatusOK, "Verdict: PASS"
	})
	testenv.Program(t, "python3")
	c := newCheckout(t, `
models: {m: {provider: openai, model: m, base_url: "`+models.URL+`"}}
arms: {v1: {python: 'app.py:answer', version: one}}
criteria: {ok: {question: Is it right?, judge: {model: m}}}
`, 4)
	c.write("app.py", "import os\ndef answer(q):\n    assert q != 'q2' or os.path.exists('mended')\n    return q\n")
	c.worker()
	c.run(0, "eval", "--distributed")
	c.write("mended", "")
	for _, step := range []struct {
		flags []string
		calls int
		said  bool
	}{{[]string{"--redo", "failed,unknown"}, 5, true}, {nil, 5, true}, {[]string{"--fresh"}, 9, false}} {
		out := c.run(0, append([]string{"eval", "--distributed", "--json"}, step.flags...)...).stdout.String()
		if models.Calls("m") != step.calls || strings.Contains(out, "--redo failed") != step.said || strings.Contains(out, "--redo unknown") != step.said {
			t.Fatalf("with %q, after %d calls of the judge:\n%s", step.flags, models.Calls("m"), out)
		}
	}
}

func TestWorkersAskTogetherOnce(t *testing.T) {
	t.Parallel()
	models := testenv.NewModelServer(t, func(testenv.ModelCall) (int, string) {
		return http.StatusOK, `{"question": 1, "verdict": "FAIL"} {"question": 2, "verdict": "PASS"}`
	})
	c := newCheckout(t, `
models: {echo: {provider: fake}, m: {provider: openai, model: m, base_url: "`+models.URL+`"}}
arms: {v1: {model: echo, prompt: "{{input}}"}}
judges: {joint: {model: m, together: true}}
criteria: {right: {question: Is it right?, judge: joint}, kind: {question: Is it kind?, judge: joint}}
`, 8)
	c.worker()
	c.worker()
	out := c.run(0, "eval", "--distributed", "--repeats", "3").stdout.String()
	if models.Calls("m") != 8 || !regexp.MustCompile(`right +100% .*\n +kind +0.0% `).MatchString(out) {
		t.Errorf("after %d calls of the judge:\n%s", models.Calls("m"), out)
	}
}
