package stats

import "math"

// Cluster holds the sum and the number of a cluster's values. An independent
// value is a cluster of size 1. Clusters of size 0 are ignored.
type Cluster struct {
	Total float64
	Size  int
}

// Singles makes each value a cluster of its own.
func Singles(values []float64) []Cluster {
	clusters := make([]Cluster, len(values))
	for i, v := range values {
		clusters[i] = Cluster{Total: v, Size: 1}
	}
	return clusters
}

// Mean estimates the mean of an unbounded metric, such as latency or cost. The
// interval allows for values as extreme as any seen, and reaches further on the
// side of a long tail. It is unbounded for a single cluster, and has no width
// when all values are equal. Use [Estimate.Clip] for a metric with a known
// limit, and [MeanScore] for one that lies between 0 and 1.
func Mean(clusters []Cluster) Estimate {
	m, ok := clusterMoments(clusters)
	if !ok {
		return undefined(MethodMean)
	}
	point := m.total / m.size
	r := residualsAround(clusters, point)
	se := math.Sqrt(r.squares+2*square(r.largest)) / m.size
	low, high := pivot{centre: point, se: se, df: m.freedom(), skew: r.skew()}.interval(DefaultAlpha)
	return newEstimate(MethodMean, int(m.size), point, low, high)
}

// MeanScore estimates the mean of scores between 0 and 1, such as nDCG. It is
// undefined if a cluster's mean lies outside that range.
func MeanScore(clusters []Cluster) Estimate {
	m, ok := clusterMoments(clusters)
	if !ok || !meansWithin(clusters, 0, 1) {
		return undefined(MethodScore).Clip(0, 1)
	}
	return m.score()
}

// score is like rate, but scores may vary less than passes and fails would.
func (m moments) score() Estimate {
	p := clip(m.total/m.size, 0, 1)
	low, high := wilsonJeffreys(p, m.size/m.varianceRatio(), tCritical(m.freedom(), DefaultAlpha))
	return newEstimate(MethodScore, int(m.size), p, low, high)
}

// clusterMoments reports false for empty or impossible input.
func clusterMoments(clusters []Cluster) (moments, bool) {
	var m moments
	var total, totalSq, cross sum
	for _, c := range clusters {
		if c.Size <= 0 {
			if c != (Cluster{}) {
				return moments{}, false
			}
			continue
		}
		size := float64(c.Size)
		m.clusters++
		m.size += size
		m.sizeSq += size * size
		total.add(c.Total)
		totalSq.add(c.Total * c.Total)
		cross.add(c.Total * size)
	}
	m.total, m.totalSq, m.cross = total.value(), totalSq.value(), cross.value()
	return m, m.clusters > 0 && finite(m.totalSq)
}

// meansWithin leaves room for the rounding of the caller's sums.
func meansWithin(clusters []Cluster, least, most float64) bool {
	const slack = 1e-9
	for _, c := range clusters {
		if size := float64(c.Size); c.Total < (least-slack)*size || c.Total > (most+slack)*size {
			return false
		}
	}
	return true
}

// residuals summarise how far cluster totals lie from what a mean predicts.
type residuals struct{ squares, cubes, largest float64 }

func residualsAround(clusters []Cluster, mean float64) residuals {
	var squares, cubes sum
	var largest float64
	for _, c := range clusters {
		r := c.Total - mean*float64(c.Size)
		squares.add(r * r)
		cubes.add(r * r * r)
		largest = max(largest, math.Abs(r))
	}
	return residuals{squares.value(), cubes.value(), largest}
}

// skew is the skewness of the mean, inflated: a sample that shows a long tail
// has usually missed the worst of it. The factor was chosen by simulation.
func (r residuals) skew() float64 {
	skew := r.cubes / (r.squares * math.Sqrt(r.squares))
	if !finite(skew) {
		return 0
	}
	return skew * (1 + 6*math.Abs(skew))
}
