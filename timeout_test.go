package assay_test

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/assay-eval/assay"
)

const lowTimeout = 300 * time.Millisecond

// hardCaseTakes is how long the adapter named slow works on a hard case. Zero is for ever.
var hardCaseTakes atomic.Int64

func init() {
	assay.RegisterFunc("slow", func(ctx context.Context, input string) (string, error) {
		if !strings.Contains(input, "hard") {
			return "ok", nil
		}
		var done <-chan time.Time
		if takes := hardCaseTakes.Load(); takes > 0 {
			done = time.After(time.Duration(takes))
		}
		select {
		case <-done:
			return "ok", nil
		case <-ctx.Done():
			return "", ctx.Err()
		}
	})
}

func TestASuccessIsServedOnlyWithinTheTimeout(t *testing.T) {
	w := newWorkbench(t, 0, answerAndJudge)
	w.write("cases.jsonl", easyAndHard(2, 1))
	for _, step := range []struct {
		version                  string
		timeout, takes           time.Duration
		reused, failures, redone int
	}{
		{"1", time.Minute, 2 * lowTimeout, 0, 0, 0},
		{"1", lowTimeout, 0, 2, 1, 0},
		{"1", lowTimeout, 0, 3, 1, 0},
		{"1", time.Minute, 0, 3, 0, 0}, // the first success comes back
		{"2", lowTimeout, 0, 0, 1, 0},
		{"2", time.Minute, 1, 2, 0, 1}, // it passes by luck, and not by the higher timeout
	} {
		hardCaseTakes.Store(int64(step.takes))
		w.configure("datasets: {qa: {path: cases.jsonl}}\narms: {a: {adapter: slow, version: '" + step.version + "', timeout: " + step.timeout.String() + "}}")
		run := w.evaluate(assay.Options{})
		if run.Reused != step.reused || run.ApplicationFailures != step.failures || run.Redone.Executions != step.redone {
			t.Errorf("%+v: %d reused, %d failed and %d redone", step, run.Reused, run.ApplicationFailures, run.Redone.Executions)
		}
	}
}
