package sampling

import (
	"iter"
	"slices"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/stats"
)

// pairs yields the rows that the runs have judged for each shared case, the
// first of A with the first of B and so on.
func (d *Design) pairs() iter.Seq[[2]int32] {
	a, b := &d.Sides[0], &d.Sides[1]
	return func(yield func([2]int32) bool) {
		for i, j := int32(0), int32(0); int(i) < len(a.Rows) && int(j) < len(b.Rows); {
			switch {
			case !estimate.Answered(a.Column.Outcomes[i]) || a.Rows[i].Case < b.Rows[j].Case:
				i++
			case !estimate.Answered(b.Column.Outcomes[j]) || b.Rows[j].Case < a.Rows[i].Case:
				j++
			case !yield([2]int32{i, j}):
				return
			default:
				i, j = i+1, j+1
			}
		}
	}
}

// knownTie reports whether any labeller would see the two sides alike.
func (d *Design) knownTie(rows [2]int32) bool {
	a, b := &d.Sides[0], &d.Sides[1]
	return a.Rows[rows[0]].Trace == b.Rows[rows[1]].Trace || a.Rows[rows[0]].Status.Failed() && b.Rows[rows[1]].Status.Failed()
}

func (d *Design) listPairs() {
	a, b := &d.Sides[0], &d.Sides[1]
	for rows := range d.pairs() {
		if !d.knownTie(rows) {
			d.units = append(d.units, unit{member{a.Rows[rows[0]].Case, d.Labelled(a.Rows[rows[0]]) ^ d.Labelled(b.Rows[rows[1]])}, rows})
		}
	}
}

func (d *Design) pairVerdict(rows [2]int32) stats.PairVerdict {
	return pairVerdictOf(d.Sides[0].Column.Outcomes[rows[0]], d.Sides[1].Column.Outcomes[rows[1]])
}

func pairVerdictOf(a, b evidence.Outcome) stats.PairVerdict {
	switch {
	case !a.Decided() || !b.Decided():
		return stats.Undecided
	case a == b:
		return stats.Tie
	case b == evidence.Pass:
		return stats.Win
	}
	return stats.Loss
}

func countPair(pairs *stats.Pairs, verdict stats.PairVerdict) {
	switch verdict {
	case stats.Win:
		pairs.Wins++
	case stats.Loss:
		pairs.Losses++
	case stats.Tie:
		pairs.Ties++
	case stats.Undecided:
	}
}

// commonestVerdict is the verdict of every pair in a stratum, unless the runs were judged again.
func (d *Design) commonestVerdict(stratum *Stratum) stats.PairVerdict {
	var counts [stats.Undecided + 1]int
	for _, slot := range stratum.Slots {
		counts[d.pairVerdict(slot.Rows)]++
	}
	return stats.PairVerdict(slices.Index(counts[:], slices.Max(counts[:])))
}

// pairLabels keeps each stratum whole, even if the runs were judged again: a judge that was
// edited to fit the labelled pairs would part them from the pairs that they speak for.
func (d *Design) pairLabels(source evidence.Source) (*estimate.PairLabels, int) {
	counted := d.Votes.Counted(d.Strata, source)
	if !d.labelledAlike(counted) {
		if alike := counted.bySameLabellers(); alike.Len() >= stats.MinLabels {
			counted = alike
		}
	}
	p := &estimate.PairLabels{Labels: estimate.LabelsUsed{Source: source, Labeller: counted.Labellers()}}
	p.LabellersDiffer = !d.labelledAlike(counted)
	const verdicts = int(stats.Undecided)
	strata := make([]stats.PairStratum, verdicts*(len(d.Strata)+1))
	pooled := d.Pools()
	weights := pairWeights(estimate.NewLayout(d.Sides[0].Table, d.Sides[1].Table).PairWeights(d.Criterion().Name))
	enter := func(number int, verdict stats.PairVerdict, rows [2]int32) *stats.PairStratum {
		if pooled {
			number = 0
		}
		h := &strata[number*verdicts+int(verdict)-1]
		h.Verdict = verdict
		weights.add(h, rows)
		return h
	}
	inStratum := make([]bool, len(d.Sides[0].Rows))
	for i, stratum := range d.Strata {
		verdict := d.commonestVerdict(stratum)
		for _, slot := range stratum.Slots {
			h := enter(i, verdict, slot.Rows)
			inStratum[slot.Rows[0]] = true
			if labels, counts := counted.Labels(slot); counts {
				weights.label(h, slot.Rows, labels[0], labels[1])
			}
		}
	}
	// No stratum holds a pair that is newer than the frames, or was forgotten unlabelled.
	for _, u := range d.units {
		if !inStratum[u.rows[0]] {
			enter(len(d.Strata), d.pairVerdict(u.rows), u.rows)
		}
	}
	for _, h := range strata {
		p.Labels.Count += h.Labelled()
	}
	p.Needed = max(min(stats.MinLabels, d.Size())-p.Labels.Count, 0)

	ties, clusters := d.judgedPairs(weights)
	p.Sample.Strata = slices.DeleteFunc(append(strata, ties), func(h stats.PairStratum) bool { return h.Size == 0 })
	p.Sample.Differences = clusters
	return p, p.Labels.Count
}

// judgedPairs returns the pairs that are known to tie, which need no label, and each cluster's wins less its losses.
func (d *Design) judgedPairs(weights pairWeights) (stats.PairStratum, []stats.Cluster) {
	ties := stats.PairStratum{Verdict: stats.Tie}
	clusters := make([]stats.Cluster, 0, len(d.Sides[0].Rows))
	place := map[int32]int{}
	for rows := range d.pairs() {
		cluster := d.Sides[0].Rows[rows[0]].Cluster
		if _, seen := place[cluster]; !seen {
			place[cluster] = len(clusters)
			clusters = append(clusters, stats.Cluster{})
		}
		var judged stats.Pairs
		if d.knownTie(rows) {
			weights.add(&ties, rows)
			weights.label(&ties, rows, evidence.Pass, evidence.Pass)
		} else {
			countPair(&judged, d.pairVerdict(rows))
		}
		clusters[place[cluster]].Size++
		clusters[place[cluster]].Total += float64(judged.Wins - judged.Losses)
	}
	return ties, clusters
}

// pairWeights has each pair's weight, by its row on the first side. It is nil if all weigh the same.
type pairWeights []float64

func (w pairWeights) add(h *stats.PairStratum, rows [2]int32) {
	h.Size++
	if w != nil {
		h.Weights.All.Add(w[rows[0]])
	}
}

func (w pairWeights) label(h *stats.PairStratum, rows [2]int32, a, b evidence.Outcome) {
	if w == nil {
		estimate.CountLabels(h, a, b)
	} else {
		estimate.WeighLabels(h, a, b, w[rows[0]])
	}
}
