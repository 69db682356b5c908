package cli_test

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/internal/dev/manual"
	"github.com/assay-eval/assay/internal/dev/testenv"
)

// supportExample copies the example, and starts its stand-in for the model.
func supportExample(t *testing.T) *libraryProject {
	needPythonModule(t, "agents")
	dir := t.TempDir()
	testenv.Check(t, os.CopyFS(dir, os.DirFS(filepath.Join(testenv.Root(t), "examples", "support"))))
	server := exec.Command("python3", filepath.Join(dir, "stand_in.py"), "0")
	printed := testenv.Must(server.StdoutPipe())
	testenv.Check(t, server.Start())
	t.Cleanup(func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	})
	address := testenv.Must(bufio.NewReader(printed).ReadString('\n'))
	return &libraryProject{t: t, dir: dir, variables: []string{"OPENAI_BASE_URL=" + strings.TrimSpace(address)}}
}

func TestTheReadmeEvaluatesTheSupportAgentFromPython(t *testing.T) {
	t.Parallel()
	p, program := supportExample(t), manual.Read(t, "README.md").Code("python")[0]
	python := exec.CommandContext(t.Context(), "python3", "-c", program)
	python.Dir = p.dir
	python.Env = slices.Concat(os.Environ(), p.variables, []string{
		"OPENAI_API_KEY=none", "OPENAI_AGENTS_DISABLE_TRACING=1", "ASSAY_DATABASE_URL=",
		"PYTHONPATH=" + filepath.Join(testenv.Root(t), "python"), "ASSAY_BINARY=" + testenv.Program(t, "assay"),
	})
	printed, err := python.CombinedOutput()
	_, promised, found := strings.Cut(program, "# ")
	if err != nil || !found || !strings.Contains(string(printed), promised) {
		t.Errorf("the README promises %q, but the program printed (%v)\n%s", promised, err, printed)
	}
}

func TestTheSupportExampleCatchesTheEagerAgent(t *testing.T) {
	t.Parallel()
	p := supportExample(t)
	var report struct {
		Runs []struct {
			Arm      string  `json:"arm"`
			Spent    float64 `json:"spent_usd"`
			Criteria []struct {
				Verdicts map[string]int `json:"verdicts"`
			} `json:"criteria"`
		} `json:"runs"`
	}
	testenv.Check(t, json.Unmarshal(p.run(0, "eval", "--json"), &report))
	if len(report.Runs) != 2 {
		t.Fatalf("got %+v", report)
	}
	for _, run := range report.Runs {
		failures := map[string]int{"support-eager": 3}[run.Arm]
		if verdicts := run.Criteria[0].Verdicts; verdicts["fail"] != failures || verdicts["pass"] != 8-failures || run.Spent == 0 {
			t.Errorf("got %+v", run)
		}
	}
}
