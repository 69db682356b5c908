package cli_test

import (
	"bytes"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/cli"
	"github.com/assay-eval/assay/internal/testenv"
)

// runIn runs a command in a project, and fails the test unless it exits 0.
func runIn(tb testing.TB, dir string, args ...string) {
	tb.Helper()
	var stderr bytes.Buffer
	if code := cli.Main(append([]string{"-C", dir}, args...), nil, io.Discard, &stderr); code != 0 {
		tb.Fatalf("assay %s exited %d: %s", strings.Join(args, " "), code, &stderr)
	}
}

func TestAgentsPageRuns(t *testing.T) {
	testenv.Program(t, "python3")
	page, err := os.ReadFile("../../docs/agents.md")
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, file := range regexp.MustCompile("(?s)[Ii]n `([\\w.]+)`:\n\n```\\w+\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
		files[file[1]] = file[2]
	}
	dir := testenv.WriteFiles(t, t.TempDir(), files)
	commands := regexp.MustCompile(`(?m)^assay ((?:eval|review|replay).*)$`).FindAllStringSubmatch(string(page), -1)
	if len(files) != 3 || len(commands) != 5 {
		t.Fatalf("found %d files and %d commands", len(files), len(commands))
	}
	for _, command := range commands {
		runIn(t, dir, strings.Fields(command[1])...)
	}
}
