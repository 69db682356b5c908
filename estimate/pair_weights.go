package estimate

import (
	"math"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/stats"
)

// PairWeights returns, for each row of the first run, what its pair with a row of the second
// weighs, so that a dataset row's pairs together weigh 1. It is nil if all weigh the same.
func (l *Layout) PairWeights(criterion string) []float64 {
	a, b := l.runs[0].Verdicts(criterion), l.runs[1].Verdicts(criterion)
	weights := make([]float64, l.runs[0].Len())
	least, most := math.Inf(1), 0.0
	var x, y []int32
	for i := range l.ClusterOf {
		x, y = l.appendAnswered(x[:0], 0, i, a), l.appendAnswered(y[:0], 1, i, b)
		pairs := min(len(x), len(y))
		if pairs == 0 {
			continue
		}
		weight := float64(min(l.Weight(i), pairs)) / float64(pairs)
		least, most = min(least, weight), max(most, weight)
		for _, row := range x {
			weights[row] = weight
		}
	}
	if least >= most {
		return nil
	}
	return weights
}

// WeighLabels is [CountLabels] for a pair that has one of the [Layout.PairWeights].
func WeighLabels(h *stats.PairStratum, a, b evidence.Outcome, weight float64) {
	var one stats.PairStratum
	CountLabels(&one, a, b)
	if one.Labelled() == 0 {
		return
	}
	CountLabels(h, a, b)
	w := &h.Weights
	w.Labelled.Add(weight)
	w.Wins += weight * float64(one.Labels.Wins)
	w.Losses += weight * float64(one.Labels.Losses)
	w.TieOrWin += weight * float64(one.Open.TieOrWin)
	w.TieOrLoss += weight * float64(one.Open.TieOrLoss)
	w.Any += weight * float64(one.Open.Any)
}

// weighedDifferences is [Layout.judgedDifferences] for a [stats.PairedSample.Weighted] sample.
func (l *Layout) weighedDifferences(criterion string) []stats.Cluster {
	a, b := l.runs[0].Verdicts(criterion), l.runs[1].Verdicts(criterion)
	var x, y []int32
	return l.Sum(func(i int) (float64, bool) {
		x, y = l.appendAnswered(x[:0], 0, i, a), l.appendAnswered(y[:0], 1, i, b)
		pairs, total := min(len(x), len(y)), 0.0
		for n := range pairs {
			_, gain := PairVerdict(a.Outcomes[x[n]], b.Outcomes[y[n]])
			total += gain
		}
		return total / float64(pairs), pairs > 0
	})
}
