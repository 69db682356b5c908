package cluster

import (
	"math"
	"math/rand/v2"
)

const (
	restarts = 100
	// sweeps are few, since groupings that have not settled agree on no less.
	sweeps = 3
	// spare, times the root of the number of texts, is more groups than they have themes.
	spare = 1.6
	// damping lengthens each group's sum, so that a small group draws less and spare ones empty.
	damping = 6
)

// together counts how often groupings from random starts put each pair of texts in one group.
func together(cosines []vector, random *rand.Rand) []vector {
	counts := square(len(cosines))
	k := min(int(spare*math.Sqrt(float64(len(cosines))))+1, mostGroups)
	for range restarts {
		members := make([][]int, k)
		for i, group := range kMeans(cosines, k, random) {
			for _, j := range members[group] {
				counts[i][j]++
				counts[j][i]++
			}
			members[group] = append(members[group], i)
		}
	}
	return counts
}

// kMeans deals the texts into k groups at random, and then moves each to the
// group whose other members' sum is nearest in angle, a few times over.
func kMeans(cosines []vector, k int, random *rand.Rand) []int {
	groups := make([]int, len(cosines))
	// dots holds the dot product of each group's sum with each text that is not in
	// it, and squares that of the sum with itself.
	dots, squares := make([]vector, k), make([]float32, k)
	for group := range dots {
		dots[group] = make(vector, len(cosines))
	}
	for i := range groups {
		groups[i] = random.IntN(k)
		squares[groups[i]] += 2*dots[groups[i]][i] + 1
		dots[groups[i]].add(1, cosines[i])
	}
	for range sweeps {
		for _, i := range random.Perm(len(groups)) {
			from := groups[i]
			squares[from] -= 2*dots[from][i] + 1
			to, best := from, float32(0)
			for group, square := range squares {
				if dot := dots[group][i]; dot > 0 && dot*dot > best*(square+damping) {
					to, best = group, dot*dot/(square+damping)
				}
			}
			squares[to] += 2*dots[to][i] + 1
			if to != from {
				dots[from].add(-1, cosines[i])
				dots[to].add(1, cosines[i])
				groups[i] = to
			}
		}
	}
	return groups
}
