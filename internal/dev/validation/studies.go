package main

import (
	"fmt"
	"math"
	"sort"

	"github.com/assay-eval/assay/stats"
)

// A study measures a saving, or how well a plan comes true.
type study struct {
	name string
	run  func(r *random) finding
}

type finding struct {
	text   string
	missed bool
}

func studies() []study {
	var all []study
	for _, rate := range []float64{0.5, 0.8, 0.95} {
		all = append(all, study{fmt.Sprintf("Labels saved, rate %g", rate), labelsSaved(rate, 0.5)})
	}
	usual := contest{0.125, 0.075}
	return append(all,
		study{"Calls saved, equal arms", falseVerdicts},
		study{"Calls saved, difference 0.04", callsSaved(contest{0.12, 0.08}, 0)},
		study{"Calls saved, difference 0.10", callsSaved(contest{0.15, 0.05}, 0.7)},
		study{"Calls saved, difference 0.20", callsSaved(contest{0.2, 0}, 0)},
		study{"More pairs needed, independent", promisedPower(usual.scaled(independent(100)))},
		study{"More pairs needed, clustered", promisedPower(usual.scaled(layout{100, 3, 0.5, false}))},
		study{"More pairs needed, corrected", promisedPower(func(r *random, factor float64) stats.Comparison {
			return judgedContest{usual, good, good, independent(int(400 * factor)), 0, int(100 * factor)}.compare(r)
		})},
		study{"More labels needed for a width of 0.08", promisedWidth},
	)
}

func average(runs int, f func() float64) float64 {
	total := 0.0
	for range runs {
		total += f()
	}
	return total / float64(runs)
}

// labelsSaved finds how many labels from the default queue match the mean width
// that 300 labels give with no judge, on 5,000 items.
func labelsSaved(rate, target float64) func(*random) finding {
	const items, alone, runs = 5000, 300, 1000
	return func(r *random) finding {
		wanted := average(runs, func() float64 { return stats.Proportion(r.binomial(alone, rate), alone).Width() })
		p := good.withConfidence(rate)
		needed := stats.MinLabels + sort.Search(2*alone, func(i int) bool {
			pl := plan{items, stats.MinLabels + i, defaultQueue}
			return average(runs, func() float64 { return must(corrected(r, p, pl)).Width() }) <= wanted
		})
		saved := 1 - float64(needed)/alone
		return finding{fmt.Sprintf("%.0f%% saved: %d labels match %d", 100*saved, needed, alone), saved < target}
	}
}

// sequentialRuns counts as spent the pairs that are in flight at the stop.
func (c contest) sequentialRuns(r *random, runs int) (f finding, saved, verdicts float64) {
	const budget, inFlight = 1000, 16
	for range runs {
		s := c.runSequential(r, budget)
		saved += 1 - float64(min(s.Steps()+inFlight, budget))/budget
		verdicts += float64(indicator(must(s.Result()).Verdict != stats.Inconclusive))
	}
	saved, verdicts = saved/float64(runs), verdicts/float64(runs)
	return finding{text: fmt.Sprintf("%.0f%% saved, a verdict in %.1f%% of runs", 100*saved, 100*verdicts)}, saved, verdicts
}

func callsSaved(c contest, target float64) func(*random) finding {
	return func(r *random) finding {
		f, saved, _ := c.sequentialRuns(r, 2000)
		f.missed = saved < target
		return f
	}
}

func falseVerdicts(r *random) finding {
	f, _, verdicts := contest{0.1, 0.1}.sequentialRuns(r, 5000)
	f.missed = verdicts >= stats.DefaultAlpha
	return f
}

// A rerun compares the arms on fresh data, at a multiple of the pilot's size.
type rerun func(r *random, factor float64) stats.Comparison

func (c contest) scaled(pilot layout) rerun {
	return func(r *random, factor float64) stats.Comparison {
		l := pilot
		l.clusters = int(math.Ceil(float64(pilot.clusters) * factor))
		return must(stats.Compare(c.drawClusters(r, l), stats.UnitScale, stats.DefaultAlpha))
	}
}

// promisedPower follows MoreNeeded's advice for the true difference, 0.05.
func promisedPower(compare rerun) func(*random) finding {
	return func(r *random) finding {
		power := average(2000, func() float64 {
			pilot := compare(r, 1)
			factor := 1 + float64(pilot.MoreNeeded(0.05).More)/float64(pilot.Difference.N)
			return float64(indicator(compare(r, factor).Verdict == stats.Better))
		})
		return finding{fmt.Sprintf("detected in %.0f%% of runs", 100*power), power < 0.75}
	}
}

// promisedWidth follows the advice of LabelsNeeded after 50 labels.
func promisedWidth(r *random) finding {
	const items, pilot, wanted = 5000, 50, 0.08
	p := good.withConfidence(0.8)
	width := average(1000, func() float64 {
		more := must(stats.LabelsNeeded(p.draw(r, plan{items, pilot, defaultQueue}), wanted))
		return must(corrected(r, p, plan{items, pilot + more, defaultQueue})).Width()
	})
	return finding{fmt.Sprintf("mean width %.3f", width), math.Abs(width/wanted-1) > 0.1}
}
