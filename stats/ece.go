package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
)

// calibrationError estimates ECE. Noise adds to a sum of absolute gaps, so a
// percentile bootstrap never reaches a true 0. The low limit instead subtracts
// as much as noise could have added, and the high limit is that of a plain mean
// with each bin's sign held fixed.
func calibrationError(items []forecast, byBin [][]forecast, clusters int) (ece Estimate, noiseFloor float64) {
	m := weightedMoments(items, signedGap(byBin))
	point := max(m.total/m.size, 0)
	spread := m.totalSq - 2*point*m.cross + square(point)*m.sizeSq
	high := point + m.critical()*math.Sqrt(spread+2*square(m.typicalSize()))/m.size

	clusterWeights := make([]float64, clusters)
	for _, f := range items {
		clusterWeights[f.cluster] += f.weight
	}
	if clusters < len(items) {
		noiseFloor = clusteredNoise(byBin, clusters)
	} else {
		noiseFloor = independentNoise(byBin)
	}
	noiseFloor /= floats.Sum(clusterWeights)
	low := point - max(noiseFloor, resampledDrift(byBin, clusterWeights))
	return newEstimate(MethodBootstrap, len(items), point, low, high).Clip(0, 1), noiseFloor
}

func (f forecast) gap() float64 { return f.weight * (f.label - f.probability) }

func totalGap(members []forecast) float64 {
	total := 0.0
	for _, f := range members {
		total += f.gap()
	}
	return total
}

func signedGap(byBin [][]forecast) func(forecast) float64 {
	signs := make([]float64, len(byBin))
	for b, members := range byBin {
		signs[b] = math.Copysign(1, totalGap(members))
	}
	return func(f forecast) float64 {
		b := sort.Search(len(signs), func(b int) bool { return f.probability <= ratio(b+1, len(signs)) })
		return signs[b] * (f.label - f.probability)
	}
}

// resampledDrift is the 95% point of how far the bins' gaps move, in sum, when
// the clusters are resampled.
func resampledDrift(byBin [][]forecast, clusterWeights []float64) float64 {
	type term struct {
		cluster int
		gap     float64
	}
	weight := floats.Sum(clusterWeights)
	terms, observed := make([][]term, len(byBin)), make([]float64, len(byBin))
	for b, members := range byBin {
		observed[b] = totalGap(members) / weight
		for _, f := range members {
			terms[b] = append(terms[b], term{f.cluster, f.gap()})
		}
	}
	r := newResampler(len(clusterWeights))
	drifts := make([]float64, resamples)
	for i := range drifts {
		times := r.next()
		drawnWeight := floats.Dot(times, clusterWeights)
		for b := range terms {
			gap := 0.0
			for _, t := range terms[b] {
				gap += times[t.cluster] * t.gap
			}
			drifts[i] += math.Abs(gap/drawnWeight - observed[b])
		}
	}
	slices.Sort(drifts)
	return orderStatistic(drifts, 1-DefaultAlpha)
}

// independentNoise is the 95% point of the sum of the bins' absolute gaps when
// every label is redrawn from the judge's own probability.
func independentNoise(byBin [][]forecast) float64 {
	// With this much variance a bin's gap is normal to well within the error of
	// the simulation, and one draw replaces hundreds.
	const normalVariance = 30
	rng := rand.New(newSource())
	sums := make([]float64, resamples)
	for _, members := range byBin {
		var expected, variance float64
		for _, f := range members {
			expected += f.weight * f.probability
			variance += square(f.weight) * f.probability * (1 - f.probability)
		}
		for i := range sums {
			if variance >= normalVariance {
				sums[i] += math.Abs(rng.NormFloat64()) * math.Sqrt(variance)
			} else if variance > 0 {
				sums[i] += math.Abs(redrawPasses(rng, members) - expected)
			}
		}
	}
	slices.Sort(sums)
	return orderStatistic(sums, 1-DefaultAlpha)
}

func redrawPasses(rng *rand.Rand, members []forecast) float64 {
	passed := 0.0
	for i := range members {
		if rng.Float64() < members[i].probability {
			passed += members[i].weight
		}
	}
	return passed
}

// clusteredNoise is independentNoise with the labels of a cluster drawn as alike
// as their probabilities allow.
func clusteredNoise(byBin [][]forecast, clusters int) float64 {
	rng := rand.New(newSource())
	sums, luck := make([]float64, resamples), make([]float64, clusters)
	for i := range sums {
		for g := range luck {
			luck[g] = rng.Float64()
		}
		for _, members := range byBin {
			gap := 0.0
			for j := range members {
				f := &members[j]
				gap -= f.weight * f.probability
				if luck[f.cluster] < f.probability {
					gap += f.weight
				}
			}
			sums[i] += math.Abs(gap)
		}
	}
	slices.Sort(sums)
	return orderStatistic(sums, 1-DefaultAlpha)
}
