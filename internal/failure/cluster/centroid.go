package cluster

import "slices"

const (
	// alike is the cosine between two groups that makes them one, on a scale from that
	// of the two farthest groups at 0 to that within the looser of the two at 1.
	alike = 0.55
	// leastFit is the cosine with a large group at or below which a text is odd.
	leastFit = 0.05
	// pairFit is how much more it takes to be grouped with a single text.
	pairFit = 0.25
)

// centroid is the sum of a group's vectors.
type centroid struct {
	sum     vector
	members []int
}

func newCentroid(vectors []vector, members []int) centroid {
	c := centroid{make(vector, len(vectors[0])), members}
	for _, i := range members {
		c.sum.add(1, vectors[i])
	}
	return c
}

// within is the mean cosine of two members.
func (c centroid) within() float32 {
	n := float32(len(c.members))
	return (c.sum.dot(c.sum) - n) / (n * (n - 1))
}

// between is the mean cosine of a member of each.
func (c centroid) between(other centroid) float32 {
	return c.sum.dot(other.sum) / float32(len(c.members)*len(other.members))
}

// joinAlike joins groups for as long as two are alike, the most alike first.
// k-means spreads a large theme over the groups that it has to spare.
func joinAlike(centroids []centroid) []centroid {
	for {
		within, farthest := make([]float32, len(centroids)), float32(0)
		for a, c := range centroids {
			within[a] = c.within()
			for _, other := range centroids[:a] {
				farthest = min(farthest, c.between(other))
			}
		}
		from, into, best := none, none, float32(alike)
		for a, c := range centroids {
			for b, other := range centroids[:a] {
				if likeness := (c.between(other) - farthest) / (min(within[a], within[b]) - farthest); likeness > best {
					from, into, best = a, b, likeness
				}
			}
		}
		if from == none {
			return centroids
		}
		centroids[into].sum.add(1, centroids[from].sum)
		centroids[into].members = append(centroids[into].members, centroids[from].members...)
		centroids = slices.Delete(centroids, from, from+1)
	}
}

// nearest returns each vector's group or [none], and its cosine with the sum of
// that group's other members. The fewer they are, the nearer it must be.
func nearest(vectors []vector, centroids []centroid) (groups []int, fits []float32) {
	groups, fits = slices.Repeat([]int{none}, len(vectors)), make([]float32, len(vectors))
	for group, c := range centroids {
		isMember, whole := make([]bool, len(vectors)), c.sum.dot(c.sum)
		for _, i := range c.members {
			isMember[i] = true
		}
		for i, v := range vectors {
			dot, square, others := v.dot(c.sum), whole, float32(len(c.members))
			if isMember[i] {
				dot, square, others = dot-1, square-2*dot+1, others-1
			}
			if fit := dot / sqrt(square); fit > max(fits[i], leastFit+pairFit/others) {
				groups[i], fits[i] = group, fit
			}
		}
	}
	return groups, fits
}
