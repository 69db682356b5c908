package stats

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/go-json-experiment/json"
	"gonum.org/v1/gonum/stat/distuv"
)

// Each file in testdata holds the output of the libraries that it names.
func readOracle[T any](t *testing.T, name string) T {
	t.Helper()
	var oracle T
	data := must(os.ReadFile(filepath.Join("testdata", name+".json")))
	if err := json.Unmarshal(data, &oracle, json.MatchCaseInsensitiveNames(true)); err != nil {
		t.Fatal(err)
	}
	return oracle
}

func oracleCases[T any](t *testing.T, name string) []T {
	t.Helper()
	cases := readOracle[struct{ Cases []T }](t, name).Cases
	if len(cases) == 0 {
		t.Fatalf("%s has no cases", name)
	}
	return cases
}

func TestPPIOracle(t *testing.T) {
	type result struct {
		Lam                     *float64
		Alpha, Point, Low, High float64
	}
	for _, c := range oracleCases[struct {
		Name                   string
		Y, Yhat, YhatUnlabeled []float64
		Results                []result
	}](t, "ppi") {
		t.Run(c.Name, func(t *testing.T) {
			labelled := make([]Prediction, len(c.Y))
			for i := range labelled {
				labelled[i] = Prediction{c.Y[i], c.Yhat[i]}
			}
			for _, want := range c.Results {
				got := must(PPIMean(labelled, c.YhatUnlabeled))
				if want.Lam != nil {
					sample, rest := sumPredictions(labelled, c.YhatUnlabeled)
					got = weightedPPI(sample, rest, *want.Lam)
				}
				half := got.Width() / 2 * distuv.UnitNormal.Quantile(1-want.Alpha/2) / z95
				got.Low, got.High = got.Point-half, got.Point+half
				wantEstimate(t, got, want.Point, want.Low, want.High)
			}

			pairs := func(y, f float64) int { return occurrences(labelled, Prediction{y, f}) }
			if confusion := (Confusion{pairs(1, 1), pairs(0, 1), pairs(0, 0), pairs(1, 0)}); confusion.Total() == len(labelled) {
				rest, want := Counts{Pass: occurrences(c.YhatUnlabeled, 1), Fail: occurrences(c.YhatUnlabeled, 0)}, c.Results[0]
				wantEstimate(t, must(PPI(confusion, rest)), want.Point, want.Low, want.High)
			}
		})
	}
}

func occurrences[T comparable](list []T, value T) int {
	return len(slices.DeleteFunc(slices.Clone(list), func(v T) bool { return v != value }))
}

func TestWilsonOracle(t *testing.T) {
	for _, c := range oracleCases[struct {
		X, N, Alpha      float64
		Wilson, Jeffreys [2]float64
	}](t, "wilson") {
		z := distuv.UnitNormal.Quantile(1 - c.Alpha/2)
		low, high := wilson(c.X/c.N, c.N, z)
		wantNear(t, "Wilson low", low, c.Wilson[0])
		wantNear(t, "Wilson high", high, c.Wilson[1])
		low, high = wilsonJeffreys(c.X/c.N, c.N, z)
		wantNear(t, "low of the union", low, min(c.Wilson[0], c.Jeffreys[0]))
		wantNear(t, "high of the union", high, max(c.Wilson[1], c.Jeffreys[1]))
	}
	quantiles := readOracle[struct{ TQuantiles []struct{ DF, P, Q float64 } }](t, "wilson").TQuantiles
	if len(quantiles) == 0 {
		t.Fatal("no t quantiles")
	}
	for _, c := range quantiles {
		wantNear(t, "t quantile", tCritical(c.DF, 2*(1-c.P)), c.Q)
	}
}

func TestKappaOracle(t *testing.T) {
	for _, c := range oracleCases[struct {
		TP, FP, TN, FN                             int
		Kappa, Sensitivity, Specificity, Precision *float64
	}](t, "kappa") {
		a := Confusion{c.TP, c.FP, c.TN, c.FN}.Agreement()
		wantNear(t, "kappa", a.Kappa.Point, valueOr(c.Kappa, math.NaN()))
		wantNear(t, "sensitivity", a.Sensitivity.Point, valueOr(c.Sensitivity, math.NaN()))
		wantNear(t, "specificity", a.Specificity.Point, valueOr(c.Specificity, math.NaN()))
		wantNear(t, "precision", a.Precision.Point, valueOr(c.Precision, math.NaN()))
	}
}

func TestMcNemarOracle(t *testing.T) {
	for _, c := range oracleCases[struct {
		OnlyA, OnlyB int
		PExact       float64
	}](t, "mcnemar") {
		wantNear(t, "p over the library's", Pairs{Wins: c.OnlyB, Losses: c.OnlyA}.McNemar()/c.PExact, 1)
	}
}

// The library's interval is the unpadded one, which pins the parts of ours.
func TestClusterOracle(t *testing.T) {
	for _, c := range oracleCases[struct {
		Y               []float64
		Group           []int
		Mean, SE, DF, P float64
		CI95            [2]float64
	}](t, "cluster") {
		clusters := make([]Cluster, slices.Max(c.Group)+1)
		for i, g := range c.Group {
			clusters[g].Total += c.Y[i]
			clusters[g].Size++
		}
		got := Mean(clusters)
		se := math.Sqrt(residualsAround(clusters, got.Point).squares*(c.DF+1)/c.DF) / float64(got.N)
		plain := pivot{centre: got.Point, se: se, df: c.DF}
		low, high := plain.interval(DefaultAlpha)
		wantEstimate(t, Estimate{Point: got.Point, Low: low, High: high}, c.Mean, c.CI95[0], c.CI95[1])
		wantNear(t, "p", plain.pValue(), c.P)
		if got.Low > low || got.High < high {
			t.Errorf("%v does not hold the unpadded interval %v", got, c.CI95)
		}
	}
}

func TestHolmOracle(t *testing.T) {
	for _, c := range oracleCases[struct {
		P, Adjusted []float64
		Alpha       float64
		Reject      []bool
	}](t, "holm") {
		family := make([]Comparison, len(c.P))
		for i, p := range c.P {
			family[i] = Comparison{Verdict: Better, PValue: p, Alpha: c.Alpha}
		}
		for i, got := range Adjust(family) {
			wantNear(t, "adjusted p", got.PValue, c.Adjusted[i])
			if (got.Verdict == Better) != c.Reject[i] {
				t.Errorf("p = %v is %s, want rejection %t", c.P[i], got.Verdict, c.Reject[i])
			}
		}
	}
}

func TestCalibrationOracle(t *testing.T) {
	for _, c := range oracleCases[struct {
		Y, P, ProbTrue, ProbPred []float64
		Bins                     int
		Brier, DerivedECE        float64
		DerivedCounts            []int
	}](t, "calibration") {
		forecasts := make([]Forecast, len(c.Y))
		for i := range forecasts {
			forecasts[i] = Forecast{Probability: c.P[i], Passed: c.Y[i] == 1}
		}
		got := must(MeasureCalibration(forecasts, c.Bins))
		wantNear(t, "Brier", got.Brier.Point, c.Brier)
		wantNear(t, "ECE", got.ECE.Point, c.DerivedECE)
		filled := slices.DeleteFunc(got.Bins, func(b Bin) bool { return b.PassRate.N == 0 })
		if len(filled) != len(c.ProbTrue) {
			t.Fatalf("%d bins are filled, want %d", len(filled), len(c.ProbTrue))
		}
		counts := slices.DeleteFunc(c.DerivedCounts, func(n int) bool { return n == 0 })
		for b, bin := range filled {
			wantNear(t, "mean probability", bin.MeanProbability, c.ProbPred[b])
			want := Proportion(int(math.Round(c.ProbTrue[b]*float64(counts[b]))), counts[b])
			wantEstimate(t, bin.PassRate, c.ProbTrue[b], want.Low, want.High)
		}
	}
}

func TestNDCGOracle(t *testing.T) {
	type result struct {
		K         int
		DCG, NDCG float64
	}
	for _, c := range oracleCases[struct {
		RelevanceInRankOrder []float64
		Results              []result
	}](t, "ndcg") {
		r := Retrieval{Grades: map[string]float64{}}
		for i, grade := range c.RelevanceInRankOrder {
			r.Ranked = append(r.Ranked, strconv.Itoa(i))
			r.Grades[r.Ranked[i]] = grade
		}
		for _, want := range c.Results {
			wantNear(t, "DCG", discounted(r.gains(want.K)), want.DCG)
			wantNear(t, "nDCG", r.NDCG(want.K), want.NDCG)
		}
	}
}
