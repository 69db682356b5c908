package stats

import (
	"fmt"
	"slices"
)

// Ranking orders several arms on the same cases. Higher is better.
type Ranking struct {
	// Arms are in the order given.
	Arms []Standing `json:"arms"`
	// Leader is the first arm with the highest mean.
	Leader int `json:"leader"`
	// Pairs holds every pair of arms once, with A < B.
	Pairs []ArmPair `json:"pairs"`
}

// Standing is one arm's place in a [Ranking].
type Standing struct {
	Mean Estimate `json:"mean"`
	// BestRank and WorstRank, counted from 1, hold for all arms at once.
	BestRank  int `json:"best_rank"`
	WorstRank int `json:"worst_rank"`
	// FirstShare is the share of resamples of the clusters in which the arm came
	// first, ties split equally. It describes these cases and is not the
	// probability of being best: one of two equal arms often reaches 80%.
	FirstShare float64 `json:"first_share"`
	// AgainstLeader compares this arm, as B, with the leader, as A.
	AgainstLeader Adjusted `json:"against_leader"`
}

// ArmPair compares arm B with arm A, allowing for all the pairs of a [Ranking].
type ArmPair struct {
	A      int      `json:"a"`
	B      int      `json:"b"`
	Result Adjusted `json:"result"`
}

// Settled reports whether the leader is shown to beat every other arm.
func (r Ranking) Settled() bool { return len(r.Arms) > 0 && r.Arms[r.Leader].WorstRank == 1 }

// Rank compares every pair of arms by [Compare] and adjusts for all the pairs,
// because the leader is picked from the same data. arms[k][g] is arm k's total
// over the cases of cluster g, repeats averaged, so every arm has the same
// clusters with the same sizes. Include arms that were dropped on this data.
func Rank(arms [][]Cluster, scale Scale, alpha float64) (Ranking, error) {
	if err := checkArms(arms, scale); err != nil {
		return Ranking{}, err
	}
	r := Ranking{Arms: make([]Standing, len(arms))}
	for k, clusters := range arms {
		mean := MeanScore
		if scale == OpenScale {
			mean = Mean
		}
		r.Arms[k] = Standing{Mean: mean(clusters), BestRank: 1, WorstRank: len(arms)}
		if r.Arms[k].Mean.Point > r.Arms[r.Leader].Mean.Point {
			r.Leader = k
		}
	}
	differences := make([]Cluster, len(arms[0]))
	compare := func(a, b int) (Comparison, error) {
		for g, c := range arms[a] {
			differences[g] = Cluster{Total: arms[b][g].Total - c.Total, Size: c.Size}
		}
		return Compare(differences, scale, alpha)
	}
	if err := r.compareAll(compare); err != nil {
		return Ranking{}, err
	}
	if err := r.compareWithLeader(compare); err != nil {
		return Ranking{}, err
	}
	for k, share := range firstShares(arms, r.Arms) {
		r.Arms[k].FirstShare = share
	}
	return r, nil
}

func checkArms(arms [][]Cluster, scale Scale) error {
	if len(arms) == 0 {
		return fmt.Errorf("%w: there are no arms to rank", ErrNoData)
	}
	for k, clusters := range arms {
		if !slices.EqualFunc(clusters, arms[0], func(a, b Cluster) bool { return a.Size == b.Size }) {
			return invalidf("arm %d has other clusters than arm 0; rank on the cases that all arms share", k)
		}
		if scale == UnitScale && !meansWithin(clusters, 0, 1) {
			return invalidf("arm %d has a score outside 0 to 1; use OpenScale for an unbounded metric", k)
		}
		if _, err := differenceMoments(clusters, scale); err != nil {
			return fmt.Errorf("arm %d: %w", k, err)
		}
	}
	return nil
}

func (r *Ranking) compareAll(compare func(a, b int) (Comparison, error)) error {
	var family []Comparison
	for a := range r.Arms {
		for b := a + 1; b < len(r.Arms); b++ {
			c, err := compare(a, b)
			if err != nil {
				return err
			}
			family, r.Pairs = append(family, c), append(r.Pairs, ArmPair{A: a, B: b})
		}
	}
	for i, result := range Adjust(family) {
		pair := &r.Pairs[i]
		pair.Result = result
		if result.Verdict == Inconclusive {
			continue
		}
		winner, loser := pair.A, pair.B
		if result.Verdict == Better {
			winner, loser = loser, winner
		}
		r.Arms[winner].WorstRank--
		r.Arms[loser].BestRank++
	}
	return nil
}

// compareWithLeader restates the leader's pairs with the leader as A.
func (r *Ranking) compareWithLeader(compare func(a, b int) (Comparison, error)) error {
	for k := range r.Arms {
		c, err := compare(r.Leader, k)
		if err != nil {
			return err
		}
		against := Adjusted{Alone: c, PValue: 1, Verdict: Inconclusive}
		for _, pair := range r.Pairs {
			if pair.A == min(k, r.Leader) && pair.B == max(k, r.Leader) {
				against.PValue = pair.Result.PValue
				if pair.Result.Verdict != Inconclusive {
					against.Verdict = Worse
				}
			}
		}
		r.Arms[k].AgainstLeader = against
	}
	return nil
}
