//go:build unix

package history

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/assay-eval/assay/internal/cli"
	"github.com/assay-eval/assay/internal/dev/testenv"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"assay": func() { os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) },
	})
}

func TestHistories(t *testing.T) {
	count := 50
	if text := os.Getenv("ASSAY_TEST_HISTORIES"); text != "" {
		count = testenv.Must(strconv.Atoi(text))
	}
	playEach(t, count, false)
}

func TestHistoriesOnWorkers(t *testing.T) {
	testenv.Postgres(t)
	playEach(t, 4, true)
}

func playEach(t *testing.T, count int, onWorkers bool) {
	for seed := range uint64(count) {
		t.Run(fmt.Sprintf("seed=%d", seed), func(t *testing.T) {
			t.Parallel()
			play(t, seed, onWorkers)
		})
	}
}

// play makes a history, and compares its last eval with that of an empty store.
func play(t *testing.T, seed uint64, onWorkers bool) {
	random := rand.New(rand.NewPCG(seed, 0))
	p := newProject(random, armsOf(seed))
	p.slowService = seed%10 == 6 // few, as they wait
	p.reusesCalls = seed%20 == 5
	p.interpreters = findInterpreters(t, p.arms)
	warm := newCheckout(t, &p, onWorkers)
	for range 3 + random.IntN(5) {
		for range random.IntN(3) {
			t.Log("edit:", p.edit(random))
		}
		warm.live(randomEpisode(random, warm))
	}
	got := warm.finish()

	want := warm.emptyCopy().finish()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("the last eval differs (-empty store +warm store):\n%s", diff)
	}
}

// armsOf gives fewer histories to the languages, whose processes are slow to start.
func armsOf(seed uint64) []string {
	return [][]string{
		{modelArm}, {httpArm}, {pythonArm}, {modelArm, httpArm}, {modelArm},
		{javascriptArm}, {httpArm}, {modelArm, httpArm}, {modelArm, pythonArm}, {modelArm},
	}[seed%10]
}

func findInterpreters(t *testing.T, arms []string) map[string]string {
	paths := map[string]string{}
	for _, arm := range arms {
		switch arm {
		case pythonArm:
			// The program on PATH may be a version manager's slow wrapper.
			path, err := exec.Command(testenv.Program(t, "python3"), "-c", "import sys; print(sys.executable)").Output()
			testenv.Check(t, err)
			paths[arm] = strings.TrimSpace(string(path))
		case javascriptArm:
			paths[arm] = testenv.Program(t, "node")
		}
	}
	return paths
}

// episode is one eval, and what befalls it.
type episode struct {
	name    string
	flags   []string
	trouble trouble
	// before changes the project for this eval alone, and returns how to take that back.
	before func() (undo func())
	// killed is set if calls in flight may be lost.
	killed bool
	// unsound is set if what this eval stores need not be reused.
	unsound bool
	// paysAgain is set if the user asked for stored results to be made again.
	paysAgain bool
}

func randomEpisode(random *rand.Rand, c *checkout) episode {
	first := 1 + random.IntN(8)
	switch random.IntN(14) {
	case 0, 1, 2, 3:
		t := trouble{first: first, outage: pick(random, outages), calls: pick(random, []int{1, 3, 8})}
		return episode{name: fmt.Sprintf("%s for %d calls from call %d", t.outage, t.calls, first), trouble: t}
	case 4, 5:
		limit := pick(random, []string{"0.001", "0.005", "0.01", "0.02", "1"})
		return episode{name: "a cap of $" + limit, flags: []string{"--max-cost-usd", limit}}
	case 6:
		return episode{name: fmt.Sprint("an interrupt at call ", first), trouble: trouble{first: first, then: func() { c.signal(syscall.SIGINT) }}}
	case 7:
		return episode{name: fmt.Sprint("a kill at call ", first), killed: true, trouble: trouble{first: first, then: func() { c.signal(syscall.SIGKILL) }}}
	case 8:
		return episode{name: "a tight timeout", trouble: trouble{first: 1, outage: stall, calls: 1000}, before: while(&c.project.tightTimeout)}
	case 9:
		return episode{name: "a dataset on which everything fails", before: while(&c.project.brokenDataset)}
	case 10:
		edit := func() {
			c.project.helper, c.project.code, c.project.prompt = 1-c.project.helper, random.IntN(2), random.IntN(2)
			c.project.tone = random.IntN(2)
			c.write()
		}
		return episode{name: fmt.Sprint("an edit at call ", first), unsound: true, trouble: trouble{first: first, then: edit}}
	case 11:
		flags := pick(random, [][]string{{"--fresh"}, {"--redo", "failed"}, {"--redo", "unknown"}})
		return episode{name: strings.Join(flags, " "), flags: flags, paysAgain: true}
	case 12:
		return episode{name: "a sample", flags: []string{"--sample", "2"}}
	default:
		return episode{name: "no trouble"}
	}
}

// while sets a switch for one eval.
func while(on *bool) func() (undo func()) {
	return func() func() {
		*on = true
		return func() { *on = false }
	}
}
