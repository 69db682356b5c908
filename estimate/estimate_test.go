package estimate_test

import (
	"iter"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/stats"
)

// run has one row for each case from first on, and no groups.
type run struct {
	first            int64
	verdicts, labels string
}

func outcomes(letters string) (list []evidence.Outcome) {
	for _, letter := range letters {
		list = append(list, map[rune]evidence.Outcome{'P': evidence.Pass, 'F': evidence.Fail, 'U': evidence.Unknown}[letter])
	}
	return list
}

func (r run) Len() int                    { return len(r.verdicts) }
func (r run) CaseOf(row int) int64        { return r.first + int64(row) }
func (r run) ClusterOf(row int) int32     { return int32(row) }
func (r run) Clusters() iter.Seq[[]int32] { return estimate.NewClusters(r.Len(), r.ClusterOf).All() }
func (r run) ItemOf(int) int64            { return 0 }
func (r run) Failed(int) bool             { return false }
func (r run) StoppedEarly() bool          { return false }

func (r run) Measurements(string) estimate.Measurements {
	return estimate.Measurements{Rows: r, At: func(row int) (float64, estimate.Presence) { return estimate.ValueOf(outcomes(r.verdicts)[row]) }}
}

func (r run) Verdicts(name string) estimate.Verdicts {
	v := estimate.Verdicts{Rows: r, Criterion: name, Outcomes: outcomes(r.verdicts), HasJudge: true}
	if r.labels != "" {
		v.Labels = outcomes(r.labels)
		v.Sample = &estimate.Sample{Labels: v.Labels, Uniform: true, Source: evidence.ByRule}
	}
	return v
}

var times = strings.Repeat

func TestCasesAndGroupsJoinInChains(t *testing.T) {
	// Case 2 is in both groups, which joins cases 1 and 4.
	rows := [][2]int64{{1, 7}, {2, 7}, {2, 8}, {3, 0}, {4, 8}, {5, 0}, {5, 0}}
	of := estimate.JoinClusters(len(rows), func(row int) (int64, int64) { return rows[row][0], rows[row][1] })
	got := slices.Collect(estimate.NewClusters(len(rows), func(row int) int32 { return of[row] }).All())
	if diff := cmp.Diff([][]int32{{0, 1, 2, 4}, {3}, {5, 6}}, got); diff != "" {
		t.Error(diff)
	}
}

func TestARateRestsOnOwnLabelsThenOnAnotherRunsThenOnTheJudge(t *testing.T) {
	// The judge passes 80 of 100, and a quarter of its labelled passes are wrong.
	labelled := run{verdicts: times("P", 80) + times("F", 20), labels: times("PPPF....", 10) + times("F.", 10)}
	other := &estimate.OtherRun{Calibration: labelled.Verdicts("c").Calibration(), Arm: "v1"}
	bare := run{verdicts: labelled.verdicts}
	for _, test := range []struct {
		run   run
		other *estimate.OtherRun
		basis estimate.Basis
		point float64
	}{{labelled, other, estimate.OwnLabels, 0.6}, {bare, other, estimate.Borrowed, 0.6}, {bare, nil, estimate.AsJudged, 0.8}} {
		rate, err := test.run.Verdicts("c").Rate(func() (*estimate.OtherRun, error) { return test.other, nil })
		if err != nil || rate.Basis != test.basis || math.Abs(rate.Best().Point-test.point) > 0.03 {
			t.Errorf("got %v by %s and %v, want %v by %s", rate.Best().Point, rate.Basis, err, test.point, test.basis)
		}
	}
}

func TestOwnRatesLeaveOutTheCasesThatARunLacks(t *testing.T) {
	longer := run{verdicts: times("F", 20) + times("PPPF", 10), labels: times("F", 20) + times("PPPF", 10)}
	shorter := run{first: 20, verdicts: times("PF", 20), labels: times("PF", 20)}
	rates, err := estimate.NewLayout(longer, shorter).OwnRates("c")
	if err != nil || len(rates) != 2 || math.Abs(rates[0].Point-0.75) > 1e-9 || math.Abs(rates[1].Point-0.5) > 1e-9 {
		t.Errorf("got %+v and %v", rates, err)
	}
}

func TestAnUnknownCountsAgainstTheCandidate(t *testing.T) {
	noWorse := func(candidate string) estimate.NonInferiority {
		layout := estimate.NewLayout(run{verdicts: times("P", 100)}, run{verdicts: candidate})
		pairing, err := layout.Pair(estimate.Subject{Criterion: "c", Basis: estimate.AsJudged}, estimate.PairOptions{})
		if err != nil {
			t.Fatal(err)
		}
		n, err := pairing.NoWorse(estimate.Margin{Amount: 0.05})
		if err != nil {
			t.Fatal(err)
		}
		return n
	}
	if n := noWorse(times("P", 100)); !n.Shown || !n.Identical {
		t.Errorf("an equal run: %+v", n)
	}
	if n := noWorse(times("P", 90) + times("U", 10)); n.Shown || n.Refuted || n.Filled != 10 {
		t.Errorf("with ten UNKNOWNs: %+v", n)
	}
}

func TestAUsersMetricWithinZeroAndOneIsAScore(t *testing.T) {
	values := run{verdicts: "PPPU"}.Measurements("m")
	want := stats.MeanScore([]stats.Cluster{{Total: 1, Size: 1}, {Total: 1, Size: 1}, {Total: 1, Size: 1}})
	if d := values.Distribution(); d.Most != 1 || d.Mean().Low != want.Low || d.Mean().N != 3 {
		t.Errorf("at most %v, with the mean %+v", d.Most, d.Mean())
	}
	values.Unit = estimate.Count
	if d := values.Distribution(); d.Least != 0 || !math.IsInf(d.Most, 1) {
		t.Errorf("a count is between %v and %v", d.Least, d.Most)
	}
}
