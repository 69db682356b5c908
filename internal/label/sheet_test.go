package label_test

import (
	"bytes"
	"encoding/csv"
	"slices"
	"strings"
	"testing"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/tabular"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/label"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/store"
)

func (w *workbench) sheet(run store.Run, r label.Request) label.Sheet {
	return testenv.Must(w.open(run).Sheet(w.t.Context(), r))
}

// filled is a sheet's table, with what answer says in each empty label cell.
func filled(sheet label.Sheet, answer func(row, column int) string) [][]string {
	var text bytes.Buffer
	testenv.Must(0, sheet.Write(&text, "csv"))
	table := testenv.Must(csv.NewReader(strings.NewReader(strings.TrimPrefix(text.String(), "\ufeff"))).ReadAll())
	for column, name := range sheet.Columns {
		at := slices.Index(table[0], name)
		for row, cells := range table[1:] {
			if cells[at] == "" {
				cells[at] = answer(row, column)
			}
		}
	}
	return table
}

// answered is a sheet's table, with the truth in its first rows except some.
func answered(sheet label.Sheet, rows int, except ...int) [][]string {
	return filled(sheet, func(row, _ int) string {
		if row >= rows || slices.Contains(except, row) {
			return ""
		}
		return truth(sheet.Items[row]).String()
	})
}

func (w *workbench) tryRead(by label.Labeller, table [][]string) (label.Returned, error) {
	var text bytes.Buffer
	testenv.Check(w.t, csv.NewWriter(&text).WriteAll(table))
	return label.ReadSheet(w.t.Context(), w.store, &text, tabular.Options{Format: "csv"}, by)
}

func (w *workbench) read(by label.Labeller, table [][]string) label.Returned {
	w.t.Helper()
	returned, err := w.tryRead(by, table)
	testenv.Check(w.t, err)
	return returned
}

// wantSample checks how many labels a run's sample has, and how many of them are UNKNOWN.
func (w *workbench) wantSample(run store.Run, labels, unknown int) {
	w.t.Helper()
	table := w.table(run)
	var got, gotUnknown int
	for _, h := range sampling.CalibrationOf(table, table.Criteria[0]).Sample.Strata {
		got, gotUnknown = got+h.Labels.Total(), gotUnknown+h.Labels.Unknown
	}
	if got != labels || gotUnknown != unknown {
		w.t.Fatalf("the sample has %d labels with %d UNKNOWN, want %d with %d", got, gotUnknown, labels, unknown)
	}
}

func TestSkipsAndTheFirstBlankAreUnknown(t *testing.T) {
	for name, save := range map[string]func([][]string) [][]string{
		"as drawn": func(table [][]string) [][]string { return table },
		"reversed": func(table [][]string) [][]string { slices.Reverse(table[1:]); return table },
		"blanks deleted": func(table [][]string) [][]string {
			return slices.DeleteFunc(table, func(row []string) bool { return row[len(row)-2] == "" })
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkbench(t)
			run := w.eval("alpha", 200, usual)
			w.sheet(run, label.Request{N: 50}) // never comes back
			sheet := w.sheet(run, label.Request{N: 60})
			if got := w.read(ana, save(answered(sheet, 40, 0, 7))); got.Added != 38 || got.Skipped != 3 {
				t.Errorf("the sheet held %+v", got)
			}
			w.wantSample(run, 41, 3)
			ci := checkout(t, w.save(false))
			ci.wantSample(ci.eval("alpha", 200, usual), 41, 3)
			ci.read(ana, save(answered(sheet, 50)))
			ci.wantSample(ci.run("alpha"), 51, 1)
			w.read(bo, answered(sheet, 60))
			w.wantSample(run, 60, 0)
		})
	}
}

func TestJoinedSheetsEachHaveTheirOwnEnd(t *testing.T) {
	w := newWorkbench(t)
	run := w.eval("alpha", 200, usual)
	first, second := w.sheet(run, label.Request{N: 40}), w.sheet(run, label.Request{N: 40})
	w.read(ana, append(answered(first, 20), answered(second, 10)[1:]...))
	w.wantSample(run, 32, 2)
}

func TestASheetIsToldFromItsReissue(t *testing.T) {
	w := newWorkbench(t)
	run := w.eval("alpha", 200, usual)
	first := w.sheet(run, label.Request{N: 40})
	w.sheet(run, label.Request{N: 40, TakeOver: true})
	w.sheet(run, label.Request{N: 100, TakeOver: true})
	w.read(ana, answered(first, 20))
	w.wantSample(run, 21, 1)
}

func TestPeopleCountAtOnceAfterAModel(t *testing.T) {
	w := newWorkbench(t)
	run := w.eval("alpha", 300, usual)
	w.read(label.Labeller{Name: "big", Source: evidence.ByModel}, answered(w.sheet(run, label.Request{N: 200, By: label.Labeller{Source: evidence.ByModel}}), 200))
	w.read(ana, answered(w.sheet(run, label.Request{N: 31}), 31))
	if labels := w.wantRate(run, estimate.OwnLabels, 31).Labels; labels.Source != evidence.ByPerson {
		t.Errorf("the labels are %+v", labels)
	}
}

// sharesTheRightOnes differs from usual in every wrong output, and in no right one.
func sharesTheRightOnes(i int) row {
	r := usual(i)
	if r.first = true; !r.right {
		r.wording = " again"
	}
	return r
}

func TestALostSheetIsNotAnsweredByAnotherArms(t *testing.T) {
	w := newWorkbench(t)
	alpha, beta := w.eval("alpha", 100, usual), w.eval("beta", 100, sharesTheRightOnes)
	w.sheet(beta, label.Request{N: 100})
	w.read(ana, answered(w.sheet(alpha, label.Request{N: 100}), 100))
	w.wantSample(alpha, 100, 0)
	w.wantSample(beta, 0, 0)
}

func TestFreeAnswersCountAsOftenAsTheOthers(t *testing.T) {
	testenv.Long(t)
	w := newWorkbench(t)
	w.label(w.eval("alpha", 2000, usual), 2000)
	beta := w.eval("beta", 2000, sharesTheRightOnes)
	w.sheet(beta, label.Request{N: 200})
	w.read(bo, answered(w.sheet(beta, label.Request{N: 400}), 200))
	// Counting every free answer would give 87%, and none of them 0%.
	if rate := w.rate(beta); rate.Labels.Arm != "" || rate.Best().Point < 0.62 || rate.Best().Point > 0.78 {
		t.Errorf("the rate is %v from %+v, want about 70%%", rate.Best(), rate.Labels)
	}
}

func TestAHalfDoneSheetOfPairsCounts(t *testing.T) {
	w, ctx := newWorkbench(t), t.Context()
	alpha := w.eval("alpha", 300, usual)
	beta := w.eval("beta", 300, func(i int) row { r := usual(i); r.wording = " now"; return r })
	q := testenv.Must(label.Open(ctx, sampling.NewStore(w.store, nil), label.Options{Run: alpha, Versus: &beta}))
	testenv.Must(q.Sheet(ctx, label.Request{N: 40}))
	w.read(ana, answered(testenv.Must(q.Sheet(ctx, label.Request{N: 160})), 80, 3))
	if p := testenv.Must(q.Progress(ctx, ana)); p.Counted != 40 || p.Skipped != 1 {
		t.Errorf("the sample is %+v, want 40 pairs with one skipped", p)
	}
}

// asFirstRelease takes from saved files what that release did not write.
func asFirstRelease(files map[string]string) map[string]string {
	for name, content := range files {
		var kept []string
		for line := range strings.Lines(content) {
			if strings.HasPrefix(line, `{"kind":"draw"`) {
				line = strings.Replace(line, `"source":"person",`, "", 1)
			}
			if !strings.HasPrefix(line, `{"kind":"s`) {
				kept = append(kept, line)
			}
		}
		files[name] = strings.Join(kept, "")
	}
	return files
}

func TestLabelsSavedWithoutSightingsCount(t *testing.T) {
	w := newWorkbench(t)
	run := w.eval("alpha", 200, func(i int) row { return row{right: i%3 > 0, first: true} })
	w.label(run, 40)
	lost := w.sheet(run, label.Request{N: 20})
	old := checkout(t, asFirstRelease(w.save(false)))
	run = old.eval("alpha", 200, func(i int) row { return row{right: i%3 > 0, first: true} })
	old.wantSample(run, 40, 0)
	old.read(bo, answered(lost, 10, 4))
	old.wantSample(run, 51, 2)
}

func TestAGapInTheFirstReleaseIsASkipUnlessNothingCameBack(t *testing.T) {
	alike := func(i int) row { return row{right: i%3 > 0, first: true} }
	w := newWorkbench(t)
	run := w.eval("alpha", 200, alike)
	lost := w.sheet(run, label.Request{N: 20})
	w.label(run, 40)
	old := checkout(t, asFirstRelease(w.save(false)))
	old.wantSample(old.eval("alpha", 200, alike), 60, 20)

	testenv.Check(t, w.store.Write(func(tx *store.Tx) error {
		return tx.Exec(`INSERT INTO unreturned SELECT hash, criterion FROM handouts WHERE hash NOT IN (SELECT hash FROM labels)`)
	}))
	old = checkout(t, asFirstRelease(w.save(false)))
	run = old.eval("alpha", 200, alike)
	old.wantSample(run, 40, 0)
	old.read(bo, answered(lost, 20, 4))
	old.wantSample(run, 60, 1)
}
