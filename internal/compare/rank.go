package compare

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/stats"
	"github.com/assay-eval/assay/summary"
)

// Ranking orders arms on one measure, on the cases that all of them have a value for.
type Ranking struct {
	estimate.Subject
	// Arms are best first, so the first is the leader. Equal ones keep their order.
	Arms []Standing `json:"arms"`
	// Pairs holds every pair of arms once, with the better placed as A. They are
	// one family, because the leader is picked from the same data.
	Pairs []ArmPair `json:"pairs"`
	// Settled is true if the leader is shown to beat every other arm. Once labels
	// correct any pair or any part of the measure, the judge's word does not show it.
	Settled bool `json:"settled"`
	// CorrectedParts names the criteria within "all" that labels correct.
	CorrectedParts []string `json:"corrected_parts,omitempty"`
	// MeanBasis is what the arms' means rest on. Labelled pairs can place arms
	// whose means remain the judge's.
	MeanBasis estimate.Basis `json:"mean_basis"`
	Cases     int            `json:"cases"`
	Clusters  int            `json:"clusters"`
	// LeftOut counts the cases on which some arm has no value.
	LeftOut int `json:"left_out"`
	// LabelledBy is the source of the labels, where they decide any pair.
	LabelledBy evidence.Source `json:"labelled_by,omitempty"`
	// Unranked are the arms with no value on any case.
	Unranked []summary.Side `json:"unranked"`
}

// Standing is one arm's place in a [Ranking].
type Standing struct {
	summary.Side
	// Index is the position of its table among those given.
	Index int            `json:"-"`
	Mean  stats.Estimate `json:"mean"`
	// Rank is by the point estimates, from 1. BestRank and WorstRank bound the true
	// rank, for all arms at once.
	Rank      int `json:"rank"`
	BestRank  int `json:"best_rank"`
	WorstRank int `json:"worst_rank"`
	// FirstShare is the share of resamples of the cases in which the arm came
	// first. It is not the probability of being best, and is nil where a sample
	// of labels places the arms.
	FirstShare *float64 `json:"first_share"`
	// AgainstLeader has this arm as B. It is nil for the leader.
	AgainstLeader *ArmPair `json:"against_leader"`
	Axes
	// Pareto is true if no other arm is as good on the measure, cost and speed,
	// and better on one. Arms that lack different axes are not weighed against each other.
	Pareto bool `json:"pareto"`
}

// ArmPair is B against A within a [Ranking].
type ArmPair struct {
	A     string         `json:"a"`
	B     string         `json:"b"`
	Basis estimate.Basis `json:"basis"`
	estimate.Test
	stats.Pairs
	// LabellersDiffer is as in [estimate.Pairing].
	LabellersDiffer bool `json:"labellers_differ,omitzero"`
	// Contradicted is [estimate.Pairing.Disputed].
	Contradicted bool `json:"own_labels_contradict,omitzero"`
	// MoreNeeded is roughly how many more cases would detect a true difference of
	// Detects. Both are 0 unless the verdict is INCONCLUSIVE.
	MoreNeeded int     `json:"more_needed"`
	Detects    float64 `json:"detects"`
}

func (pair *ArmPair) settle(s estimate.Subject, c stats.Comparison, detect float64) {
	pair.Test = s.TestOf(c)
	if !pair.Contradicted && c.Verdict == stats.Inconclusive {
		need := c.MoreNeeded(detect)
		pair.MoreNeeded, pair.Detects = need.More, need.Difference
	}
}

// Rank orders one or more arms, and labels correct each pair as they do in [Pair].
// Set [Options.DrawnFor], or it misses the pairs that were drawn for that. The error is a
// [*MismatchError] if they were not measured alike, and wraps [stats.ErrNoData] if they share no case.
func Rank(tables []*results.Table, m Measure, options Options) (Ranking, error) {
	if len(tables) == 0 {
		return Ranking{}, notice.Errorf(notice.Incomplete, "%w: there are no arms to rank", stats.ErrNoData)
	}
	subject, err := subjectOf(tables, m)
	if err != nil {
		return Ranking{}, err
	}
	l := newLayout(tables)
	if options.AsJudged {
		subject = l.AsJudged(subject)
	}
	r := Ranking{Subject: subject, MeanBasis: subject.Basis}
	var g *grid
	if sides := sidesOf(tables, options.Names); subject.Basis == estimate.LabelsAlone && !estimate.AllLabelled(tables, subject.Criterion) {
		g, err = r.addStandingsByLabels(tables, sides)
	} else {
		g = r.addStandings(l.read(subject), sides)
		if r.Cases == 0 {
			err = notice.Errorf(notice.Incomplete, "%w: no case has a value of %s in all of these arms; choose arms that ran on the same cases", stats.ErrNoData, subject.Name())
		}
	}
	if err != nil {
		return r, err
	}
	if err := r.place(g, options); err != nil {
		return r, fmt.Errorf("ranking on %s: %w", subject.Name(), err)
	}
	for k := 1; k < len(r.Arms); k++ {
		r.Arms[k].AgainstLeader = &r.Pairs[k-1]
	}
	r.Settled = r.Arms[0].WorstRank == 1 && r.Unconfirmed() == nil
	markPareto(r.Arms)
	return r, nil
}

// Unconfirmed names the arms that the leader beats only as judged, although there
// are labels that speak to the ranking.
func (r *Ranking) Unconfirmed() (names []string) {
	for _, s := range r.Arms[1:] {
		if pair := s.AgainstLeader; pair.Verdict == stats.Worse &&
			(r.CorrectedParts != nil || pair.Basis == estimate.AsJudged && r.LabelledBy != "") {
			names = append(names, s.Name)
		}
	}
	return names
}

// Overturning names the arms that UNKNOWN verdicts or unknown labels keep level with
// the leader, or could put ahead of it.
func (r *Ranking) Overturning() (names []string) {
	for _, s := range r.Arms[1:] {
		if s.AgainstLeader.Overturnable {
			names = append(names, s.Name)
		}
	}
	return names
}

// LabellersDiffer reports whether any two arms' labels cannot be set against each other.
func (r *Ranking) LabellersDiffer() bool {
	return slices.ContainsFunc(r.Pairs, func(pair ArmPair) bool { return pair.LabellersDiffer })
}

// Contradicted reports whether any pair is [estimate.Pairing.Disputed].
func (r *Ranking) Contradicted() bool {
	return slices.ContainsFunc(r.Pairs, func(pair ArmPair) bool { return pair.Contradicted })
}

// Check returns an error if a run is incomplete.
func (r *Ranking) Check() (err error) {
	for _, arm := range r.Arms {
		err = cmp.Or(err, arm.Check())
	}
	for _, side := range r.Unranked {
		err = cmp.Or(err, side.Check())
	}
	return err
}

// Of returns the standing of the table at an index, or nil if it is unranked.
func (r *Ranking) Of(index int) *Standing {
	if i := slices.IndexFunc(r.Arms, func(s Standing) bool { return s.Index == index }); i >= 0 {
		return &r.Arms[i]
	}
	return nil
}

// addStandings lists the arms that have values, best first, and returns their grid.
func (r *Ranking) addStandings(g *grid, sides []summary.Side) *grid {
	var ranked []*results.Table
	for k, side := range sides {
		if slices.ContainsFunc(g.Scores[k], func(s estimate.Score) bool { return s.Known > 0 }) {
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
	for i, shared := range g.Shared {
		if shared {
			r.Cases++
		} else if g.Applies(i) {
			r.LeftOut++
		}
	}
	for k := range r.Arms {
		r.Arms[k].Mean, r.Arms[k].Axes = g.Mean(k), AxesOf(ranked[k])
	}
	return g
}

// place tests every pair and sorts the arms.
func (r *Ranking) place(g *grid, options Options) (err error) {
	var duels []*duel
	options.lenders = &estimate.Lenders{}
	switch {
	case !r.IsRate(), options.AsJudged && !r.ByLabels():
	case estimate.AllLabelled(g.tables, r.Criterion):
		r.LabelledBy = g.LabelledBy()
	case len(g.tables[0].Criterion(r.Criterion).Parts) > 0:
		r.CorrectedParts, err = correctedParts(g.common(), g.tables[0].Criterion(r.Criterion).Parts, options)
	default:
		duels, err = duelsOf(g.common(), measureOf(r.Subject), options)
	}
	switch {
	case err != nil:
		return err
	case duels != nil:
		return r.placeByDuels(g, duels, options.Detect)
	case r.ByLabels():
		r.LabelledBy = g.LabelledBy()
	}
	return r.placeByMeans(g, options.Detect)
}

// sortedPlaces returns the numbers below n in an order that keeps equal ones in theirs.
func sortedPlaces(n int, compare func(j, k int) int) []int {
	order := make([]int, n)
	for k := range order {
		order[k] = k
	}
	slices.SortStableFunc(order, compare)
	return order
}

func (r *Ranking) placeByMeans(g *grid, detect float64) error {
	order := sortedPlaces(len(r.Arms), func(j, k int) int { return cmp.Compare(g.Sign()*r.Arms[k].Mean.Point, g.Sign()*r.Arms[j].Mean.Point) })
	arms, totals := make([]Standing, len(order)), make([][]stats.Cluster, len(order))
	for place, k := range order {
		arms[place], totals[place] = r.Arms[k], g.merits(k)
	}
	r.Arms, r.Clusters = arms, len(totals[0])
	ranking, err := stats.Rank(totals, g.Scale, stats.DefaultAlpha)
	if err != nil {
		return err
	}
	for k := range r.Arms {
		arm := &r.Arms[k]
		arm.Rank, arm.BestRank, arm.WorstRank, arm.FirstShare = k+1, 1, len(order), &ranking.Arms[k].FirstShare
		if k > 0 && arm.Mean.Point == r.Arms[k-1].Mean.Point {
			arm.Rank = r.Arms[k-1].Rank
		}
	}
	return r.testPairs(g, order, detect)
}

// merits sums an arm's values on the shared cases by cluster, turned so that higher is better.
func (g *grid) merits(k int) []stats.Cluster {
	var offset float64
	if g.LowerIsBetter && g.Scale == stats.UnitScale {
		offset = 1
	}
	return g.Sum(func(i int) (float64, bool) { return offset + g.Sign()*g.Scores[k][i].Mean(), g.Shared[i] })
}

// testPairs tests every two of the sorted arms, whose places in the grid are in order.
func (r *Ranking) testPairs(g *grid, order []int, detect float64) error {
	var trials []estimate.Trial
	var places [][2]int
	for a := range r.Arms {
		for b := a + 1; b < len(r.Arms); b++ {
			pair := ArmPair{A: r.Arms[a].Name, B: r.Arms[b].Name, Basis: r.Basis}
			for i, shared := range g.Shared {
				if shared {
					estimate.CountPair(&pair.Pairs, g.Gain(order[a], order[b], i))
				}
			}
			r.Pairs, places = append(r.Pairs, pair), append(places, [2]int{a, b})
			trials = append(trials, g.Between(order[a], order[b], nil))
		}
	}
	tests, err := estimate.Holm(trials)
	for i, c := range tests {
		r.Pairs[i].settle(r.Subject, c, detect)
		r.narrowRanks(places[i][0], places[i][1], c.Verdict)
	}
	return err
}

// narrowRanks notes the verdict on the arm at b against that at a.
func (r *Ranking) narrowRanks(a, b int, verdict stats.Verdict) {
	winner, loser := b, a
	if verdict == stats.Worse {
		winner, loser = a, b
	}
	if verdict != stats.Inconclusive {
		r.Arms[winner].WorstRank--
		r.Arms[loser].BestRank++
	}
}
