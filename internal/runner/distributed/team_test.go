package distributed_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/assay-eval/assay/internal/cli"
	"github.com/assay-eval/assay/internal/dev/testenv"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"assay": func() { os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) },
	})
}

// checkout is a project's folder on one of a team's machines.
type checkout struct {
	testing.TB
	dir, url, project string
	env               []string
}

// newCheckout writes a project with the given number of cases, "q0" and on.
func newCheckout(tb testing.TB, config string, cases int) *checkout {
	url, project := testenv.Postgres(tb)
	c := &checkout{TB: tb, dir: tb.TempDir(), url: url, project: project}
	c.write("cases.jsonl", testenv.Lines(cases, `{"input": "q%d"}`))
	c.write("assay.yaml", "datasets: {cases: {path: cases.jsonl}}\n"+config)
	return c
}

// clone returns another machine's checkout, with a text in assay.yaml replaced.
func (c *checkout) clone(old, replacement string) *checkout {
	other := &checkout{TB: c.TB, dir: c.TempDir(), url: c.url, project: c.project}
	config, err := os.ReadFile(filepath.Join(c.dir, "assay.yaml"))
	c.check(err)
	other.write("assay.yaml", strings.Replace(string(config), old, replacement, 1))
	return other
}

func (c *checkout) check(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c *checkout) write(name, content string) {
	testenv.WriteFile(c.TB, c.dir, name, content)
}

// process is a running command. It is killed when the test ends.
type process struct {
	*exec.Cmd
	checkout *checkout
	stdout   bytes.Buffer
	log      string
}

func (c *checkout) start(args ...string) *process {
	p := &process{Cmd: exec.Command("assay", args...), checkout: c, log: filepath.Join(c.TempDir(), "stderr")}
	log, err := os.Create(p.log)
	c.check(err)
	defer log.Close()
	p.Dir, p.Stdout, p.Stderr = c.dir, &p.stdout, log
	p.Env = append(append(os.Environ(), "ASSAY_DATABASE_URL="+c.url, "ASSAY_PROJECT="+c.project), c.env...)
	c.check(p.Start())
	c.Cleanup(func() {
		p.kill()
		if c.Failed() {
			c.Logf("%s:\n%s", args, p.stderr())
		}
	})
	return p
}

func (c *checkout) worker(args ...string) *process {
	p := c.start(append([]string{"worker"}, args...)...)
	p.await("worker started")
	return p
}

// run runs a command that must end with the given exit code.
func (c *checkout) run(code int, args ...string) *process {
	c.Helper()
	return c.start(args...).exits(code)
}

func (p *process) exits(code int) *process {
	p.checkout.Helper()
	hung := time.AfterFunc(2*time.Minute, func() { _ = p.Process.Kill() })
	defer hung.Stop()
	if err := p.Wait(); p.ProcessState.ExitCode() != code {
		p.checkout.Fatalf("%s: %v, want exit code %d\n%s", p.Args, err, code, &p.stdout)
	}
	return p
}

func (p *process) kill() { _, _ = p.Process.Kill(), p.Wait() }

func (p *process) stderr() string {
	text, _ := os.ReadFile(p.log)
	return string(text)
}

// await waits for a text on stderr.
func (p *process) await(text string) {
	p.checkout.Helper()
	until(p.checkout, "stderr has "+text, func() bool { return strings.Contains(p.stderr(), text) })
}

func until(tb testing.TB, what string, holds func() bool) {
	tb.Helper()
	for began := time.Now(); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Since(began) > 2*time.Minute {
			tb.Fatal("gave up waiting until " + what)
		}
	}
}

type runReport struct {
	Traces   int  `json:"traces"`
	Complete bool `json:"complete"`
}

// report returns the first run of what the command printed as JSON.
func (p *process) report() runReport {
	var report struct {
		Runs []runReport `json:"runs"`
	}
	p.checkout.check(json.Unmarshal(p.stdout.Bytes(), &report))
	return report.Runs[0]
}
