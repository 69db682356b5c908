package label_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/label"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/runner"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/store"
)

const config = `
datasets:
  qa: {path: cases.jsonl}
arms:
  alpha: {recorded: {path: alpha.jsonl}}
  beta: {recorded: {path: beta.jsonl}}
judges:
  first: {recorded: {field: first, probability: chance}}
  second: {recorded: {field: second}}
criteria:
  correct: {question: Is it right?, judge: first}
`

var (
	ana  = label.Labeller{Name: "ana"}
	bo   = label.Labeller{Name: "bo"}
	rule = label.Labeller{Name: "prefix", Source: evidence.ByRule}
)

// row is a recorded answer. Its output begins with "right" if it is.
type row struct {
	right, first, second bool
	chance               float64
	wording              string
}

// usual has 70% of answers right, and judges that err on every 8th and every 5th.
func usual(i int) row {
	right := i%10 < 7
	return row{right: right, first: right != (i%8 == 0), second: right != (i%5 == 0), chance: float64(i%97) / 97}
}

type workbench struct {
	t     testing.TB
	dir   string
	store *store.Store
}

func newWorkbench(t testing.TB) *workbench {
	w := &workbench{t: t, dir: t.TempDir()}
	var err error
	w.store, err = store.OpenSQLite(t.Context(), w.dir)
	testenv.Check(t, err)
	t.Cleanup(func() { testenv.Check(t, w.store.Close()) })
	w.write("assay.yaml", config)
	return w
}

func (w *workbench) write(name, content string) {
	testenv.WriteFiles(w.t, w.dir, map[string]string{name: content})
}

// eval records an arm's answers to so many cases, and judges them.
func (w *workbench) eval(arm string, cases int, answer func(int) row) store.Run {
	w.t.Helper()
	var rows strings.Builder
	for i := range cases {
		r := answer(i)
		output := map[bool]string{true: "right", false: "wrong"}[r.right] + r.wording
		fmt.Fprintf(&rows, `{"input": "question %d", "output": %q, "first": %t, "second": %t, "chance": %g}`+"\n", i, output, r.first, r.second, r.chance)
	}
	w.write("cases.jsonl", testenv.Lines(cases, `{"input": "question %d"}`))
	w.write(arm+".jsonl", rows.String())
	return w.run(arm)
}

func (w *workbench) run(arm string) store.Run {
	w.t.Helper()
	p, err := project.Load(w.dir)
	testenv.Check(w.t, err)
	r, err := runner.New(p, w.store, runner.Options{Arms: []string{arm}})
	testenv.Check(w.t, err)
	runs, err := r.Run(w.t.Context())
	testenv.Check(w.t, err)
	testenv.Check(w.t, r.Close())
	return runs[0]
}

func (w *workbench) open(run store.Run) *label.Queue {
	w.t.Helper()
	q, err := label.Open(w.t.Context(), sampling.NewStore(w.store, nil), label.Options{Run: run})
	testenv.Check(w.t, err)
	return q
}

func truth(item label.Item) evidence.Outcome {
	return evidence.PassIf(strings.HasPrefix(item.Output, "right"))
}

func byPrefix(_ context.Context, item label.Item) (evidence.Outcome, string, error) {
	return truth(item), "", nil
}

func (w *workbench) next(q *label.Queue, r label.Request) []label.Item {
	w.t.Helper()
	items, err := q.Next(w.t.Context(), r)
	testenv.Check(w.t, err)
	return items
}

func (w *workbench) answer(by label.Labeller, items []label.Item) {
	w.t.Helper()
	for _, item := range items {
		testenv.Check(w.t, label.Answer(w.t.Context(), w.store, by, item.Token, truth(item), ""))
	}
}

// label has a person answer n new draws.
func (w *workbench) label(run store.Run, n int) {
	w.t.Helper()
	_, err := w.open(run).AnswerBy(w.t.Context(), label.Request{By: label.Labeller{Name: "ana", Source: evidence.ByPerson}, N: n}, byPrefix)
	testenv.Check(w.t, err)
}

func (w *workbench) table(run store.Run) *results.Table {
	w.t.Helper()
	t, err := sampling.NewStore(w.store, nil).Load(w.t.Context(), run, results.Filter{}, "test")
	testenv.Check(w.t, err)
	return t
}

func (w *workbench) rate(run store.Run) estimate.Rate {
	w.t.Helper()
	t := w.table(run)
	rate, err := sampling.RateOf(w.t.Context(), t, t.Criteria[0], sampling.NewCalibrations(sampling.NewStore(w.store, nil)))
	testenv.Check(w.t, err)
	return rate
}

// wantRate checks what a run's rate rests on.
func (w *workbench) wantRate(run store.Run, basis estimate.Basis, labels int) estimate.Rate {
	w.t.Helper()
	rate, got := w.rate(run), 0
	if rate.Labels != nil {
		got = rate.Labels.Count
	}
	if rate.Basis != basis || got != labels {
		w.t.Fatalf("the rate rests on %s with %d labels, want %s with %d (%s)", rate.Basis, got, basis, labels, rate.Note)
	}
	return rate
}
