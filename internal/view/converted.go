package view

import (
	"strings"

	"github.com/assay-eval/assay/internal/project/scaffold"
	"github.com/assay-eval/assay/notice"
)

// Converted says how far a new project is the equal of a promptfoo config.
func Converted(p *Page, result scaffold.Result) {
	summary := result.Converted
	size := notice.Plural(summary.Cases, "case") + " and " + notice.Plural(summary.Arms, "arm")
	if len(summary.NotConverted) == 0 {
		p.Lead("The whole config is converted: %s.", size)
	} else {
		p.Lead("Part of the config is converted: %s.", size)
	}
	p.Text(Plain, "Wrote %s.", strings.Join(result.Files, ", "))
	if len(summary.NotConverted) > 0 {
		p.Heading("Not converted", "")
	}
	for _, finding := range summary.NotConverted {
		p.Note(Caution, "%s: %s", finding.String(), finding.Message)
	}
	if summary.Undecidable > 0 {
		p.Gap()
		p.Text(Plain, "%s cannot pass until you replace each check that is named not_converted.", notice.Plural(summary.Undecidable, "case"))
	}
	if len(summary.Changed) > 0 {
		p.Heading("Works differently", "")
	}
	for _, finding := range summary.Changed {
		p.Note(Plain, "%s: %s", finding.String(), finding.Message)
	}
	p.Next(Suggest(notice.Eval.On(), ""))
}
