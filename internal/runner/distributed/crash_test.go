package distributed_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/store"
)

// TestCrashes kills one of three workers and the database in mid-run. With
// ASSAY_TEST_FULL=1 it has 20,000 cases and the default time to take over.
func TestCrashes(t *testing.T) {
	t.Parallel()
	const concurrency = 16
	cases, flags := 1500, []string{"--concurrency", fmt.Sprint(concurrency), "--takeover", "3s"}
	if os.Getenv("ASSAY_TEST_FULL") != "" {
		cases, flags = 20000, flags[:2]
	}
	random := rand.New(rand.NewPCG(11, 56))
	killAt, crashAt := cases/10+random.IntN(cases/10), cases/4+random.IntN(cases/4)

	model := newProvider(t, taking(40*time.Millisecond))
	c := newCheckout(t, model.config(""), cases)
	var crash func()
	c.url, crash = testenv.OwnPostgres(t)
	victim := c.worker(flags...)
	survivor := c.worker(flags...)
	c.worker(flags...)

	// The cap pays for four fifths of the cases, at a cent each.
	allowed := cases * 4 / 5
	eval := c.start("eval", "--distributed", "--max-cost-usd", fmt.Sprint(allowed/100))
	victim.await("joined a batch")
	model.reach(t, killAt)
	victim.kill()
	killed := time.Now()
	model.reach(t, crashAt)
	crash()
	eval.exits(2).await("the spending cap is reached")
	survivor.await("Lost the connection")
	// Only the dead worker's last grant may go unused.
	model.wantCalls(t, allowed-concurrency-33, allowed)
	t.Logf("%d of %d calls under the cap; the batch ended %s after the kill", model.calls(), allowed, time.Since(killed).Round(time.Second))

	if got := c.run(0, "eval", "--distributed", "--json").report(); got != (runReport{cases, true}) {
		t.Errorf("the run is %+v", got)
	}
	// Only the dead worker's calls in flight are lost.
	model.wantCalls(t, cases, cases+concurrency)
	t.Logf("%d calls for %d cases", model.calls(), cases)

	s, err := store.Open(t.Context(), store.Location{URL: c.url, Project: c.project})
	c.check(err)
	defer s.Close()
	runs, err := s.Runs(t.Context())
	c.check(err)
	if spent := runs[0].Spent; len(runs) != 1 || int(spent.Calls) != cases || spent.Cost != evidence.Dollars(float64(cases)/100) {
		t.Errorf("%d runs, which spent %+v", len(runs), spent)
	}
	// Had a committed call been repeated, the stored reply would not be the last.
	for row, err := range s.Query(t.Context(), `SELECT t.body FROM executions e JOIN trace_texts t ON t.trace = e.trace`) {
		var trace evidence.Trace
		c.check(err)
		c.check(row.Scan(store.ScanJSON(&trace)))
		if prompt, turn, _ := strings.Cut(trace.Output(), " "); turn != fmt.Sprint(model.sent[prompt]) {
			t.Errorf("%s was sent %d times, and reply %s is stored", prompt, model.sent[prompt], turn)
		}
	}
}

func TestOneProcessOutwaitsACrashOfTheDatabase(t *testing.T) {
	t.Parallel()
	model := newProvider(t, taking(20*time.Millisecond))
	c := newCheckout(t, model.config(""), 1000)
	var crash func()
	c.url, crash = testenv.OwnPostgres(t)
	eval := c.start("eval", "--concurrency", "8")
	model.reach(t, 100)
	crash()
	eval.exits(0).await("Lost the connection")
	model.wantCalls(t, 1000, 1000)
}

func TestADeadWorkersUnitsAreTakenOver(t *testing.T) {
	t.Parallel()
	dead := make(chan struct{})
	model := newProvider(t, func(int) int { <-dead; return 0 })
	c := newCheckout(t, model.config(""), 10)
	victim := c.worker("--concurrency", "4", "--takeover", "2s")
	c.run(0, "eval", "--distributed", "--detach")
	model.reach(t, 4)
	victim.kill()
	close(dead)
	c.worker().await("took back the tasks of a silent worker")
	c.run(0, "eval", "--attach")
	model.wantCalls(t, 14, 14)
}

func TestATaskLostOnItsWayIsGivenBack(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, newProvider(t, nil).config(""), 1)
	c.run(0, "eval", "--distributed", "--detach")
	// By refusing the batch, this worker stands for one that has left it.
	c.clone("contains: q1", "contains: q2").worker("--takeover", "2s").await("refused a batch")
	s, err := store.Open(t.Context(), store.Location{URL: c.url, Project: c.project})
	c.check(err)
	defer s.Close()
	c.check(s.Write(func(tx *store.Tx) error {
		return tx.Exec(`UPDATE river_job SET state = 'running', attempted_at = now(), attempted_by = ARRAY(SELECT id FROM live_workers)`)
	}))
	c.run(0, "eval", "--cancel")
}
