package stats

import (
	"maps"
	"math"
	"slices"
)

// bets are the shares of wealth staked on each step, for B and against it.
var bets = [...]float64{0.05, 0.1, 0.2, 0.35, 0.5, 0.7, -0.05, -0.1, -0.2, -0.35, -0.5, -0.7}

// A budgeted test splits its 5% between stopping early and the final test.
const (
	earlyAlpha = 0.01
	finalAlpha = 0.04
)

// Sequential compares two arms on the unit scale one cluster at a time, and may
// be looked at after every step: false verdicts stay under 5% in all. Add the
// clusters in a random order fixed in advance, not as calls finish, since slow
// cases differ from fast ones. The zero value is a test with no budget.
type Sequential struct {
	budget    int
	steps     []Cluster
	logWealth [len(bets)]float64
}

// NewSequential starts a test of at most budget clusters. It stops early on
// strong evidence, and otherwise ends in an ordinary [Compare] with nearly all
// of its power. With a budget of 0 it runs until the evidence suffices, which
// between equal arms may be never.
func NewSequential(budget int) *Sequential { return &Sequential{budget: max(budget, 0)} }

// Add takes one cluster's differences, as for [Compare], and reports whether
// the test is done. Clusters added after that, such as those that were still
// running, are ignored, as is an empty one.
func (s *Sequential) Add(difference Cluster) (done bool, err error) {
	if s.Done() || difference == (Cluster{}) {
		return s.Done(), nil
	}
	if _, err := differenceMoments([]Cluster{difference}, UnitScale); err != nil {
		return false, err
	}
	s.take(difference)
	return s.Done(), nil
}

func (s *Sequential) take(difference Cluster) {
	s.steps = append(s.steps, difference)
	if d := stepValue(difference); d != 0 {
		for i, bet := range bets {
			s.logWealth[i] += math.Log1p(bet * d)
		}
	}
}

// Done reports whether the evidence suffices or the budget is spent.
func (s *Sequential) Done() bool { return s.convinced() || s.spent() }

// Steps is the number of clusters that the test has used.
func (s *Sequential) Steps() int { return len(s.steps) }

// Evidence is the e-value against equal arms: if they are equal, it ever
// reaches x with probability at most 1/x.
func (s *Sequential) Evidence() float64 { return meanWealth(&s.logWealth) }

// Result is the comparison so far. Unless the budget ran out first, its
// interval is the anytime one, which stays valid whenever and why ever the test
// stopped, and its clusters weigh equally whatever their size. The point at an
// early stop overstates the difference.
func (s *Sequential) Result() (Comparison, error) {
	c, err := Compare(s.steps, UnitScale, finalAlpha)
	if err != nil || s.spent() && !s.convinced() {
		return c, err
	}
	return s.withAnytime(c, s.alpha()), nil
}

// CompareStopped is [Compare] on the unit scale, for clusters whose number was
// chosen by looking at the results. It gives the anytime interval.
func CompareStopped(differences []Cluster, alpha float64) (Comparison, error) {
	c, err := Compare(differences, UnitScale, alpha)
	if err != nil {
		return c, err
	}
	var s Sequential
	for _, difference := range differences {
		if difference.Size > 0 {
			s.take(difference)
		}
	}
	return s.withAnytime(c, alpha), nil
}

func (s *Sequential) withAnytime(c Comparison, alpha float64) Comparison {
	c.Difference = s.anytime(c.Difference.N, alpha)
	c.Verdict, c.Floor = verdictOf(c.Difference), c.Difference.Low
	c.PValue, c.Alpha = min(1, 1/s.Evidence()), alpha
	return c
}

func (s *Sequential) alpha() float64 {
	if s.budget > 0 {
		return earlyAlpha
	}
	return DefaultAlpha
}

func (s *Sequential) convinced() bool { return s.Evidence() >= 1/s.alpha() }

func (s *Sequential) spent() bool { return s.budget > 0 && len(s.steps) >= s.budget }

func stepValue(c Cluster) float64 { return clip(c.Total/float64(c.Size), -1, 1) }

func meanWealth(logWealth *[len(bets)]float64) float64 {
	total := 0.0
	for _, w := range logWealth {
		total += math.Exp(w)
	}
	return total / float64(len(bets))
}

// anytime is every mean that betting against would not have refuted. Wealth is
// convex in that mean and at most 1 at the observed one, so each limit is found
// by bisection.
func (s *Sequential) anytime(n int, alpha float64) Estimate {
	times := map[float64]float64{}
	var total sum
	for _, step := range s.steps {
		times[stepValue(step)]++
		total.add(stepValue(step))
	}
	values := slices.Sorted(maps.Keys(times))
	refuted := func(mean float64) bool {
		var logWealth [len(bets)]float64
		for _, d := range values {
			count := times[d]
			for i, bet := range bets {
				logWealth[i] += count * math.Log1p(bet*(d-mean)/(1+math.Copysign(1, bet)*mean))
			}
		}
		return meanWealth(&logWealth) >= 1/alpha
	}
	point := total.value() / float64(len(s.steps))
	limit := func(outside float64) float64 {
		for inside := point; math.Abs(outside-inside) > 1e-9; {
			if middle := (inside + outside) / 2; refuted(middle) {
				outside = middle
			} else {
				inside = middle
			}
		}
		return outside
	}
	return newEstimate(MethodAnytime, n, point, limit(-1), limit(1))
}
