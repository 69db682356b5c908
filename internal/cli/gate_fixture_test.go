package cli_test

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/internal/dev/testenv"
)

// checkout is a project folder in which a test runs the built command.
type checkout struct {
	testing.TB
	dir string
	env []string
}

func newCheckout(t testing.TB, files map[string]string) checkout {
	c := checkout{TB: t, dir: t.TempDir()}
	for name, content := range files {
		c.write(name, content)
	}
	return c
}

func (c checkout) must(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c checkout) write(name, content string) {
	c.Helper()
	testenv.WriteFile(c.TB, c.dir, name, content)
}

func (c checkout) read(name string) string {
	c.Helper()
	content, err := os.ReadFile(filepath.Join(c.dir, name))
	c.must(err)
	return string(content)
}

func (c checkout) edit(name, old, with string) {
	c.Helper()
	if !strings.Contains(c.read(name), old) {
		c.Fatalf("%s does not hold %q", name, old)
	}
	c.write(name, strings.ReplaceAll(c.read(name), old, with))
}

// run runs a command line, checks its exit code, and returns its standard
// output, or its standard error if it could not evaluate.
func (c checkout) run(code int, line string, more ...string) string {
	c.Helper()
	args := append(strings.Fields(line), more...)
	var stdout, stderr bytes.Buffer
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = c.dir, append(os.Environ(), c.env...), &stdout, &stderr
	if _, exited := errors.AsType[*exec.ExitError](cmd.Run()); cmd.ProcessState == nil && !exited || cmd.ProcessState.ExitCode() != code {
		c.Fatalf("%s: %v, want exit code %d\n%s%s", line, cmd.ProcessState, code, &stdout, &stderr)
	}
	if code == 2 {
		return stderr.String()
	}
	return stdout.String()
}

func (c checkout) says(code int, line, want string) {
	c.Helper()
	if got := c.run(code, line); !strings.Contains(got, want) {
		c.Fatalf("%s does not say %q:\n%s", line, want, got)
	}
}

func (c checkout) decode(code int, line string, into any) {
	c.Helper()
	c.must(json.Unmarshal([]byte(c.run(code, line+" --json")), into))
}

// label draws a sheet and answers it: an output passes if it holds "right".
func (c checkout) label(labeller, draw string) {
	c.Helper()
	rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(c.run(0, "assay labels draw "+draw), "\ufeff"))).ReadAll()
	c.must(err)
	token, output := slices.Index(rows[0], "token"), slices.Index(rows[0], "output")
	sheet := "token,label\n"
	for _, row := range rows[1:] {
		sheet += fmt.Sprintf("%s,%t\n", row[token], strings.Contains(row[output], "right"))
	}
	path := filepath.Join(c.TempDir(), "sheet.csv")
	c.must(os.WriteFile(path, []byte(sheet), 0o600))
	c.run(0, "assay labels read --source rule --labeller "+labeller, path)
}

func linesOf(n int, line func(i int) string) string {
	var all strings.Builder
	for i := range n {
		all.WriteString(line(i) + "\n")
	}
	return all.String()
}

// contractOf makes a contract of the evaluation "cases" from the keys that differ
// between its requirements, which are named r0, r1 and so on.
func contractOf(requirements ...string) string {
	digest := "sha256:" + strings.Repeat("1", 64)
	return fmt.Sprintf("contract_id: c\nproduct: %s\nbehavior: %[1]s\nevaluation: cases\nrequirements:\n", digest) +
		linesOf(len(requirements), func(i int) string {
			return fmt.Sprintf("  - {id: r%d, statement: It holds., level: outcome, category: correctness, %s}", i, requirements[i])
		})
}
