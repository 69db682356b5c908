package compare

import (
	"slices"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/stats"
)

// stopping decides when a sequential comparison has seen enough. The sequential test
// leaves out UNKNOWN verdicts and weighs clusters equally, so it stops the runs only
// once its verdict also holds with the former filled in and by dataset row.
type stopping struct {
	budget int
	test   *stats.Sequential
	// known has the gains of each cluster with a decided pair. Worst and best have every
	// cluster's, with the UNKNOWNs filled in against B and for it.
	known, worst, best []stats.Cluster
	// early is the result that stopped the runs, if any did.
	early *stats.Comparison
	// recheckAt is the number of clusters at which to try again to stop, and earlyAlpha
	// the test's error rate for that. Both are 0 until a stop has been turned down.
	recheckAt  int
	earlyAlpha float64
}

// clusterGains is what B gained on one cluster, in the three senses of [stopping].
type clusterGains struct{ known, worst, best stats.Cluster }

// add counts a case that so many dataset rows have.
func (g *clusterGains) add(a, b estimate.Score, weight int) {
	count := func(c *stats.Cluster, gain float64) { c.Total, c.Size = c.Total+float64(weight)*gain, c.Size+weight }
	filled := func(s estimate.Score, value float64) float64 {
		return (s.Total + value*float64(s.Unknown)) / float64(s.Known+s.Unknown)
	}
	if a.Known > 0 && b.Known > 0 {
		count(&g.known, b.Mean()-a.Mean())
	}
	if a.Known+a.Unknown > 0 && b.Known+b.Unknown > 0 {
		count(&g.worst, filled(b, 0)-filled(a, 1))
		count(&g.best, filled(b, 1)-filled(a, 0))
	}
}

func newStopping(budget int) *stopping {
	return &stopping{budget: budget, test: stats.NewSequential(budget)}
}

// add takes the next cluster, and reports whether it is the last that is needed.
func (s *stopping) add(g clusterGains) (enough bool, _ error) {
	if s.early != nil {
		return true, nil
	}
	s.worst, s.best = append(s.worst, g.worst), append(s.best, g.best)
	if g.known.Size > 0 {
		s.known = append(s.known, g.known)
	}
	taken := len(s.worst)
	done, err := s.test.Add(g.known)
	if err != nil || !done || taken == s.budget || taken < s.recheckAt {
		return done && taken == s.budget, err
	}
	first, err := s.test.Result()
	if err != nil {
		return false, err
	}
	c, holds, err := s.confirm(first.Alpha)
	if holds {
		s.early = &c
	} else {
		// Each check reads every cluster, so they are spaced out.
		s.recheckAt, s.earlyAlpha = taken+1+taken/20, first.Alpha
	}
	return holds, err
}

// confirm returns the anytime test so far, and whether it has a verdict that holds.
func (s *stopping) confirm(alpha float64) (c stats.Comparison, holds bool, err error) {
	if c, err = stats.CompareStopped(s.known, alpha); err != nil {
		return c, false, err
	}
	holds = c.Verdict != stats.Inconclusive
	for _, filled := range [...][]stats.Cluster{s.worst, s.best} {
		other, err := stats.CompareStopped(filled, alpha)
		if err != nil {
			return c, false, err
		}
		holds = holds && other.Verdict == c.Verdict
	}
	if !slices.ContainsFunc(s.known, func(g stats.Cluster) bool { return g.Size != s.known[0].Size }) {
		return c, holds, nil
	}
	byRow, err := stats.Compare(s.known, stats.UnitScale, stats.DefaultAlpha)
	return c, holds && byRow.Verdict == c.Verdict, err
}

// result is the test of the decided pairs. Clusters without a verdict take nothing from the
// budget, so a sequence that ran out of cases is replayed with the budget that it had.
func (s *stopping) result() (stats.Comparison, error) {
	switch {
	case s.early != nil:
		return *s.early, nil
	case s.recheckAt > 0:
		return stats.Compare(s.known, stats.UnitScale, stats.DefaultAlpha-s.earlyAlpha)
	}
	test := s.test
	if !test.Done() && len(s.worst) == s.budget {
		test = stats.NewSequential(len(s.known))
		for _, gain := range s.known {
			if _, err := test.Add(gain); err != nil {
				return stats.Comparison{}, err
			}
		}
	}
	return estimate.Trial(func(float64) (stats.Comparison, error) { return test.Result() }).At(stats.DefaultAlpha)
}
