package distributed_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// conformance lists commands to run in testdata/conformance, in order. Each must
// exit and print alike on either store and under either runner.
var conformance = []struct {
	code    int
	command string
}{
	{0, "eval --sample 3 --arm terse --json"},
	{0, "run --arm polite --json"},
	{0, "judge --arm polite --json"},
	{0, "eval --repeats 2 --json"},
	{0, "eval --repeats 2 --json"},
	{0, "report --json"},
	{0, "show polite --failed --json"},
	{0, "gate contract.yaml --arm terse --bundle --out accept.json --json"},
	{1, "gate contract.yaml --arm polite --bundle --out reject.json --json"},
}

// written lists files that those commands write, which must agree byte for byte.
var written = []string{"accept.json", "reject.json"}

// varying matches what differs between any two evaluations: names and times.
var varying = regexp.MustCompile(`\br[a-z2-7]{7}\b|\d{4}-\d\d-\d\dT[\d:.]+Z|"latency_ms": [\d.e-]+|` +
	`(?s)\n {10}"(metric|name)": "latency.*?\n {8}}|\n {12}"metric": "latency.*?\n {10}}`)

func conformanceCheckout(t *testing.T) *checkout {
	c := newCheckout(t, "", 0)
	c.dir = filepath.Join(t.TempDir(), "project")
	c.check(os.CopyFS(c.dir, os.DirFS("testdata/conformance")))
	return c
}

func (c *checkout) transcript(runnerFlags ...string) (outputs []string) {
	for _, step := range conformance {
		args := strings.Fields(step.command)
		if slices.Contains([]string{"eval", "run", "judge"}, args[0]) {
			args = append(args, runnerFlags...)
		}
		outputs = append(outputs, step.command+"\n"+varying.ReplaceAllString(c.run(step.code, args...).stdout.String(), "*"))
	}
	for _, name := range written {
		content, err := os.ReadFile(filepath.Join(c.dir, name))
		c.check(err)
		outputs = append(outputs, string(content))
	}
	return outputs
}

func TestStoresAndRunnersAgree(t *testing.T) {
	t.Parallel()
	local, shared, distributed := conformanceCheckout(t), conformanceCheckout(t), conformanceCheckout(t)
	local.url = ""
	want := local.transcript()
	if diff := cmp.Diff(want, shared.transcript()); diff != "" {
		t.Errorf("PostgreSQL differs from SQLite:\n%s", diff)
	}
	distributed.worker()
	distributed.worker()
	if diff := cmp.Diff(want, distributed.transcript("--distributed")); diff != "" {
		t.Errorf("workers differ from one process:\n%s", diff)
	}
}

// readings are commands whose every byte a copy of the store must keep.
var readings = []string{"runs --json", "report --json", "show polite --json"}

func TestACopyReadsTheSame(t *testing.T) {
	t.Parallel()
	shared := conformanceCheckout(t)
	local := *shared
	local.url = ""
	local.run(0, "eval")
	read := func(c *checkout) (outputs []string) {
		for _, command := range readings {
			outputs = append(outputs, c.run(0, strings.Fields(command)...).stdout.String())
		}
		return outputs
	}
	want := read(&local)

	shared.run(0, "store", "copy", "--to", "postgres")
	if diff := cmp.Diff(want, read(shared)); diff != "" {
		t.Errorf("on PostgreSQL:\n%s", diff)
	}
	shared.run(2, "store", "copy", "--to", "sqlite").await("already holds evidence")
	shared.check(os.RemoveAll(filepath.Join(shared.dir, ".assay")))
	shared.run(0, "store", "copy", "--to", "sqlite")
	if diff := cmp.Diff(want, read(&local)); diff != "" {
		t.Errorf("back in SQLite:\n%s", diff)
	}
}
