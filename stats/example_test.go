package stats_test

import (
	"fmt"
	"log"

	"github.com/assay-eval/assay/stats"
)

func ExampleRate() {
	// Ten cases, each run three times.
	var tally stats.Tally
	for _, passes := range []int{3, 3, 2, 3, 0, 3, 1, 3, 3, 3} {
		tally.Add(stats.Counts{Pass: passes, Fail: 3 - passes})
	}
	fmt.Println(stats.Rate(tally))
	// Output: 0.800 [0.470, 0.963]
}

func ExampleCorrectedRate() {
	// The judge passed 780 of 1,000 answers, and 100 were labelled at random.
	rate, err := stats.CorrectedRate(stats.Sample{Strata: []stats.Stratum{
		{Verdict: stats.Pass, Size: 780, Labels: stats.Counts{Pass: 76, Fail: 3}},
		{Verdict: stats.Fail, Size: 190, Labels: stats.Counts{Pass: 3, Fail: 15}},
		{Verdict: stats.Unknown, Size: 30, Labels: stats.Counts{Pass: 2, Fail: 1}},
	}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(rate, rate.UnknownRate)
	// Output: 0.802 [0.746, 0.853] 0.03
}

func ExampleRoganGladen_refusal() {
	verdicts := stats.Independent(stats.Counts{Pass: 900, Fail: 100})
	_, err := stats.RoganGladen(verdicts, stats.Confusion{TruePass: 46, FalseFail: 4, FalsePass: 44, TrueFail: 6})
	fmt.Println(err)
	// Output: cannot correct by this judge: sensitivity 0.92 + specificity 0.12 - 1 = 0.04 is too close to guessing (it must be clearly above 0.1); improve the judge or rely on labels
}

func ExampleConfusion_Agreement() {
	a := stats.Confusion{TruePass: 42, FalsePass: 10, TrueFail: 40, FalseFail: 8}.Agreement()
	fmt.Println("sensitivity", a.Sensitivity)
	fmt.Println("kappa", a.Kappa)
	// Output:
	// sensitivity 0.840 [0.715, 0.921]
	// kappa 0.640 [0.451, 0.773]
}

func ExampleComparePairs() {
	c, err := stats.ComparePairs(stats.Pairs{Wins: 12, Losses: 4, Ties: 84}, stats.DefaultAlpha)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(c.Verdict, c.Difference)
	fmt.Println("within 2 points of A:", c.NoWorse(0.02))
	fmt.Println("more pairs to detect 5 points:", c.MoreNeeded(0.05).More)
	// Output:
	// INCONCLUSIVE 0.080 [-0.003, 0.160]
	// within 2 points of A: true
	// more pairs to detect 5 points: 430
}

func ExampleSequential() {
	test := stats.NewSequential(1000)
	for i := 0; !test.Done(); i++ {
		difference := stats.Cluster{Size: 1}
		if i%5 == 0 {
			difference.Total = 1 // only B passes this case
		}
		if _, err := test.Add(difference); err != nil {
			log.Fatal(err)
		}
	}
	c, err := test.Result()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(c.Verdict, "after", test.Steps(), "cases")
	// Output: BETTER after 61 cases
}

func ExampleQuantile() {
	milliseconds := []float64{210, 180, 950, 240, 200, 190, 310, 220, 260, 205}
	fmt.Println(stats.Quantile(milliseconds, 0.5))
	fmt.Println(stats.Quantile(milliseconds, 0.95))
	// Output:
	// 210.000 [190.000, 310.000]
	// 950.000 [260.000, +Inf]
}
