package label_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/label"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/stats"
)

// One criterion is named like a column that every sheet has.
var (
	fiveCriteria = []string{"correct", "polite", "brief", "safe", "output"}
	fiveRates    = []float64{0.5, 0.7, 0.8, 0.9, 0.95}
)

// evalFive records outputs that spell the truth on five criteria, as in "pfppf", with
// judges that pass 90% of the passes and fail 85% of the failures.
func (w *workbench) evalFive(cases int, seed uint64) store.Run {
	random := rand.New(rand.NewPCG(seed, 5))
	var rows, criteria strings.Builder
	for i := range cases {
		var output, verdicts string
		for c, rate := range fiveRates {
			truth, passed := "f", 0.15
			if random.Float64() < rate {
				truth, passed = "p", 0.9
			}
			output += truth
			verdicts += fmt.Sprintf(`, "j%d": %t`, c, random.Float64() < passed)
		}
		fmt.Fprintf(&rows, `{"input": "question %d", "output": %q%s}`+"\n", i, output, verdicts)
	}
	for c, name := range fiveCriteria {
		fmt.Fprintf(&criteria, "  %s: {question: Is it %[1]s?, judge: {recorded: {field: j%d}}}\n", name, c)
	}
	w.write("assay.yaml", "datasets: {qa: {path: cases.jsonl}}\narms: {alpha: {recorded: {path: alpha.jsonl}}}\ncriteria:\n"+criteria.String())
	w.write("cases.jsonl", testenv.Lines(cases, `{"input": "question %d"}`))
	w.write("alpha.jsonl", rows.String())
	return w.run("alpha")
}

func (w *workbench) commonSheet(run store.Run, n int, criteria ...string) label.Sheet {
	return testenv.Must(label.CommonSheet(w.t.Context(), sampling.NewStore(w.store, nil), label.Options{Run: run}, criteria, label.Request{N: n}))
}

func (w *workbench) singleSheet(run store.Run, n int, criterion string) label.Sheet {
	q := testenv.Must(label.Open(w.t.Context(), sampling.NewStore(w.store, nil), label.Options{Run: run, Criterion: criterion}))
	return testenv.Must(q.Sheet(w.t.Context(), label.Request{N: n}))
}

func spelt(sheet label.Sheet) func(row, column int) string {
	return func(row, column int) string {
		at := slices.Index(fiveCriteria, sheet.Criteria[column].Name)
		return sheet.Items[row].Output[at : at+1]
	}
}

// fiveSamples gives each criterion's sample.
func (w *workbench) fiveSamples(run store.Run) (samples []stats.Sample) {
	table := w.table(run)
	for _, name := range fiveCriteria {
		samples = append(samples, sampling.CalibrationOf(table, table.Criterion(name)).Sample)
	}
	return samples
}

func (w *workbench) wantLabels(run store.Run, want ...int) {
	w.t.Helper()
	got := make([]int, len(want))
	for c, sample := range w.fiveSamples(run) {
		for _, h := range sample.Strata {
			got[c] += h.Labels.Total()
		}
	}
	if !slices.Equal(got, want) {
		w.t.Fatalf("the criteria have %v labels, want %v", got, want)
	}
}

func TestOneSheetServesSeveralCriteria(t *testing.T) {
	w := newWorkbench(t)
	run := w.evalFive(200, 1)
	sheet := w.commonSheet(run, 40, fiveCriteria[1:]...)
	if want := []string{"polite", "brief", "safe", "output_label"}; !slices.Equal(sheet.Columns, want) {
		t.Fatalf("the columns are %q, want %q", sheet.Columns, want)
	}
	table := filled(sheet, spelt(sheet))
	table[3][slices.Index(table[0], "brief")] = "maybe"
	if _, err := w.tryRead(ana, table); err == nil || !strings.Contains(err.Error(), `column "brief": "maybe" is no label`) {
		t.Errorf("a bad cell gave %v", err)
	}
	table[0][slices.Index(table[0], "safe")] = "save"
	if _, err := w.tryRead(ana, table); err == nil || !strings.Contains(err.Error(), `no column "safe"`) {
		t.Errorf("a renamed column gave %v", err)
	}

	// One column is not begun, and another is left after ten rows.
	w.read(ana, filled(sheet, func(row, column int) string {
		if column == 0 || column == 1 && row >= 10 {
			return ""
		}
		return spelt(sheet)(row, column)
	}))
	w.wantLabels(run, 0, 0, 11, 40, 40)
	next := w.commonSheet(run, 20, fiveCriteria[1:]...)
	w.read(bo, filled(next, spelt(next)))
	w.read(ana, filled(sheet, spelt(sheet)))
	w.wantLabels(run, 0, 60, 60, 60, 60)

	// A criterion that joins later is asked of the same traces, and the others are not.
	all := w.commonSheet(run, 60, fiveCriteria...)
	ci := checkout(t, w.save(false))
	if got := ci.read(bo, filled(all, spelt(all))); got != (label.Returned{Source: evidence.ByPerson, Added: 60}) {
		t.Errorf("the sheet held %+v", got)
	}
	ci.wantLabels(ci.evalFive(200, 1), 60, 60, 60, 60, 60)
}

func TestASingleSampleCountsForItsOwnCriterionOnly(t *testing.T) {
	w := newWorkbench(t)
	run := w.evalFive(200, 2)
	single := w.singleSheet(run, 200, "correct")
	w.read(ana, filled(single, spelt(single)))
	common := w.commonSheet(run, 40, fiveCriteria...)
	w.read(ana, filled(common, spelt(common)))
	w.wantLabels(run, 200, 40, 40, 40, 40)
}

// This measures the figure in docs/labels.md.
func TestFiveCriteriaTakeAThirdOfTheReadings(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	const trials, cases, each = 8, 1000, 100
	commonSizes := []int{125, 150}
	separate, common := make([]float64, 5), make([][5]float64, len(commonSizes))
	addWidths := func(w *workbench, run store.Run, widths []float64) {
		for c, sample := range w.fiveSamples(run) {
			widths[c] += testenv.Must(stats.CorrectedRate(sample)).Width() / trials
		}
	}
	for trial := range uint64(trials) {
		w := newWorkbench(t)
		run := w.evalFive(cases, trial)
		for _, name := range fiveCriteria {
			sheet := w.singleSheet(run, each, name)
			w.read(ana, filled(sheet, spelt(sheet)))
		}
		addWidths(w, run, separate)

		w = newWorkbench(t)
		run, read := w.evalFive(cases, trial), 0
		for i, size := range commonSizes {
			sheet := w.commonSheet(run, size-read, fiveCriteria...)
			w.read(ana, filled(sheet, spelt(sheet)))
			addWidths(w, run, common[i][:])
			read = size
		}
	}
	t.Logf("%d readings apart: %.3f", 5*each, separate)
	for i, size := range commonSizes {
		t.Logf("%d readings together: %.3f", size, common[i])
	}
	for c, name := range fiveCriteria {
		if got := common[len(common)-1][c]; got > separate[c] {
			t.Errorf("%s has a width of %.3f together, and %.3f apart", name, got, separate[c])
		}
	}
}
