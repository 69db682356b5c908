// Package testenv finds what a test needs from outside the repository, and
// skips the test with a reason when it is missing.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Root returns the repository's top folder.
func Root(tb testing.TB) string {
	tb.Helper()
	dir, err := os.Getwd()
	if err != nil {
		tb.Fatal(err)
	}
	for {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			tb.Fatal("no go.mod above the working directory")
		}
		dir = parent
	}
}

// Data returns the path of a public data set's file. The data sets are not
// part of the repository: they are read from $ASSAY_TEST_DATA, or else from
// ../shared/data. If the variable is "none", the test skips even under CI.
func Data(tb testing.TB, name string) string {
	tb.Helper()
	dir := os.Getenv("ASSAY_TEST_DATA")
	if dir == "none" {
		tb.Skip("ASSAY_TEST_DATA is none")
	}
	if dir == "" {
		dir = filepath.Join(Root(tb), "..", "shared", "data")
	}
	path := filepath.Join(dir, filepath.FromSlash(name))
	if _, err := os.Stat(path); err != nil {
		Missing(tb, "public data "+name+" is not present; set ASSAY_TEST_DATA to its folder")
	}
	return path
}

// Program returns the path of a program on PATH. Windows is taken to have no
// sh: that of Git spells paths otherwise than the programs that it starts.
func Program(tb testing.TB, name string) string {
	tb.Helper()
	if name == "sh" {
		Unix(tb, "a POSIX shell")
	}
	path, err := exec.LookPath(name)
	if err == nil && runtime.GOOS == "windows" && name == "python3" {
		// Without Python, that name is a stub which offers to install it.
		err = exec.CommandContext(tb.Context(), path, "--version").Run()
	}
	if err != nil {
		Missing(tb, name+" is not on PATH")
	}
	return path
}

// Unix skips the test on Windows, which lacks what it needs.
func Unix(tb testing.TB, needs string) {
	tb.Helper()
	if runtime.GOOS == "windows" {
		tb.Skip("Windows does not have " + needs)
	}
}

// Long skips the test under -short, which CI uses with the race detector. It is for a
// simulation or a walk through pages, which would take minutes there and add no concurrency.
func Long(tb testing.TB) {
	tb.Helper()
	if testing.Short() {
		tb.Skip("it is long")
	}
}

// Missing skips the test, or fails it when $ASSAY_TEST_REQUIRE is set, so that
// CI cannot pass by skipping.
func Missing(tb testing.TB, reason string) {
	tb.Helper()
	if os.Getenv("ASSAY_TEST_REQUIRE") != "" {
		tb.Fatal(reason)
	}
	tb.Skip(reason)
}
