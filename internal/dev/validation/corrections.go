package main

import (
	"slices"

	"github.com/assay-eval/assay/stats"
)

const regularName = "3,000 cases, 300 labels, judge 0.9/0.85, rate 0.8"

var regularPlan = plan{3000, 300, uniformly}

// An estimator draws what it needs from the population and estimates its rate.
type estimator func(r *random, p population, pl plan) (stats.Estimate, error)

func (e estimator) trial(p population, pl plan) trial {
	var rate float64
	for _, c := range p {
		rate += c.pass
	}
	return func(r *random) []claim {
		estimate, err := e(r, p, pl)
		if err != nil {
			return nil
		}
		return covers(estimate, rate)
	}
}

func (e estimator) suite(name string, runs int, labels []int, rates []float64) suite {
	s := suite{name: name, runs: runs, regular: &cell{regularName, e.trial(good.on(0.8), regularPlan)}}
	for _, j := range judges {
		for _, n := range labels {
			for _, rate := range rates {
				s.add(e.trial(j.on(rate), plan{3000, n, uniformly}), "%v, %d labels, rate %g", j, n, rate)
			}
		}
	}
	return s
}

func correctionSuites() []suite {
	suites := []suite{
		estimator(corrected).suite("Corrected rate", 10_000, sampleSizes, passRates),
		queueSuite(), unknownSuite(), clusteredCorrectionSuite(), datasetSuite(), borrowedSuite(),
	}
	for _, named := range []struct {
		name string
		estimator
	}{{"PPI++", ppi}, {"Rogan-Gladen", roganGladen}} {
		beyond := named.suite(named.name+" beyond that (not held to the floor)", 5000, []int{30, 100}, passRates)
		beyond.regular, beyond.exempt = nil, true
		suites = append(suites, named.suite(named.name+", 300 labels, rate 0.5 to 0.8", 20_000, []int{300}, passRates[:2]), beyond)
	}
	return suites
}

func corrected(r *random, p population, pl plan) (stats.Estimate, error) {
	return stats.CorrectedRate(p.draw(r, pl))
}

func queueSuite() suite {
	e := estimator(corrected)
	s := suite{name: "Corrected rate, queues and odd judges", runs: 5000,
		regular: &cell{regularName + ", default queue", e.trial(good.withConfidence(0.8), plan{3000, 300, defaultQueue})}}
	mixed := byQueue(stats.DefaultQueue, stats.RandomQueue, stats.FlaggedQueue)
	for _, rate := range passRates[:3] {
		for _, j := range judges {
			five := j.withConfidence(rate).abstaining()
			s.add(e.trial(five, plan{3000, 100, defaultQueue}), "five strata, default queue, %v, rate %g", j, rate)
			s.add(e.trial(five, plan{3000, 50, mixed}), "five strata, mixed queues, %v, rate %g", j, rate)
		}
		for _, j := range []judge{useless, inverted} {
			s.add(e.trial(j.on(rate), plan{3000, 100, defaultQueue}), "%v, rate %g", j, rate)
		}
		for _, items := range []int{100, 125, 200} {
			s.add(e.trial(good.on(rate), plan{items, 100, uniformly}), "100 of %d labelled, rate %g", items, rate)
		}
		s.add(estimator(twoFrames).trial(good.on(rate), plan{2000, 100, defaultQueue}), "items added later, rate %g", rate)
	}
	return s
}

// twoFrames adds a second, thinly labelled batch of items with strata of its own.
func twoFrames(r *random, p population, pl plan) (stats.Estimate, error) {
	later := p.draw(r, plan{pl.items / 2, pl.labels / 10, pl.sample})
	return stats.CorrectedRate(stats.Sample{Strata: slices.Concat(p.draw(r, pl).Strata, later.Strata)})
}

// unsureLabellers answers UNKNOWN on a share of the true passes and true fails.
func unsureLabellers(ofPasses, ofFails float64) estimator {
	return func(r *random, p population, pl plan) (stats.Estimate, error) {
		s := p.draw(r, pl)
		for i := range s.Strata {
			l := &s.Strata[i].Labels
			passes, fails := r.binomial(l.Pass, ofPasses), r.binomial(l.Fail, ofFails)
			*l = stats.Counts{Pass: l.Pass - passes, Fail: l.Fail - fails, Unknown: passes + fails}
		}
		return stats.CorrectedRate(s)
	}
}

func unknownSuite() suite {
	s := suite{name: "Corrected rate, UNKNOWN labels", runs: 2000}
	for _, n := range sampleSizes {
		p, pl := good.on(0.8).abstaining(), plan{3000, n, uniformly}
		s.add(unsureLabellers(0, 0.3).trial(p, pl), "%d labels, unsure of fails", n)
		s.add(unsureLabellers(0.1, 0).trial(p, pl), "%d labels, unsure of passes", n)
	}
	return s
}

func (c clusteredRun) correctedRate(r *random) []claim {
	e, err := stats.CorrectedRate(c.draw(r))
	if err != nil {
		return nil
	}
	return covers(e, c.rate)
}

func clusteredCorrectionSuite() suite {
	s := suite{name: "Corrected rate, clustered", runs: 5000, regular: &cell{
		"300 cases by 5 repeats, 300 labels, judge 0.9/0.85, rate 0.8",
		clusteredRun{layout: regularLayout, judge: good, rate: 0.8, labelled: 0.2}.correctedRate,
	}}
	for _, l := range []layout{{8, 20, 0.3, false}, {30, 10, 0.8, false}, {100, 5, 0.3, true}} {
		for _, c := range []clusteredRun{
			{l, weak, 0.8, 0.3, false}, {l, good, 0.5, 0.3, false}, {l, good, 0.8, 0.8, false}, {l, good, 0.8, 0.3, true},
			{l, strong, 0.95, 0.3, false}, {l, useless, 0.8, 0.5, true}, {l, good, 0.8, 1, false},
		} {
			s.add(c.correctedRate, "%v", c)
		}
	}
	return s
}

func datasetRate(p population, pl plan) trial {
	return func(r *random) []claim {
		s, passes := p.draw(r, pl), 0
		for i, h := range s.Strata {
			passes += h.Labels.Pass + r.binomial(h.Size-h.Labels.Total(), p[i].passRate())
		}
		return covers(must(stats.DatasetRate(s)), float64(passes)/float64(pl.items))
	}
}

func datasetSuite() suite {
	s := suite{name: "Corrected rate of this dataset", runs: 20_000, regular: &cell{regularName, datasetRate(good.on(0.8), regularPlan)}}
	for _, j := range judges {
		for _, rate := range passRates {
			for _, pl := range []plan{{3000, 30, uniformly}, {3000, 100, uniformly}, {125, 100, uniformly}} {
				s.add(datasetRate(j.on(rate), pl), "%v, %d of %d labelled, rate %g", j, pl.labels, pl.items, rate)
			}
		}
	}
	return s
}

// confusionOf reads a sample of a two-class population.
func confusionOf(s stats.Sample) stats.Confusion {
	passed, failed := s.Strata[0].Labels, s.Strata[1].Labels
	return stats.Confusion{TruePass: passed.Pass, FalsePass: passed.Fail, TrueFail: failed.Fail, FalseFail: failed.Pass}
}

func ppi(r *random, p population, pl plan) (stats.Estimate, error) {
	labelled := p.draw(r, plan{pl.labels, pl.labels, uniformly})
	return stats.PPI(confusionOf(labelled), p.drawVerdicts(r, pl.items-pl.labels))
}

func roganGladen(r *random, p population, pl plan) (stats.Estimate, error) {
	labelled := p.draw(r, plan{pl.labels, pl.labels, uniformly})
	return stats.RoganGladen(stats.Independent(p.drawVerdicts(r, pl.items-pl.labels)), confusionOf(labelled))
}

// borrowed calibrates on another run, whose true rate is 0.7.
func borrowed(c clusteredRun, labels int) trial {
	source := c.judge.withConfidence(0.7)
	return func(r *random) []claim {
		var verdicts stats.Tally
		if c.layout.size == 1 {
			verdicts = stats.Independent(c.judge.on(c.rate).drawVerdicts(r, c.layout.clusters))
		} else {
			verdicts = c.draw(r).Verdicts
		}
		e, err := stats.BorrowedRate(verdicts, source.draw(r, plan{3000, labels, defaultQueue}))
		if err != nil {
			return nil
		}
		return covers(e, c.rate)
	}
}

func borrowedSuite() suite {
	s := suite{name: "Borrowed rate", runs: 1000, regular: &cell{
		"300 cases, 1,000 labels on another run, judge 0.9/0.85, rate 0.8",
		borrowed(clusteredRun{layout: independent(300), judge: good, rate: 0.8}, 1000),
	}}
	for _, c := range []struct {
		layout layout
		judge  judge
		rate   float64
		labels int
	}{
		{independent(3000), weak, 0.5, 100}, {independent(3000), good, 0.5, 30}, {independent(3000), good, 0.8, 300},
		{independent(3000), good, 0.99, 100}, {independent(3000), strong, 0.95, 100}, {layout{30, 10, 0.3, false}, good, 0.8, 100},
	} {
		run := clusteredRun{layout: c.layout, judge: c.judge, rate: c.rate}
		s.add(borrowed(run, c.labels), "%v, %v, rate %g, %d labels", c.layout, c.judge, c.rate, c.labels)
	}
	return s
}
