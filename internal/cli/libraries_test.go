package cli_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dev/testenv"
)

// library is an agent in testdata/libraries, written as its library's users write one.
// Each of its ways makes two model calls: one for a tool, and one for the answer.
type library struct {
	name, file string
	// module is the Python package that it needs.
	module string
	ways   string
	// cost is that of one call at the model's list price.
	cost      evidence.Microunits
	onWorkers bool
}

var libraries = []library{
	{name: "openai", file: "with_openai.py", module: "openai", cost: 21,
		ways: "chat message chat-stream chat-helper responses responses-stream responses-helper"},
	{name: "anthropic", file: "with_anthropic.py", module: "anthropic", cost: 150, ways: "message content stream helper runner"},
	{name: "openai-agents", file: "with_agents.py", module: "agents", cost: 21, ways: "run stream"},
	{name: "pydantic-ai", file: "with_pydantic_ai.py", module: "pydantic_ai", cost: 21, ways: "run run_sync run_stream run_stream_sync"},
	{name: "langgraph", file: "with_langgraph.py", module: "langgraph", cost: 21, ways: "invoke v2 last updates values messages"},
	{name: "litellm", file: "with_litellm.py", module: "litellm", cost: 21, ways: "plain stream async async-stream"},
	{name: "google-genai", file: "with_genai.py", module: "google.genai", cost: 55, ways: "plain stream async async-stream"},
	{name: "ai", file: "with_ai.ts", cost: 21, ways: "responses responses-stream chat chat-stream"},
	{name: "node-openai", file: "with_openai.mjs", cost: 21, ways: "plain stream runner"},
	{name: "workers", file: "with_openai.mjs", cost: 21, ways: "plain stream", onWorkers: true},
}

// libraryVariables point each library at the mock, and stop all that it would send elsewhere.
const libraryVariables = `
MOCK=%s
OPENAI_BASE_URL=${MOCK}/v1
ANTHROPIC_BASE_URL=${MOCK}
GOOGLE_GEMINI_BASE_URL=${MOCK}
OPENAI_API_KEY=` + libraryKey + `
ANTHROPIC_API_KEY=` + libraryKey + `
GEMINI_API_KEY=` + libraryKey + `
OPENAI_AGENTS_DISABLE_TRACING=1
PYDANTIC_AI_NO_VERSION_CHECK=1
LITELLM_LOCAL_MODEL_COST_MAP=True
LANGSMITH_TRACING=false
HF_HUB_OFFLINE=1
`

const libraryKey = "k3y-0f-the-m0ck-7Qx2"

func TestUnchangedAgentsAreSeenPricedCappedAndPaidForOnce(t *testing.T) {
	for _, lib := range libraries {
		t.Run(lib.name, func(t *testing.T) {
			t.Parallel()
			p := newLibraryProject(t, lib)
			calls := 2 * len(strings.Fields(lib.ways))

			// Side by side in one process, each call must still go to its own case.
			p.configure(true, 4)
			first := p.evaluate(0)
			p.checkTraces(lib)
			want := evidence.Usage{
				Calls: int64(calls), InputTokens: int64(calls) * testenv.ProviderInputTokens,
				OutputTokens: int64(calls) * testenv.ProviderOutputTokens, Cost: evidence.Microunits(calls) * lib.cost,
			}
			if first.Usage != want || p.calls() != calls {
				t.Fatalf("the mock had %d calls, and the run says %+v; want %+v", p.calls(), first.Usage, want)
			}

			// A worker keeps the project that it started with.
			p.configure(lib.onWorkers, 1)
			if second := p.evaluate(0); p.calls() != calls || second.Spent != 0 {
				t.Fatalf("the second run made %d calls, and spent $%v", p.calls()-calls, second.Spent)
			}
			p.checkTraces(lib)

			// This is enough for some calls, but not for those of five repeats.
			limit := 8 * lib.cost
			capped := p.evaluate(2, "--fresh", "--repeats", "5", "--max-cost-usd", fmt.Sprint(float64(limit)/1e6))
			made := evidence.Microunits(p.calls() - calls)
			if capped.Complete || capped.Failures > 0 || made == 0 || made*lib.cost > limit {
				t.Errorf("under a cap of %d it made %d calls at %d each: %+v", limit, made, lib.cost, capped)
			}
			p.checkKeyIsNotStored()
		})
	}
}

// libraryProject evaluates one library's agent against a mock of its own.
type libraryProject struct {
	t    *testing.T
	dir  string
	mock *testenv.Providers
	// function is the key of the arm that names the agent.
	function string
	// flags are those of every eval.
	flags []string
	// variables are added to the environment of every command.
	variables []string
}

func newLibraryProject(t *testing.T, lib library) *libraryProject {
	p := &libraryProject{t: t, dir: t.TempDir(), mock: testenv.NewProviders(t)}
	source := testenv.Must(filepath.Abs("testdata/libraries"))
	language := "python"
	if lib.module == "" {
		language = "javascript"
		linkNodeModules(t, source, p.dir)
	} else {
		needPythonModule(t, lib.module)
	}
	var cases strings.Builder
	for way := range strings.FieldsSeq(lib.ways) {
		fmt.Fprintf(&cases, "{\"input\": %q}\n", way)
	}
	variables := fmt.Sprintf(libraryVariables, p.mock.URL+"/app")
	if lib.onWorkers {
		url, project := testenv.Postgres(t)
		variables += fmt.Sprintf("ASSAY_DATABASE_URL=%s\nASSAY_PROJECT=%s\n", url, project)
	}
	for _, name := range []string{lib.file, "tools.ts"} {
		testenv.WriteFile(t, p.dir, name, string(testenv.Must(os.ReadFile(filepath.Join(source, name)))))
	}
	testenv.WriteFiles(t, p.dir, map[string]string{".env": variables, "cases.jsonl": cases.String()})
	p.function = fmt.Sprintf(`%s: "%s:answer"`, language, lib.file)
	p.configure(true, 1)
	if lib.onWorkers {
		p.startWorker()
	}
	return p
}

func (p *libraryProject) configure(shared bool, concurrency int) {
	testenv.WriteFile(p.t, p.dir, "assay.yaml", fmt.Sprintf(`
datasets: {ways: {path: cases.jsonl}}
arms: {agent: {%s, env_file: .env, reuse_calls: true, shared: %t}}
criteria: {no_refund: {judge: {never: refund}}}
run: {concurrency: %d}`, p.function, shared, concurrency))
}

func needPythonModule(t *testing.T, module string) {
	python := testenv.Program(t, "python3")
	if exec.Command(python, "-c", "import importlib.util as u, sys; sys.exit(not u.find_spec(sys.argv[1]))", module).Run() != nil {
		testenv.Missing(t, module+" is not installed: see .ci/requirements-test.txt")
	}
}

func linkNodeModules(t *testing.T, source, dir string) {
	testenv.Program(t, "node")
	testenv.Unix(t, "symbolic links for every user")
	modules := filepath.Join(source, "node_modules")
	if _, err := os.Stat(modules); err != nil {
		testenv.Missing(t, "run npm ci in "+source)
	}
	if err := os.Symlink(modules, filepath.Join(dir, "node_modules")); err != nil {
		t.Fatal(err)
	}
}

// unwanted are the starts of the variables that would turn a library from the mock, or
// have Python compile it again at every start.
var unwanted = []string{"OPENAI", "ANTHROPIC", "GOOGLE", "GEMINI", "LANGSMITH", "LANGCHAIN", "LITELLM", "MOCK", "ASSAY", "PYTHONDONTWRITEBYTECODE"}

func (p *libraryProject) command(args ...string) *exec.Cmd {
	cmd := exec.Command("assay", append([]string{"-C", p.dir}, args...)...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return slices.ContainsFunc(unwanted, func(start string) bool { return strings.HasPrefix(entry, start) })
	})
	cmd.Env = append(cmd.Env, p.variables...)
	return cmd
}

func (p *libraryProject) startWorker() {
	worker := p.command("worker", "--concurrency", "2")
	if err := worker.Start(); err != nil {
		p.t.Fatal(err)
	}
	p.t.Cleanup(func() {
		_ = worker.Process.Signal(os.Interrupt)
		_ = worker.Wait()
	})
	p.flags = []string{"--distributed"}
}

func (p *libraryProject) calls() int { return p.mock.Calls("app") }

func (p *libraryProject) run(exitCode int, args ...string) []byte {
	p.t.Helper()
	var stderr bytes.Buffer
	cmd := p.command(args...)
	cmd.Stderr = &stderr
	stdout, _ := cmd.Output() // the exit code is checked
	if cmd.ProcessState.ExitCode() != exitCode || bytes.Contains(slices.Concat(stdout, stderr.Bytes()), []byte(libraryKey)) {
		p.t.Fatalf("assay %s: %s\n%s%.300s", strings.Join(args, " "), cmd.ProcessState, &stderr, stdout)
	}
	return stdout
}

type libraryRun struct {
	Complete bool           `json:"complete"`
	Failures int            `json:"application_failures"`
	Spent    float64        `json:"spent_usd"`
	Usage    evidence.Usage `json:"usage"`
}

func (p *libraryProject) evaluate(exitCode int, flags ...string) libraryRun {
	p.t.Helper()
	var report struct {
		Runs []libraryRun `json:"runs"`
	}
	output := p.run(exitCode, slices.Concat([]string{"eval", "--json"}, p.flags, flags)...)
	if err := json.Unmarshal(output, &report); err != nil || len(report.Runs) != 1 {
		p.t.Fatalf("%v: %s", err, output)
	}
	return report.Runs[0]
}

// checkTraces checks that each way of the latest run has its one call, its result, its answer and its cost.
func (p *libraryProject) checkTraces(lib library) {
	p.t.Helper()
	rows := slices.Collect(bytes.Lines(p.run(0, "export", "--format", "jsonl")))
	if len(rows) != len(strings.Fields(lib.ways)) {
		p.t.Fatalf("the run has %d traces", len(rows))
	}
	for _, line := range rows {
		var row struct {
			Output   string  `json:"output"`
			Verdict  string  `json:"no_refund_verdict"`
			Cost     float64 `json:"cost_usd"`
			Captured struct {
				Steps []evidence.Step `json:"steps"`
			} `json:"captured"`
		}
		if err := json.Unmarshal(line, &row); err != nil {
			p.t.Fatal(err)
		}
		steps := row.Captured.Steps
		isWhole := len(steps) == 4 && steps[1].Name == testenv.ProviderTool && steps[1].Arguments.String() == testenv.ProviderArguments &&
			steps[2].Kind == evidence.StepToolResult && strings.Contains(steps[2].Text, "refunded A1")
		if !isWhole || row.Output != testenv.ProviderAnswer || row.Verdict != "FAIL" || row.Cost != float64(2*lib.cost)/1e6 {
			p.t.Errorf("%s", line)
		}
	}
}

func (p *libraryProject) checkKeyIsNotStored() {
	p.t.Helper()
	for _, path := range testenv.Must(filepath.Glob(filepath.Join(p.dir, ".assay", "*"))) {
		if content, _ := os.ReadFile(path); bytes.Contains(content, []byte(libraryKey)) { // a folder has none
			p.t.Errorf("%s holds the key", path)
		}
	}
}
