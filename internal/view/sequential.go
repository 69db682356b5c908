package view

import (
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/compare"
	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/stats"
	"github.com/assay-eval/assay/summary"
)

// Sequential draws a comparison that stopped when it knew, and what that saved.
func Sequential(p *Page, s *compare.Sequential, scope []notice.Argument) {
	page := comparisonPage{Page: p, comparison: comparison{Comparison: &s.Comparison, deciding: s.Criteria}}
	p.Lead("%s", page.headline())
	for _, side := range [...]summary.Side{s.A, s.B} {
		side.StoppedEarly = false // said below
		p.Remarks(sideRemarks(side)...)
	}
	r := s.Criteria[0]
	page.interval = "sequential interval"
	switch {
	case s.ByLabels:
		page.interval = "intervals by labels"
		p.Text(Plain, "The runs have labels, which come before the judge, so this is the ordinary comparison.")
	case s.StoppedEarly:
		p.Text(Plain, "Known after %s of %s%s.", Count(s.Cases), Plural(s.Budget, "case"), saving(s))
	case s.Cases == s.Budget:
		p.Text(Plain, "It took all %s.", Plural(s.Budget, "case"))
	}
	page.drawCriteria()
	p.Remarks(page.resultRemarks()...)
	if r.Difference.Method == stats.MethodAnytime && s.StoppedEarly {
		p.Note(Faint, "A test stops on a good streak, so the difference is likely smaller than it looks: go by the interval.")
	}
	if r.Criterion == evidence.All {
		p.Note(Plain, "Single criteria were not tested, and one may still be worse: name it with --measure.")
	}
	page.drawFlipped()
	steps := page.nextSteps(scope)[:1]
	if s.StoppedEarly {
		steps = append(steps, Suggest(notice.Eval.With(notice.Arm, s.B.Arm), "run the rest, for a gate or a baseline"))
	}
	p.Next(steps...)
}

func saving(s *compare.Sequential) string {
	if s.SavedShare == 0 {
		return ""
	}
	text := ", which saved " + prose.WholePercent(s.SavedShare) + " of the work"
	if s.CallsSaved > 0 {
		text += ": " + Plural(s.Calls, "call") + " made, and about " + Count(s.CallsSaved) + " not"
	}
	if s.SpentUSD > 0 {
		text += ". It cost " + Money(s.SpentUSD)
		if s.SavedUSD > 0 {
			text += ", and saved about " + Money(s.SavedUSD)
		}
	}
	return text
}
