package estimate_test

import (
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/stats"
)

// simulatedArm is a run whose true outcomes are known. Its rows are in order of case.
type simulatedArm struct {
	cases, items, traces []int64
	truth, verdicts      []evidence.Outcome
	sample               *estimate.Sample
}

func (a *simulatedArm) Len() int                { return len(a.cases) }
func (a *simulatedArm) CaseOf(row int) int64    { return a.cases[row] }
func (a *simulatedArm) ItemOf(row int) int64    { return a.items[row] }
func (a *simulatedArm) TraceOf(row int) int64   { return a.traces[row] }
func (a *simulatedArm) ClusterOf(row int) int32 { return int32(a.cases[row]) }
func (a *simulatedArm) Failed(int) bool         { return false }
func (a *simulatedArm) StoppedEarly() bool      { return false }

func (a *simulatedArm) Clusters() iter.Seq[[]int32] {
	return estimate.NewClusters(a.Len(), a.ClusterOf).All()
}

func (a *simulatedArm) Measurements(string) estimate.Measurements {
	return estimate.Measurements{Rows: a, At: func(row int) (float64, estimate.Presence) { return estimate.ValueOf(a.verdicts[row]) }}
}

func (a *simulatedArm) Verdicts(name string) estimate.Verdicts {
	v := estimate.Verdicts{Rows: a, Criterion: name, Outcomes: a.verdicts, HasJudge: true, Sample: a.sample}
	if a.sample != nil {
		v.Labels = a.sample.Labels
	}
	return v
}

// add appends the repeats of one dataset row, which the judge gets right.
func (a *simulatedArm) add(caseKey, item int, repeats string) {
	for _, outcome := range outcomes(repeats) {
		a.cases, a.items, a.traces = append(a.cases, int64(caseKey)), append(a.items, int64(item)), append(a.traces, 0)
		a.truth, a.verdicts = append(a.truth, outcome), append(a.verdicts, outcome)
	}
}

// simulateArm has a judge that passes 90% of the good outputs and a share of the bad ones.
func simulateArm(random *rand.Rand, cases int, rate, lenience float64) *simulatedArm {
	a := &simulatedArm{}
	for i := range cases {
		truth, passed := "F", lenience
		if random.Float64() < rate {
			truth, passed = "P", 0.9
		}
		a.add(i, i, truth)
		a.verdicts[i] = evidence.PassIf(random.Float64() < passed)
	}
	return a
}

// label has someone answer the listed rows.
func (a *simulatedArm) label(who string, rows []int, answer func(truth evidence.Outcome) evidence.Outcome) {
	a.sample = &estimate.Sample{Labels: make([]evidence.Outcome, a.Len()), Uniform: true, Source: evidence.ByPerson, Labeller: who, Workload: estimate.Workload{who: 1}}
	for _, row := range rows {
		a.sample.Labels[row] = answer(a.truth[row])
	}
}

func truthfully(truth evidence.Outcome) evidence.Outcome { return truth }

// misreading answers with another outcome for a share of the failures.
func misreading(random *rand.Rand, share float64, as evidence.Outcome) func(evidence.Outcome) evidence.Outcome {
	return func(truth evidence.Outcome) evidence.Outcome {
		if truth == evidence.Fail && random.Float64() < share {
			return as
		}
		return truth
	}
}

func pairArms(t *testing.T, a, b *simulatedArm, lowerIsBetter bool) (*estimate.Pairing, stats.Comparison) {
	t.Helper()
	runs := []*simulatedArm{a, b}
	subject := estimate.Subject{Criterion: "c", Basis: estimate.BasisOf(runs, "c"), LowerIsBetter: lowerIsBetter}
	p, err := estimate.NewLayout(runs...).Pair(subject, estimate.PairOptions{})
	if err != nil {
		t.Fatal(err)
	}
	c, err := p.Decider.At(stats.DefaultAlpha)
	if err != nil {
		t.Fatal(err)
	}
	if decided := c.Verdict != stats.Inconclusive; decided == c.Difference.Contains(0) || decided != (c.PValue < stats.DefaultAlpha) {
		t.Fatalf("verdict, interval and p disagree: %+v", c)
	}
	return p, c
}

func TestEachDatasetRowCountsOnceWithItsRepeatsAveraged(t *testing.T) {
	a, b := &simulatedArm{}, &simulatedArm{}
	for item := range 6 { // one case that the dataset has six times
		a.add(0, item, "P")
		b.add(0, item, "F")
	}
	for i := 1; i <= 3; i++ {
		a.add(i, 0, "F")
		b.add(i, 0, "P")
	}
	a.add(4, 0, "FFFFFFFP")
	b.add(4, 0, "PF")
	p, c := pairArms(t, a, b, false)
	wantA, wantB := 6.125/10, 3.5/10
	for name, got := range map[string][2]float64{
		"the difference": {c.Difference.Point, wantB - wantA},
		"A's mean":       {p.Mean(0).Point, wantA},
		"B's mean":       {p.Mean(1).Point, wantB},
		"A's rate":       {a.Verdicts("c").Judged().Point, wantA},
		"A's metric":     {a.Measurements("m").Distribution().Mean().Point, wantA},
		"B's rate":       {b.Verdicts("c").Judged().Point, wantB},
	} {
		if math.Abs(got[0]-got[1]) > 1e-9 {
			t.Errorf("%s is %v, want %v", name, got[0], got[1])
		}
	}
}

func TestMoreLabelsNeverWidenADifferenceMuch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	const runs, cases = 12, 300
	sizes := []int{80, 110, 200, 280, 290, 300}
	widths, covered := make([]float64, len(sizes)), 0
	for range runs {
		a, b := simulateArm(random, cases, 0.65, 0.15), simulateArm(random, cases, 0.8, 0.15)
		orderA, orderB := random.Perm(cases), random.Perm(cases)
		for n, labels := range sizes {
			a.label("ana", orderA[:labels], truthfully)
			b.label("ana", orderB[:labels], truthfully)
			_, c := pairArms(t, a, b, false)
			widths[n] += c.Difference.Width() / runs
			if c.Difference.Contains(0.15) {
				covered++
			}
		}
	}
	for n := 1; n < len(sizes); n++ {
		if widths[n] > 1.05*widths[n-1] {
			t.Errorf("%v labels give the widths %.3f", sizes, widths)
		}
	}
	if all := runs * len(sizes); covered < all*9/10 {
		t.Errorf("%d of %d intervals hold the truth", covered, all)
	}
}

func TestWhatIsUnknownCannotFlatterAnArm(t *testing.T) {
	const runs, cases = 8, 600
	// B is 10 points worse, and most of its failures get no answer.
	for name, hide := range map[string]func(random *rand.Rand, a, b *simulatedArm){
		"verdicts": func(random *rand.Rand, a, b *simulatedArm) {
			a.verdicts = a.truth
			for row, truth := range b.truth {
				b.verdicts[row] = misreading(random, 0.7, evidence.Unknown)(truth)
			}
		},
		"labelled pairs": func(random *rand.Rand, a, b *simulatedArm) {
			rows := random.Perm(cases)[:400]
			a.label("ana", rows, truthfully)
			b.label("ana", rows, misreading(random, 0.7, evidence.Unknown))
		},
		"separate samples": func(random *rand.Rand, a, b *simulatedArm) {
			a.label("ana", random.Perm(cases)[:100], truthfully)
			b.label("ana", random.Perm(cases)[:100], misreading(random, 0.7, evidence.Unknown))
		},
		"every output labelled": func(random *rand.Rand, a, b *simulatedArm) {
			a.label("ana", random.Perm(cases), truthfully)
			b.label("ana", random.Perm(cases), misreading(random, 0.7, evidence.Unknown))
		},
	} {
		random := rand.New(rand.NewPCG(3, 4))
		for range runs {
			a, b := simulateArm(random, cases, 0.75, 0.15), simulateArm(random, cases, 0.65, 0.7)
			hide(random, a, b)
			var truth float64
			for row := range cases {
				_, gain := estimate.PairVerdict(a.truth[row], b.truth[row])
				truth += gain / cases
			}
			_, c := pairArms(t, a, b, false)
			if !c.Difference.Contains(truth) || c.Verdict != stats.Inconclusive || !c.Overturnable {
				t.Errorf("%s: the truth is %.3f, but got %+v", name, truth, c)
			}
			if _, turned := pairArms(t, a, b, true); math.Abs(turned.Difference.High+c.Difference.Low) > 1e-9 {
				t.Errorf("%s: %v, but %v when lower is better", name, c.Difference, turned.Difference)
			}
		}
	}
}

func TestAnUnknownVerdictOnTheSameTraceIsATie(t *testing.T) {
	a, b := &simulatedArm{}, &simulatedArm{}
	for i := range 100 {
		switch {
		case i < 40:
			a.add(i, 0, "U")
			b.add(i, 0, "U")
			a.traces[i], b.traces[i] = int64(i+1), int64(i+1)
		case i < 60:
			a.add(i, 0, "P")
			b.add(i, 0, "F")
		default:
			a.add(i, 0, "P")
			b.add(i, 0, "P")
		}
	}
	if _, c := pairArms(t, a, b, false); c.Verdict != stats.Worse {
		t.Errorf("with the same traces: %+v", c)
	}
	clear(b.traces)
	if _, c := pairArms(t, a, b, false); c.Verdict != stats.Inconclusive {
		t.Errorf("with other traces: %+v", c)
	}
}

func TestALenientLabellerMakesNoArmBetter(t *testing.T) {
	const cases = 600
	random := rand.New(rand.NewPCG(5, 6))
	for _, labels := range []int{100, 300, cases} {
		a, b := simulateArm(random, cases, 0.5, 0.15), simulateArm(random, cases, 0.5, 0.15)
		a.label("ana", random.Perm(cases)[:labels], truthfully)
		b.label("ana", random.Perm(cases)[:labels], misreading(random, 0.7, evidence.Pass))
		same := *b.sample
		if p, c := pairArms(t, a, b, false); c.Verdict != stats.Better || p.LabellersDiffer {
			t.Errorf("%d labels from one labeller: %+v", labels, c)
		}
		for name, change := range map[string]func(*estimate.Sample){
			"another person": func(s *estimate.Sample) { s.Labeller, s.Workload = "ben", nil },
			"another source": func(s *estimate.Sample) { s.Source = evidence.ByModel },
			"mostly another": func(s *estimate.Sample) { s.Workload = estimate.Workload{"ana": 1, "ben": 9} },
		} {
			*b.sample = same
			change(b.sample)
			if p, c := pairArms(t, a, b, false); c.Verdict != stats.Inconclusive || !p.LabellersDiffer || p.DecidedBy != estimate.AsJudged {
				t.Errorf("%d labels from %s: %+v", labels, name, c)
			}
		}
	}
}

func TestLabellersWhoShareBothArmsAreAlike(t *testing.T) {
	even := estimate.Workload{"ana": 50, "ben": 50}
	others := []estimate.Workload{{"ana": 24, "ben": 16}, {}, {"ana": 90, "ben": 10}, {"ana": 50, "cy": 50}}
	var got []bool
	for _, other := range others {
		got = append(got, even.Alike(other))
	}
	if a, b := (estimate.Sample{Labeller: "label_a", FromColumn: true}), (estimate.Sample{Labeller: "label_b", FromColumn: true}); !estimate.LabelledAlike(&a, &b) {
		t.Error("the names of two columns are taken for two labellers")
	}
	if want := []bool{true, true, false, false}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestUnevenRepeatsDoNotDragACorrectedRate(t *testing.T) {
	// Half the cases are hard, and those were tried six times. The rate over cases is 60%.
	const runs, cases, truth = 60, 200, 0.6
	random := rand.New(rand.NewPCG(7, 8))
	covered, mean := 0, 0.0
	for range runs {
		a := &simulatedArm{}
		for i := range cases {
			repeats, rate := 1, 0.9
			if random.Float64() < 0.5 {
				repeats, rate = 6, 0.3
			}
			tries := simulateArm(random, repeats, rate, 0.3)
			a.add(i, 0, times("P", repeats))
			copy(a.truth[a.Len()-repeats:], tries.truth)
			copy(a.verdicts[a.Len()-repeats:], tries.verdicts)
		}
		a.label("ana", random.Perm(a.Len())[:100], truthfully)
		rate, err := a.Verdicts("c").Rate(nil)
		if err != nil {
			t.Fatal(err)
		}
		mean += rate.Corrected.Point / runs
		if rate.Corrected.Contains(truth) {
			covered++
		}
	}
	if covered < runs*9/10 || math.Abs(mean-truth) > 0.03 {
		t.Errorf("%d of %d intervals hold the truth, and the points average %.3f", covered, runs, mean)
	}
}
