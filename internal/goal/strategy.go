package goal

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/compare"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/stats"
)

// Recommendation is the arm that a goal's strategy picks from a group.
type Recommendation struct {
	Arm     string   `json:"arm"`
	Run     string   `json:"run"`
	Reasons []string `json:"reasons"`
	// Unsettled are the cheaper arms that are shown neither worse nor no worse.
	Unsettled []Unsettled `json:"unsettled"`
	// OverturnedBy names the arms that UNKNOWN verdicts or unknown labels keep level with
	// the leader, or could put ahead of it. The recommendation is not settled if there are any.
	OverturnedBy []string `json:"unknowns_could_favour,omitempty"`
	// AgainstBaseline is nil without a baseline.
	AgainstBaseline *Contrast `json:"against_baseline"`
}

// Unsettled is an arm that more cases could make the better choice.
type Unsettled struct {
	Arm string `json:"arm"`
	// MoreNeeded is roughly how many more cases would tell, or 0 if that is not known.
	MoreNeeded int `json:"more_needed"`
}

// recommend finds the leader, the arms shown to be within the margin of it, and
// the best of those on the tie-break's axes.
func (ev *Evaluator) recommend(ctx context.Context, goal *project.Goal, g *Group, ranking *compare.Ranking) error {
	at := slices.IndexFunc(g.Arms, func(e Candidate) bool { return e.Rank > 0 && e.Eligible() })
	if at < 0 {
		return nil
	}
	leader := &g.Arms[at]
	g.Leader, leader.Contender = leader.Arm, true
	contenders := []*Candidate{leader}
	for i := range g.Arms {
		e := &g.Arms[i]
		e.AgainstLeader = ranking.Between(leader.Arm, e.Arm)
		if e.AgainstLeader == nil || !e.Eligible() {
			continue
		}
		if err := ev.test(ctx, goal, g, leader.table, e); err != nil {
			return err
		}
		e.Contender = e.NoWorse.Shown
		if e.Contender {
			contenders = append(contenders, e)
		}
	}
	chosen, reasons := g.breakTie(goal, contenders)
	g.Recommended = &Recommendation{Arm: chosen.Arm, Run: chosen.Run, Reasons: append(g.qualityReasons(goal, chosen, len(contenders)), reasons...)}
	g.noteDoubts(chosen)
	for _, e := range g.Arms {
		unsettled := e.NoWorse != nil && !e.NoWorse.Shown && !e.NoWorse.Refuted
		cheaper := e.CostUSD != nil && chosen.CostUSD != nil && e.CostUSD.Point < chosen.CostUSD.Point
		if unsettled && cheaper {
			g.Recommended.Unsettled = append(g.Recommended.Unsettled, Unsettled{e.Arm, e.NoWorse.MoreNeeded})
		}
	}
	return nil
}

// noteDoubts adds to a recommendation what could overturn it, besides chance.
func (g *Group) noteDoubts(chosen *Candidate) {
	r := g.Recommended
	var labelledApart, contradicted []string
	for _, e := range g.Arms {
		if e.AgainstLeader == nil || !e.Eligible() || e.Arm == chosen.Arm {
			continue
		}
		if e.AgainstLeader.Overturnable {
			r.OverturnedBy = append(r.OverturnedBy, e.Arm)
		}
		if e.AgainstLeader.Contradicted && e.AgainstLeader.Verdict == stats.Inconclusive {
			contradicted = append(contradicted, e.Arm)
		}
		if e.AgainstLeader.LabellersDiffer {
			labelledApart = append(labelledApart, e.Arm)
		}
	}
	if r.OverturnedBy != nil {
		r.Reasons = append(r.Reasons, fmt.Sprintf("This is not settled: UNKNOWN verdicts or labels could overturn the lead of %s over %s.", g.Leader, prose.List(r.OverturnedBy)))
	}
	if contradicted != nil {
		r.Reasons = append(r.Reasons, fmt.Sprintf("This is not settled: an arm's own labels contradict the other evidence on %s against %s.", g.Leader, prose.List(contradicted)))
	}
	if labelledApart != nil {
		r.Reasons = append(r.Reasons, fmt.Sprintf("The labels cannot settle it: %s had other labellers than %s.", g.Leader, prose.List(labelledApart)))
	}
}

func (g *Group) qualityReasons(goal *project.Goal, chosen *Candidate, contenders int) []string {
	name, within := goal.Success.Measure, "no worse than"
	if margin := goal.Strategy.Margin(); margin > 0 {
		within = fmt.Sprintf("within %.0f%% of", 100*margin)
	}
	eligible := 0
	for _, e := range g.Arms {
		if e.Eligible() {
			eligible++
		}
	}
	best := "It has the best mean on " + name
	if g.orderedByPairs() {
		best = "Labels put it first on " + name
	}
	if eligible < len(g.Arms) {
		best += fmt.Sprintf(" of the %d eligible arms", eligible)
	}
	best += "."
	switch {
	case eligible == 1:
		return []string{"It is the only eligible arm."}
	case contenders == 1:
		return []string{best, fmt.Sprintf("No other arm is shown to be %s it, which the %s strategy asks.", within, goal.Strategy)}
	case chosen.Arm == g.Leader:
		return []string{best}
	case chosen.NoWorse.Identical:
		return []string{fmt.Sprintf("It scores the same on %s as the leader, %s, on every case.", name, g.Leader)}
	}
	return []string{fmt.Sprintf("It is shown to be %s the leader, %s, on %s, which the %s strategy asks.", within, g.Leader, name, goal.Strategy)}
}

// breakTie narrows the contenders axis by axis. They are best first, so quality
// settles what the axes leave.
func (g *Group) breakTie(goal *project.Goal, contenders []*Candidate) (*Candidate, []string) {
	var reasons []string
	for _, axis := range goal.TieBreak {
		if len(contenders) == 1 {
			break
		}
		best, lacking := g.bestOn(axis, contenders)
		switch {
		case len(lacking) == len(contenders):
			reasons = append(reasons, fmt.Sprintf("The tie-break skips %s, which no contender reports.", axis))
		case len(lacking) > 0:
			reasons = append(reasons, fmt.Sprintf("The tie-break skips %s, which is not known for %s.", axis, strings.Join(lacking, ", ")))
		case len(best) == len(contenders):
			reasons = append(reasons, fmt.Sprintf("The %d contenders are level on %s.", len(best), axis))
		default:
			reasons = append(reasons, superlative(axis, len(best), len(contenders)))
			contenders = best
		}
	}
	return contenders[0], reasons
}

func (g *Group) bestOn(axis string, contenders []*Candidate) (best []*Candidate, lacking []string) {
	var top float64
	for _, e := range contenders {
		switch value, lower := e.on(axis, g.Measure); {
		case value == nil:
			lacking = append(lacking, e.Arm)
		case len(best) > 0 && tied(value.Point, top):
			best = append(best, e)
		case len(best) == 0 || (value.Point < top) == lower:
			best, top = []*Candidate{e}, value.Point
		}
	}
	return best, lacking
}

func superlative(axis string, winners, of int) string {
	word, known := map[string]string{project.CostAxis: "the cheapest", project.SpeedAxis: "the fastest at p95"}[axis]
	if !known {
		word = "the best on " + axis
	}
	if winners > 1 {
		word = "among " + word
	}
	return fmt.Sprintf("It is %s of %d contenders.", word, of)
}

// tied allows for the rounding of a mean.
func tied(a, b float64) bool { return math.Abs(a-b) <= 1e-9*max(math.Abs(a), math.Abs(b)) }
