package main

import (
	"errors"
	"fmt"
	"os/exec"
	"time"
)

const (
	concurrency = 64
	prompt      = "Answer briefly: "
	rubric      = "Does the answer address the question?"
)

// A tool makes one target call and one judge call for each line of cases.jsonl.
type tool struct {
	name string
	// files are its project, but for the cases.
	files   func(baseURL string) map[string]string
	command func(dir, baseURL string) *exec.Cmd
}

func (b *bench) tools() []tool {
	tools := []tool{
		{"assay", liveProject, func(dir, _ string) *exec.Cmd { return b.command(dir, "assay eval") }},
		{"bare Go client", func(string) map[string]string { return nil }, func(dir, baseURL string) *exec.Cmd {
			return b.command(dir, fmt.Sprint("bare ", baseURL, " ", concurrency))
		}},
	}
	if b.peers {
		tools = append(tools, promptfoo(), inspect())
	}
	return tools
}

func mockModels(baseURL string) string {
	return fmt.Sprintf(`models:
  app: {provider: openai, model: app, base_url: %[1]q, price: {input: 1, output: 2}}
  grader: {provider: openai, model: grader, base_url: %[1]q, price: {input: 1, output: 2}}
  reviewer: {provider: openai, model: reviewer, base_url: %[1]q, price: {input: 1, output: 2}}
`, baseURL)
}

func liveProject(baseURL string) map[string]string {
	return map[string]string{"assay.yaml": mockModels(baseURL) + fmt.Sprintf(`datasets: {cases: {path: cases.jsonl}}
arms: {v1: {model: app, prompt: "%s{{input}}"}}
criteria: {correct: {question: %q, judge: {model: grader}}}
run: {concurrency: %d}`, prompt, rubric, concurrency)}
}

// A trial is one tool's run.
type trial struct {
	usage
	dir string
	// disk is the bytes that it left behind.
	disk int64
}

func (b *bench) try(t tool, m *mock, cases int) (result trial, err error) {
	result.dir, err = b.projectWith(t.files(m.baseURL()), cases, func(w writer, i int) row { return row{ID: fmt.Sprint("q", i), Input: w.question(i, 100).Input} })
	if err != nil {
		return result, err
	}
	before, err := bytesUnder(result.dir)
	if err != nil {
		return result, err
	}
	result.usage, err = measure(t.command(result.dir, m.baseURL()))
	after, walked := bytesUnder(result.dir)
	result.disk = after - before
	return result, errors.Join(err, walked, m.expect(cases))
}

// race runs every tool on one mock, prints them side by side, and returns their
// trials in order, or nil if one failed.
func (b *bench) race(heading string, m *mock, cases int) (trials []trial) {
	if !b.only.MatchString(heading) {
		return nil
	}
	results := table{{"Tool", "Wall s", "CPU s", "CPU ms a case", "Peak MiB", "Disk KB a case"}}
	for _, t := range b.tools() {
		result, err := b.try(t, m, cases)
		if b.failed(t.name, err) {
			return nil
		}
		fmt.Fprintln(b.log, t.name, result.usage)
		trials = append(trials, result)
		results.add(t.name, seconds(result.wall), seconds(result.cpu), figure(millisecondsEach(result.cpu, cases)),
			figure(result.mib), figure(float64(result.disk)/1e3/float64(cases)))
	}
	results.print(b.out, heading)
	return trials
}

// calls times the main path: a target call and a judge call for each case.
func (b *bench) calls() {
	targets, m := newTargets(), newMock(0)
	defer m.Close()
	cases := b.scaled(10_000)
	if trials := b.race(count(cases)+" cases, no delay", m, cases); trials != nil {
		own := trials[0]
		targets.atMost("CPU a case", millisecondsEach(own.cpu, cases), 0.35, "ms", own.usage)
		targets.atMost("Memory", own.mib, 80, "MiB", own.usage)
		targets.atMost("Disk a case", float64(own.disk)/1e3/float64(cases), 2.5, "KB", own.usage)
		if b.peers {
			one, other := trials[2], trials[3]
			targets.atLeast("Less CPU than the faster peer", float64(min(one.cpu, other.cpu))/float64(own.cpu), 30, "times", own.usage)
			targets.atLeast("Less memory than the leaner peer", min(one.mib, other.mib)/own.mib, 5, "times", own.usage)
		}
		if u, err := b.median(own.dir, "assay eval"); !b.failed("cached rerun", errors.Join(err, m.expect(0))) {
			targets.within("A cached rerun of "+count(cases)+" cases", 500*time.Millisecond, u)
		}
	}
	m.delay, cases = 200*time.Millisecond/time.Duration(b.shrink), b.scaled(1000)
	if trials := b.race(fmt.Sprintf("%s cases, %s a call", count(cases), m.delay), m, cases); trials != nil {
		targets.atMost("Slower than the bare client, with the delay", 100*(float64(trials[0].wall)/float64(trials[1].wall)-1), 5, "%", trials[0].usage)
	}
	targets.print(b.out, "Targets for the main path")
}
