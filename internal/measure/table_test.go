package measure

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/stats"
)

// mixed yields trials with groups, tags, repeats, timings and some labels.
func mixed(rows, criteria int) func(func(trial) bool) {
	return func(yield func(trial) bool) {
		random := rand.New(rand.NewPCG(3, 4))
		for i := range rows {
			t := trial{
				input: fmt.Sprint("question ", i), tags: []string{fmt.Sprint("topic ", i%7)},
				latency: time.Duration(1+random.IntN(1e6)) * time.Microsecond,
				usage:   evidence.Usage{Calls: 1, InputTokens: 100, Cost: evidence.Microunits(random.IntN(999))},
			}
			if i%10 == 0 {
				t.group = fmt.Sprint("group ", i/30)
			}
			for range criteria {
				t.verdicts = append(t.verdicts, outcomes(pass, pass, pass, pass, fail, unknown)[random.IntN(6)])
			}
			if i%max(rows/300, 2) == 0 {
				t.label = evidence.PassIf(t.verdicts[0] == pass && random.IntN(9) > 0)
			}
			if !yield(t) {
				return
			}
		}
	}
}

func TestReportIsEqualInEveryStore(t *testing.T) {
	trials := slices.Collect(mixed(400, 2))
	m := manifest("a", judged("correct", evidence.Random), judged("polite", ""))
	encoded := func(st *store.Store) string {
		text, err := json.Marshal(reportOn(t, NewLabelledStore(st, nil), putRun(t, st, m, slices.Values(trials))), json.Deterministic(true))
		must(t, err)
		return string(text)
	}
	first := encoded(newStore(t))

	// Here the rows have other numbers and another order, and a gap that makes
	// the results be looked up and not scanned.
	st := newStore(t)
	slices.Reverse(trials)
	earlier := putRun(t, st, m, slices.Values(trials[:100]))
	must(t, st.Write(func(tx *store.Tx) error {
		return tx.Exec(`UPDATE runs SET name = 'earlier' WHERE id = $1`, earlier.Row)
	}))
	putRun(t, st, manifest("b", m.Criteria...), mixed(900, 2))
	if diff := cmp.Diff(first, encoded(st)); diff != "" {
		t.Error(diff)
	}
}

func TestClustersJoinCasesAndGroups(t *testing.T) {
	st := newStore(t)
	got := reportOn(t, NewLabelledStore(st, nil), putRun(t, st, manifest("a"), slices.Values([]trial{
		{input: "a", group: "x"}, {input: "b", group: "x"}, {input: "b", group: "y"}, {input: "c", group: "y"},
		{input: "d"}, {input: "d", repeat: 1},
		{input: "e"},
	})))
	if got.Clusters != 3 || got.Cases != 5 || got.Traces != 6 {
		t.Errorf("%d clusters, %d cases and %d traces, want 3, 5 and 6", got.Clusters, got.Cases, got.Traces)
	}
}

func TestAllIsThreeValued(t *testing.T) {
	st := newStore(t)
	unjudged := judged("by_hand", "")
	unjudged.Judge = ""
	var trials []trial
	for i, pair := range [][]evidence.Outcome{
		{pass, pass}, {pass, skipped}, {pass, fail}, {unknown, fail}, {unknown, pass}, {skipped, skipped}, {pass, 0},
	} {
		trials = append(trials, trial{input: fmt.Sprint(i), verdicts: append(pair, unknown, skipped)})
	}
	got := reportOn(t, NewLabelledStore(st, nil), putRun(t, st, manifest("a", judged("x", ""), judged("y", ""), unjudged, judged(evidence.Expectations, "")), slices.Values(trials)))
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
	st := newStore(t)
	paid := evidence.Usage{Calls: 1, Cost: 3000}
	got := reportOn(t, NewLabelledStore(st, nil), putRun(t, st, manifest("a"), slices.Values([]trial{
		{input: "a", name: "one", latency: time.Second, usage: paid},
		{input: "a", name: "the same execution", latency: time.Second, usage: paid},
		{input: "b", latency: 3 * time.Second, usage: evidence.Usage{Calls: 1}},
		{input: "c", usage: evidence.Usage{Calls: 2, Unmetered: 1, Cost: 5}},
		{input: "d"},
		{input: "e", notRun: true},
	})))
	latency, cost := got.Metric(Latency), got.Metric(Cost)
	near(t, "mean latency", latency.Mean.Point, 2000)
	near(t, "mean cost in thousandths", 1000*cost.Mean.Point, 1.5)
	if latency.Missing != 2 || cost.Missing != 2 || got.Metric(Tokens) != nil || got.NotRun != 1 {
		t.Errorf("latency %+v, cost %+v, tokens %+v, %d not run", latency, cost, got.Metric(Tokens), got.NotRun)
	}
}

func TestRepeatsAndSlices(t *testing.T) {
	var trials []trial
	for input, tries := range map[string][]evidence.Outcome{"steady": {pass, pass, pass}, "flaky": {pass, fail, pass}, "broken": {fail, fail, fail}} {
		for repeat, outcome := range tries {
			trials = append(trials, trial{input: input, name: input, tags: []string{input, "any", "any"}, repeat: repeat, verdicts: outcomes(outcome)})
		}
	}
	st := newStore(t)
	run := putRun(t, st, manifest("a", judged("correct", "")), slices.Values(trials))
	got := reportOn(t, NewLabelledStore(st, nil), run).Criteria[0]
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
	list, err := ListCases(t.Context(), NewLabelledStore(st, nil), run, Query{States: []State{Unstable}, Offset: 1, Limit: 1}, "test")
	must(t, err)
	if got.Unstable != 1 || list.Matching != 3 || len(list.Cases) != 1 || list.Cases[0].Name != "flaky" || list.Cases[0].Repeat != 1 {
		t.Errorf("%d unstable, listed as %+v", got.Unstable, list)
	}
}

func TestOnlyReadsOfTestCasesAreLogged(t *testing.T) {
	st, ctx := newStore(t), t.Context()
	run := putRun(t, st, manifest("a", judged("correct", evidence.Random)), mixed(100, 1))
	_, err := NewLabelledStore(st, nil).Load(ctx, run, Filter{Split: evidence.Dev}, "tune")
	must(t, err)
	held, err := NewLabelledStore(st, nil).Load(ctx, run, Filter{Split: evidence.Test}, "gate")
	must(t, err)
	_, err = ListCases(ctx, NewLabelledStore(st, nil), run, Query{Filter: Filter{Split: evidence.Test}, Limit: 2}, "show")
	must(t, err)
	reads, err := st.TestReads(ctx)
	must(t, err)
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
			criteria := []evidence.GradedCriterion{judged("a", evidence.Random), judged("b", ""), judged("c", ""), judged("d", "")}
			st := newStore(b)
			run := putRun(b, st, manifest("a", criteria[:size.criteria]...), mixed(size.rows, size.criteria))
			b.ReportAllocs()
			for b.Loop() {
				reportOn(b, NewLabelledStore(st, nil), run)
			}
		})
	}
}
