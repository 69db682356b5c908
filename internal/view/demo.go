package view

import (
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/summary"
)

// Demo draws the demo's report, after what its first arm shows about the judge.
func Demo(p *Page, folder, criterion string, report summary.Report) {
	first := report.Runs[0]
	if c := first.Criterion(criterion); c != nil && c.Corrected != nil && c.Labels != nil {
		p.Lead("The judge passes %s of %s's answers. Corrected by %s, the rate is %s.",
			Percent(c.Judged.Point), first.Arm, Plural(c.Labels.Count, "blind label"), Rate(*c.Corrected))
	}
	p.Text(Plain, "A rule made the labels here; in your project, people do. The project is in %s.", folder)
	p.Gap()
	drawEvaluations(p, report, ReportOptions{})
	demo, own := p.Commands().In(folder), p.Commands().In("mine")
	p.Next(
		Step{Command: demo.Action(notice.Compare.On("v1", "v2")), Why: "is v2 really better?"},
		Step{Command: demo.Action(notice.UI.On()), Why: "open it in a browser"},
		Step{Command: own.Action(notice.Init.On()), Why: "start your own project"},
	)
}
