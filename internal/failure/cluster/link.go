package cluster

import "slices"

// closeness is how often two groups must be together, on a scale from the average
// pair of texts at 0 to a text and its closest companion at 1.
const closeness = 0.2

// link joins texts by average linkage for as long as two groups are together
// well above chance, and returns each group's texts. Only the largest
// groups are kept, and none of one text. It uses up counts.
func link(counts []vector) [][]int {
	n := len(counts)
	members, nearest := make([][]int, n), make([]int, n)
	findNearest := func(a int) {
		nearest[a] = a // the diagonal is zero
		for b, count := range counts[a] {
			if members[b] != nil && count > counts[a][nearest[a]] {
				nearest[a] = b
			}
		}
	}
	for i := range members {
		members[i] = []int{i}
	}
	var average, closest float64
	for a, row := range counts {
		findNearest(a)
		for _, count := range row {
			average += float64(count) / float64(max(n*(n-1), 1))
		}
		closest += float64(row[nearest[a]]) / float64(n)
	}
	// Texts that are all on one theme are always together, and the average pair with them.
	least := float32(min(average+closeness*(closest-average), restarts/2))
	for {
		a, best := none, least
		for i, j := range nearest {
			if members[i] != nil && counts[i][j] > best {
				a, best = i, counts[i][j]
			}
		}
		if a == none {
			members = slices.DeleteFunc(members, func(texts []int) bool { return len(texts) < smallest })
			slices.SortStableFunc(members, func(a, b []int) int { return len(b) - len(a) })
			return members[:min(mostGroups, len(members))]
		}
		b := nearest[a]
		share := float32(len(members[a])) / float32(len(members[a])+len(members[b]))
		for other := range n {
			mean := share*counts[a][other] + (1-share)*counts[b][other]
			counts[a][other], counts[other][a] = mean, mean
		}
		counts[a][a], members[a], members[b] = 0, append(members[a], members[b]...), nil
		for i, j := range nearest {
			if members[i] != nil && (j == a || j == b) {
				findNearest(i)
			}
		}
	}
}
