package view

import (
	"fmt"
	"slices"

	"github.com/assay-eval/assay/internal/compare"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/summary"
)

// SidesByCompleteness sorts a ranking's arms into those whose runs are complete and the
// rest. They come in the order in which they were named, which gives no leader away.
func SidesByCompleteness(r *compare.Ranking) (complete, partial []summary.Side) {
	var sides []summary.Side
	for _, s := range slices.SortedFunc(slices.Values(r.Arms), func(a, b compare.Standing) int { return a.Index - b.Index }) {
		sides = append(sides, s.Side)
	}
	for _, side := range append(sides, r.Unranked...) {
		if side.Complete {
			complete = append(complete, side)
		} else {
			partial = append(partial, side)
		}
	}
	return complete, partial
}

func sideNames(sides []summary.Side) (names []string) {
	for _, side := range sides {
		names = append(names, side.Name)
	}
	return names
}

func unrankedHeadline(r *compare.Ranking) string {
	_, partial := SidesByCompleteness(r)
	if len(partial) == 1 {
		return fmt.Sprintf("No ranking yet: the run of %s is incomplete.", partial[0].Name)
	}
	return fmt.Sprintf("No ranking yet: the runs of %s are incomplete.", someNames(sideNames(partial)))
}

// WhyUnranked says why a partial run holds up a ranking.
const WhyUnranked = "Arms are ranked on the cases that all of them have, and those that a run lacks may be the hard ones."

// drawUnranked stands in for every view of a ranking that has an incomplete run.
func drawUnranked(p *Page, r *compare.Ranking, scope []notice.Argument) {
	p.Lead("%s", unrankedHeadline(r))
	p.Text(Plain, "%s", WhyUnranked)
	complete, partial := SidesByCompleteness(r)
	steps := []Step{Suggest(notice.Report.On(partial[0].Run), "see what it lacks, and how to finish it")}
	if len(complete) > 1 {
		steps = append(steps, Suggest(measuring(r.Subject, scope, notice.Leaderboard.On(sideNames(complete)...)), "rank the finished arms"))
	}
	p.Next(steps...)
}
