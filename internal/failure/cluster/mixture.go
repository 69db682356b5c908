package cluster

import (
	"math"
	"math/rand/v2"
	"slices"
)

// slots is the most groups that can be found.
const slots = 48

const (
	// fullPrior is the number of terms, drawn from all the texts, that each group is
	// taken to start with. More makes one shared word count for less.
	fullPrior = 25.0
	// evenness is the number of texts that each group is taken to start with.
	// Less lets large groups swallow small ones.
	evenness = 20.0
	// chains start afresh, as one tends to stay near the grouping that it first finds.
	chains = 10
	// work bounds the terms that a chain reads over all its sweeps.
	work = 300_000
)

// mixture is a Dirichlet mixture of multinomials, with the texts' groups known.
type mixture struct {
	// texts lack the terms that only one has, which say nothing of groups.
	texts  [][]int32
	groups []int
	// rarity is the inverse of each term's share of all the terms.
	rarity []float64
	// weights holds each group's count of a term, times the term's rarity.
	weights        [][]float64
	lengths, sizes []float64
	scratch, scale []float64
	terms          int
	// prior is less than fullPrior among a handful of texts, which it would drown.
	prior float64
}

func newMixture(texts [][]int32, k int) *mixture {
	m := &mixture{
		texts: make([][]int32, len(texts)), groups: slices.Repeat([]int{none}, len(texts)),
		lengths: make([]float64, k), sizes: make([]float64, k), scratch: make([]float64, k), scale: make([]float64, k),
	}
	uses := map[int32]int{}
	for _, text := range texts {
		for _, term := range text {
			uses[term]++
		}
	}
	shared := map[int32]int32{}
	for i, text := range texts {
		for _, term := range text {
			if uses[term] == 1 {
				continue
			}
			if _, known := shared[term]; !known {
				shared[term] = int32(len(m.rarity))
				m.rarity, m.weights = append(m.rarity, 1/float64(uses[term])), append(m.weights, make([]float64, k))
			}
			m.texts[i] = append(m.texts[i], shared[term])
			m.terms++
		}
	}
	m.prior = min(fullPrior, 1+float64(m.terms)/10)
	for term := range m.rarity {
		m.rarity[term] *= float64(m.terms)
	}
	return m
}

// put moves a text to a group, or to [none].
func (m *mixture) put(i, group int) {
	m.count(i, -1)
	m.groups[i] = group
	m.count(i, 1)
}

func (m *mixture) count(i int, sign float64) {
	group := m.groups[i]
	if group == none {
		return
	}
	for _, term := range m.texts[i] {
		m.weights[term][group] += sign * m.rarity[term]
	}
	m.lengths[group] += sign * float64(len(m.texts[i]))
	m.sizes[group] += sign
}

// odds says how many times likelier a text, which is in no group, is in each
// group than among all the texts. The next call overwrites the result.
func (m *mixture) odds(i int) []float64 {
	odds, scale := m.scratch, m.scale[:len(m.scratch)]
	for group := range odds {
		odds[group], scale[group] = 1, 1/(m.lengths[group]+m.prior+float64(len(m.texts[i])-1)/2)
	}
	for _, term := range m.texts[i] {
		for group, weight := range m.weights[term][:len(odds)] {
			odds[group] *= (weight + m.prior) * scale[group]
		}
	}
	return odds
}

// tolerantOdds is odds if half of a group's terms are drawn from all the texts. It
// forgives the stray words that every note has, so it is the test of belonging.
func (m *mixture) tolerantOdds(i int) []float64 {
	odds := m.scratch
	for group, length := range m.lengths {
		odds[group] = min(length, 1)
		for _, term := range m.texts[i] {
			odds[group] *= (1 + (m.weights[term][group]+m.prior)/(length+m.prior)) / 2
		}
	}
	return odds
}

// sweep draws each text's group afresh, given all the others': Gibbs sampling.
func (m *mixture) sweep(random *rand.Rand) {
	for i := range m.texts {
		m.put(i, none)
		cumulative, sum := m.odds(i), 0.0
		for group, odds := range cumulative {
			sum += odds * (m.sizes[group] + evenness)
			cumulative[group] = sum
		}
		group, _ := slices.BinarySearch(cumulative, random.Float64()*sum)
		m.put(i, min(group, len(cumulative)-1))
	}
}

// alike is the share of their likeness within that two groups must have between them to be one.
const alike = 0.45

// joinAlike joins the two groups that are most alike, if they are alike enough,
// and reports whether it did. Sampling alone would spread a large theme over
// the groups that it has to spare. Two texts' likeness is the sum of the inverse
// document frequencies of the terms that they share.
func (m *mixture) joinAlike() bool {
	var shared [slots][slots]float64
	for term, weights := range m.weights {
		rarity := m.rarity[term]
		idf := math.Log(float64(len(m.texts)) * rarity / float64(m.terms))
		for a, weight := range weights {
			if count := math.Round(weight / rarity); count > 0 {
				shared[a][a] += idf * count * (count - 1)
				for b, other := range weights[:a] {
					shared[a][b] += idf * count * other / rarity
				}
			}
		}
	}
	within := func(a int) float64 { return shared[a][a] / (m.sizes[a] * (m.sizes[a] - 1)) }
	from, into, best := none, none, alike
	for a, size := range m.sizes {
		for b, other := range m.sizes[:a] {
			if size < smallest || other < smallest || within(a)*within(b) == 0 {
				continue
			}
			if share := shared[a][b] / (size * other) / math.Sqrt(within(a)*within(b)); share > best {
				from, into, best = a, b, share
			}
		}
	}
	for i, group := range m.groups {
		if group == from && from != none {
			m.put(i, into)
		}
	}
	return from != none
}

// together counts how often sampled groupings put each pair of texts in one group.
func together(texts [][]int32, random *rand.Rand) [][]float32 {
	counts := make([][]float32, len(texts))
	for i := range counts {
		counts[i] = make([]float32, len(texts))
	}
	k := min(max(int(1.1*math.Sqrt(float64(len(texts)))), 4), slots)
	for range chains {
		m := newMixture(texts, k)
		for i := range texts {
			m.put(i, random.IntN(k))
		}
		sweeps := min(max(work/max(m.terms, 1), 15), 300)
		for sweep := range sweeps {
			if m.sweep(random); sweep >= sweeps/3 {
				m.countPairs(counts)
			}
		}
	}
	return counts
}

func (m *mixture) countPairs(counts [][]float32) {
	members := make([][]int, len(m.sizes))
	for i, group := range m.groups {
		for _, j := range members[group] {
			counts[i][j]++
			counts[j][i]++
		}
		members[group] = append(members[group], i)
	}
}
