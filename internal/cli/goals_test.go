package cli_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/assay-eval/assay/internal/dev/testenv"
)

// TestGoals runs the scripts in testdata/goals.
func TestGoals(t *testing.T) { runGoals(t, scriptParams(t)) }

func TestGoalsOnPostgres(t *testing.T) {
	testenv.Postgres(t)
	runGoals(t, postgresParams(t))
}

func runGoals(t *testing.T, params testscript.Params) {
	params.Dir = "testdata/goals"
	params.Cmds["follow"] = follow
	testscript.Run(t, params)
}

var suggested = regexp.MustCompile(`(?m)^(?:    |Next: )(assay .*)$`)

// follow N runs the commands that stdout suggests, in a shell and exactly as they
// were printed. There must be N of them.
func follow(ts *testscript.TestScript, _ bool, args []string) {
	need(ts, false, []string{"sh"})
	lines := suggested.FindAllStringSubmatch(ts.ReadFile("stdout"), -1)
	if strconv.Itoa(len(lines)) != args[0] {
		ts.Fatalf("%d commands are suggested, want %s", len(lines), args[0])
	}
	for _, line := range lines {
		ts.Logf("> %s", line[1])
		ts.Check(ts.Exec("sh", "-c", line[1]))
	}
}

// goalOfManyArms evaluates 50 arms of 2,000 cases, all in one goal's open round.
func goalOfManyArms(b *testing.B) (dir string) {
	dir = recordedArms(b, 50, 2000)
	config, err := os.ReadFile(filepath.Join(dir, "assay.yaml"))
	if err != nil {
		b.Fatal(err)
	}
	testenv.WriteFiles(b, dir, map[string]string{
		"assay.yaml":        strings.ReplaceAll(string(config), "{recorded:", "{goal: g, round: r1, recorded:"),
		"data/goals/g.yaml": "{goal_id: g, title: T, statement: S, decision: D, success_criteria: {measure: correct, direction: higher}, datasets: [cases]}",
	})
	assayIn(b, dir, nil, "round-open")
	return dir
}

func BenchmarkGoalOf50By2000(b *testing.B) {
	dir := goalOfManyArms(b)
	for _, command := range []string{"goals", "rounds"} {
		b.Run(command, func(b *testing.B) {
			for b.Loop() {
				assayIn(b, dir, nil, command, "--goal", "g")
			}
		})
	}
}
