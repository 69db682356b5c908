package compare

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/stats"
)

var times = strings.Repeat

// flips returns two arms' verdicts with so many wins, losses and ties.
func flips(wins, losses, ties int) (a, b string) {
	return times("F", wins) + times("P", losses+ties), times("P", wins) + times("F", losses) + times("P", ties)
}

func TestPairCountsWhatItLeavesOut(t *testing.T) {
	a, b := flips(12, 4, 84)
	r := testenv.Must(Pair(arm("a", a+"-PP"), arm("b", b+"-"), Measure{}, Options{}))
	near(t, "low", r.Difference.Low, -0.002650)
	near(t, "high", r.Difference.High, 0.159513)
	near(t, "p", r.PValue, 0.057817)
	known := r.Difference
	r = testenv.Must(Pair(arm("a", a+"UP-PP"), arm("b", b+"PU-"), Measure{}, Options{}))
	if d := r.Difference; d.Point != known.Point || d.Low >= known.Low || d.High <= known.High {
		t.Errorf("two UNKNOWNs turn %v into %v", known, d)
	}
	want := []any{stats.Inconclusive, stats.Pairs{Wins: 12, Losses: 4, Ties: 84}, estimate.LeftOut{OnlyA: 2, Unknown: 2, UnknownA: 1, UnknownB: 1}, true}
	if diff := cmp.Diff(want, []any{r.Verdict, r.Pairs, r.LeftOut, r.MoreNeeded > 0}); diff != "" {
		t.Error(diff)
	}
}

func TestDirectionTurnsTheVerdictAndNotTheDifference(t *testing.T) {
	a, b := flips(30, 2, 68)
	r := testenv.Must(Pair(arm("a", a), arm("b", b), Measure{Better: Lower}, Options{}))
	if r.Verdict != stats.Worse || r.Losses != 30 || r.Difference.Low <= 0 {
		t.Errorf("got %+v", r)
	}
}

func TestGroupsAndRepeatsAreNotIndependent(t *testing.T) {
	va, vb := flips(20, 0, 80)
	a, b := arm("a", va), arm("b", vb)
	for i := range b.Rows {
		b.Rows[i].Cluster = int32(i / 20 * 20)
	}
	if r := testenv.Must(Pair(a, b, Measure{}, Options{})); r.Verdict != stats.Inconclusive || r.Clusters != 5 {
		t.Errorf("groups of one arm: %s in %d clusters", r.Verdict, r.Clusters)
	}
	for i := range b.Rows {
		a.Rows[i].Case, b.Rows[i].Case = int64(i/20), int64(i/20)
	}
	if r := testenv.Must(Pair(a, b, Measure{}, Options{})); r.Verdict != stats.Inconclusive || r.Wins != 1 || r.Difference.N != 5 {
		t.Errorf("repeats: %+v", r)
	}
}

func TestUnknownsThatCouldChangeTheVerdict(t *testing.T) {
	a, b := flips(15, 1, 84)
	for unknowns, want := range map[int][2]stats.Verdict{1: {stats.Better, ""}, 12: {stats.Inconclusive, stats.Better}, 60: {stats.Inconclusive, stats.Worse}} {
		tables := []*results.Table{arm("a", a+times("P", unknowns)), arm("b", b+times("U", unknowns))}
		r, settled := testenv.Must(Pair(tables[0], tables[1], Measure{}, Options{})), want[0] == stats.Better
		if checkAgrees(t, r.Test); r.Verdict != want[0] || r.Fragile != want[1] || r.Overturnable == settled {
			t.Errorf("%d unknowns: %+v, and if filled %q, want %q", unknowns, r.Test, r.Fragile, want)
		}
		ranking := testenv.Must(Rank(tables, Measure{}, Options{}))
		if ranking.Settled != settled || (ranking.Overturning() == nil) != settled {
			t.Errorf("%d unknowns: %+v", unknowns, ranking)
		}
		near(t, "the ranking's limit", ranking.Pairs[0].Difference.High, -r.Difference.Low)
	}
}

func TestLabelsUndoALenientJudge(t *testing.T) {
	a, b := flips(100, 0, 300)
	some := times("F.", 50) + times("P.", 150)
	for name, labels := range map[string]string{"all": a, "half": some} {
		r := testenv.Must(Pair(labelled(arm("a", a), labels), labelled(arm("b", b), labels), Measure{}, Options{}))
		if r.Verdict != stats.Inconclusive || r.Basis != estimate.OwnLabels || r.Judged.Verdict != stats.Better || r.Difference.Point != 0 {
			t.Errorf("%s labelled: %+v", name, r)
		}
	}
	few := "F" + times(".", 399)
	if r := testenv.Must(Pair(labelled(arm("a", a), few), labelled(arm("b", b), few), Measure{}, Options{})); r.Basis != estimate.AsJudged || r.LabelledPairs != 1 {
		t.Errorf("one label: %+v", r)
	}
}

func TestAllDoesNotOutvoteLabels(t *testing.T) {
	va, vb := flips(0, 40, 60)
	a, b := labelled(arm("a", va, va), va), labelled(arm("b", vb, vb), va)
	for _, table := range []*results.Table{a, b} {
		table.Criteria[1].Criterion.Name, table.Criteria[1].Parts = evidence.All, []string{"c0"}
	}
	if c := testenv.Must(Runs(a, b, Options{})); c.Verdict != stats.Inconclusive || len(c.Criteria) != 1 {
		t.Errorf("%s on %d criteria", c.Verdict, len(c.Criteria))
	}
}

func TestAnotherJudgeIsRefused(t *testing.T) {
	a, b := arm("a", "PF", "PP"), arm("b", "PP", "PP")
	b.Criteria[1].JudgeID = evidence.Hash("judge", "other")
	if _, err := Runs(a, b, Options{}); !errors.As(err, new(*MismatchError)) {
		t.Errorf("got %v", err)
	}
	testenv.Must(Runs(a, b, Options{Measures: []Measure{{Name: "c0"}}}))
}

func TestNoWorse(t *testing.T) {
	a, b := flips(6, 6, 288)
	for name, tc := range map[string]struct {
		a, b           string
		margin         float64
		shown, refuted bool
	}{
		"close":          {a, b, 0.05, true, false},
		"too few":        {a[:40], b[:40], 0.05, false, false},
		"unknown":        {a + times("P", 20), b + times("U", 20), 0.05, false, false},
		"absent":         {a + times("P", 20), b, 0.05, false, false},
		"not applicable": {a + times("-", 20), b, 0.05, true, false},
		"identical":      {"PPF", "PPF", 0, true, false},
		"worse":          {a, times("F", 300), 0.05, false, true},
	} {
		n := testenv.Must(NoWorse(arm("a", tc.a), arm("b", tc.b), Measure{}, estimate.Margin{Share: tc.margin}, Options{}))
		if n.Shown != tc.shown || n.Refuted != tc.refuted {
			t.Errorf("%s: %+v", name, n)
		}
	}
}

func randomVerdicts(random *rand.Rand, n int, rate float64) string {
	verdicts := make([]byte, n)
	for i := range verdicts {
		if verdicts[i] = 'F'; random.Float64() < rate {
			verdicts[i] = 'P'
		}
	}
	return string(verdicts)
}

func checkAgrees(t *testing.T, test estimate.Test) {
	t.Helper()
	decided := test.Verdict != stats.Inconclusive
	if decided == test.Difference.Contains(0) || decided != (test.PValue < stats.DefaultAlpha) {
		t.Fatalf("verdict, interval and p disagree: %+v", test)
	}
}

func TestAFamilyKeepsItsErrorRate(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	const runs = 1000
	wrong := 0
	for range runs {
		var a, b []string
		for range 6 {
			a, b = append(a, randomVerdicts(random, 100, 0.7)), append(b, randomVerdicts(random, 100, 0.7))
		}
		c := testenv.Must(Runs(arm("a", a...), arm("b", b...), Options{}))
		for _, r := range c.Criteria {
			checkAgrees(t, r.Test)
		}
		if c.Verdict != stats.Inconclusive {
			wrong++
		}
	}
	if wrong > runs*6/100 {
		t.Errorf("%d false verdicts in %d", wrong, runs)
	}
}

func TestRankRangesAgreeWithThePairs(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for round := range 20 {
		tables := []*results.Table{arm("silent", times("U", 200))}
		for k := range 6 {
			tables = append(tables, arm(fmt.Sprint(k), randomVerdicts(random, 200, 0.4+0.08*float64(k))))
		}
		better := [...]Direction{Higher, Lower}[round%2]
		r := testenv.Must(Rank(tables, Measure{Better: better}, Options{}))
		beatenBy := map[string]int{}
		for _, pair := range r.Pairs {
			if checkAgrees(t, pair.Test); pair.Verdict == stats.Worse {
				beatenBy[pair.B]++
			}
		}
		for _, s := range r.Arms {
			if s.BestRank != beatenBy[s.Name]+1 || s.Rank < s.BestRank || s.Rank > s.WorstRank {
				t.Fatalf("%+v is beaten by %d", s, beatenBy[s.Name])
			}
		}
		if (r.Arms[0].Mean.Point > r.Arms[5].Mean.Point) != (better == Higher) || len(r.Unranked) != 1 || r.Cases != 200 {
			t.Fatalf("%s: %+v", better, r)
		}
	}
}

func TestMissingCostIsNeverZero(t *testing.T) {
	standing := func(rank int, cost ...float64) Standing {
		s := Standing{Rank: rank}
		for _, usd := range cost {
			s.CostUSD = &stats.Estimate{Point: usd}
		}
		return s
	}
	arms := []Standing{standing(1), standing(2, 3), standing(3, 1), standing(4, 2)}
	markPareto(arms)
	for k, want := range []bool{true, true, true, false} {
		if arms[k].Pareto != want {
			t.Errorf("arm %d: on the front is %v", k, arms[k].Pareto)
		}
	}
}
