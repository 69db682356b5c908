//go:build unix

package history

import (
	"bytes"
	"cmp"
	"errors"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/store"
)

// checkout is a project's folder with its store, and what the provider has been paid for it.
type checkout struct {
	t         *testing.T
	dir       string
	project   *project
	provider  *provider
	onWorkers bool

	// paid counts the sound answers to each request, and lost those of them that a kill may have lost.
	paid, lost map[mark]int
	// excused holds the requests that may rightly be made any number of times.
	excused map[mark]bool
	// repeats is the most that an eval has asked for.
	repeats int

	mu sync.Mutex
	// command is the eval under way, and worker the process that makes its calls, if another does.
	command, worker *exec.Cmd
}

func newCheckout(t *testing.T, p *project, onWorkers bool) *checkout {
	c := &checkout{
		t: t, dir: t.TempDir(), project: p, onWorkers: onWorkers, provider: &provider{requests: map[mark]string{}},
		paid: map[mark]int{}, lost: map[mark]int{}, excused: map[mark]bool{},
	}
	server := httptest.NewServer(c.provider)
	t.Cleanup(server.Close)
	p.provider = server.URL
	if onWorkers {
		p.database, p.name = testenv.Postgres(t)
	}
	return c
}

// emptyCopy returns the same files with a new SQLite store.
func (c *checkout) emptyCopy() *checkout {
	p := *c.project
	p.database = ""
	return &checkout{
		t: c.t, dir: c.t.TempDir(), project: &p, provider: c.provider,
		paid: map[mark]int{}, lost: map[mark]int{}, excused: map[mark]bool{},
	}
}

// write saves the files that have changed, each in one step, as an editor does.
func (c *checkout) write() {
	for name, content := range c.project.files() {
		path := filepath.Join(c.dir, name)
		if old, _ := os.ReadFile(path); string(old) == content {
			continue
		}
		if err := errors.Join(os.WriteFile(path+".new", []byte(content), 0o600), os.Rename(path+".new", path)); err != nil {
			c.t.Error(err)
		}
	}
}

func (c *checkout) assay(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(c.t.Context(), "assay", append([]string{"-C", c.dir}, args...)...)
	cmd.Env = append(os.Environ(), "ASSAY_DATABASE_URL=", "ASSAY_PROJECT=")
	return cmd
}

// eval returns the report, and an error unless the exit code is 0.
func (c *checkout) eval(t trouble, flags ...string) ([]byte, error) {
	c.write()
	c.repeats = max(c.repeats, c.project.repeats)
	if c.onWorkers {
		flags = append(slices.Clone(flags), "--distributed")
		c.mu.Lock()
		c.startWorker()
		c.mu.Unlock()
		defer c.stopWorker()
	}
	var stdout, stderr bytes.Buffer
	cmd := c.assay(append([]string{"eval", "--json"}, flags...)...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	c.provider.begin(t)
	c.provider.slow.Store(c.project.slowService)
	c.provider.tooSlow.Store(c.project.loweredTimeout)
	c.mu.Lock()
	c.command = cmd
	err := cmd.Start()
	c.mu.Unlock()
	testenv.Check(c.t, err)
	if err = cmd.Wait(); err != nil {
		c.t.Logf("  %v: %s", err, strings.TrimSpace(stderr.String()))
	}
	return stdout.Bytes(), err
}

// startWorker needs c.mu.
func (c *checkout) startWorker() {
	c.worker = c.assay("worker", "--concurrency", "3", "--takeover", "3s")
	if err := c.worker.Start(); err != nil {
		c.t.Error(err)
	}
}

func (c *checkout) stopWorker() {
	c.mu.Lock()
	worker := c.worker
	c.mu.Unlock()
	_ = worker.Process.Signal(syscall.SIGTERM) // it may have ended
	_ = worker.Wait()                          // it may not yet have been listening for the signal
}

// signal reaches the eval under way, except that a kill takes its worker if it has one.
func (c *checkout) signal(s syscall.Signal) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.onWorkers || s != syscall.SIGKILL {
		_ = c.command.Process.Signal(s) // it may have ended
		return
	}
	_ = c.worker.Process.Kill()
	_ = c.worker.Wait() // it reports the kill
	c.startWorker()
}

// live plays an episode, whose eval may end in any way.
func (c *checkout) live(e episode) {
	c.t.Log("eval with", e.name)
	if e.before != nil {
		defer e.before()()
	}
	_, _ = c.eval(e.trouble, e.flags...)
	c.account(e)
}

// account fails the test if the last eval did not store a sound answer, or paid
// for one that it had.
func (c *checkout) account(e episode) {
	answered, stored := c.provider.end(), c.storedMarks()
	if e.paysAgain {
		for m := range c.paid {
			c.excused[m] = true
		}
	}
	for m, times := range answered {
		request := c.provider.request(m)
		// Each repeat of a case makes the same request, but equal answers are judged once.
		allowed := c.repeats
		if strings.HasPrefix(request, "grader") {
			allowed = 1
		}
		c.paid[m] += times
		switch {
		case e.unsound || e.paysAgain:
			c.excused[m] = true
		case e.killed && (!stored[m] || allowed > 1 || c.onWorkers):
			c.lost[m] += times
		case !stored[m]:
			c.t.Errorf("the answer to %q was paid for and not stored", request)
		}
		if !c.excused[m] && c.paid[m]-c.lost[m] > allowed {
			c.t.Errorf("%q has been paid for %d times, and is needed %d", request, c.paid[m], allowed)
		}
	}
}

// storedMarks returns the marks in the store's traces and verdicts.
func (c *checkout) storedMarks() map[mark]bool {
	ctx := c.t.Context()
	st, err := store.Open(ctx, store.Location{Dir: c.dir, URL: c.project.database, Project: c.project.name})
	testenv.Check(c.t, err)
	defer st.Close()
	bodies, err := store.Collect(st.Query(ctx, `SELECT body FROM trace_texts UNION ALL SELECT body FROM verdicts`), store.ScanOne[[]byte])
	testenv.Check(c.t, err)
	marks := map[mark]bool{}
	for _, found := range markPattern.FindAll(bytes.Join(bodies, nil), -1) {
		marks[mark(found)] = true
	}
	return marks
}

// outcome is what an eval says of the application, without times, names of runs or spending.
type outcome struct {
	Runs []struct {
		Arm      string         `json:"arm"`
		Cases    int            `json:"cases"`
		Traces   int            `json:"traces"`
		Errors   int            `json:"errors"`
		Complete bool           `json:"complete"`
		Statuses map[string]int `json:"statuses"`
		Criteria []struct {
			Criterion string         `json:"criterion"`
			Judged    jsontext.Value `json:"judged"`
			Verdicts  map[string]int `json:"verdicts"`
		} `json:"criteria"`
	} `json:"runs"`
	Rows []row
}

// row is one line of an export.
type row struct {
	Arm    string `json:"arm"`
	Input  string `json:"input"`
	Repeat int    `json:"repeat"`
	Split  string `json:"split"`
	Output string `json:"output"`
	Good   string `json:"good_verdict"`
	Reason string `json:"good_reason"`
	Exact  string `json:"exact_verdict"`
}

// finish runs an eval with no trouble, which must complete.
func (c *checkout) finish() (o outcome) {
	c.t.Log("last eval")
	report, err := c.eval(trouble{})
	testenv.Check(c.t, err)
	c.account(episode{})
	testenv.Check(c.t, json.Unmarshal(report, &o))

	export, err := c.assay("export", "--evaluation", "cases", "--format", "jsonl").Output()
	testenv.Check(c.t, err)
	lines := slices.Collect(bytes.Lines(export))
	o.Rows = make([]row, len(lines))
	for i, line := range lines {
		testenv.Check(c.t, json.Unmarshal(line, &o.Rows[i]))
	}
	slices.SortFunc(o.Rows, func(a, b row) int {
		return cmp.Or(cmp.Compare(a.Arm, b.Arm), cmp.Compare(a.Input, b.Input), cmp.Compare(a.Repeat, b.Repeat))
	})
	if want := len(c.project.arms) * len(c.project.references) * c.project.repeats; len(o.Rows) != want {
		c.t.Errorf("the export has %d rows, want %d", len(o.Rows), want)
	}
	return o
}
