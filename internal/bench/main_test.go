package main

import (
	"strings"
	"testing"
)

func TestEveryBenchmarkRuns(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds the command")
	}
	var out, log strings.Builder
	if err := run([]string{"-sizes", "100", "-shrink", "1000"}, &out, &log); err != nil {
		t.Fatalf("%v\n%s", err, &log)
	}
	rows := append([]string{"bare Go client", "Start-up", "library report v1"}, pagePaths...)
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
