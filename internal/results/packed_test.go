package results

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/dev/testrun"
	"github.com/assay-eval/assay/internal/store"
)

// variedRun has more rows than a part, and a latency too long for a whole amount.
func variedRun(t *testing.T, st *store.Store, n int) store.Run {
	t.Helper()
	random := rand.New(rand.NewPCG(3, 4))
	verdicts := testrun.Outcomes(testrun.Pass, testrun.Fail, testrun.Unknown, testrun.Skipped)
	return testrun.PutRun(t, st, testrun.Manifest("a", testrun.Judged("correct", evidence.Random), testrun.Judged("polite", "")), func(yield func(testrun.Trial) bool) {
		for i := range n {
			next := testrun.Trial{
				Input: fmt.Sprint("question ", i/2), Repeat: i % 2, Group: fmt.Sprint(random.IntN(n)), Tags: []string{fmt.Sprint("t", random.IntN(5))},
				Latency: time.Duration(random.IntN(3)) * 1234 * time.Microsecond, Usage: evidence.Usage{Calls: 1, Cost: evidence.Microunits(random.IntN(90))},
				Verdicts: testrun.Outcomes(verdicts[random.IntN(4)], verdicts[random.IntN(4)]), Label: evidence.Outcome(random.IntN(3)),
			}
			if i == n/2 {
				next.Latency = 100 * time.Hour
			}
			yield(next)
		}
	})
}

var wholeTables = cmp.Options{cmp.AllowUnexported(estimate.Clusters{}, Table{}, CriterionColumn{}, Values{}), cmpopts.EquateNaNs(), cmpopts.IgnoreFields(Table{}, "Run")}

func packedParts(t *testing.T, st *store.Store) (n int) {
	t.Helper()
	testenv.Check(t, st.Get(t.Context(), `SELECT COUNT(*) FROM packed_runs`).Scan(&n))
	return n
}

func TestAPackedRunReadsAsItsRowsDo(t *testing.T) {
	st := testrun.NewStore(t)
	run := variedRun(t, st, partRows+7)
	scanned, err := loadStored(t.Context(), st, run)
	testenv.Check(t, err)
	if parts := packedParts(t, st); parts != 2 {
		t.Fatalf("the run was packed in %d parts, want 2", parts)
	}
	// With the results gone, only the packed copy can give them.
	testenv.Check(t, st.Write(func(tx *store.Tx) error { return tx.NoEvidence().Exec(`DELETE FROM results`) }))
	unpacked, err := loadStored(t.Context(), st, run)
	testenv.Check(t, err)
	if !cmp.Equal(scanned, unpacked, wholeTables) {
		t.Error("the packed table differs from the scanned one")
	}
}

func TestAPackedRunIsNeverStale(t *testing.T) {
	for name, change := range map[string]string{
		"a row is added":     `INSERT INTO run_rows SELECT run, case_id, 9, item, execution FROM run_rows WHERE execution = 1`,
		"a row is unlinked":  `UPDATE run_rows SET execution = NULL WHERE execution = 3`,
		"a case is replayed": `INSERT INTO replays (execution, mismatches) VALUES (2, 5)`,
		"a part is damaged":  `UPDATE packed_runs SET body = substr(body, 2)`,
	} {
		t.Run(name, func(t *testing.T) {
			st := testrun.NewStore(t)
			run := variedRun(t, st, 40)
			_, err := loadResults(t.Context(), st, run)
			testenv.Check(t, err)
			testenv.Check(t, st.Write(func(tx *store.Tx) error {
				if name == "a part is damaged" {
					tx = tx.NoEvidence() // damage advances no revision
				}
				return tx.Exec(change)
			}))
			got, err := loadResults(t.Context(), st, run)
			testenv.Check(t, err)
			want, err := scan(t.Context(), st, run)
			testenv.Check(t, err)
			if diff := cmp.Diff(want, got, wholeTables); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestARunWithWorkLeftIsNotPacked(t *testing.T) {
	st := testrun.NewStore(t)
	readRun(t, st, testrun.PutRun(t, st, testrun.Manifest("a", testrun.Judged("correct", "")), testrun.Batches(testrun.Batch{N: 3, Verdict: testrun.Pass}, testrun.Batch{N: 1})))
	if parts := packedParts(t, st); parts != 0 {
		t.Errorf("%d parts were packed", parts)
	}
}

func TestPackingARunDropsTheCopiesOfTheArmsEarlierRuns(t *testing.T) {
	st := testrun.NewStore(t)
	var runs []store.Run
	for i, arm := range []string{"a", "b", "a"} {
		run := testrun.PutRun(t, st, testrun.Manifest(arm, testrun.Judged("correct", "")), testrun.Batches(testrun.Batch{N: 3, Verdict: testrun.Pass}))
		run.Name, run.Scope = fmt.Sprint("r", i), fmt.Sprint("command ", i)
		testenv.Check(t, st.Write(func(tx *store.Tx) error {
			return tx.NoEvidence().Exec(`UPDATE runs SET name = $2, scope = $3 WHERE id = $1`, run.Row, run.Name, run.Scope)
		}))
		readRun(t, st, run)
		runs = append(runs, run)
	}
	packed, err := store.Collect(st.Query(t.Context(), `SELECT run FROM packed_runs ORDER BY run`), store.ScanOne[store.Row])
	testenv.Check(t, err)
	if diff := cmp.Diff([]store.Row{runs[1].Row, runs[2].Row}, packed); diff != "" {
		t.Error(diff)
	}
}

func readRun(t *testing.T, st *store.Store, run store.Run) {
	t.Helper()
	_, err := loadStored(t.Context(), st, run)
	testenv.Check(t, err)
}
