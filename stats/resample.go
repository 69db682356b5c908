package stats

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

// resampler draws bootstrap resamples of n units.
type resampler struct {
	src    *rand.PCG
	counts []uint32
	times  []float64
}

func newResampler(n int) *resampler {
	return &resampler{src: newSource(), counts: make([]uint32, n), times: make([]float64, n)}
}

// next returns how many times each unit was drawn. The following call reuses
// the slice.
func (r *resampler) next() []float64 {
	counts, n := r.counts, uint64(len(r.counts))
	// Each random word picks two units, with a bias below n/2³².
	for range n / 2 {
		word := r.src.Uint64()
		counts[(word>>32)*n>>32]++
		counts[(word&math.MaxUint32)*n>>32]++
	}
	if n%2 == 1 {
		counts[(r.src.Uint64()>>32)*n>>32]++
	}
	for i, count := range counts {
		r.times[i] = float64(count)
	}
	clear(counts)
	return r.times
}

// firstShares says how often each arm has the highest total, giving all arms
// the same resamples.
func firstShares(arms [][]Cluster, standings []Standing) []float64 {
	// An arm this many standard errors behind the leader comes first in fewer
	// than one resample in a billion.
	const outOfReach = 6.5
	var contenders []int
	for k, s := range standings {
		if c := s.AgainstLeader.Alone; -c.Difference.Point <= outOfReach*c.StandardError {
			contenders = append(contenders, k)
		}
	}
	shares := make([]float64, len(arms))
	if len(contenders) == 1 {
		shares[contenders[0]] = 1
		return shares
	}
	slices.SortStableFunc(contenders, func(a, b int) int {
		return cmp.Compare(standings[b].Mean.Point, standings[a].Mean.Point)
	})
	columns, next := byKind(sortedColumns(arms, contenders))
	totals := make([]float64, len(columns))
	for range resamples {
		times := next()
		for i, column := range columns {
			totals[i] = floats.Dot(times, column)
		}
		first := highest(totals)
		for _, i := range first {
			shares[contenders[i]] += 1 / float64(len(first))
		}
	}
	for k := range shares {
		shares[k] /= resamples
	}
	return shares
}

// byKind merges equal neighbours among sorted clusters where that pays, and returns
// a function that says how many times each is drawn in a resample. Pass rates
// have few kinds of cluster, whose counts are multinomial whatever their number.
func byKind(columns [][]float64) (merged [][]float64, next func() []float64) {
	// A binomial variate costs about as much as drawing this many clusters.
	const clustersAVariate = 100
	n := len(columns[0])
	var sizes []float64
	merged = make([][]float64, len(columns))
	for g := range n {
		if g > 0 && !slices.ContainsFunc(columns, func(column []float64) bool { return column[g] != column[g-1] }) {
			sizes[len(sizes)-1]++
			continue
		}
		sizes = append(sizes, 1)
		if len(sizes)*clustersAVariate > n {
			return columns, newResampler(n).next
		}
		for k, column := range columns {
			merged[k] = append(merged[k], column[g])
		}
	}
	src, times := newSource(), make([]float64, len(sizes))
	return merged, func() []float64 {
		draws, among := float64(n), float64(n)
		for i, size := range sizes {
			times[i] = draws
			if size < among {
				times[i] = distuv.Binomial{N: draws, P: size / among, Src: src}.Rand()
			}
			draws, among = draws-times[i], among-size
		}
		return times
	}
}

// sortedColumns gives the chosen arms' totals with the clusters ordered by
// value, so that the draws do not depend on the order they were given in.
func sortedColumns(arms [][]Cluster, chosen []int) [][]float64 {
	var order []int
	for g, c := range arms[0] {
		if c.Size > 0 {
			order = append(order, g)
		}
	}
	slices.SortFunc(order, func(a, b int) int {
		for _, k := range chosen {
			if c := cmp.Compare(arms[k][a].Total, arms[k][b].Total); c != 0 {
				return c
			}
		}
		return 0
	})
	columns := make([][]float64, len(chosen))
	for i, k := range chosen {
		columns[i] = make([]float64, len(order))
		for j, g := range order {
			columns[i][j] = arms[k][g].Total
		}
	}
	return columns
}

// highest lists the positions of the largest value, and of any that only
// rounding separates from it.
func highest(values []float64) []int {
	top := slices.Max(values)
	var positions []int
	for i, v := range values {
		if top-v <= 1e-11*math.Abs(top) {
			positions = append(positions, i)
		}
	}
	return positions
}
