// Package cluster groups short texts by what they say. It chooses the number of
// groups itself, leaves out texts that fit none, and gives the same answer for
// the same texts in any order. It does no I/O.
//
// A group is a distribution of terms, and a text belongs where its terms are
// more frequent than they are overall: term frequency over document frequency,
// as a probability. Short notes share few words, so any one grouping is at the
// mercy of coincidences. Many are sampled, and the groups are what they agree on.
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
	// leastFit is the odds for its group at or below which a text is odd.
	leastFit = 0.8
)

// Texts groups texts by their words. The largest group is first.
func Texts(texts []string) []Group {
	c := newCorpus(texts)
	return c.groups(c.terms)
}

// Embedded is [Texts] helped by an embedding of each text. They must be of one length.
func Embedded(texts []string, embeddings [][]float32) []Group {
	c := newCorpus(texts)
	distinct := make([][]float32, len(c.positions))
	for i, positions := range c.positions {
		distinct[i] = embeddings[positions[0]]
	}
	terms := nearestLandmarks(distinct, int32(len(c.spellings)))
	for i := range terms {
		terms[i] = append(terms[i], c.terms[i]...)
	}
	return c.groups(terms)
}

// assign returns each text's group or [none], and how well it fits there.
func assign(texts [][]int32) (groups []int, fits []float64) {
	random := rand.New(rand.NewPCG(1, 2))
	sampled := random.Perm(len(texts))[:min(sampleSize, len(texts))]
	sample := make([][]int32, len(sampled))
	for at, i := range sampled {
		sample[at] = texts[i]
	}
	agreed := link(together(sample, random), slots)
	m := newMixture(texts, slots)
	for at, group := range agreed {
		m.put(sampled[at], group)
	}
	for m.joinAlike() {
	}
	groups, fits = slices.Clone(m.groups), make([]float64, len(texts))
	for i, group := range groups {
		m.put(i, none)
		odds := m.tolerantOdds(i)
		m.put(i, group)
		if group == none {
			group = slices.Index(odds, slices.Max(odds))
		}
		if groups[i], fits[i] = group, odds[group]; fits[i] <= leastFit || len(m.texts[i]) == 0 {
			groups[i] = none
		}
	}
	return groups, fits
}

// groups sorts the distinct texts by some terms, and returns groups of all the
// texts. One that fits no group but came several times is a group by itself.
func (c *corpus) groups(terms [][]int32) []Group {
	assigned, fits := assign(terms)
	members := make([][]int, slots)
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
