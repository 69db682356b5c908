package compare

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/stats"
)

// judgedArm has 600 cases that truly pass at a rate, a judge that lets a share of
// the failures through, and so many random labels.
func judgedArm(random *rand.Rand, name string, rate, lenience float64, labels int) *results.Table {
	truth := randomVerdicts(random, 600, rate)
	verdicts, drawn := []byte(truth), []byte(times(".", len(truth)))
	for i := range verdicts {
		if random.Float64() < lenience {
			verdicts[i] = 'P'
		}
	}
	t := arm(name, string(verdicts))
	t = results.NewTable(t.Run, t.Rows, t.Criteria, nil)
	if labels == 0 {
		return t
	}
	for _, i := range random.Perm(len(truth))[:labels] {
		drawn[i] = truth[i]
	}
	labelled(t, string(drawn)).Criteria[0].Sample.Source = evidence.ByPerson
	return t
}

func TestEachRunsOwnLabelsOverruleTheJudge(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	flattered, honest := judgedArm(random, "flattered", 0.4, 0.85, 80), judgedArm(random, "honest", 0.8, 0, 80)
	r := testenv.Must(Pair(flattered, honest, Measure{}, Options{}))
	if r.Verdict != stats.Better || r.Judged.Verdict != stats.Worse || r.Difference.Method != stats.MethodUnpaired {
		t.Fatalf("%+v", r)
	}
	reported := func(table *results.Table) float64 {
		return testenv.Must(sampling.RateOf(t.Context(), table, table.Criteria[0], nil)).Corrected.Point
	}
	near(t, "difference", r.Difference.Point, reported(honest)-reported(flattered))
	if turned := testenv.Must(Pair(flattered, honest, Measure{Better: Lower}, Options{})); turned.Verdict != stats.Worse || turned.Difference.Point != r.Difference.Point {
		t.Errorf("when lower is better: %+v", turned.Test)
	}
	if n := testenv.Must(NoWorse(honest, flattered, Measure{}, estimate.Margin{Amount: 0.05}, Options{})); n.Shown || !n.Refuted {
		t.Errorf("no worse: %+v", n)
	}

	for _, tables := range [][]*results.Table{{flattered, honest}, {honest, flattered}} {
		ranking := testenv.Must(Rank(tables, Measure{}, Options{}))
		if ranking.Arms[0].Name != "honest" || !ranking.Settled || ranking.MeanBasis != estimate.OwnLabels || ranking.Arms[1].Pareto {
			t.Fatalf("%+v", ranking)
		}
		near(t, "the leader's mean", ranking.Arms[0].Mean.Point, reported(honest))
		near(t, "the low limit", ranking.Pairs[0].Difference.Low, -r.Difference.High)
	}
	if ranking := testenv.Must(Rank([]*results.Table{flattered, honest}, Measure{}, Options{AsJudged: true})); ranking.Arms[0].Name != "flattered" {
		t.Errorf("as judged: %+v", ranking)
	}
}

func TestOneRunsLabelsCanShowThatTheJudgeErrsUnalike(t *testing.T) {
	random := rand.New(rand.NewPCG(13, 14))
	flattered := judgedArm(random, "flattered", 0.4, 0.85, 80)
	for lenience, want := range map[float64]bool{0: true, 0.85: false} {
		if r := testenv.Must(Pair(flattered, judgedArm(random, "other", 0.5, lenience, 0), Measure{}, Options{})); r.ErrsUnalike != want {
			t.Errorf("with a lenience of %g: %+v", lenience, r)
		}
	}
}

func TestEqualArmsWithTheirOwnLabelsSeldomDiffer(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	const runs = 200
	wrong := 0
	for range runs {
		r := testenv.Must(Pair(judgedArm(random, "a", 0.6, 0.6, 50), judgedArm(random, "b", 0.6, 0.1, 50), Measure{}, Options{}))
		if checkAgrees(t, r.Test); r.Verdict != stats.Inconclusive {
			wrong++
		}
	}
	if wrong > runs*6/100 {
		t.Errorf("%d false verdicts in %d", wrong, runs)
	}
}

func TestTheJudgeAloneSettlesNoLeaderOnceThereAreLabels(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	a, b := judgedArm(random, "a", 0.7, 0.9, 80), judgedArm(random, "b", 0.2, 0, 80)
	r := testenv.Must(Rank([]*results.Table{judgedArm(random, "unlabelled", 0.85, 0, 0), b, a}, Measure{}, Options{}))
	// The judge prefers a, whose own labels put it below the unlabelled arm, where it belongs.
	if r.Arms[1].Name != "a" || r.Arms[1].BestRank != 1 || r.Arms[0].WorstRank != 2 || r.Settled || !r.Contradicted() {
		t.Errorf("%+v", r)
	}
	r = testenv.Must(Rank([]*results.Table{judgedArm(random, "unlabelled", 0.45, 0, 0), b, a}, Measure{}, Options{}))
	if r.Arms[0].Name != "a" || r.Arms[0].WorstRank != 1 || r.Settled || !slices.Equal(r.Unconfirmed(), []string{"unlabelled"}) {
		t.Errorf("%+v", r)
	}

	for _, table := range []*results.Table{a, b} {
		all := &results.CriterionColumn{Outcomes: table.Criteria[0].Outcomes, Parts: []string{"c0"}}
		all.Criterion.Name = evidence.All
		table.Criteria = append(table.Criteria, all)
	}
	if r := testenv.Must(Rank([]*results.Table{a, b}, Measure{}, Options{})); r.Settled || !slices.Equal(r.CorrectedParts, []string{"c0"}) {
		t.Errorf("on all: %+v", r)
	}
}

func TestRankingBySamplesWithNoJudge(t *testing.T) {
	random := rand.New(rand.NewPCG(11, 12))
	tables := []*results.Table{judgedArm(random, "poor", 0.3, 0, 60), judgedArm(random, "few", 0.9, 0, 5), judgedArm(random, "good", 0.9, 0, 60)}
	for _, table := range tables {
		table.Criteria[0].Judge, table.Criteria[0].Outcomes = "", outcomes(times("U", 600))
	}
	r := testenv.Must(Rank(tables, Measure{}, Options{}))
	if diff := cmp.Diff([]any{"good", "few", 600, true}, []any{r.Arms[0].Name, r.Unranked[0].Name, r.Cases, r.Settled}); diff != "" {
		t.Error(diff)
	}
}

func TestOtherReferencesAreRefused(t *testing.T) {
	a, b := arm("a", "PFF"), arm("b", "PPP")
	b.Run.Manifest.DatasetDigest = evidence.Hash("dataset", "edited")
	testenv.Must(Pair(a, b, Measure{}, Options{}))
	b.Rows[1].Answers++
	if _, err := Rank([]*results.Table{a, b}, Measure{}, Options{}); !errors.As(err, new(*MismatchError)) {
		t.Errorf("got %v", err)
	}
}

func TestComparingStoppedRunsAllowsForTheStop(t *testing.T) {
	va, vb := flips(20, 3, 14)
	a, b := arm("a", va), arm("b", vb)
	fixed := testenv.Must(Pair(a, b, Measure{}, Options{}))
	b.Run.Manifest.StoppedEarly = true
	stopped := testenv.Must(Pair(a, b, Measure{}, Options{}))
	checkAgrees(t, stopped.Test)
	if d := stopped.Difference; d.Method != stats.MethodAnytime || d.Low >= fixed.Difference.Low || stopped.Verdict != stats.Better {
		t.Errorf("stopped: %+v, and with a fixed size: %+v", stopped.Test, fixed.Test)
	}
}
