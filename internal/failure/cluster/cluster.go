// Package cluster groups short texts by what they say. It chooses the number of
// groups itself, leaves out texts that fit none, and gives the same answer for
// the same texts in any order. It does no I/O.
//
// A text is the sum of its words' vectors, weighted by their rarity. Short notes
// say little, so any one grouping is at the mercy of coincidences. Many are made,
// and the groups are what they agree on.
package cluster

import (
	"cmp"
	"math/rand/v2"
	"slices"
)

// Group is some texts that say much the same.
type Group struct {
	// Members are positions in the texts, the most typical first.
	Members []int
	// Words tell the group from the others, the most telling first.
	Words []string
}

const (
	// none is the group of a text that is in no group.
	none = -1
	// sampleSize bounds the distinct texts in which groups are sought. The others
	// join the groups found, so a theme of a few texts in a thousand is missed.
	sampleSize = 1000
	// smallest is the number of texts that make a pattern.
	smallest = 2
	// mostGroups bounds the groups that are sought.
	mostGroups = 48
)

// Texts groups texts by what their words mean, if they are English, and by the
// words that they share. The largest group is first.
func Texts(texts []string) []Group {
	c := newCorpus(texts)
	return c.groups(c.vectors())
}

// Embedded is [Texts] helped by an embedding of each text. They must be of one length.
func Embedded(texts []string, embeddings [][]float32) []Group {
	c := newCorpus(texts)
	vectors, distinct := c.vectors(), make([]vector, len(c.positions))
	for i, positions := range c.positions {
		distinct[i] = slices.Clone(embeddings[positions[0]])
	}
	for i, embedding := range centre(distinct) {
		vectors[i] = append(vectors[i], embedding...)
		vectors[i].normalise()
	}
	return c.groups(vectors)
}

// assign returns each vector's group or [none], and how well it fits there.
func assign(vectors []vector) (groups []int, fits []float32) {
	random := rand.New(rand.NewPCG(1, 2))
	sampled := slices.DeleteFunc(random.Perm(len(vectors)), func(i int) bool { return vectors[i].dot(vectors[i]) == 0 })
	sample := make([]vector, min(sampleSize, len(sampled)))
	for at := range sample {
		sample[at] = vectors[sampled[at]]
	}
	var centroids []centroid
	for _, members := range link(together(cosines(sample), random)) {
		for m, at := range members {
			members[m] = sampled[at]
		}
		centroids = append(centroids, newCentroid(vectors, members))
	}
	return nearest(vectors, joinAlike(centroids))
}

// groups sorts the distinct texts by their vectors, and returns groups of all the
// texts. One that fits no group but came several times is a group by itself.
func (c *corpus) groups(vectors []vector) []Group {
	assigned, fits := assign(vectors)
	members := make([][]int, mostGroups)
	for i, group := range assigned {
		if group == none {
			members = append(members, []int{i})
		} else {
			members[group] = append(members[group], i)
		}
	}
	var groups []Group
	for _, distinct := range members {
		slices.SortStableFunc(distinct, func(a, b int) int { return cmp.Compare(fits[b], fits[a]) })
		var group Group
		for _, i := range distinct {
			group.Members = append(group.Members, c.positions[i]...)
		}
		if len(group.Members) >= smallest && len(c.terms[distinct[0]]) > 0 {
			group.Words = c.telling(distinct)
			groups = append(groups, group)
		}
	}
	slices.SortStableFunc(groups, func(a, b Group) int { return len(b.Members) - len(a.Members) })
	return groups
}
