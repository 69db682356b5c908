package goal

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/baseline"
	"github.com/assay-eval/assay/internal/compare"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/stats"
)

// Group is the arms that were scored against one thing, ranked among themselves.
type Group struct {
	Scoring
	Measure estimate.Subject `json:"measure"`
	// LabelledBy is the source of the labels, where they decide.
	LabelledBy evidence.Source `json:"labelled_by,omitempty"`
	// Cases counts those that the ranked arms share.
	Cases int `json:"cases"`
	// Clusters counts the independent sets among them.
	Clusters int `json:"clusters"`
	// Arms are best first, and then those that are not ranked.
	Arms []Candidate `json:"arms"`
	// Leader is the eligible arm with the best mean. It is empty if none is
	// eligible, and under a guard.
	Leader      string          `json:"leader"`
	Recommended *Recommendation `json:"recommended"`
	Notes       []string        `json:"notes"`
	// Next is what would let arms be ranked that are not. It may be nil.
	Next *notice.Action `json:"next,omitzero"`
}

// Candidate returns the arm with a name, or nil.
func (g *Group) Candidate(arm string) *Candidate {
	if i := slices.IndexFunc(g.Arms, func(e Candidate) bool { return e.Arm == arm }); i >= 0 {
		return &g.Arms[i]
	}
	return nil
}

// Contrast is an arm against another run that matters to a decision.
type Contrast struct {
	// Role says what the other run is, such as "the baseline".
	Role string `json:"role"`
	Arm  string `json:"arm"`
	Run  string `json:"run"`
	compare.Axes
	// Result has the other run as A. It is nil if they were not scored alike.
	Result *estimate.Result `json:"result"`
}

// rankGroup ranks runs that were scored alike, and applies the goal's strategy. Retired holds the arms
// that were dropped, and incumbent may be nil. The group must not be changed.
func (ev *Evaluator) rankGroup(ctx context.Context, goal *project.Goal, scored scoredRuns, retired map[string]*project.Retirement, incumbent *baseline.Baseline) (*Group, error) {
	g := &Group{Scoring: scored.Scoring}
	for _, t := range scored.tables {
		e := ev.candidateOf(goal, t)
		e.Retired = retired[e.Arm]
		g.Arms = append(g.Arms, e)
	}
	key := "group " + evidence.Hash("group", []any{goal, g, incumbent}).String()
	return results.Keep(ctx, ev.store, key, scored.runs(), func(ctx context.Context) (*Group, error) {
		ranking, err := g.rank(ctx, goal, compare.Options{DrawnFor: compare.DrawnIn(ctx, ev.store.Store)})
		if err != nil {
			return nil, err
		}
		if !goal.Ranks() {
			return g, ev.guard(ctx, goal, g, incumbent)
		}
		if err := ev.recommend(ctx, goal, g, ranking); err != nil || g.Recommended == nil || incumbent == nil {
			return g, err
		}
		t, err := ev.baselineTable(ctx, incumbent)
		if err == nil {
			g.Recommended.AgainstBaseline, err = ev.contrast(ctx, goal, "the baseline", t, g.Candidate(g.Recommended.Arm))
		}
		return g, err
	})
}

// rank estimates every arm, and orders those that may be ranked. The others are
// kept out of the ranking, where a short run would cut down the cases of all.
func (g *Group) rank(ctx context.Context, goal *project.Goal, options compare.Options) (*compare.Ranking, error) {
	var tables []*results.Table
	for _, e := range g.Arms {
		if e.Rankable() && goal.Ranks() {
			tables = append(tables, e.table)
		}
	}
	ranking, err := compare.Rank(tables, MeasureOf(goal), options)
	if err != nil {
		ranking = compare.Ranking{}
		if len(tables) > 0 {
			g.Notes = append(g.Notes, "These arms are not ranked: "+err.Error()+".")
			g.Next = notice.NextAfter(err)
		}
	}
	g.Measure, g.LabelledBy, g.Cases, g.Clusters = ranking.Subject, ranking.LabelledBy, ranking.Cases, ranking.Clusters
	g.Measure.Basis = ranking.MeanBasis
	if g.orderedByPairs() {
		g.Notes = append(g.Notes, "The rates are the judge's, but the order is corrected wherever a pair of arms has labels.")
	}
	if ranking.Contradicted() {
		g.Notes = append(g.Notes, "Some arms' own labels contradict the other evidence on the order, so their rates are by those labels.")
	}
	for _, s := range ranking.Arms {
		e := g.Candidate(s.Arm)
		e.Mean, e.Axes, e.Rank, e.BestRank, e.WorstRank = s.Mean, s.Axes, s.Rank, s.BestRank, s.WorstRank
	}
	for i := range g.Arms {
		e := &g.Arms[i]
		if e.Rank == 0 {
			g.estimateAlone(goal, e)
		}
		if err := e.read(ctx, goal); err != nil {
			return nil, err
		}
		if err := g.heedOwnLabels(ctx, goal, e); err != nil {
			return nil, err
		}
		e.checkLimits(goal, g.Measure)
	}
	slices.SortStableFunc(g.Arms, func(a, b Candidate) int { return a.place() - b.place() })
	if slices.ContainsFunc(tables, func(t *results.Table) bool {
		return t.Run.Manifest.DatasetDigest != tables[0].Run.Manifest.DatasetDigest
	}) {
		g.Notes = append(g.Notes, "The dataset changed between these runs. They are ranked on the cases that they share.")
	}
	return &ranking, nil
}

// heedOwnLabels gives an arm the rate of its own labels, where that is on the other side
// of the limit on quality from the judge's.
func (g *Group) heedOwnLabels(ctx context.Context, goal *project.Goal, e *Candidate) error {
	axis, _ := goal.Axes.Get(project.QualityAxis)
	bound, limited := axis.Bound()
	if !limited || g.Measure.Basis != estimate.AsJudged {
		return nil
	}
	own, err := readingOf(ctx, e.table, g.Measure.Criterion)
	if err != nil || !own.ByLabels() || own.Mean == nil {
		return err
	}
	if lower := g.Measure.LowerIsBetter; past(own.Mean.Point, bound, lower) != past(e.Mean.Point, bound, lower) {
		e.Mean = *own.Mean
		g.Notes = append(g.Notes, "The rate of "+e.Arm+" is by its own labels, which disagree with the judge on whether it meets the limit.")
	}
	return nil
}

// orderedByPairs reports whether labels place arms whose means remain the judge's.
func (g *Group) orderedByPairs() bool { return g.LabelledBy != "" && !g.Measure.ByLabels() }

func (e *Candidate) place() int {
	if e.Rank == 0 {
		return math.MaxInt32
	}
	return e.Rank
}

func (g *Group) estimateAlone(goal *project.Goal, e *Candidate) {
	alone, err := compare.Rank([]*results.Table{e.table}, MeasureOf(goal), compare.Options{})
	if g.Measure.Name() == "" {
		g.Measure = alone.Subject
	}
	if err != nil {
		e.Mean, e.Axes = stats.Mean(nil), compare.AxesOf(e.table)
		e.Flags = append(e.Flags, Flag{NoValue, "has no value of " + goal.Success.Measure})
		return
	}
	e.Mean, e.Axes = alone.Arms[0].Mean, alone.Arms[0].Axes
}

// guard tests each arm against the baseline, within the strategy's margin.
func (ev *Evaluator) guard(ctx context.Context, goal *project.Goal, g *Group, incumbent *baseline.Baseline) error {
	if incumbent == nil {
		return nil
	}
	t, err := ev.baselineTable(ctx, incumbent)
	if err != nil || !compare.Alike(t, g.Arms[0].table, goal.Success.Measure) {
		return err
	}
	for i := range g.Arms {
		if e := &g.Arms[i]; e.Rankable() && !e.Baseline {
			if err := ev.test(ctx, goal, g, t, e); err != nil {
				return err
			}
		}
	}
	return nil
}

// test sets whether an arm is within the strategy's margin of another, by labels
// where enough of their pairs have them.
func (ev *Evaluator) test(ctx context.Context, goal *project.Goal, g *Group, ahead *results.Table, e *Candidate) error {
	drawn, err := compare.DrawnPairs(ctx, ev.store.Store, ahead, e.table)
	if err != nil {
		return err
	}
	options := compare.Options{Drawn: drawn}
	test, err := compare.NoWorse(ahead, e.table, MeasureOf(goal), estimate.Margin{Share: goal.Strategy.Margin()}, options)
	e.NoWorse = &test
	if err != nil || e.AgainstLeader == nil || !test.ByLabels() || g.Measure.ByLabels() {
		return err
	}
	pair, err := compare.Pair(ahead, e.table, MeasureOf(goal), options)
	e.Corrected = &pair.Test
	return err
}

// contrast tests an arm against another run on the goal's measure.
func (ev *Evaluator) contrast(ctx context.Context, goal *project.Goal, role string, other *results.Table, e *Candidate) (*Contrast, error) {
	c := &Contrast{Role: role, Arm: other.Run.Manifest.Arm, Run: other.Run.Name, Axes: compare.AxesOf(other)}
	drawn, err := compare.DrawnPairs(ctx, ev.store.Store, other, e.table)
	if err != nil {
		return nil, err
	}
	result, err := compare.Pair(other, e.table, MeasureOf(goal), compare.Options{Drawn: drawn})
	if _, unlike := errors.AsType[*compare.MismatchError](err); unlike || errors.Is(err, stats.ErrNoData) {
		return c, nil
	}
	if result.Difference.Defined() {
		c.Result = &result
	}
	return c, err
}

// Worse reports whether the arm is shown to be worse than the other run.
func (c *Contrast) Worse() bool { return c.Result != nil && c.Result.Verdict == stats.Worse }
