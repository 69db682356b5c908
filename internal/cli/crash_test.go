//go:build unix

package cli_test

import (
	"bytes"
	"database/sql"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/stats"
)

const (
	crashCases       = 400
	crashConcurrency = 4
)

// crashRig is a project on a server that can signal the command at a chosen call.
type crashRig struct {
	t      *testing.T
	dir    string
	server *testenv.ModelServer
	// fuse counts down the calls until due is told. That call then waits for signalled.
	fuse           atomic.Int64
	due, signalled chan struct{}
}

func newCrashRig(t *testing.T) *crashRig {
	rig := &crashRig{t: t, due: make(chan struct{}, 1), signalled: make(chan struct{}, 1)}
	rig.server = testenv.NewModelServer(t, func(call testenv.ModelCall) (int, string) {
		if rig.fuse.Add(-1) == 0 {
			rig.due <- struct{}{}
			<-rig.signalled
		}
		switch {
		case call.Model == "app":
			return http.StatusOK, call.Prompt + "!"
		case strings.Contains(call.Prompt, "3?!"):
			return http.StatusOK, "Verdict: FAIL"
		default:
			return http.StatusOK, "Verdict: PASS"
		}
	})
	rig.dir = testenv.WriteFiles(t, t.TempDir(), map[string]string{
		"cases.jsonl": testenv.Lines(crashCases, `{"input": "question %d?"}`),
		"assay.yaml": strings.ReplaceAll(`
datasets: {qa: {path: cases.jsonl}}
models:
  app: {provider: openai, model: app, base_url: URL, price: {input: 1, output: 2}}
  grader: {provider: openai, model: grader, base_url: URL, price: {input: 1, output: 2}}
arms: {v1: {model: app, prompt: "{{input}}"}}
criteria: {correct: {question: "Right?", judge: {model: grader}}}
run: {concurrency: 4}`, "URL", rig.server.URL),
	})
	return rig
}

func (r *crashRig) command() *exec.Cmd {
	cmd := exec.Command("assay", "-C", r.dir, "eval", "--json")
	cmd.Env = append(os.Environ(), "ASSAY_DATABASE_URL=")
	return cmd
}

// signalAfter starts eval, signals it after some calls, and returns its stderr.
func (r *crashRig) signalAfter(calls int64, signal os.Signal) string {
	var stderr bytes.Buffer
	cmd := r.command()
	cmd.Stderr = &stderr
	r.fuse.Store(calls)
	if err := cmd.Start(); err != nil {
		r.t.Fatal(err)
	}
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	select {
	case err := <-ended:
		r.t.Fatalf("eval ended before its signal: %v\n%s", err, &stderr)
	case <-r.due:
	}
	if err := cmd.Process.Signal(signal); err != nil {
		r.t.Fatal(err)
	}
	r.signalled <- struct{}{}
	if err := <-ended; err == nil {
		r.t.Fatal("a signalled eval exited 0")
	}
	return stderr.String()
}

// outcome is the part of a report that does not depend on timing.
type outcome struct {
	Runs []struct {
		Traces   int     `json:"traces"`
		Errors   int     `json:"errors"`
		Complete bool    `json:"complete"`
		SpentUSD float64 `json:"spent_usd"`
		Criteria []struct {
			Judged stats.Estimate `json:"judged"`
		} `json:"criteria"`
	} `json:"runs"`
}

func (r *crashRig) finish() (result outcome) {
	stdout, err := r.command().Output()
	if err == nil {
		err = json.Unmarshal(stdout, &result)
	}
	if err != nil {
		r.t.Fatal(err)
	}
	return result
}

func (r *crashRig) calls() int { return r.server.Calls("app") + r.server.Calls("grader") }

// committed counts the paid results on disk.
func (r *crashRig) committed() (n int) {
	db, err := sql.Open("sqlite", filepath.Join(r.dir, ".assay", "assay.db"))
	if err == nil {
		defer db.Close()
		err = db.QueryRow(`SELECT (SELECT COUNT(*) FROM executions) + (SELECT COUNT(*) FROM verdicts)`).Scan(&n)
	}
	if err != nil {
		r.t.Fatal(err)
	}
	return n
}

func TestKillingEvalLosesOnlyTheCallsInFlight(t *testing.T) {
	t.Parallel()
	want := newCrashRig(t).finish()

	rig, random := newCrashRig(t), rand.New(rand.NewPCG(7, 7))
	for kills := 1; kills <= 20; kills++ {
		rig.signalAfter(1+random.Int64N(25), os.Kill)
		if lost := rig.calls() - rig.committed(); lost > kills*crashConcurrency {
			t.Fatalf("%d paid calls are lost after %d kills", lost, kills)
		}
	}
	rig.server.AwaitHangUps()
	before, committed := rig.calls(), rig.committed()
	if diff := cmp.Diff(want, rig.finish()); diff != "" {
		t.Errorf("the report differs from an uninterrupted run's (-want +got):\n%s", diff)
	}
	if made := rig.calls() - before; made != 2*crashCases-committed {
		t.Errorf("the last eval made %d calls with %d of %d committed", made, committed, 2*crashCases)
	}
}

func TestInterruptingEvalRepeatsNoCall(t *testing.T) {
	t.Parallel()
	rig := newCrashRig(t)
	for range 3 {
		if stderr := rig.signalAfter(40, os.Interrupt); !strings.Contains(stderr, "To go on: assay -C ") {
			t.Fatalf("it does not say how to resume:\n%s", stderr)
		}
	}
	if run := rig.finish().Runs[0]; !run.Complete || rig.calls() != 2*crashCases {
		t.Errorf("complete: %v after %d calls, want %d", run.Complete, rig.calls(), 2*crashCases)
	}
}
