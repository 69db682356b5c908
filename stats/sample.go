package stats

import (
	"cmp"
	"fmt"
	"slices"
)

// MinLabels is the number of labels that a correction needs, unless every item
// is labelled.
const MinLabels = 30

// Stratum is a set of items that share a verdict, and the labels of a simple
// random sample of them. Several strata may share a verdict, such as confident
// and doubtful passes, and each may be sampled at its own rate.
type Stratum struct {
	Verdict Outcome
	// Size counts the stratum's items, labelled or not.
	Size   int
	Labels Counts
}

// Sample is a run's verdicts with the labels drawn from that same run. Labels
// of another run, or ones picked by hand, make every result wrong; see
// [BorrowedRate] for the former.
type Sample struct {
	Strata []Stratum
	// Verdicts tallies the verdicts of all the strata's items by cluster; count
	// an unjudged item as UNKNOWN. Leave it empty for independent items.
	Verdicts Tally
	// Labels tallies the labels by cluster. It is optional, and read only when
	// every item is labelled, where it gives a tighter interval.
	Labels Tally
}

// design is a checked sample: no empty strata, and the rest in a fixed order.
type design struct {
	strata   []Stratum
	items    int
	labels   Counts
	unknown  int // items with an UNKNOWN verdict
	verdicts moments
}

func (s *Sample) design() (design, error) {
	d := design{strata: make([]Stratum, 0, len(s.Strata))}
	for i, h := range s.Strata {
		switch {
		case h.Size == 0 && h.Labels == (Counts{}):
			continue
		case h.Verdict < Pass || h.Verdict > Unjudged:
			return d, invalidf("stratum %d has no verdict", i)
		case !h.Labels.valid() || h.Labels.Total() > h.Size:
			return d, invalidf("stratum %d has labels %+v for %d items", i, h.Labels, h.Size)
		case h.Verdict == Unknown:
			d.unknown += h.Size
		}
		d.strata = append(d.strata, h)
		d.items += h.Size
		d.labels = d.labels.Plus(h.Labels)
	}
	if d.items == 0 {
		return d, fmt.Errorf("%w: the sample has no items", ErrNoData)
	}
	slices.SortFunc(d.strata, func(a, b Stratum) int {
		return cmp.Or(cmp.Compare(a.Verdict, b.Verdict), cmp.Compare(a.Size, b.Size),
			cmp.Compare(a.Labels.Pass, b.Labels.Pass), cmp.Compare(a.Labels.Fail, b.Labels.Fail),
			cmp.Compare(a.Labels.Unknown, b.Labels.Unknown))
	})
	verdicts := s.Verdicts
	if verdicts == (Tally{}) {
		verdicts = Independent(Counts{Unknown: d.items})
	}
	d.verdicts = verdicts.share(passes, everything)
	if int(d.verdicts.size) != d.items {
		return d, invalidf("the strata hold %d items but the clusters hold %+v", d.items, verdicts.counts)
	}
	return d, nil
}

func (d *design) fullyLabelled() bool { return d.labels.Total() == d.items }

func checkLabelCount(labels, items int) error {
	if need := min(MinLabels, items); labels < need {
		return &TooFewLabelsError{Have: labels, Need: need}
	}
	return nil
}

// labelRate is the pass share of the decided labels; without any, the verdict
// is taken at its word.
func (h Stratum) labelRate() float64 {
	switch {
	case h.Labels.Decided() > 0:
		return ratio(h.Labels.Pass, h.Labels.Decided())
	case h.Verdict == Pass:
		return 1
	case h.Verdict == Fail:
		return 0
	}
	return 0.5
}

// decidable is how many of the stratum's items a labeller would not call UNKNOWN.
func (h Stratum) decidable() float64 {
	return float64(h.Size) * (1 - ratio(h.Labels.Unknown, max(h.Labels.Total(), 1)))
}

// pseudoCount shares 1.5 imagined labels of each kind among the strata that
// are not fully labelled, so that labels without a surprise still leave doubt.
func pseudoCount(unfinished int) float64 { return 1.5 / float64(max(1, unfinished)) }
