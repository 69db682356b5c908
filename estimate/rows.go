package estimate

import (
	"cmp"
	"iter"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/stats"
)

// Rows are the results of one run, with a row for each execution and item. They
// are in order of case, and every list of results is indexed like them.
type Rows interface {
	Len() int
	// CaseOf returns the key of a row's case, which is the same in every run.
	CaseOf(row int) int64
	// ItemOf is equal for the repeats of one dataset row, and differs between the
	// dataset rows of one case.
	ItemOf(row int) int64
	// ClusterOf is equal for rows that are not independent, and is never negative.
	ClusterOf(row int) int32
	// Clusters yields the rows of each cluster, as [Clusters.All] does.
	Clusters() iter.Seq[[]int32]
	// Failed reports whether the application crashed, timed out or refused.
	Failed(row int) bool
}

// JoinClusters returns a cluster for each of some rows, which are in order of case.
// Rows are joined by a case or a group, in any chain. A group of 0 is none. A
// cluster's number is that of its first row.
func JoinClusters(rows int, keys func(row int) (caseKey, group int64)) []int32 {
	sets := newSets(rows)
	firstOfGroup := map[int64]int32{}
	var previous int64
	for row := range int32(rows) {
		caseKey, group := keys(int(row))
		if row > 0 && caseKey == previous {
			sets.join(row-1, row)
		}
		previous = caseKey
		if group == 0 {
			continue
		}
		if first, seen := firstOfGroup[group]; seen {
			sets.join(first, row)
		} else {
			firstOfGroup[group] = row
		}
	}
	for row := range int32(rows) {
		sets[row] = sets.first(row)
	}
	return sets
}

// sets are disjoint sets of numbers. Each number points to a lower one of its set, or to itself.
type sets []int32

func newSets(n int) sets {
	s := make(sets, n)
	for i := range s {
		s[i] = int32(i)
	}
	return s
}

// first returns the lowest number in the set of i.
func (s sets) first(i int32) int32 {
	for s[i] != i {
		s[i] = s[s[i]]
		i = s[i]
	}
	return i
}

func (s sets) join(a, b int32) {
	a, b = s.first(a), s.first(b)
	s[max(a, b)] = min(a, b)
}

// Clusters lists rows cluster by cluster.
type Clusters struct {
	rows []int32
	// ends has the position in rows at which each cluster ends.
	ends []int32
}

// NewClusters groups some rows by their cluster.
func NewClusters(rows int, clusterOf func(row int) int32) Clusters {
	type member struct{ cluster, row int32 }
	members := make([]member, rows)
	for row := range members {
		members[row] = member{clusterOf(row), int32(row)}
	}
	slices.SortFunc(members, func(a, b member) int {
		if a.cluster != b.cluster {
			return cmp.Compare(a.cluster, b.cluster)
		}
		return cmp.Compare(a.row, b.row)
	})
	c := Clusters{rows: make([]int32, rows), ends: make([]int32, 0, rows)}
	for i, m := range members {
		c.rows[i] = m.row
		if i+1 == rows || members[i+1].cluster != m.cluster {
			c.ends = append(c.ends, int32(i+1))
		}
	}
	return c
}

// All yields the rows of each cluster, in order. They must not be changed.
func (c Clusters) All() iter.Seq[[]int32] {
	return func(yield func([]int32) bool) {
		var start int32
		for _, end := range c.ends {
			if !yield(c.rows[start:end]) {
				return
			}
			start = end
		}
	}
}

// Tally counts an outcome of each row, cluster by cluster. Those that are not
// [Answered] are left out.
func Tally(rows Rows, outcome func(row int32) evidence.Outcome) (tally stats.Tally) {
	for cluster := range rows.Clusters() {
		var counts stats.Counts
		for _, row := range cluster {
			AddOutcome(&counts, outcome(row))
		}
		tally.Add(counts)
	}
	return tally
}

// AddOutcome counts an outcome, if it is [Answered].
func AddOutcome(counts *stats.Counts, outcome evidence.Outcome) {
	switch outcome {
	case evidence.Pass:
		counts.Pass++
	case evidence.Fail:
		counts.Fail++
	case evidence.Unknown:
		counts.Unknown++
	case evidence.NotApplicable:
	}
}

// Answered reports whether an outcome enters a tally.
func Answered(outcome evidence.Outcome) bool { return outcome.Decided() || outcome == evidence.Unknown }
