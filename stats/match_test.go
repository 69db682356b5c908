package stats_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/assay-eval/assay/stats"
)

// rejudged is some clusters of one item, on which two judges said these things.
type rejudged struct {
	count       int
	a, b, label stats.Outcome
	weight      float64
}

func bothJudges(kinds ...rejudged) (a, b [][]stats.Judged) {
	for _, k := range kinds {
		a = append(a, slices.Repeat([][]stats.Judged{{{Verdict: k.a, Label: k.label, Weight: k.weight}}}, k.count)...)
		b = append(b, slices.Repeat([][]stats.Judged{{{Verdict: k.b, Label: k.label, Weight: k.weight}}}, k.count)...)
	}
	return a, b
}

func compareMatches(t *testing.T, a, b [][]stats.Judged) stats.Comparison {
	t.Helper()
	c, err := stats.CompareMatches(a, b, stats.DefaultAlpha)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestEqualWeightsCompareAsPairsDo(t *testing.T) {
	a, b := bothJudges(
		rejudged{9, stats.Pass, stats.Fail, stats.Fail, 3}, rejudged{2, stats.Pass, stats.Unknown, stats.Pass, 3}, rejudged{39, stats.Pass, stats.Pass, stats.Pass, 3})
	got := compareMatches(t, a, b).Difference
	want, _ := stats.ComparePairs(stats.Pairs{Wins: 9, Losses: 2, Ties: 39}, stats.DefaultAlpha)
	if math.Abs(got.Low-want.Difference.Low)+math.Abs(got.High-want.Difference.High) > 1e-9 || got.N != 50 {
		t.Errorf("got %+v, want %+v", got, want.Difference)
	}
	if m := stats.MeasureMatch(b); m.All.Point != 0.96 || m.All.UnknownRate != 0.04 || m.Fails.Point != 1 || m.Passes.N != 41 {
		t.Errorf("got %+v", m)
	}
}

func TestUnknownLabelsCountAgainstTheNewJudge(t *testing.T) {
	mended, same := rejudged{9, stats.Pass, stats.Fail, stats.Fail, 1}, rejudged{40, stats.Pass, stats.Pass, stats.Pass, 1}
	for verdict, want := range map[stats.Outcome]stats.Verdict{stats.Pass: stats.Better, stats.Fail: stats.Inconclusive} {
		a, b := bothJudges(mended, same, rejudged{8, stats.Pass, verdict, stats.Unknown, 1})
		if got := compareMatches(t, a, b); got.Verdict != want {
			t.Errorf("with %v on the unknown labels: %+v", verdict, got)
		}
	}
}

// The judges are equally good, but B wins in the stratum that most labels come from, and
// loses in the one that most items are in. Every item of a cluster fares alike.
func TestEqualJudgesSeldomDifferUnderWeightsAndClusters(t *testing.T) {
	const runs = 1000
	random := rand.New(rand.NewPCG(1, 2))
	for _, cell := range []struct {
		clusters, size int
		heavy          float64
	}{{30, 1, 1}, {30, 1, 4}, {60, 1, 10}, {12, 5, 4}, {200, 1, 4}} {
		claims := 0
		for range runs {
			var a, b [][]stats.Judged
			for i := range cell.clusters {
				weight, verdicts := 1.0, [2]stats.Outcome{stats.Pass, stats.Pass}
				switch {
				case i%2 == 0 && random.Float64() < 0.4:
					verdicts[0] = stats.Fail
				case i%2 == 1:
					if weight = cell.heavy; random.Float64() < 0.4/cell.heavy {
						verdicts[1] = stats.Fail
					}
				}
				a = append(a, slices.Repeat([]stats.Judged{{Verdict: verdicts[0], Label: stats.Pass, Weight: weight}}, cell.size))
				b = append(b, slices.Repeat([]stats.Judged{{Verdict: verdicts[1], Label: stats.Pass, Weight: weight}}, cell.size))
			}
			if compareMatches(t, a, b).Verdict == stats.Better {
				claims++
			}
		}
		if t.Logf("%+v: %d of %d", cell, claims, runs); claims > runs*35/1000 {
			t.Errorf("%+v: %d false gains in %d runs", cell, claims, runs)
		}
	}
}

func TestABetterJudgeSavesTheLabelsThatTheEstimatorSays(t *testing.T) {
	// A's verdicts say nothing, and B's are the labels.
	a, b := bothJudges(
		rejudged{25, stats.Pass, stats.Pass, stats.Pass, 1}, rejudged{25, stats.Fail, stats.Pass, stats.Pass, 1},
		rejudged{25, stats.Pass, stats.Fail, stats.Fail, 1}, rejudged{25, stats.Fail, stats.Fail, stats.Fail, 1})
	saved, err := stats.LabelsSaved(a, b, 2000, 100)
	if err != nil {
		t.Fatal(err)
	}
	width := func(passes, fails stats.Counts) float64 {
		e, _ := stats.CorrectedRate(stats.Sample{Strata: []stats.Stratum{{Verdict: stats.Pass, Size: 1000, Labels: passes}, {Verdict: stats.Fail, Size: 1000, Labels: fails}}})
		return e.Width()
	}
	even := stats.Counts{Pass: (100 + saved) / 4, Fail: (100 + saved) / 4}
	if before, after := width(even, even), width(stats.Counts{Pass: 50}, stats.Counts{Fail: 50}); math.Abs(before/after-1) > 0.02 {
		t.Errorf("%d more labels give A a width of %v, and B has %v", saved, before, after)
	}
	if none, err := stats.LabelsSaved(b, a, 2000, 100); none != 0 || err != nil {
		t.Errorf("a worse judge saves %d: %v", none, err)
	}
}
