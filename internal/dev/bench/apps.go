package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"
)

// apps times applications that use the openai SDK: in a bare loop, under assay with
// and without shared, and under Inspect. It needs Linux.
func (b *bench) apps() {
	m, cases := newMock(500*time.Millisecond), b.scaled(1000)
	defer m.Close()
	targets := table{{"What", "Target", "Measured", "Met", "Wall s / CPU s / summed MiB"}}
	for _, app := range []application{asyncApplication, plainApplication, nodeApplication} {
		heading := fmt.Sprintf("%s: %s cases, %s a call, %d at a time", app.name, count(cases), m.delay, concurrency)
		interpreter, err := b.interpreterOf(app)
		if err != nil {
			fmt.Fprintf(b.out, "%s was not run: %v.\n\n", app.name, err)
			continue
		}
		results := table{{"Run by", "Wall s", "CPU s", "Summed MiB", "Processes"}}
		took := map[string]usage{}
		for _, way := range b.waysToRun(app, interpreter) {
			name := app.name + ", " + way.name
			if !b.only.MatchString(name) {
				continue
			}
			u, err := b.tryApplication(app, way, m, cases)
			if b.failed(name, err) {
				continue
			}
			fmt.Fprintln(b.log, name, u.usage)
			took[way.name] = u.usage
			results.add(way.name, seconds(u.wall), seconds(u.cpu), figure(u.mib), count(u.processes))
		}
		results.print(b.out, heading)
		if app.name == asyncApplication.name {
			addApplicationTargets(&targets, took)
		}
	}
	targets.print(b.out, "Targets for the async application")
}

const (
	bareLoop      = "a bare loop"
	assayShared   = "assay, shared"
	assayUnshared = "assay, unshared"
	// unforkedCPU is what 1,000 cases of the async application took when each process did its own imports.
	unforkedCPU = 81 * time.Second
)

func addApplicationTargets(t *table, took map[string]usage) {
	bare, ran := took[bareLoop]
	if !ran {
		return
	}
	if u, ran := took[assayShared]; ran {
		t.atMost("Shared: the bare loop's time", float64(u.wall)/float64(bare.wall), 1.15, "times", u)
		t.atMost("Shared: the bare loop's CPU", float64(u.cpu)/float64(bare.cpu), 1.6, "times", u)
		t.atMost("Shared: the bare loop's memory", u.mib/bare.mib, 3, "times", u)
		for name, peer := range took {
			if strings.HasPrefix(name, "Inspect") {
				t.atMost("Shared: Inspect's time", float64(u.wall)/float64(peer.wall), 0.5, "times", u)
			}
		}
	}
	if u, ran := took[assayUnshared]; ran {
		t.atMost("Unshared: the bare loop's time", float64(u.wall)/float64(bare.wall), 2, "times", u)
		t.atMost("Unshared: CPU", u.cpu.Seconds(), unforkedCPU.Seconds()/3, "s", u)
	}
}

// interpreterOf returns the program that runs an application, if that has the SDK.
func (b *bench) interpreterOf(app application) (string, error) {
	if runtime.GOOS != "linux" {
		return "", errors.New("the memory of descendants is measured on Linux only")
	}
	if app.name == nodeApplication.name {
		if _, err := os.Stat(filepath.Join(b.nodeModules, "openai")); err != nil {
			return "", errors.New("-node-modules must name a node_modules folder that has openai")
		}
		return exec.LookPath("node")
	}
	program, err := exec.Command("python3", "-c", "import openai, sys; print(sys.executable, end='')").Output()
	if err != nil {
		return "", errors.New("python3 cannot import openai")
	}
	return string(program), nil
}

// wayToRun is a command line, with the assay.yaml that it needs, if any.
type wayToRun struct {
	name    string
	project string
	line    []string
}

func (b *bench) waysToRun(app application, interpreter string) []wayToRun {
	underAssay := func(name string, shared bool) wayToRun {
		return wayToRun{name, fmt.Sprintf(`datasets: {cases: {path: cases.jsonl}}
arms: {v1: {%s, interpreter: %q, shared: %t}}
criteria: {polite: {judge: {not: {icontains: sorry}}}}
run: {concurrency: %d}`, app.target, interpreter, shared, concurrency), []string{filepath.Join(b.bin, "assay"), "eval"}}
	}
	ways := []wayToRun{
		{name: bareLoop, line: []string{interpreter, app.loop, strconv.Itoa(concurrency)}},
		underAssay(assayShared, true),
		underAssay(assayUnshared, false),
	}
	if b.peers && app.files["task.py"] != "" {
		ways = append(ways, wayToRun{name: withVersion("Inspect", nil, "inspect"), line: []string{
			"inspect", "eval", "task.py", "--model", "mockllm/model", "--max-samples", strconv.Itoa(concurrency), "--display", "none",
		}})
	}
	return ways
}

func (b *bench) tryApplication(app application, way wayToRun, m *mock, cases int) (familyUsage, error) {
	files := maps.Clone(app.files)
	files["assay.yaml"] = way.project
	dir, err := b.projectWith(files, cases, func(w writer, i int) row { return row{ID: fmt.Sprint("q", i), Input: w.question(i, 100).Input} })
	if err == nil && app.name == nodeApplication.name {
		err = os.Symlink(b.nodeModules, filepath.Join(dir, "node_modules"))
	}
	if err != nil {
		return familyUsage{}, err
	}
	u, err := measureFamily(peerCommand(dir, []string{"OPENAI_BASE_URL=" + m.baseURL(), "OPENAI_API_KEY=none"}, way.line[0], way.line[1:]...))
	if calls := m.answers.Swap(0); err == nil && calls != int64(cases) {
		err = fmt.Errorf("the mock had %d calls, and should have had %d", calls, cases)
	}
	return u, err
}
