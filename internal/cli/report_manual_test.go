package cli_test

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/assay-eval/assay/internal/cli"
	"github.com/assay-eval/assay/internal/testenv"
)

// TestReportsManual runs the examples of docs/reports.md on the project of report.txtar.
func TestReportsManual(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	assay := func(command string) string {
		t.Helper()
		var stdout, stderr bytes.Buffer
		if code := cli.Main(strings.Fields(command)[1:], nil, &stdout, &stderr); code != 0 {
			t.Fatalf("%s exits %d: %s", command, code, &stderr)
		}
		return stdout.String()
	}
	manual, err := os.ReadFile(filepath.Join(testenv.Root(t), "docs", "reports.md"))
	check(err)
	project, err := txtar.ParseFile("testdata/script/report.txtar")
	check(err)
	t.Chdir(t.TempDir())
	t.Setenv("COLUMNS", "80")
	check(txtar.Write(project, "."))

	runName := regexp.MustCompile(`(?m)^(  v\d +)r\w{7}`)
	report := assay("assay eval")
	for _, block := range regexp.MustCompile("(?s)```(\\w+)\n(.*?)```").FindAllStringSubmatch(string(manual), -1) {
		switch language, text := block[1], block[2]; language {
		case "text":
			if diff := cmp.Diff(runName.ReplaceAllString(text, "$1"), runName.ReplaceAllString(report, "$1")); diff != "" {
				t.Errorf("the manual's report is out of date:\n%s", diff)
			}
		case "sh":
			for line := range strings.Lines(text) {
				command, _, _ := strings.Cut(line, "#")
				assay(command)
			}
		case "yaml":
			check(os.WriteFile("assay.yaml", []byte(text), 0o600))
			if again := assay("assay eval"); !strings.Contains(again, "80.0% (65–91)  60.0% (43–76)") {
				t.Errorf("the export gives other rates than v1 did:\n%s", again)
			}
		}
	}
}
