package main

import (
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"
)

type random struct{ *rand.Rand }

// newRandom seeds by name, so that adding a cell changes no other.
func newRandom(name string, seed uint64) *random {
	h := fnv.New64a()
	_, _ = h.Write([]byte(name)) // a hash never fails to write
	return &random{rand.New(rand.NewPCG(h.Sum64(), seed))}
}

func (r *random) chance(p float64) bool { return r.Float64() < p }

func (r *random) binomial(n int, p float64) int {
	switch {
	case n == 0 || p <= 0:
		return 0
	case p >= 1:
		return n
	case n > 50:
		return int(distuv.Binomial{N: float64(n), P: p, Src: r}.Rand())
	}
	hits := 0
	for range n {
		hits += indicator(r.chance(p))
	}
	return hits
}

// multinomial splits n by shares that add up to 1.
func (r *random) multinomial(n int, shares ...float64) []int {
	counts, left := make([]int, len(shares)), 1.0
	for i, share := range shares[:len(shares)-1] {
		counts[i] = r.binomial(n, share/left)
		n, left = n-counts[i], left-share
	}
	counts[len(shares)-1] = n
	return counts
}

// clusterRate draws a cluster's own pass rate, such that two of its items have
// the given correlation.
func (r *random) clusterRate(mean, correlation float64) float64 {
	if correlation == 0 {
		return mean
	}
	strength := 1/correlation - 1
	return distuv.Beta{Alpha: mean * strength, Beta: (1 - mean) * strength, Src: r}.Rand()
}

func indicator(b bool) int {
	if b {
		return 1
	}
	return 0
}

// layout is the number and size of clusters, and how alike their items are.
type layout struct {
	clusters, size int
	correlation    float64
	// uneven draws each size from a geometric-like law with a mean near size.
	uneven bool
}

func independent(n int) layout { return layout{clusters: n, size: 1} }

func (l layout) drawSize(r *random) int {
	if l.uneven {
		return int(math.Ceil(r.ExpFloat64()*float64(l.size) + 1e-9))
	}
	return l.size
}

func (l layout) String() string {
	switch {
	case l.size == 1:
		return fmt.Sprintf("%d cases", l.clusters)
	case l.uneven:
		return fmt.Sprintf("%d clusters of about %d, correlation %g", l.clusters, l.size, l.correlation)
	}
	return fmt.Sprintf("%d clusters of %d, correlation %g", l.clusters, l.size, l.correlation)
}

var (
	regularLayout = layout{clusters: 300, size: 5, correlation: 0.3}

	clusteredLayouts = []layout{
		{3, 10, 0.3, false}, {6, 3, 0.8, false},
		{10, 3, 0.05, false}, {10, 10, 0.8, false}, {10, 5, 0.3, true},
		{30, 3, 0.8, false}, {30, 10, 0.3, false}, {30, 5, 0.8, true},
		{100, 3, 0.3, false}, {100, 5, 0.05, true},
	}
	sampleSizes = []int{30, 100, 300}
	passRates   = []float64{0.5, 0.8, 0.95, 0.99}
)

func allLayouts() []layout {
	return append([]layout{independent(30), independent(100), independent(300)}, clusteredLayouts...)
}

// must is for errors that only a fault in a simulation can cause.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
