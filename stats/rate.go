package stats

import (
	"math"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"
)

// FewClusters is the number of clusters below which a result deserves a
// warning: its interval is honest but spans most of the range.
const FewClusters = 10

// Proportion estimates the rate behind hits successes in n independent trials.
func Proportion(hits, n int) Estimate {
	return Rate(Independent(Counts{Pass: hits, Fail: n - hits}))
}

// Rate estimates the pass rate among decided outcomes. UNKNOWN outcomes are
// left out of the rate and of N, and reported as UnknownRate.
func Rate(t Tally) Estimate {
	return t.share(passes, decisions).rate().withUnknown(t.counts)
}

// UnknownRate estimates the share of outcomes that are UNKNOWN.
func UnknownRate(t Tally) Estimate {
	return t.share(unknowns, everything).rate().withUnknown(t.counts)
}

// RateBounds estimates the pass rate of all outcomes without assuming anything
// of the UNKNOWN ones: the low limit counts them as fails and the high limit as
// passes. The point is that of [Rate].
func RateBounds(t Tally) Estimate {
	worst, best := t.share(passes, everything).rate(), t.share(notFails, everything).rate()
	method := worst.Method
	if t.counts.Unknown > 0 {
		method = MethodUnknownBounds
	}
	decided := t.share(passes, decisions)
	return newEstimate(method, worst.N, decided.total/decided.size, worst.Low, best.High).withUnknown(t.counts)
}

// moments are the sums over clusters that a clustered share needs.
type moments struct {
	clusters               int
	total, size            float64
	totalSq, cross, sizeSq float64
}

// typicalSize is the mean size of the cluster that an item is in.
func (m moments) typicalSize() float64 { return m.sizeSq / m.size }

func (m moments) independent() bool { return m.sizeSq == m.size }

// varianceRatio compares the variance of the share with that of independent
// pass/fail trials. Half an all-pass and half an all-fail cluster are added, so
// that a sample without failures cannot claim independence.
func (m moments) varianceRatio() float64 {
	typical := m.typicalSize()
	if m.clusters < 2 {
		return typical
	}
	c := (m.total + typical/2) / (m.size + typical)
	spread := m.totalSq - 2*c*m.cross + c*c*m.sizeSq
	padding := square(typical) * (square(c) + square(1-c)) / 2
	variance := (1 + 1/m.freedom()) * (spread + padding) / (m.size + typical)
	return min(variance/(c*(1-c)), typical)
}

func (m moments) designEffect() float64 { return max(m.varianceRatio(), 1) }

// freedom is the degrees of freedom: one less than the number of clusters if
// they are of one size, and fewer when a few large ones dominate.
func (m moments) freedom() float64 {
	if m.clusters < 2 {
		return 0
	}
	return max(m.size/m.typicalSize()-1, 1)
}

func (m moments) critical() float64 {
	if m.independent() {
		return z95
	}
	return tCritical(m.freedom(), DefaultAlpha)
}

func (m moments) rate() Estimate {
	if m.size == 0 {
		return undefined(MethodWilsonJeffreys).Clip(0, 1)
	}
	method := MethodClustered
	if m.independent() {
		method = MethodWilsonJeffreys
	}
	p := m.total / m.size
	low, high := wilsonJeffreys(p, m.size/m.designEffect(), m.critical())
	return newEstimate(method, int(m.size), p, low, high)
}

// wilsonJeffreys is the union of the two intervals: each alone has dips in
// coverage that the other fills. n may be fractional.
func wilsonJeffreys(p, n, critical float64) (low, high float64) {
	if math.IsInf(critical, 1) {
		return 0, 1
	}
	low, high = wilson(p, n, critical)
	tail := distuv.UnitNormal.CDF(-critical)
	return max(min(low, jeffreysLow(p, n, tail)), 0), min(max(high, 1-jeffreysLow(1-p, n, tail)), 1)
}

func wilson(p, n, critical float64) (low, high float64) {
	sq := square(critical)
	centre, half := n*p+sq/2, critical*math.Sqrt(n*p*(1-p)+sq/4)
	return (centre - half) / (n + sq), (centre + half) / (n + sq)
}

func jeffreysLow(p, n, tail float64) float64 {
	if p <= 0 {
		return 0
	}
	return mathext.InvRegIncBeta(n*p+0.5, n*(1-p)+0.5, tail)
}
