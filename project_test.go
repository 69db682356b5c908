package assay_test

import (
	"context"
	"net/http"
	"strings"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/dev/testenv"
)

// twoModels is a project whose arm and judge are on one server. Every call costs
// 120 microunits.
const twoModels = `
datasets:
  qa: {path: cases.jsonl}
models:
  app: {provider: openai, model: app, base_url: URL, price: {input: 1, output: 2}, params: {max_tokens: 10}}
  grader: {provider: openai, model: grader, base_url: URL, price: {input: 1, output: 2}, params: {max_tokens: 10}}
arms:
  v1: {model: app, prompt: "{{input}}"}
criteria:
  correct: {question: Is it right?, judge: {model: grader}}
`

// answerAndJudge echoes as the application, and as the judge fails the answers
// to questions that end in 0.
func answerAndJudge(call testenv.ModelCall) (int, string) {
	switch {
	case call.Model != "grader":
		return http.StatusOK, "answer to " + call.Prompt + "."
	case strings.Contains(call.Prompt, "0?."):
		return http.StatusOK, `{"reason": "round", "verdict": "FAIL"}`
	default:
		return http.StatusOK, `{"reason": "fine", "verdict": "PASS"}`
	}
}

// workbench is a project folder with a model server.
type workbench struct {
	t   *testing.T
	dir string
	*testenv.ModelServer
}

func newWorkbench(t *testing.T, cases int, reply func(testenv.ModelCall) (int, string)) workbench {
	t.Parallel()
	w := workbench{t, t.TempDir(), testenv.NewModelServer(t, reply)}
	w.configure(twoModels)
	w.write("cases.jsonl", testenv.Lines(cases, `{"input": "question %d?", "reference": "old"}`))
	return w
}

func (w workbench) write(name, content string) {
	testenv.WriteFiles(w.t, w.dir, map[string]string{name: content})
}

func (w workbench) configure(config string) {
	w.write("assay.yaml", strings.ReplaceAll(config, "URL", w.URL))
}

func (w workbench) try(ctx context.Context, options assay.Options) (assay.Report, error) {
	w.t.Helper()
	project, err := assay.Open(w.t.Context(), w.dir)
	if err != nil {
		w.t.Fatal(err)
	}
	defer func() {
		if err := project.Close(); err != nil {
			w.t.Error(err)
		}
	}()
	return project.Evaluate(ctx, options)
}

// evaluate returns the last run of an evaluation that must succeed.
func (w workbench) evaluate(options assay.Options) assay.RunReport {
	w.t.Helper()
	report, err := w.try(w.t.Context(), options)
	if err != nil {
		w.t.Fatal(err)
	}
	return report.Runs[len(report.Runs)-1]
}

// refuses returns the report of an evaluation that must end in the given error.
func (w workbench) refuses(options assay.Options, want string) assay.Report {
	w.t.Helper()
	report, err := w.try(w.t.Context(), options)
	if err == nil || !strings.Contains(err.Error(), want) {
		w.t.Fatalf("got error %v, want one with %q", err, want)
	}
	return report
}

func (w workbench) wantCalls(app, grader int) {
	w.t.Helper()
	if gotApp, gotGrader := w.Calls("app"), w.Calls("grader"); gotApp != app || gotGrader != grader {
		w.t.Fatalf("%d target and %d judge calls so far, want %d and %d", gotApp, gotGrader, app, grader)
	}
}
