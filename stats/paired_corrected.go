package stats

import (
	"cmp"
	"math"
	"slices"
)

// PairVerdict is how a judge saw a pair of outputs. The zero value is invalid.
type PairVerdict int

// A Win is a pair in which only B's output passes, and a Loss one in which only
// A's does. In an Undecided pair either verdict is UNKNOWN.
const (
	Win PairVerdict = iota + 1
	Loss
	Tie
	Undecided
)

// PairStratum is a set of pairs that the judge saw alike, and the labels of a
// simple random sample of them. Both outputs of a sampled pair are labelled.
type PairStratum struct {
	Verdict PairVerdict
	// Size counts the stratum's pairs, labelled or not.
	Size   int
	Labels Pairs
	// Open counts the sampled pairs with an UNKNOWN label, which are not in Labels.
	Open OpenPairs `json:",omitzero"`
	// Weights is zero if all pairs weigh the same.
	Weights PairWeights `json:",omitzero"`
}

// OpenPairs counts pairs with an UNKNOWN label by what they could be.
type OpenPairs struct {
	TieOrWin  int `json:"tie_or_win"`
	TieOrLoss int `json:"tie_or_loss"`
	// Any have two UNKNOWN labels.
	Any int `json:"any"`
}

// Total is the number of pairs.
func (o OpenPairs) Total() int { return o.TieOrWin + o.TieOrLoss + o.Any }

// Labelled counts the stratum's sampled pairs, open or not.
func (h PairStratum) Labelled() int { return h.Labels.Total() + h.Open.Total() }

// filled returns the sample with its open pairs settled against B, or else in its favour.
func (s PairedSample) filled(againstB bool) PairedSample {
	s.Strata = slices.Clone(s.Strata)
	for i := range s.Strata {
		h := &s.Strata[i]
		if againstB {
			h.Labels.Ties += h.Open.TieOrWin
			h.Labels.Losses += h.Open.TieOrLoss + h.Open.Any
		} else {
			h.Labels.Ties += h.Open.TieOrLoss
			h.Labels.Wins += h.Open.TieOrWin + h.Open.Any
		}
		h.Open, h.Weights = OpenPairs{}, h.Weights.filled(againstB)
	}
	return s
}

// PairedSample is a judge's view of two runs, with labels on some pairs.
type PairedSample struct {
	Strata []PairStratum
	// Differences holds, for each cluster, its judged wins minus losses and its
	// number of pairs, undecided ones included. Leave it nil for independent pairs.
	Differences []Cluster
}

// CompareCorrected tests B against A as the labellers would see them. Unlike a
// comparison of verdicts, it stays right when the judge is more lenient to one
// arm. With fewer than [MinLabels] labelled pairs the error is a
// [*TooFewLabelsError].
//
// An UNKNOWN label counts against B in the low limit and for B in the high one.
// The point is that of the other pairs, as far as the UNKNOWN ones leave it possible.
func CompareCorrected(s PairedSample, alpha float64) (Comparison, error) {
	if !slices.ContainsFunc(s.Strata, func(h PairStratum) bool { return h.Open != OpenPairs{} }) {
		return compareSettled(s, alpha)
	}
	if slices.ContainsFunc(s.Strata, func(h PairStratum) bool {
		return min(h.Open.TieOrWin, h.Open.TieOrLoss, h.Open.Any) < 0 || !h.Labels.valid()
	}) {
		return noComparison(MethodPairedCorrected), invalidf("a stratum has a negative count")
	}
	worst, err := compareSettled(s.filled(true), alpha)
	if err != nil {
		return worst, err
	}
	best, err := compareSettled(s.filled(false), alpha)
	if err != nil {
		return best, err
	}
	held := slices.DeleteFunc(slices.Clone(s.Strata), func(h PairStratum) bool { return h.Size == 0 })
	f := fitPairs(held, float64(worst.Difference.N))
	if s.Weighted() {
		f = fitWeightedPairs(held)
	}
	point := clip(f.point, worst.Difference.Point, best.Difference.Point)
	c := worst
	if point < 0 {
		c = best
	}
	c.Difference.Point = point
	return c.WithUnknown(worst, best), nil
}

// compareSettled is [CompareCorrected] for a sample without open pairs.
func compareSettled(s PairedSample, alpha float64) (Comparison, error) {
	strata, pairs, err := checkPairStrata(s.Strata)
	if err == nil {
		err = checkAlpha(alpha)
	}
	if err != nil {
		return noComparison(MethodPairedCorrected), err
	}
	if s.Weighted() {
		return compareWeighted(strata, s.Differences, alpha)
	}
	f := fitPairs(strata, float64(pairs))
	effect, clusters := 1.0, pairs
	if s.Differences != nil {
		m, err := differenceMoments(s.Differences, UnitScale)
		if err == nil && int(m.size) != pairs {
			err = invalidf("the strata hold %d pairs but the clusters hold %d", pairs, int(m.size))
		}
		if err != nil {
			return noComparison(MethodPairedCorrected), err
		}
		effect = scaleDesignEffect(pairedDesignEffect(m, strata), f.explained, m.typicalSize())
		clusters = m.clusters
	}
	p := pivot{centre: f.centre, se: math.Sqrt(effect*f.sampling + f.labelling), df: float64(clusters - 1)}
	c := newComparison(MethodPairedCorrected, UnitScale, pairs, f.point, p, alpha)
	for _, h := range strata {
		if h.Verdict == Undecided {
			c.Difference.UnknownRate += ratio(h.Size, pairs)
		}
	}
	return c, nil
}

// checkPairStrata returns the strata that have pairs, in a fixed order.
func checkPairStrata(given []PairStratum) (strata []PairStratum, pairs int, err error) {
	labels := 0
	for i, h := range given {
		switch {
		case h.Size == 0 && h.Labels == (Pairs{}):
			continue
		case h.Verdict < Win || h.Verdict > Undecided:
			return nil, 0, invalidf("stratum %d has no verdict", i)
		case !h.Labels.valid() || h.Labels.Total() > h.Size:
			return nil, 0, invalidf("stratum %d has labels %+v for %d pairs", i, h.Labels, h.Size)
		}
		strata = append(strata, h)
		pairs += h.Size
		labels += h.Labels.Total()
	}
	if pairs == 0 {
		return nil, 0, errNoPairs
	}
	slices.SortFunc(strata, func(a, b PairStratum) int {
		return cmp.Or(cmp.Compare(a.Verdict, b.Verdict), cmp.Compare(a.Size, b.Size),
			cmp.Compare(a.Labels.Wins, b.Labels.Wins), cmp.Compare(a.Labels.Losses, b.Labels.Losses),
			cmp.Compare(a.Labels.Ties, b.Labels.Ties))
	})
	return strata, pairs, checkLabelCount(labels, pairs)
}

func (v PairVerdict) difference() float64 {
	switch v {
	case Win:
		return 1
	case Loss:
		return -1
	default:
		return 0
	}
}

type pairFit struct {
	point, centre float64
	sampling      float64 // variance from having only so many pairs
	labelling     float64 // variance from labelling only a part
	explained     float64 // the share of the labels' variance that the strata explain
}

func fitPairs(strata []PairStratum, pairs float64) pairFit {
	unfinished := 0
	for _, h := range strata {
		if h.Labels.Total() < h.Size {
			unfinished++
		}
	}
	pseudo := pseudoCount(unfinished)
	var f pairFit
	var net, discordant, mean, meanSquare, paddedDiscordant float64
	for _, h := range strata {
		labels, size := float64(h.Labels.Total()), float64(h.Size)
		sumD, sumSquares := float64(h.Labels.Wins-h.Labels.Losses), float64(h.Labels.Wins+h.Labels.Losses)
		weight, unlabelled, padded := size/pairs, size-labels, labels+2*pseudo
		q, e := sumD/padded, (sumSquares+2*pseudo)/padded
		if labels > 0 {
			f.point += size * sumD / labels
		} else {
			f.point += size * h.Verdict.difference()
		}
		net += sumD + unlabelled*q
		discordant += sumSquares + unlabelled*e
		f.labelling += square(weight) * unlabelled / size * (e - square(q)) / padded
		mean += weight * q
		meanSquare += weight * square(q)
		paddedDiscordant += weight * e
	}
	f.point /= pairs
	f.centre = net / (pairs + 2)
	f.sampling = ((discordant+2)/(pairs+2) - square(f.centre)) / (pairs + 2)
	f.explained = (meanSquare - square(mean)) / (paddedDiscordant - square(mean))
	return f
}

// pairedDesignEffect is how much clustering inflates the variance of the judged
// difference.
func pairedDesignEffect(clustered moments, strata []PairStratum) float64 {
	n := clustered.size
	independent := moments{size: n, sizeSq: n}
	for _, h := range strata {
		d := h.Verdict.difference()
		independent.total += d * float64(h.Size)
		independent.totalSq += d * d * float64(h.Size)
	}
	independent.cross = independent.total
	return max(1, square(clustered.unitPivot().se/independent.unitPivot().se))
}
