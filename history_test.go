package assay_test

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/stats"
)

func TestAnEvaluationIsComparedWithThePreviousRun(t *testing.T) {
	t.Parallel()
	ctx, dir := t.Context(), t.TempDir()
	write := func(name, content string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write("cases.csv", "input\n"+strings.Join(strings.Split("abcdefghijklmnopqrst", ""), "\n"))
	write("assay.yaml", `
datasets: {letters: {path: cases.csv}}
models: {echo: {provider: fake}}
arms: {bot: {model: echo, prompt_file: prompt.txt}}
criteria: {polite: {judge: {contains: please}}}
`)
	evaluate := func(prompt, note string) (*assay.Project, assay.Report) {
		write("prompt.txt", prompt)
		project := testenv.Must(assay.Open(ctx, dir))
		t.Cleanup(func() { project.Close() })
		return project, testenv.Must(project.Evaluate(ctx, assay.Options{Note: note}))
	}
	_, first := evaluate("{{input}}", "curt")
	project, second := evaluate("{{input}} please", "polite")

	if earlier := testenv.Must(project.Report(ctx, "bot~1")); earlier.Runs[0].ID != first.Runs[0].ID {
		t.Errorf("bot~1 is run %s, want %s", earlier.Runs[0].ID, first.Runs[0].ID)
	}
	compared := testenv.Must(project.Compare(ctx, "bot~1", "bot", assay.CompareOptions{}))
	if compared.Verdict != stats.Better || compared.A.Note != "curt" || len(compared.Changes) != 1 || compared.Changes[0].After != "{{input}} please" {
		t.Errorf("got %s against %q, with the changes %+v", compared.Verdict, compared.A.Note, compared.Changes)
	}
	if since := second.SincePrevious[0].Comparison; !reflect.DeepEqual(since.Criteria[0].Difference, compared.Criteria[0].Difference) {
		t.Errorf("Evaluate gave %+v, and Compare %+v", since.Criteria[0].Difference, compared.Criteria[0].Difference)
	}
}
