package report_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/stats"
)

func TestExamplesFromARecordedColumnStandOnlyForThemselves(t *testing.T) {
	dir, rows := t.TempDir(), "input,output,human\n"
	for i := range 150 {
		rows += fmt.Sprintf("q%d,a,%s\n", i, []string{"yes", "no", ""}[i%3])
	}
	const config = `
models: {m: {provider: fake, script: [{verdict: PASS}]}}
arms: {a: {recorded: {path: rows.csv, labels: {c: human}, sampling: random}}}
criteria: {c: {question: "Is it right?", judge: {model: m, examples: 4}}}`
	ok := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	ok(os.WriteFile(filepath.Join(dir, "rows.csv"), []byte(rows), 0o600))
	ok(os.WriteFile(filepath.Join(dir, project.FileName), []byte(config), 0o600))
	p, err := project.Load(dir)
	ok(err)
	st, err := store.Open(t.Context(), p.Location())
	ok(err)
	defer func() { ok(st.Close()) }()
	r, err := runner.New(p, st, runner.Options{})
	ok(err)
	runs, err := r.Run(t.Context())
	ok(err)
	ok(r.Close())
	table, err := sampling.NewStore(st, nil).Load(t.Context(), runs[0], results.Filter{}, "test")
	ok(err)

	calibration := sampling.CalibrationOf(table, table.Criteria[0])
	for _, want := range []stats.Stratum{
		{Verdict: stats.Pass, Size: 4, Labels: stats.Counts{Pass: 2, Fail: 2}},
		{Verdict: stats.Pass, Size: 146, Labels: stats.Counts{Pass: 48, Fail: 48}},
	} {
		if !slices.Contains(calibration.Sample.Strata, want) || calibration.Uniform {
			t.Errorf("%+v is not in %+v", want, calibration)
		}
	}
}
