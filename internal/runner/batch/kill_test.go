package batch_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/dev/billing"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/notice"
)

const victimVariable = "ASSAY_TEST_BATCH_PROJECT"

// TestMain makes the test binary evaluate a project, as the process that is killed.
func TestMain(m *testing.M) {
	dir := os.Getenv(victimVariable)
	if dir == "" {
		os.Exit(m.Run())
	}
	if _, err := app.New(app.Options{Dir: dir}).Evaluate(context.Background(), inBatch); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
}

// moment is when a process is killed: at the first request that matches.
type moment struct {
	matches func(*http.Request) bool
	// served lets the request take effect first. Answered also lets the process hear of it, and work on a little.
	served, answered bool
}

func moments() (all []moment) {
	for _, matches := range []func(*http.Request) bool{
		func(r *http.Request) bool { return r.Method == http.MethodPost },
		isCreate,
		func(r *http.Request) bool {
			return strings.HasSuffix(r.URL.Path, "/content") || strings.HasSuffix(r.URL.Path, "/results")
		},
		func(r *http.Request) bool { return r.Method == http.MethodDelete },
	} {
		all = append(all, moment{matches, false, false}, moment{matches, true, false}, moment{matches, true, true})
	}
	return all
}

// killAt evaluates in a process of its own, and reports whether that was killed before it ended.
func (f *fixture) killAt(at moment, delay time.Duration) (killed bool) {
	var output bytes.Buffer
	victim := exec.CommandContext(f.t.Context(), os.Args[0])
	victim.Env, victim.Stderr = append(os.Environ(), victimVariable+"="+f.dir), &output
	started, dead := make(chan struct{}), make(chan struct{})
	var once sync.Once
	kill := func() { _ = victim.Process.Kill() } // it may have ended
	f.interceptWith(func(w http.ResponseWriter, r *http.Request) {
		<-started
		chosen := false
		if at.matches(r) {
			once.Do(func() { chosen = true })
		}
		switch {
		case !chosen:
			f.server.ServeHTTP(w, r)
		case at.answered:
			f.server.ServeHTTP(w, r)
			time.AfterFunc(delay, kill)
		default:
			r.Body = io.NopCloser(bytes.NewReader(testenv.Must(io.ReadAll(r.Body))))
			if at.served {
				f.server.ServeHTTP(httptest.NewRecorder(), r)
			}
			kill()
			<-dead
		}
	})
	defer f.intercept.Store(nil)
	testenv.Check(f.t, victim.Start())
	close(started)
	err := victim.Wait()
	close(dead)
	// A server may take a moment to free the locks of a process that died.
	if output.Len() > 0 && !strings.Contains(output.String(), "is locked") {
		f.t.Fatalf("the evaluation failed: %s", &output)
	}
	return err != nil && output.Len() == 0
}

// The dataset grows before each kill, so that there is always something to send.
func (f *fixture) surviveKills(kills int) {
	random, all := rand.New(rand.NewPCG(21, 3)), moments()
	size := 0
	for attempt := 0; kills > 0; attempt++ {
		size += 3
		f.writeCases(size)
		if f.killAt(all[attempt%len(all)], time.Duration(random.IntN(8000))*time.Microsecond) {
			kills--
		}
	}
	report, err := f.try(f.t.Context(), inBatch)
	for notice.CodeOf(err) == notice.Locked {
		report, err = f.try(f.t.Context(), inBatch)
	}
	testenv.Check(f.t, err)
	if run := report.Runs[0]; !run.Complete || run.Traces != size || f.direct.Load() > 0 {
		f.t.Errorf("%d of %d cases were run, with %d direct calls", run.Traces, size, f.direct.Load())
	}
	f.wantSubmitted(size * callsPerCase)
	f.wantSettled(size * callsPerCase)
}

func TestTwentyKillsSubmitNothingTwiceAndLoseNothing(t *testing.T) {
	eachProvider(t, func(t *testing.T, rule billing.Rule) { newFixture(t, rule, judged).surviveKills(20) })
}

func TestKillsOnPostgres(t *testing.T) {
	t.Parallel()
	url, name := testenv.Postgres(t)
	newFixture(t, billing.Anthropic, fmt.Sprintf("name: %s\ndatabase: %q\n%s", name, url, judged)).surviveKills(len(moments()))
}
