package estimate

import (
	"math"

	"github.com/assay-eval/assay/stats"
)

// Margin is how much worse a candidate may be: the sum of an amount in the
// measure's own unit and a share of the incumbent's mean.
type Margin struct {
	Amount, Share float64
}

// NonInferiority says whether a candidate is shown to be within a margin.
type NonInferiority struct {
	Subject
	// Shown is true if the candidate is shown to be no worse, is Identical, or
	// is no worse OnTheseCases. Where it is false, the candidate may still be as good.
	Shown bool `json:"shown"`
	// Identical is true if it scores the same on every case.
	Identical bool `json:"identical"`
	// OnTheseCases is true if it ties or wins every case, and no label disagrees. Gain is
	// then how much better it did on average.
	OnTheseCases bool    `json:"on_these_cases,omitzero"`
	Gain         float64 `json:"-"`
	// Shortfall is the most that it may trail by, which Shown compares with the margin.
	Shortfall float64 `json:"-"`
	// Refuted is true if it is shown to be worse by more than the margin.
	Refuted bool `json:"refuted"`
	// Contradicted is [Pairing.Disputed].
	Contradicted bool `json:"own_labels_contradict,omitzero"`
	// Margin is in the measure's own unit.
	Margin float64 `json:"margin"`
	// Difference is the candidate less the incumbent, with the gaps filled.
	Difference stats.Estimate `json:"difference"`
	// Filled counts the cases with a gap, which was filled against the candidate.
	Filled int `json:"filled"`
	// MoreNeeded is roughly how many more cases would settle it; 0 if it is settled.
	MoreNeeded int `json:"more_needed"`
}

// NoWorse tests whether the second run, the candidate, is within a margin of the
// first. A value that is UNKNOWN, or a case that one of them lacks, counts against
// the candidate: as 0 against 1, or as the extremes seen of an unbounded metric. A
// case on which the judge read the same in both runs is a tie, whatever its verdicts.
func (p *Pairing) NoWorse(margin Margin) (NonInferiority, error) {
	n := NonInferiority{Subject: p.Subject, Margin: margin.Amount}
	n.Basis, n.Contradicted = p.DecidedBy, p.Disputed
	if mean := p.Mean(0); mean.Defined() {
		n.Margin += margin.Share * math.Abs(mean.Point)
	}
	same, tied := true, p.withTies()
	for i := range p.Shared {
		// A corrected comparison has a stratum for the UNKNOWN pairs.
		if gap := !p.InAll(i) || !p.corrected && tied.Scores[0][i].Unknown+tied.Scores[1][i].Unknown > 0; gap && p.Applies(i) {
			n.Filled++
		}
		same = same && (!tied.Shared[i] || math.Abs(tied.Gain(0, 1, i)) <= Rounding)
	}
	seen, err := p.Decider.At(stats.DefaultAlpha)
	filled := seen
	switch {
	case err != nil || n.Filled == 0 && tied == p || !seen.Difference.Defined():
	case p.corrected:
		filled = withLosses(seen, n.Filled)
	default:
		filled, err = p.Trial(tied.filledGains(1, func(int) bool { return true })).At(stats.DefaultAlpha)
		if p.LabellersDiffer || p.Disputed {
			filled = filled.Spanning(seen)
		}
		// Filling adds cases, which must not make the claim easier than a comparison finds it.
		if p.IsRate() && p.Rules() > FirstRules {
			filled.Difference.Low, filled.Floor = min(filled.Difference.Low, seen.Difference.Low), min(filled.Floor, seen.Difference.Low)
		}
	}
	if err != nil {
		return n, err
	}
	n.Difference = p.TestOf(filled).Difference
	n.Identical, n.Shortfall = same && n.Filled == 0 && !p.corrected && !p.Disputed && seen.Difference.Defined(), -filled.Floor
	n.OnTheseCases = p.Rules() > FirstRules && p.Mean(0).Defined() && tied.losesNoCase()
	if n.OnTheseCases {
		n.Gain = max(stats.Mean(tied.filledGains(1, tied.InAll)).Point, 0)
	}
	n.Shown = filled.NoWorse(n.Margin) || n.Identical || n.OnTheseCases
	n.Refuted = seen.Difference.Defined() && seen.Difference.High < -n.Margin && !n.OnTheseCases
	if !n.Shown && !n.Refuted && !p.Disputed {
		n.MoreNeeded = seen.MoreNeeded(seen.Difference.Point + n.Margin).More
	}
	return n, nil
}

// withLosses adds outright losses to a comparison of rates.
func withLosses(c stats.Comparison, losses int) stats.Comparison {
	if losses == 0 {
		return c
	}
	d := &c.Difference
	n, lost := float64(d.N), float64(losses)
	for _, value := range []*float64{&d.Point, &d.Low, &d.High, &c.Floor} {
		*value = (*value*n - lost) / (n + lost)
	}
	d.N += losses
	return c
}
