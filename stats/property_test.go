package stats

import (
	"flag"
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"
)

// TestMain fixes the seed of the properties; -rapid.seed=0 draws a fresh one.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

func countsUpTo(most int) *rapid.Generator[Counts] {
	n := rapid.IntRange(0, most)
	return rapid.Custom(func(t *rapid.T) Counts {
		return Counts{n.Draw(t, "pass"), n.Draw(t, "fail"), rapid.IntRange(0, 2).Draw(t, "unknown")}
	})
}

var strataWithLabels = rapid.Custom(func(t *rapid.T) []Stratum {
	strata := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) Stratum {
		labels := countsUpTo(60).Draw(t, "labels")
		return Stratum{Outcome(rapid.IntRange(1, 3).Draw(t, "verdict")), labels.Total() + rapid.IntRange(0, 2000).Draw(t, "rest"), labels}
	}), 1, 5).Draw(t, "strata")
	strata[0].Size += MinLabels
	strata[0].Labels.Pass += MinLabels
	return strata
})

// clustersWithin gives clusters whose means lie in a range, in thousandths.
func clustersWithin(least, most int) *rapid.Generator[[]Cluster] {
	return rapid.SliceOfN(rapid.Custom(func(t *rapid.T) Cluster {
		size := rapid.IntRange(1, 6).Draw(t, "size")
		return Cluster{ratio(size*rapid.IntRange(1000*least, 1000*most).Draw(t, "mean"), 1000), size}
	}), 1, 40)
}

// checkSound checks that estimates hold their points, leave the input alone and
// come out the same for any order of it.
func checkSound[T any](t *testing.T, inputs *rapid.Generator[[]T], estimate func([]T) []Estimate) {
	t.Helper()
	rapid.Check(t, func(t *rapid.T) {
		input := inputs.Draw(t, "input")
		before := slices.Clone(input)
		got := estimate(input)
		for _, e := range got {
			if ordered := e.Low <= e.High; !ordered || e.Defined() && !e.Contains(e.Point) {
				t.Fatalf("%s gave %v", e.Method, e)
			}
		}
		if diff := cmp.Diff(before, input); diff != "" {
			t.Fatalf("the input changed:\n%s", diff)
		}
		shuffled := estimate(rapid.Permutation(input).Draw(t, "shuffled"))
		if diff := cmp.Diff(got, shuffled, cmpopts.EquateNaNs()); diff != "" {
			t.Fatalf("order matters:\n%s", diff)
		}
	})
}

func TestRatesAreSound(t *testing.T) {
	checkSound(t, rapid.SliceOf(countsUpTo(6)), func(cases []Counts) []Estimate {
		tally := Clustered(cases)
		return []Estimate{Rate(tally), UnknownRate(tally), RateBounds(tally), PassK(cases, 2)}
	})
}

func TestCorrectionsAreSound(t *testing.T) {
	checkSound(t, strataWithLabels, func(strata []Stratum) []Estimate {
		s := Sample{Strata: strata}
		a := must(MeasureAgreement(s))
		// A refusal gives an undefined estimate, which must be sound too.
		borrowed, _ := BorrowedRate(Independent(Counts{Pass: 70, Fail: 30}), s)
		return []Estimate{must(CorrectedRate(s)), must(DatasetRate(s)), borrowed, a.Sensitivity, a.Specificity, a.Precision, a.Kappa}
	})
}

func TestCorrectedComparisonsAreSound(t *testing.T) {
	checkSound(t, strataWithLabels, func(strata []Stratum) []Estimate {
		var s PairedSample
		for _, h := range strata {
			s.Strata = append(s.Strata, PairStratum{Verdict: PairVerdict(h.Verdict), Size: h.Size, Labels: Pairs{h.Labels.Fail, h.Labels.Unknown, h.Labels.Pass}})
		}
		return []Estimate{must(CompareCorrected(s, DefaultAlpha)).Difference}
	})
}

func TestMeansAreSound(t *testing.T) {
	checkSound(t, clustersWithin(0, 1), func(clusters []Cluster) []Estimate {
		return []Estimate{
			Mean(clusters), MeanScore(clusters),
			must(Compare(clusters, UnitScale, DefaultAlpha)).Difference, must(Compare(clusters, OpenScale, DefaultAlpha)).Difference,
		}
	})
}

func TestQuantilesAreSound(t *testing.T) {
	checkSound(t, rapid.SliceOf(rapid.Float64()), func(values []float64) []Estimate {
		third := len(values) / 3
		return []Estimate{Quantile(values, 0.5), Quantile(values, 0.95), ClusteredQuantile(values, []int{third, len(values) - third}, 0.01)}
	})
}

func TestCalibrationIsSound(t *testing.T) {
	forecast := rapid.Custom(func(t *rapid.T) Forecast {
		return Forecast{
			ratio(rapid.IntRange(0, 20).Draw(t, "twentieths"), 20), rapid.Bool().Draw(t, "passed"),
			float64(rapid.IntRange(0, 3).Draw(t, "weight")), rapid.SampledFrom([]string{"", "a", "b"}).Draw(t, "group"),
		}
	})
	checkSound(t, rapid.SliceOfN(forecast, 1, 30), func(forecasts []Forecast) []Estimate {
		c := must(MeasureCalibration(forecasts, 4))
		return []Estimate{c.ECE, c.Brier, c.Bins[0].PassRate, c.Bins[3].PassRate}
	})
}

func TestFirstSharesIgnoreTheOrderOfCases(t *testing.T) {
	checkSound(t, rapid.SliceOfN(countsUpTo(3), 1, 30), func(rows []Counts) []Estimate {
		arms := make([][]Cluster, 2)
		for _, row := range rows {
			arms[0], arms[1] = append(arms[0], Cluster{ratio(row.Pass, 3), 1}), append(arms[1], Cluster{ratio(row.Fail, 3), 1})
		}
		return []Estimate{{Point: must(Rank(arms, UnitScale, DefaultAlpha)).Arms[0].FirstShare, High: 1}}
	})
}

func TestDoublingCountsNarrows(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		strata := strataWithLabels.Draw(t, "strata")
		estimate := func(times int) []Estimate {
			var s Sample
			for _, h := range strata {
				s.Strata = append(s.Strata, Stratum{h.Verdict, times * (h.Size + 1), Counts{times * h.Labels.Pass, times * (h.Labels.Fail + h.Labels.Unknown), 0}})
			}
			first := s.Strata[0]
			pairs := Pairs{first.Labels.Pass, first.Labels.Fail, first.Size}
			return []Estimate{must(CorrectedRate(s)), Rate(Independent(first.Labels)), must(ComparePairs(pairs, DefaultAlpha)).Difference}
		}
		doubled := estimate(2)
		for i, e := range estimate(1) {
			if saturated := doubled[i].Width() == 1 && e.Width() == 1; doubled[i].Width() >= e.Width() && !saturated {
				t.Fatalf("%s went from %v to %v", e.Method, e, doubled[i])
			}
		}
	})
}

func TestVerdictIntervalAndPValueAgree(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		differences, alpha := clustersWithin(-1, 1).Draw(t, "differences"), rapid.Float64Range(0.001, 0.5).Draw(t, "alpha")
		swapped := slices.Clone(differences)
		for i := range swapped {
			swapped[i].Total *= -1
		}
		for _, scale := range []Scale{UnitScale, OpenScale} {
			c, mirror := must(Compare(differences, scale, alpha)), must(Compare(swapped, scale, alpha))
			if (c.PValue < alpha) != (c.Verdict != Inconclusive) && math.Abs(c.PValue-alpha) > 1e-9 {
				t.Fatalf("%+v", c)
			}
			if !near(c.PValue, mirror.PValue) || !near(c.Difference.Low, -mirror.Difference.High) {
				t.Fatalf("swapping the arms turns %+v into %+v", c, mirror)
			}
		}
	})
}

func TestSequentialVerdictMatchesItsStop(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		steps := rapid.SliceOfN(rapid.SampledFrom([]Cluster{{1, 1}, {2, 2}, {1, 2}, {0, 1}, {-1, 1}}), 1, 200).Draw(t, "steps")
		s := feed(new(Sequential), steps)
		if c := must(s.Result()); s.Done() != (c.Verdict != Inconclusive) || !c.Difference.Contains(c.Difference.Point) {
			t.Fatalf("done is %t with %+v", s.Done(), c)
		}
	})
}
