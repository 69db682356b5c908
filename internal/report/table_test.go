package report

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/dev/testrun"
	"github.com/assay-eval/assay/internal/report/cases"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/stats"
	"github.com/assay-eval/assay/summary"
)

// mixed yields trials with groups, tags, repeats, timings and some labels.
func mixed(rows, criteria int) func(func(testrun.Trial) bool) {
	return func(yield func(testrun.Trial) bool) {
		random := rand.New(rand.NewPCG(3, 4))
		for i := range rows {
			t := testrun.Trial{
				Input: fmt.Sprint("question ", i), Tags: []string{fmt.Sprint("topic ", i%7)},
				Latency: time.Duration(1+random.IntN(1e6)) * time.Microsecond,
				Usage:   evidence.Usage{Calls: 1, InputTokens: 100, Cost: evidence.Microunits(random.IntN(999))},
			}
			if i%10 == 0 {
				t.Group = fmt.Sprint("group ", i/30)
			}
			for range criteria {
				t.Verdicts = append(t.Verdicts, testrun.Outcomes(testrun.Pass, testrun.Pass, testrun.Pass, testrun.Pass, testrun.Fail, testrun.Unknown)[random.IntN(6)])
			}
			if i%max(rows/300, 2) == 0 {
				t.Label = evidence.PassIf(t.Verdicts[0] == testrun.Pass && random.IntN(9) > 0)
			}
			if !yield(t) {
				return
			}
		}
	}
}

func TestReportIsEqualInEveryStore(t *testing.T) {
	trials := slices.Collect(mixed(400, 2))
	m := testrun.Manifest("a", testrun.Judged("correct", evidence.Random), testrun.Judged("polite", ""))
	encoded := func(st *store.Store) string {
		text, err := json.Marshal(reportOn(t, sampling.NewStore(st, nil), testrun.PutRun(t, st, m, slices.Values(trials))), json.Deterministic(true))
		testenv.Check(t, err)
		return string(text)
	}
	first := encoded(testrun.NewStore(t))

	// Here the rows have other numbers and another order, and a gap that makes
	// the results be looked up and not scanned.
	st := testrun.NewStore(t)
	slices.Reverse(trials)
	earlier := testrun.PutRun(t, st, m, slices.Values(trials[:100]))
	testenv.Check(t, st.Write(func(tx *store.Tx) error {
		return tx.Exec(`UPDATE runs SET name = 'earlier' WHERE id = $1`, earlier.Row)
	}))
	testrun.PutRun(t, st, testrun.Manifest("b", m.Criteria...), mixed(900, 2))
	if diff := cmp.Diff(first, encoded(st)); diff != "" {
		t.Error(diff)
	}
}

func TestClustersJoinCasesAndGroups(t *testing.T) {
	st := testrun.NewStore(t)
	got := reportOn(t, sampling.NewStore(st, nil), testrun.PutRun(t, st, testrun.Manifest("a"), slices.Values([]testrun.Trial{
		{Input: "a", Group: "x"}, {Input: "b", Group: "x"}, {Input: "b", Group: "y"}, {Input: "c", Group: "y"},
		{Input: "d"}, {Input: "d", Repeat: 1},
		{Input: "e"},
	})))
	if got.Clusters != 3 || got.Cases != 5 || got.Traces != 6 {
		t.Errorf("%d clusters, %d cases and %d traces, want 3, 5 and 6", got.Clusters, got.Cases, got.Traces)
	}
}

func TestAllIsThreeValued(t *testing.T) {
	st := testrun.NewStore(t)
	unjudged := testrun.Judged("by_hand", "")
	unjudged.Judge = ""
	var trials []testrun.Trial
	for i, pair := range [][]evidence.Outcome{
		{testrun.Pass, testrun.Pass}, {testrun.Pass, testrun.Skipped}, {testrun.Pass, testrun.Fail}, {testrun.Unknown, testrun.Fail}, {testrun.Unknown, testrun.Pass}, {testrun.Skipped, testrun.Skipped}, {testrun.Pass, 0},
	} {
		trials = append(trials, testrun.Trial{Input: fmt.Sprint(i), Verdicts: append(pair, testrun.Unknown, testrun.Skipped)})
	}
	got := reportOn(t, sampling.NewStore(st, nil), testrun.PutRun(t, st, testrun.Manifest("a", testrun.Judged("x", ""), testrun.Judged("y", ""), unjudged, testrun.Judged(evidence.Expectations, "")), slices.Values(trials)))
	all := got.Criterion(evidence.All)
	if want := (stats.Counts{Pass: 2, Fail: 2, Unknown: 1}); all.Verdicts != want || all.NotApplicable != 1 || all.UnknownRange == nil {
		t.Errorf("all has %+v and %d not applicable, want %+v and 1, with a range", all.Verdicts, all.NotApplicable, want)
	}
	if got.Complete || got.NotRun != 1 {
		t.Errorf("complete %v with %d not run, want the missing verdict to be one", got.Complete, got.NotRun)
	}
	if got.Criterion(evidence.Expectations) != nil || got.Criterion("by_hand").Judged.Defined() {
		t.Error("unused expectations, or a criterion without a judge, have a rate")
	}
}

func TestMissingIsNeverZero(t *testing.T) {
	st := testrun.NewStore(t)
	paid := evidence.Usage{Calls: 1, Cost: 3000}
	got := reportOn(t, sampling.NewStore(st, nil), testrun.PutRun(t, st, testrun.Manifest("a"), slices.Values([]testrun.Trial{
		{Input: "a", Name: "one", Latency: time.Second, Usage: paid},
		{Input: "a", Name: "the same execution", Latency: time.Second, Usage: paid},
		{Input: "b", Latency: 3 * time.Second, Usage: evidence.Usage{Calls: 1}},
		{Input: "c", Usage: evidence.Usage{Calls: 2, Unmetered: 1, Cost: 5}},
		{Input: "d"},
		{Input: "e", NotRun: true},
	})))
	latency, cost := got.Metric(results.Latency), got.Metric(results.Cost)
	near(t, "mean latency", latency.Mean.Point, 2000)
	near(t, "mean cost in thousandths", 1000*cost.Mean.Point, 1.5)
	if latency.Missing != 2 || cost.Missing != 2 || got.Metric(results.Tokens) != nil || got.NotRun != 1 {
		t.Errorf("latency %+v, cost %+v, tokens %+v, %d not run", latency, cost, got.Metric(results.Tokens), got.NotRun)
	}
}

func TestRepeatsAndSlices(t *testing.T) {
	var trials []testrun.Trial
	for input, tries := range map[string][]evidence.Outcome{"steady": {testrun.Pass, testrun.Pass, testrun.Pass}, "flaky": {testrun.Pass, testrun.Fail, testrun.Pass}, "broken": {testrun.Fail, testrun.Fail, testrun.Fail}} {
		for repeat, outcome := range tries {
			trials = append(trials, testrun.Trial{Input: input, Name: input, Tags: []string{input, "any", "any"}, Repeat: repeat, Verdicts: testrun.Outcomes(outcome)})
		}
	}
	st := testrun.NewStore(t)
	run := testrun.PutRun(t, st, testrun.Manifest("a", testrun.Judged("correct", "")), slices.Values(trials))
	got := reportOn(t, sampling.NewStore(st, nil), run).Criteria[0]
	for k, want := range []float64{5.0 / 9, 4.0 / 9, 1.0 / 3} {
		near(t, fmt.Sprint("pass^", k+1), got.PassK[k].Point, want)
	}
	var slices []string
	for _, s := range got.Slices {
		slices = append(slices, fmt.Sprintf("%s %d %d %.2f", s.Tag, s.Cases, s.Judged.N, s.Judged.Point))
	}
	if diff := cmp.Diff([]string{"any 3 9 0.56", "broken 1 3 0.00", "flaky 1 3 0.67", "steady 1 3 1.00"}, slices); diff != "" {
		t.Error(diff)
	}
	list, err := cases.List(t.Context(), sampling.NewStore(st, nil), run, cases.Query{States: []cases.State{cases.Unstable}, Offset: 1, Limit: 1}, "test")
	testenv.Check(t, err)
	if got.Unstable != 1 || list.Matching != 3 || len(list.Cases) != 1 || list.Cases[0].Name != "flaky" || list.Cases[0].Repeat != 1 {
		t.Errorf("%d unstable, listed as %+v", got.Unstable, list)
	}
}

func TestOnlyReadsOfTestCasesAreLogged(t *testing.T) {
	st, ctx := testrun.NewStore(t), t.Context()
	run := testrun.PutRun(t, st, testrun.Manifest("a", testrun.Judged("correct", evidence.Random)), mixed(100, 1))
	_, err := sampling.NewStore(st, nil).Load(ctx, run, results.Filter{Split: evidence.Dev}, "tune")
	testenv.Check(t, err)
	held, err := sampling.NewStore(st, nil).Load(ctx, run, results.Filter{Split: evidence.Test}, "gate")
	testenv.Check(t, err)
	_, err = cases.List(ctx, sampling.NewStore(st, nil), run, cases.Query{Filter: results.Filter{Split: evidence.Test}, Limit: 2}, "show")
	testenv.Check(t, err)
	reads, err := st.TestReads(ctx)
	testenv.Check(t, err)
	var got []string
	for _, read := range reads {
		got = append(got, fmt.Sprint(read.Purpose, " ", read.Cases))
	}
	if diff := cmp.Diff([]string{fmt.Sprint("gate ", len(held.Rows)), "show 2"}, got); diff != "" {
		t.Error(diff)
	}
}

// BenchmarkReport loads and reports a run with labels, tags, groups and timings.
func BenchmarkReport(b *testing.B) {
	for _, size := range []struct{ rows, criteria int }{{100_000, 1}, {250_000, 4}, {1_000_000, 1}} {
		b.Run(fmt.Sprintf("%d rows by %d criteria", size.rows, size.criteria), func(b *testing.B) {
			criteria := []evidence.GradedCriterion{testrun.Judged("a", evidence.Random), testrun.Judged("b", ""), testrun.Judged("c", ""), testrun.Judged("d", "")}
			st := testrun.NewStore(b)
			run := testrun.PutRun(b, st, testrun.Manifest("a", criteria[:size.criteria]...), mixed(size.rows, size.criteria))
			b.ReportAllocs()
			for b.Loop() {
				reportOn(b, sampling.NewStore(st, nil), run)
			}
		})
	}
}

func reportOn(tb testing.TB, st *results.Store, run store.Run) summary.RunReport {
	tb.Helper()
	report, err := New(tb.Context(), st, []store.Run{run}, Options{})
	testenv.Check(tb, err)
	return report.Runs[0]
}

func near(tb testing.TB, what string, got, want float64) {
	tb.Helper()
	if !(math.Abs(got-want) < 1e-4) {
		tb.Errorf("%s = %.6f, want %.6f", what, got, want)
	}
}
