package stats

import (
	"math"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func TestEstimateJSON(t *testing.T) {
	for want, e := range map[string]Estimate{
		`{"point":0.5,"low":0.25,"high":0.75,"n":20,"method":"ppi","unknown_rate":0.1}`:      {0.5, 0.25, 0.75, 20, MethodPPI, 0.1},
		`{"point":3,"low":1,"high":null,"n":3,"method":"order_statistics","unknown_rate":0}`: {3, 1, math.Inf(1), 3, MethodQuantile, 0},
		`{"point":null,"low":null,"high":null,"n":0,"method":"padded_t","unknown_rate":0}`:   Mean(nil),
		`{"point":null,"low":0,"high":1,"n":0,"method":"wilson_jeffreys","unknown_rate":1}`:  Rate(Independent(Counts{Unknown: 4})),
	} {
		if got := string(must(json.Marshal(e))); got != want {
			t.Errorf("wrote %s, want %s", got, want)
		}
		var back Estimate
		if err := json.Unmarshal([]byte(want), &back); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(e, back, cmpopts.EquateNaNs()); diff != "" {
			t.Errorf("%s read back differently:\n%s", want, diff)
		}
	}
	if err := json.Unmarshal([]byte(`{"point":"high"}`), new(Estimate)); err == nil {
		t.Error("text was read as a point")
	}
}

func TestResultsOfOneItemAreValidJSON(t *testing.T) {
	one := []Cluster{{1, 1}}
	for _, result := range []any{
		must(Compare(one, OpenScale, DefaultAlpha)),
		must(Rank([][]Cluster{one, {{0, 1}}}, OpenScale, DefaultAlpha)),
		must(MeasureCalibration([]Forecast{{Probability: 1}}, DefaultBins)),
		must(TuneCascade([]CascadeItem{{Pass, Pass, 1}}, 0.05)),
		Confusion{TruePass: 1}.Agreement(),
		MixTest(Independent(Counts{Pass: 1}), Tally{}),
	} {
		if _, err := json.Marshal(result); err != nil {
			t.Errorf("%T: %v", result, err)
		}
	}
}

func TestOverlaps(t *testing.T) {
	low, middle, high := Proportion(10, 100), Proportion(20, 100), Proportion(90, 100)
	if !low.Overlaps(middle) || low.Overlaps(high) || high.Overlaps(low) {
		t.Errorf("wrong overlaps among %v, %v and %v", low, middle, high)
	}
}
