package estimate

import (
	"maps"
	"slices"
	"strings"
)

// Workload says how many labels each labeller gave. A label that several gave is
// split among them.
type Workload map[string]float64

// Alike reports whether the same labellers gave two sets of labels, in about the same
// shares. If not, a difference between the sets may be one between the labellers. It
// is true if either set names nobody.
func (w Workload) Alike(other Workload) bool {
	// Labellers' strictness adds variance to a difference in proportion to the sum of the
	// squared differences in their shares. This is that sum for two whose shares differ by a quarter.
	const most = 0.125
	if len(w) == 0 || len(other) == 0 {
		return true
	}
	gaps := w.shares()
	for name, share := range other.shares() {
		gaps[name] -= share
	}
	var sum float64
	for _, name := range slices.Sorted(maps.Keys(gaps)) {
		sum += gaps[name] * gaps[name]
	}
	return sum <= most
}

func (w Workload) shares() map[string]float64 {
	var total float64
	for _, name := range slices.Sorted(maps.Keys(w)) {
		total += w[name]
	}
	shares := make(map[string]float64, len(w))
	for name, labels := range w {
		shares[name] = labels / total
	}
	return shares
}

// namedWorkload gives an equal share to each labeller whom a sample names.
func (s *Sample) namedWorkload() Workload {
	w := Workload{}
	for name := range strings.SplitSeq(s.Labeller, ", ") {
		if name != "" {
			w[name] = 1
		}
	}
	return w
}

// LabelledAlike reports whether two samples have one source and [Workload.Alike]
// labellers. Two files' columns are taken to have the same ones, whatever they are
// called. It is true if either is nil.
func LabelledAlike(a, b *Sample) bool {
	switch {
	case a == nil || b == nil:
		return true
	case a.Source != b.Source:
		return false
	case a.FromColumn && b.FromColumn:
		return true
	case a.Workload == nil || b.Workload == nil:
		return a.namedWorkload().Alike(b.namedWorkload())
	}
	return a.Workload.Alike(b.Workload)
}

// allLabelledAlike reports whether [LabelledAlike] holds for every two runs.
func allLabelledAlike[R Run](runs []R, criterion string) bool {
	for k, run := range runs {
		for _, other := range runs[:k] {
			if !LabelledAlike(run.Verdicts(criterion).Sample, other.Verdicts(criterion).Sample) {
				return false
			}
		}
	}
	return true
}
