package main

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/dev/testenv"
)

func TestEveryBenchmarkRuns(t *testing.T) {
	testenv.Long(t)
	var out, log strings.Builder
	if err := run([]string{"-sizes", "100", "-shrink", "1000"}, &out, &log); err != nil {
		t.Fatalf("%v\n%s", err, &log)
	}
	rows := append([]string{"bare Go client", billedJobs[0].name, "Start-up", "library report v1"}, pagePaths...)
	for _, name := range rows {
		if !strings.Contains(strings.ReplaceAll(out.String(), "`", ""), "| "+name+" |") {
			t.Errorf("no row for %s in\n%s", name, &out)
		}
	}
}

func TestTheMockCountsMissingCalls(t *testing.T) {
	m := newMock(0)
	defer m.Close()
	if m.expect(0) != nil || m.expect(1) == nil {
		t.Error("a tool that made no call would pass")
	}
}

func TestEveryCommandIsTimed(t *testing.T) {
	// The first two need PostgreSQL, and the project has one suggestion, which is accepted.
	leftOut := []string{"worker", "store", "store copy", "failures dismiss"}
	reference, err := os.ReadFile("../../../docs/commands.md")
	if err != nil {
		t.Fatal(err)
	}
	commands := regexp.MustCompile("(?m)^#+ `?assay ([a-z -]+)").FindAllStringSubmatch(string(reference), -1)
	if len(commands) < 50 {
		t.Fatalf("the reference names only %d commands", len(commands))
	}
	for _, command := range commands {
		name := strings.TrimSpace(command[1])
		timed := func(s step) bool { return strings.HasPrefix(noise.ReplaceAllString(s.line, "")+" ", name+" ") }
		if !slices.Contains(leftOut, name) && !slices.ContainsFunc(steps, timed) {
			t.Errorf("no step times assay %s", name)
		}
	}
}
