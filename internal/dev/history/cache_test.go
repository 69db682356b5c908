package history

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/dev/testrun"
	"github.com/assay-eval/assay/internal/label"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/store"
)

// randomWriter makes random writes through a connection of its own, as another process would.
type randomWriter struct {
	t      *testing.T
	store  *store.Store
	random *rand.Rand
	runs   []store.Run
	// due lists the kinds of write that are yet to have their turn.
	due []int
}

func connectTo(t *testing.T, at store.Location) *store.Store {
	st := testenv.Must(store.Open(t.Context(), at))
	t.Cleanup(func() { testenv.Check(t, st.Close()) })
	return st
}

func (h *randomWriter) write(fn func(*store.Tx) error) { testenv.Check(h.t, h.store.Write(fn)) }

func (h *randomWriter) outcome() evidence.Outcome {
	return testrun.Outcomes(testrun.Pass, testrun.Fail)[h.random.IntN(2)]
}

// addRun stores the run of a new arm, in which some rows lack their result.
func (h *randomWriter) addRun(unjudged int) {
	manifest := testrun.Manifest(fmt.Sprint("arm", len(h.runs)), testrun.Judged("correct", ""))
	h.runs = append(h.runs, testrun.PutRun(h.t, h.store, manifest, func(yield func(testrun.Trial) bool) {
		for i := range 60 {
			trial := testrun.Trial{Input: fmt.Sprint("question ", i), Tags: []string{fmt.Sprint("t", i%2)}, Latency: time.Second}
			if i >= unjudged {
				trial.Verdicts = testrun.Outcomes(h.outcome())
			}
			yield(trial)
		}
	}))
}

// scanned reads a run's table from the evidence, which is how an unfinished run is always read.
func (h *randomWriter) scanned(run store.Run) *results.Table {
	run.State = store.RunOpen
	return testenv.Must(sampling.NewStore(h.store, nil).Whole(h.t.Context(), run))
}

func (h *randomWriter) label(run store.Run) {
	ctx, by := h.t.Context(), label.Labeller{Name: "ann"}
	queue := testenv.Must(label.Open(ctx, sampling.NewStore(h.store, nil), label.Options{Run: run}))
	for _, item := range testenv.Must(queue.Next(ctx, label.Request{By: by, N: 12})) {
		testenv.Check(h.t, label.Answer(ctx, h.store, by, item.Token, h.outcome(), "a note"))
	}
}

func (h *randomWriter) review(run store.Run, row results.Row) {
	for ids, err := range h.store.RunIDs(h.t.Context(), run.Row, row.ExecutionRow, row.ExecutionRow) {
		testenv.Check(h.t, err)
		h.write(func(tx *store.Tx) error {
			basis := evidence.Basis{Name: "policy"}
			_, err := tx.PutReview(evidence.Review{
				Case: ids.Case, Trace: ids.Trace, Basis: basis.ID(), BasisName: basis.Name,
				Verdict: evidence.ReviewPass, Source: evidence.ByPerson, Reviewer: "ann", At: time.Now(),
			})
			return errors.Join(err, tx.PutBasis(basis))
		})
	}
}

func (h *randomWriter) forget(row results.Row) {
	item, err := h.store.Item(h.t.Context(), row.ItemRow)
	if errors.Is(err, store.ErrForgotten) {
		return
	}
	testenv.Check(h.t, err)
	forgotten := store.Case{Row: h.place(row).Case, ID: item.Case.ID()}
	h.write(func(tx *store.Tx) error {
		return errors.Join(tx.PutTombstone(forgotten, time.Now(), "ann", ""), tx.EraseForgotten())
	})
}

func (h *randomWriter) place(row results.Row) store.Place {
	return store.Place{Case: testenv.Must(h.store.CaseOfItem(h.t.Context(), row.ItemRow)), Slot: row.Slot}
}

// judgeOneMore stores a missing result, as another run with the same rows would.
func (h *randomWriter) judgeOneMore(t *results.Table) {
	for i, row := range t.Rows {
		if c := t.Criteria[0]; c.Outcomes[i] == 0 {
			result := store.Result{Grading: c.GradingRow, Execution: row.ExecutionRow, Item: row.ItemRow, Outcome: h.outcome()}
			h.write(func(tx *store.Tx) error {
				_, err := tx.PutResult(result)
				return err
			})
			return
		}
	}
}

// step makes one write of a random kind, and names it.
func (h *randomWriter) step() string {
	run := h.runs[h.random.IntN(2)]
	t := h.scanned(run)
	row, number := t.Rows[h.random.IntN(len(t.Rows))], h.random.IntN(1000)
	kinds := []struct {
		name string
		do   func()
	}{
		{"labels", func() { h.label(run) }},
		{"a review", func() { h.review(run, row) }},
		{"another arm's run", func() { h.addRun(0) }},
		{"a late result", func() { h.judgeOneMore(t) }},
		{"forgetting", func() { h.forget(row) }},
		{"a replay", func() { h.write(func(tx *store.Tx) error { return tx.PutReplay(row.ExecutionRow, number) }) }},
		{"setting aside", func() { h.write(func(tx *store.Tx) error { return tx.SetAside(row.ExecutionRow, store.AsideRedo) }) }},
		{"dropping a case", func() {
			at := h.place(row)
			h.write(func(tx *store.Tx) error { return tx.DropCase(run.Row, at.Case) })
		}},
		{"a read of the test split", func() { testenv.Check(h.t, h.store.LogTestRead(h.t.Context(), "test", run, 1)) }},
		{"a write that nobody thought about", func() {
			h.write(func(tx *store.Tx) error {
				return tx.Exec(`UPDATE executions SET latency_us = $1 WHERE id = $2`, number, row.ExecutionRow)
			})
		}},
	}
	if len(h.due) == 0 {
		h.due = h.random.Perm(len(kinds))
	}
	kind := kinds[h.due[0]]
	h.due = h.due[1:]
	kind.do()
	return kind.name
}

var sameTables = cmp.Options{
	cmp.Exporter(func(reflect.Type) bool { return true }), cmpopts.EquateNaNs(), cmpopts.IgnoreFields(results.Table{}, "Run"),
}

func TestCachedReadsEqualFreshOnesAfterAnyWrites(t *testing.T) {
	t.Run("SQLite", func(t *testing.T) { testCachedReads(t, store.Location{Dir: t.TempDir()}, 1) })
	t.Run("PostgreSQL", func(t *testing.T) {
		url, project := testenv.Postgres(t)
		testCachedReads(t, store.Location{URL: url, Project: project}, 2)
	})
}

func testCachedReads(t *testing.T, at store.Location, seed uint64) {
	ctx := t.Context()
	h := &randomWriter{t: t, store: connectTo(t, at), random: rand.New(rand.NewPCG(seed, 7))}
	h.addRun(0)
	h.addRun(4)
	cached, fresh := sampling.NewStore(connectTo(t, at), results.NewCache()), sampling.NewStore(h.store, nil)
	for i := range 30 {
		last := h.step()
		for _, run := range h.runs[:2] {
			whole := testenv.Must(cached.Whole(ctx, run))
			if diff := cmp.Diff(h.scanned(run), whole, sameTables); diff != "" {
				t.Fatalf("step %d, after %s, the table of %s is stale:\n%s", i, last, run.Name, diff)
			}
			if got := testenv.Must(cached.Progress(ctx, run)); got.Rows != len(whole.Rows) {
				t.Fatalf("step %d, after %s, the progress of %s has %d rows, want %d", i, last, run.Name, got.Rows, len(whole.Rows))
			}
			for _, filter := range []results.Filter{{}, {Split: evidence.Dev}} {
				want := testenv.Must(report.OfRun(ctx, fresh, run, filter, "test"))
				if diff := cmp.Diff(want, testenv.Must(report.OfRun(ctx, cached, run, filter, "test")), sameTables); diff != "" {
					t.Fatalf("step %d, after %s, the report on %s is stale:\n%s", i, last, run.Name, diff)
				}
			}
		}
	}
}

func TestLabelsReviewsAndOtherRunsLeaveARunsRowsAsRead(t *testing.T) {
	ctx := t.Context()
	h := &randomWriter{t: t, store: testrun.NewStore(t), random: rand.New(rand.NewPCG(1, 7))}
	h.addRun(0)
	run, cached := h.runs[0], sampling.NewStore(h.store, results.NewCache())
	packedStamp := func() (stamp evidence.ID) {
		testenv.Check(t, h.store.Get(ctx, `SELECT stamp FROM packed_runs WHERE run = $1`, run.Row).Scan(store.ScanID(&stamp)))
		return stamp
	}
	before := testenv.Must(cached.Load(ctx, run, results.Filter{}, "test"))
	stamp := packedStamp()
	if again := testenv.Must(cached.Load(ctx, run, results.Filter{}, "test")); again != before {
		t.Error("reading the run, which packs it and is logged, dropped it from the cache")
	}

	h.label(run)
	h.review(run, before.Rows[0])
	h.addRun(0)
	if after := testenv.Must(cached.Whole(ctx, run)); &after.Rows[0] != &before.Rows[0] {
		t.Error("the cache read the run's rows again")
	}
	testenv.Must(sampling.NewStore(h.store, nil).Whole(ctx, run))
	if packedStamp() != stamp {
		t.Error("the run was packed again")
	}
}
