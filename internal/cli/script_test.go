package cli_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/theory/jsonpath"

	"github.com/assay-eval/assay/internal/cli"
	"github.com/assay-eval/assay/internal/dev/testenv"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"assay": func() { os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) },
	})
}

// TestScript runs the scripts in testdata/script against the real command.
// Set ASSAY_UPDATE=1 to rewrite the files that they compare output with.
func TestScript(t *testing.T) {
	params := scriptParams(t)
	params.UpdateScripts = os.Getenv("ASSAY_UPDATE") != ""
	testscript.Run(t, params)
}

// scriptParams sets the condition [sqlite], for lines that depend on the
// store's file: the scripts also run on PostgreSQL.
func scriptParams(t *testing.T) testscript.Params {
	root := testenv.Root(t)
	return testscript.Params{
		Dir:       "testdata/script",
		Condition: storeIs("sqlite"),
		Setup: func(env *testscript.Env) error {
			env.Setenv("REPO", root)
			env.Values[testKey{}] = env.T()
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits":   exits,
			"json":    jsonIs,
			"capture": capture,
			"need":    need,
			"data":    data,
			"fill":    fill,
			"expand":  expand,
		},
	}
}

// exits CODE COMMAND... runs a command and checks its exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	got := 0
	err = ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if got != want {
		ts.Fatalf("exit code %d, want %d", got, want)
	}
}

// json PATH WANT checks what a JSONPath selects in stdout. Several values are
// joined by commas, and a fraction is rounded to as many places as WANT has.
func jsonIs(ts *testscript.TestScript, negated bool, args []string) {
	want := args[1]
	_, places, _ := strings.Cut(strings.Split(want, ",")[0], ".")
	if got := selectJSON(ts, args[0], len(places)); (got == want) == negated {
		ts.Fatalf("%s is %s; compared with %s", args[0], got, want)
	}
}

// capture NAME PATH sets a variable to what a JSONPath selects in stdout.
func capture(ts *testscript.TestScript, _ bool, args []string) {
	ts.Setenv(args[0], selectJSON(ts, args[1], 0))
}

func selectJSON(ts *testscript.TestScript, query string, places int) string {
	var document any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &document))
	path, err := jsonpath.Parse(query)
	ts.Check(err)
	var values []string
	for _, node := range path.Select(document) {
		switch node := node.(type) {
		case string:
			values = append(values, node)
		case float64:
			if places == 0 {
				places = -1
			}
			values = append(values, strconv.FormatFloat(node, 'f', places, 64))
		default:
			encoded, err := json.Marshal(node, json.Deterministic(true))
			ts.Check(err)
			values = append(values, string(encoded))
		}
	}
	return strings.Join(values, ",")
}

// need PROGRAM skips the script unless the program is on PATH.
func need(ts *testscript.TestScript, _ bool, args []string) {
	testenv.Program(ts.Value(testKey{}).(testing.TB), args[0])
}

// data NAME copies a file of public data into the script's folder, or skips.
func data(ts *testscript.TestScript, _ bool, args []string) {
	content, err := os.ReadFile(testenv.Data(ts.Value(testKey{}).(testing.TB), args[0]))
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(filepath.Base(args[0])), content, 0o600))
}

// testKey finds the script's own test among its values.
type testKey struct{}
