package view

import (
	"strings"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/notice"
)

// Validation lists a project's faults, or says what it holds.
func Validation(p *Page, v app.Validation) {
	switch {
	case !v.Valid():
		p.Lead("The project is not valid. Faults found: %d", len(v.Faults))
		p.Gap()
		for _, fault := range v.Faults {
			p.Error(fault)
		}
	case len(v.Arms) == 0:
		p.Lead("The project is valid, but has nothing to evaluate: add an arm to %s.", project.FileName)
		return
	default:
		p.Lead("The project is valid.")
		p.Facts([]Fact{{Name: "arms", Text: strings.Join(v.Arms, ", ")}, {Name: "evaluations", Text: strings.Join(v.Evaluations, ", ")}})
	}
	for _, note := range v.Notes {
		p.Text(Plain, "Note: %s", note)
	}
	if v.Valid() {
		p.Next(Suggest(notice.Eval.On(), ""))
	}
}
