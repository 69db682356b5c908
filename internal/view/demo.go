package view

import (
	"github.com/assay-eval/assay/internal/report"
)

// Demo draws the demo's report, after what its first arm shows about the judge.
func Demo(p *Page, folder, criterion string, report report.Report) {
	first := report.Runs[0]
	if c := first.Criterion(criterion); c != nil && c.Corrected != nil && c.Labels != nil {
		p.Lead("The judge passes %s of %s's answers. Corrected by %s, the rate is %s.",
			Percent(c.Judged.Point), first.Arm, Plural(c.Labels.Count, "blind label"), Rate(*c.Corrected))
	}
	p.Text(Plain, "A rule made the labels here; in your project, people do. The project is in %s.", folder)
	p.Gap()
	drawEvaluations(p, report)
	p.Next(
		Step{Command("-C", folder, "compare", "v1", "v2"), "is v2 really better?"},
		Step{Command("-C", folder, "ui"), "open it in a browser"},
		Step{Command("-C", "mine", "init"), "start your own project"},
	)
}
