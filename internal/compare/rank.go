package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/measure"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/stats"
)

// Ranking orders arms on one measure, on the cases that all of them have a value for.
type Ranking struct {
	Subject `json:",inline"`
	// Arms are best first, so the first is the leader. Equal ones keep their order.
	Arms []Standing `json:"arms"`
	// Pairs holds every pair of arms once, with the better placed as A. They are
	// one family, because the leader is picked from the same data.
	Pairs []ArmPair `json:"pairs"`
	// Settled is true if the leader is shown to beat every other arm.
	Settled  bool `json:"settled"`
	Cases    int  `json:"cases"`
	Clusters int  `json:"clusters"`
	// LeftOut counts the cases on which some arm has no value.
	LeftOut int `json:"left_out"`
	// LabelledBy is the source of the labels, where they decide.
	LabelledBy evidence.Source `json:"labelled_by,omitempty"`
	// Unranked are the arms with no value on any case.
	Unranked []Side `json:"unranked"`
}

// Standing is one arm's place in a [Ranking].
type Standing struct {
	Side `json:",inline"`
	// Index is the position of its table among those given.
	Index int            `json:"-"`
	Mean  stats.Estimate `json:"mean"`
	// Rank is by the mean alone, from 1. BestRank and WorstRank bound the true
	// rank, for all arms at once.
	Rank      int `json:"rank"`
	BestRank  int `json:"best_rank"`
	WorstRank int `json:"worst_rank"`
	// FirstShare is the share of resamples of the cases in which the arm came
	// first. It is not the probability of being best.
	FirstShare float64 `json:"first_share"`
	// AgainstLeader has this arm as B. It is nil for the leader.
	AgainstLeader *ArmPair `json:"against_leader"`
	// Corrected is that pair alone as labels correct it: see [Ranking.Correct].
	Corrected *Test `json:"corrected_against_leader,omitempty"`
	Axes      `json:",inline"`
	// Pareto is true if no other arm is as good on the measure, cost and speed,
	// and better on one. Arms that lack different axes are not weighed against each other.
	Pareto bool `json:"pareto"`
}

// ArmPair is B against A within a [Ranking].
type ArmPair struct {
	A           string `json:"a"`
	B           string `json:"b"`
	Test        `json:",inline"`
	stats.Pairs `json:",inline"`
	// MoreNeeded is roughly how many more cases would detect a true difference of
	// Detects. Both are 0 unless the verdict is INCONCLUSIVE.
	MoreNeeded int     `json:"more_needed"`
	Detects    float64 `json:"detects"`
}

// Rank orders one or more arms. It goes by labels if most cases have them for
// every arm, and else by the judge. The error is a [*MismatchError]
// if they were not measured alike, and wraps [stats.ErrNoData] if they share no case.
func Rank(tables []*measure.Table, m Measure, options Options) (Ranking, error) {
	if len(tables) == 0 {
		return Ranking{}, fmt.Errorf("%w: there are no arms to rank", stats.ErrNoData)
	}
	subject, err := subjectOf(tables, m)
	if err != nil {
		return Ranking{}, err
	}
	l := newLayout(tables)
	g := l.readForMany(subject, options)
	r := Ranking{Subject: g.Subject}
	g = r.enter(g, sidesOf(tables, options.Names))
	if r.Cases == 0 {
		return r, fmt.Errorf("%w: no case has a value of %s in all of these arms; choose arms that ran on the same cases", stats.ErrNoData, subject.Name())
	}
	if err := g.checkLabels(); err != nil {
		return r, err
	}
	if err := r.place(g, options.Detect); err != nil {
		return r, fmt.Errorf("ranking on %s: %w", subject.Name(), err)
	}
	if r.ByLabels() {
		r.LabelledBy = g.labelledBy()
	}
	markPareto(r.Arms, g.sign())
	return r, nil
}

// Check returns an error if a run is incomplete.
func (r *Ranking) Check() (err error) {
	for _, arm := range r.Arms {
		err = errors.Join(err, arm.Check())
	}
	for _, side := range r.Unranked {
		err = errors.Join(err, side.Check())
	}
	return err
}

// Correct adds, to a ranking that goes by a judge, each arm's test against the
// leader where a sample of labels corrects that pair. Tables are those ranked.
func (r *Ranking) Correct(ctx context.Context, st *store.Store, tables []*measure.Table) error {
	if !r.IsRate() || r.ByLabels() {
		return nil
	}
	leader := tables[r.Arms[0].Index]
	for k := 1; k < len(r.Arms); k++ {
		other := tables[r.Arms[k].Index]
		drawn, err := DrawnPairs(ctx, st, leader, other)
		if err != nil {
			return err
		}
		if drawn[r.Criterion] == nil && (leader.Criterion(r.Criterion).Sample == nil || other.Criterion(r.Criterion).Sample == nil) {
			continue
		}
		pair, err := Pair(leader, other, r.measure(), Options{Drawn: drawn})
		if err != nil {
			return err
		}
		if pair.ByLabels() {
			r.Arms[k].Corrected = &pair.Test
		}
	}
	return nil
}

// Of returns the standing of the table at an index, or nil if it is unranked.
func (r *Ranking) Of(index int) *Standing {
	if i := slices.IndexFunc(r.Arms, func(s Standing) bool { return s.Index == index }); i >= 0 {
		return &r.Arms[i]
	}
	return nil
}

// enter lists the arms that have values, best first, and returns their grid.
func (r *Ranking) enter(g *grid, sides []Side) *grid {
	var ranked []*measure.Table
	for k, side := range sides {
		if slices.ContainsFunc(g.scores[k], func(s score) bool { return s.known > 0 }) {
			ranked, r.Arms = append(ranked, g.tables[k]), append(r.Arms, Standing{Side: side, Index: k})
		} else {
			r.Unranked = append(r.Unranked, side)
		}
	}
	if len(ranked) == 0 {
		return g
	}
	if len(r.Unranked) > 0 {
		g = newLayout(ranked).read(g.Subject)
	}
	for i, shared := range g.shared {
		if shared {
			r.Cases++
		} else if g.applies(i) {
			r.LeftOut++
		}
	}
	for k := range r.Arms {
		r.Arms[k].Mean, r.Arms[k].Axes = g.mean(k), AxesOf(ranked[k])
	}
	return g
}

// checkLabels refuses a part of the labels that would overstate failures, which
// are known without a label.
func (g *grid) checkLabels() error {
	if g.Basis != measure.LabelsAlone || allLabelled(g.tables, g.Criterion) {
		return nil
	}
	for _, t := range g.tables {
		if hasFailures(t) {
			return fmt.Errorf("%s has no judge, and %s has both failed executions and outputs without a label: label the rest, or compare two arms at a time", g.Criterion, t.Run.Manifest.Arm)
		}
	}
	return nil
}

// place tests every pair and sorts the arms.
func (r *Ranking) place(g *grid, detect float64) error {
	order := make([]int, len(r.Arms))
	for k := range order {
		order[k] = k
	}
	slices.SortStableFunc(order, func(j, k int) int { return cmp.Compare(g.sign()*r.Arms[k].Mean.Point, g.sign()*r.Arms[j].Mean.Point) })
	arms, merits, totals := make([]Standing, len(order)), make([][]float64, len(order)), make([][]stats.Cluster, len(order))
	for place, k := range order {
		arms[place] = r.Arms[k]
		merits[place], totals[place] = g.merits(k)
	}
	r.Arms, r.Clusters = arms, len(totals[0])
	ranking, err := stats.Rank(totals, g.scale, stats.DefaultAlpha)
	if err != nil {
		return err
	}
	if err := r.testPairs(g.scale, merits, totals, detect); err != nil {
		return err
	}
	for k := range r.Arms {
		arm, standing := &r.Arms[k], ranking.Arms[k]
		arm.Rank, arm.BestRank, arm.WorstRank, arm.FirstShare = k+1, standing.BestRank, standing.WorstRank, standing.FirstShare
		if k == 0 {
			continue
		}
		if arm.AgainstLeader = &r.Pairs[k-1]; arm.Mean.Point == r.Arms[k-1].Mean.Point {
			arm.Rank = r.Arms[k-1].Rank
		}
	}
	r.Settled = r.Arms[0].WorstRank == 1
	return nil
}

// merits returns an arm's value on each shared case, and their sums by cluster,
// turned so that higher is better.
func (g *grid) merits(k int) (cases []float64, clusters []stats.Cluster) {
	var offset float64
	if g.LowerIsBetter && g.scale == stats.UnitScale {
		offset = 1
	}
	cases = make([]float64, 0, len(g.shared))
	clusters = g.sum(func(i int) (float64, bool) {
		if !g.shared[i] {
			return 0, false
		}
		cases = append(cases, offset+g.sign()*g.scores[k][i].mean())
		return cases[len(cases)-1], true
	})
	return cases, clusters
}

func (r *Ranking) testPairs(scale stats.Scale, merits [][]float64, totals [][]stats.Cluster, detect float64) error {
	var trials []trial
	gains := make([]stats.Cluster, r.Clusters)
	for a := range r.Arms {
		for b := a + 1; b < len(r.Arms); b++ {
			pair := ArmPair{A: r.Arms[a].Name, B: r.Arms[b].Name}
			for i, merit := range merits[b] {
				countPair(&pair.Pairs, merit-merits[a][i])
			}
			r.Pairs = append(r.Pairs, pair)
			trials = append(trials, func(alpha float64) (stats.Comparison, error) {
				for i, c := range totals[b] {
					gains[i] = stats.Cluster{Total: c.Total - totals[a][i].Total, Size: c.Size}
				}
				return stats.Compare(gains, scale, alpha)
			})
		}
	}
	tests, err := holm(trials)
	for i, c := range tests {
		if r.Pairs[i].Test = r.testOf(c); c.Verdict == stats.Inconclusive {
			need := c.MoreNeeded(detect)
			r.Pairs[i].MoreNeeded, r.Pairs[i].Detects = need.More, need.Difference
		}
	}
	return err
}
