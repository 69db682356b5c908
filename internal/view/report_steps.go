package view

import (
	"cmp"
	"slices"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/summary"
)

func (e *evaluation) nextSteps() []Step {
	var steps []Step
	if i := slices.IndexFunc(e.arms, func(a arm) bool { return a.Action != nil }); i >= 0 {
		steps = append(steps, Suggest(*e.arms[i].Action, "finish the run"))
	}
	criteria := e.criteria()
	if len(criteria) == 0 {
		steps = append(steps, Suggest(notice.Judge.On(), "apply the criteria in assay.yaml"))
	}
	steps = append(steps, e.trendSteps()...)
	entries := slices.Concat(criteria...)
	if i := slices.IndexFunc(entries, func(e entry) bool { return e.LabelsNeeded > 0 && e.Basis != estimate.Exact }); i >= 0 {
		steps = append(steps, labelStep(entries[i]))
	}
	if len(criteria) > 0 && len(criteria[0]) > 1 {
		ranked := slices.Clone(criteria[0])
		slices.SortStableFunc(ranked, func(a, b entry) int { return cmp.Compare(b.Best().Point, a.Best().Point) })
		a, b := ranked[1].arm, ranked[0].arm
		if len(ranked) == 2 {
			a, b = criteria[0][0].arm, criteria[0][1].arm
		}
		steps = append(steps, Suggest(notice.Compare.On(a.handle, b.handle), "is the difference real?"))
	}
	if i := slices.IndexFunc(entries, func(e entry) bool { return e.Verdicts.Fail > 0 }); i >= 0 {
		steps = append(steps, Suggest(During(notice.Show.On(entries[i].arm.handle).Set(notice.OnlyFailed), entries[i].arm.Period), "read the failures"))
	}
	const most = 3
	steps = append(steps, Suggest(notice.UI.On(), "browse the results"))
	return steps[:min(len(steps), most)]
}

// labelStep draws a sheet for a criterion, which it names if there is a choice.
func labelStep(e entry) Step {
	draw := notice.LabelsDraw.With(notice.Arm, e.arm.handle)
	if slices.ContainsFunc(e.arm.Criteria, func(c summary.CriterionReport) bool {
		return c.Criterion != e.Criterion && c.Basis != estimate.Exact && !c.Derived()
	}) {
		draw = draw.With(notice.Criterion, e.Criterion)
	}
	if e.LabelsSkipped > 0 {
		return Suggest(draw.Set(notice.Reissue).With(notice.Out, "rest.csv"), "answer what was skipped")
	}
	return Suggest(draw.With(notice.Out, "sheet.csv"), "label a blind sample")
}
