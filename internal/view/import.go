package view

import (
	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/notice"
)

// Imported says what became of the traces that came.
func Imported(p *Page, r app.Imported) {
	tally := func(n int, format string) {
		if n > 0 {
			p.Note(Plain, format, Plural(n, "trace"))
		}
	}
	switch {
	case r.Added+r.Updated+r.Known == 0:
		p.Lead("No trace was imported.")
		return
	case r.Added+r.Updated == 0:
		p.Lead("Nothing new: %s already has the %s that came.", r.Arm, Plural(r.Known, "trace"))
	default:
		p.Lead("Added %s to %s, which now has %s.", Plural(r.Added, "trace"), r.Arm, Count(r.Total))
		tally(r.Known, "Already there: %s.")
	}
	tally(r.Updated, "Came again with more spans or other content, and replaced: %s.")
	tally(r.Incomplete, "Incomplete, with content that is missing, hidden, cut short or unreadable: %s.")
	tally(r.Unanswered, "No answer captured, so judged UNKNOWN: %s. Either the call never got through, or the source did not record its content.")
	if r.Redacted {
		p.Note(Plain, "Text was redacted on the way in.")
	}
	if !r.HasCriteria {
		p.Gap()
		p.Text(Plain, "Write your criteria in assay.yaml before you evaluate.")
	}
	p.Next(Suggest(notice.Eval.With(notice.Arm, r.Arm), ""))
}
