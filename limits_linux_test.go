package assay_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/assay-eval/assay"
)

// These tests change the whole process, so none of them is parallel.

func writeEchoProject(t *testing.T, dir string, cases int) {
	t.Helper()
	var rows strings.Builder
	for i := range cases {
		fmt.Fprintf(&rows, "{\"input\": \"question %d\"}\n", i)
	}
	const config = "datasets: {d: {path: cases.jsonl}}\nmodels: {m: {provider: fake}}\narms: {a: {model: m}}\ncriteria: {c: {judge: {contains: question}}}"
	err := errors.Join(
		os.WriteFile(filepath.Join(dir, "cases.jsonl"), []byte(rows.String()), 0o600),
		os.WriteFile(filepath.Join(dir, "assay.yaml"), []byte(config), 0o600))
	if err != nil {
		t.Fatal(err)
	}
}

func evaluateIn(t *testing.T, dir string) (assay.Report, error) {
	t.Helper()
	p, err := assay.Open(t.Context(), dir)
	if err != nil {
		return assay.Report{}, err
	}
	report, err := p.Evaluate(t.Context(), assay.Options{})
	return report, errors.Join(err, p.Close())
}

func TestAFullDiskLosesNothing(t *testing.T) {
	// The limit applies to every file of a process, and go test has this one write a log.
	if os.Getenv("IN_OWN_PROCESS") == "" {
		again := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		again.Env = append(os.Environ(), "IN_OWN_PROCESS=1")
		if output, err := again.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return
	}
	const cases = 600
	dir := t.TempDir()
	writeEchoProject(t, dir, cases)
	var usual syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual); err != nil {
		t.Fatal(err)
	}
	// The disk fills while the store is made, while the cases are read, and during the run.
	for _, room := range []uint64{64 << 10, 700 << 10, 1500 << 10} {
		if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: room, Max: usual.Max}); err != nil {
			t.Fatal(err)
		}
		_, err := evaluateIn(t, dir)
		if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual); err != nil {
			t.Fatal(err)
		}
		if err == nil || !strings.Contains(err.Error(), "the disk is full") {
			t.Fatalf("with %d bytes: %v", room, err)
		}
	}
	report, err := evaluateIn(t, dir)
	if err != nil || report.Runs[0].Criteria[0].Verdicts.Pass != cases {
		t.Fatalf("with room again: %+v, %v", report, err)
	}
}

func TestAReadOnlyFolderCanBeReported(t *testing.T) {
	dir := t.TempDir()
	writeEchoProject(t, dir, 20)
	if _, err := evaluateIn(t, dir); err != nil {
		t.Fatal(err)
	}
	permit := func(mode fs.FileMode) {
		err := filepath.WalkDir(filepath.Dir(dir), func(path string, _ fs.DirEntry, _ error) error { return os.Chmod(path, mode) })
		if err != nil {
			t.Fatal(err)
		}
	}
	permit(0o555)
	defer permit(0o700)
	if os.Geteuid() == 0 {
		const nobody = 65534
		if err := syscall.Seteuid(nobody); err != nil {
			t.Skipf("root may write anywhere, and cannot become another user: %v", err)
		}
		defer func() { _ = syscall.Seteuid(0) }()
	}
	p, err := assay.Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = p.Close() }()
	if report, err := p.Report(t.Context()); err != nil || report.Runs[0].Traces != 20 {
		t.Errorf("the report is %+v, %v", report, err)
	}
	if _, err := p.Evaluate(t.Context(), assay.Options{Fresh: true}); err == nil || !strings.Contains(err.Error(), "cannot be written") {
		t.Errorf("evaluating gave %v", err)
	}
}
