package main

import (
	"fmt"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/assay-eval/assay/stats"
)

type judge struct{ sensitivity, specificity float64 }

func (j judge) String() string { return fmt.Sprintf("judge %g/%g", j.sensitivity, j.specificity) }

var (
	weak     = judge{0.75, 0.70}
	good     = judge{0.90, 0.85}
	strong   = judge{0.98, 0.95}
	useless  = judge{0.60, 0.40}
	inverted = judge{0.20, 0.20}
	judges   = []judge{weak, good, strong}
)

// passChance is the chance of a PASS verdict on an item.
func (j judge) passChance(passes bool) float64 {
	if passes {
		return j.sensitivity
	}
	return 1 - j.specificity
}

// class is a stratum of the population, with the shares of all items that are
// in it and truly pass or truly fail.
type class struct {
	verdict    stats.Outcome
	flagged    bool
	pass, fail float64
}

type population []class

func (j judge) on(rate float64) population {
	return population{
		{stats.Pass, false, rate * j.sensitivity, (1 - rate) * (1 - j.specificity)},
		{stats.Fail, false, rate * (1 - j.sensitivity), (1 - rate) * j.specificity},
	}
}

// withConfidence gives the judge an informative probability. It sees each item
// through normal noise, passes it above zero, and reports the logistic of what
// it saw times the distance between the classes. Confidence below 0.8 is flagged.
func (j judge) withConfidence(rate float64) population {
	const logOdds = 1.3862943611198906 // of 0.8
	normal := distuv.UnitNormal
	passMean, failMean := normal.Quantile(j.sensitivity), -normal.Quantile(j.specificity)
	edge := logOdds / (passMean - failMean)
	between := func(verdict stats.Outcome, flagged bool, from, to float64) class {
		mass := func(mean float64) float64 { return normal.CDF(to-mean) - normal.CDF(from-mean) }
		return class{verdict, flagged, rate * mass(passMean), (1 - rate) * mass(failMean)}
	}
	return population{
		between(stats.Pass, false, edge, 100), between(stats.Pass, true, 0, edge),
		between(stats.Fail, true, -edge, 0), between(stats.Fail, false, -100, -edge),
	}
}

// abstaining turns 5% of the passes and 30% of the fails into UNKNOWN verdicts.
func (p population) abstaining() population {
	const ofPasses, ofFails = 0.05, 0.3
	unknown := class{verdict: stats.Unknown}
	var out population
	for _, c := range p {
		unknown.pass += ofPasses * c.pass
		unknown.fail += ofFails * c.fail
		out = append(out, class{c.verdict, c.flagged, (1 - ofPasses) * c.pass, (1 - ofFails) * c.fail})
	}
	return append(out, unknown)
}

func (c class) passRate() float64 { return c.pass / (c.pass + c.fail) }

func (p population) drawSizes(r *random, n int) []int {
	shares := make([]float64, len(p))
	for i, c := range p {
		shares[i] = c.pass + c.fail
	}
	return r.multinomial(n, shares...)
}

// A sampler draws n items and says how many in each stratum get one of the labels.
type sampler func(r *random, p population, n, labels int) []stats.QueueStratum

func uniformly(r *random, p population, n, labels int) []stats.QueueStratum {
	labelled, rest := p.drawSizes(r, labels), p.drawSizes(r, n-labels)
	strata := make([]stats.QueueStratum, len(p))
	for i := range strata {
		strata[i] = stats.QueueStratum{Size: labelled[i] + rest[i], Drawn: labelled[i]}
	}
	return strata
}

// byQueue switches between the queues at random, label by label.
func byQueue(queues ...stats.Queue) sampler {
	return func(r *random, p population, n, labels int) []stats.QueueStratum {
		strata := make([]stats.QueueStratum, len(p))
		for i, size := range p.drawSizes(r, n) {
			strata[i] = stats.QueueStratum{Size: size, Flagged: p[i].flagged}
		}
		seed := r.Uint64()
		for range labels {
			draw, _ := queues[r.IntN(len(queues))].Next(strata, seed)
			strata[draw.Stratum].Drawn++
		}
		return strata
	}
}

var defaultQueue = byQueue(stats.DefaultQueue)

// plan is how many items are judged and how their labels are drawn.
type plan struct {
	items, labels int
	sample        sampler
}

func (p population) draw(r *random, pl plan) stats.Sample {
	strata := make([]stats.Stratum, len(p))
	for i, h := range pl.sample(r, p, pl.items, pl.labels) {
		strata[i] = stats.Stratum{Verdict: p[i].verdict, Size: h.Size, Labels: p[i].drawLabels(r, h.Drawn)}
	}
	return stats.Sample{Strata: strata}
}

func (c class) drawLabels(r *random, n int) stats.Counts {
	passes := r.binomial(n, c.passRate())
	return stats.Counts{Pass: passes, Fail: n - passes}
}

func (p population) drawVerdicts(r *random, n int) stats.Counts {
	var counts stats.Counts
	for i, size := range p.drawSizes(r, n) {
		counts = counts.Plus(countsOf(p[i].verdict, size))
	}
	return counts
}

func countsOf(o stats.Outcome, n int) stats.Counts {
	return stats.Counts{
		Pass: n * indicator(o == stats.Pass), Fail: n * indicator(o == stats.Fail), Unknown: n * indicator(o == stats.Unknown),
	}
}

func outcomeCounts(passed bool) stats.Counts {
	return stats.Counts{Pass: indicator(passed), Fail: indicator(!passed)}
}

// clusteredRun is a judged run whose items come in clusters.
type clusteredRun struct {
	layout   layout
	judge    judge
	rate     float64
	labelled float64 // each item's chance of a label
	// sharedErrors makes the judge err on whole clusters at a time.
	sharedErrors bool
}

func (c clusteredRun) String() string {
	errors := map[bool]string{false: "independent", true: "shared"}[c.sharedErrors]
	return fmt.Sprintf("%v, %v with %s errors, rate %g, %g labelled", c.layout, c.judge, errors, c.rate, c.labelled)
}

func (c clusteredRun) draw(r *random) stats.Sample {
	s := stats.Sample{Strata: []stats.Stratum{{Verdict: stats.Fail}, {Verdict: stats.Pass}}}
	for range c.layout.clusters {
		var verdicts, labels stats.Counts
		rate, luck := r.clusterRate(c.rate, c.layout.correlation), r.Float64()
		for range c.layout.drawSize(r) {
			if !c.sharedErrors {
				luck = r.Float64()
			}
			passes := r.chance(rate)
			passed := luck < c.judge.passChance(passes)
			h := &s.Strata[indicator(passed)]
			h.Size++
			verdicts = verdicts.Plus(outcomeCounts(passed))
			if r.chance(c.labelled) {
				h.Labels, labels = h.Labels.Plus(outcomeCounts(passes)), labels.Plus(outcomeCounts(passes))
			}
		}
		s.Verdicts.Add(verdicts)
		s.Labels.Add(labels)
	}
	return s
}
