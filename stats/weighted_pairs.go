package stats

import (
	"math"
	"slices"
)

// PairWeights say what the pairs of a [PairStratum] weigh, when each dataset row is to
// count once and some have more repeats than others. Either every stratum has them or none.
type PairWeights struct {
	// All has the weights of all the pairs, and Labelled those of the sampled ones.
	All, Labelled Weights
	// The rest sum the weights of the sampled pairs, as [Pairs] and [OpenPairs] count them.
	Wins, Losses, TieOrWin, TieOrLoss, Any float64
}

// filled is [PairedSample.filled] for the weights.
func (w PairWeights) filled(againstB bool) PairWeights {
	if againstB {
		w.Losses += w.TieOrLoss + w.Any
	} else {
		w.Wins += w.TieOrWin + w.Any
	}
	w.TieOrWin, w.TieOrLoss, w.Any = 0, 0, 0
	return w
}

// Weighted reports whether the sample's pairs weigh unequally. Its Differences then hold,
// for each cluster, the sum of its dataset rows' mean judged gains and their number.
func (s PairedSample) Weighted() bool {
	return slices.ContainsFunc(s.Strata, func(h PairStratum) bool { return h.Weights.All.Count > 0 })
}

// compareWeighted is [compareSettled] for pairs of unequal weight. It takes a dataset
// row to vary as much as a single pair, however many repeats it has.
func compareWeighted(strata []PairStratum, differences []Cluster, alpha float64) (Comparison, error) {
	m, err := differenceMoments(differences, UnitScale)
	if err != nil {
		return noComparison(MethodPairedCorrected), err
	}
	f := fitWeightedPairs(strata)
	var total, undecided float64
	independent := moments{size: m.size, sizeSq: m.size}
	for _, h := range strata {
		weight, d := h.Weights.All.Sum, h.Verdict.difference()
		total, independent.total, independent.totalSq = total+weight, independent.total+d*weight, independent.totalSq+d*d*weight
		if h.Verdict == Undecided {
			undecided += weight
		}
	}
	independent.cross = independent.total
	effect := scaleDesignEffect(max(1, square(m.unitPivot().se/independent.unitPivot().se)), f.explained, m.typicalSize())
	p := pivot{centre: f.centre, se: math.Sqrt(effect*f.sampling + f.labelling), df: float64(m.clusters - 1)}
	c := newComparison(MethodPairedCorrected, UnitScale, int(m.size), f.point, p, alpha)
	c.Difference.UnknownRate = undecided / total
	return c, nil
}

// fitWeightedPairs is [fitPairs] with each stratum's labels counted at their effective number.
func fitWeightedPairs(strata []PairStratum) (f pairFit) {
	var rows float64
	unfinished := 0
	for _, h := range strata {
		rows += h.Weights.All.Sum
		if h.Labels.Total() < h.Size {
			unfinished++
		}
	}
	pseudo := pseudoCount(unfinished)
	var net, discordant, mean, meanSquare, paddedDiscordant float64
	for _, h := range strata {
		w := h.Weights
		gain, differing := h.Verdict.difference(), 0.0
		if h.Labels.Total() > 0 {
			decided := w.Labelled.Sum - w.TieOrWin - w.TieOrLoss - w.Any
			gain, differing = (w.Wins-w.Losses)/decided, (w.Wins+w.Losses)/decided
		}
		// A sample that missed the heavy pairs looks more even than the stratum is.
		labels := float64(h.Labels.Total()) * min(w.Labelled.efficiency(), w.All.efficiency())
		padded, share, unlabelled := labels+2*pseudo, w.All.Sum/rows, max(w.All.Sum-w.Labelled.Sum, 0)
		q, e := gain*labels/padded, (differing*labels+2*pseudo)/padded
		f.point += share * gain
		net += w.Wins - w.Losses + unlabelled*q
		discordant += w.Wins + w.Losses + unlabelled*e
		f.labelling += square(share) * unlabelled / w.All.Sum * (e - square(q)) / padded
		mean, meanSquare, paddedDiscordant = mean+share*q, meanSquare+share*square(q), paddedDiscordant+share*e
	}
	f.centre = net / (rows + 2)
	f.sampling = ((discordant+2)/(rows+2) - square(f.centre)) / (rows + 2)
	f.explained = (meanSquare - square(mean)) / (paddedDiscordant - square(mean))
	return f
}
