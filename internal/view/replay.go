package view

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/app"
)

// Replay says whether an application did again what a run recorded, and shows
// where the first few traces parted.
func Replay(p *Page, r app.Replay) {
	const shown = 5
	p.Gap()
	switch {
	case r.Differing > 0:
		p.Lead("%s differs from run %s in %s, in %s of %s.", r.Arm, r.Run, Plural(r.Mismatches, "step"), Count(r.Differing), Plural(r.Traces, "trace"))
	case r.Traces > 0:
		p.Lead("%s repeated every step of %s (run %s).", r.Arm, Plural(r.Traces, "trace"), r.Run)
	default:
		p.Lead("No trace of run %s was replayed.", r.Run)
	}
	if r.Errors > 0 {
		p.Text(Bad, "%s could not be replayed: %s", Plural(r.Errors, "trace"), Excerpt(r.Error, 300))
	}
	if !r.Stored {
		p.Text(Faint, "The run was made by another arm or other code, so this result is not stored with it.")
	}
	if r.SpentUSD > 0 {
		p.Text(Faint, "It cost %s.", Money(r.SpentUSD))
	}
	side := func(name string, step *evidence.Step) {
		text := "(no step)"
		if step != nil {
			text = strings.ReplaceAll(string(step.Kind), "_", " ") + ": " + Excerpt(stepText(*step), 3*p.Width())
		}
		p.Field(Cell{name, Faint}, len("recorded"), text)
	}
	for _, d := range r.Examples[:min(len(r.Examples), shown)] {
		p.Heading(cmp.Or(d.Name, d.Trace.Short()), fmt.Sprintf("trace %s, first at step %d", d.Trace.Short(), d.First.Step))
		side("recorded", d.First.Recorded)
		side("replayed", d.First.Replayed)
	}
	if r.Differing > shown {
		p.Gap()
		p.Text(Faint, "%s more: --json lists the first %d.", Count(r.Differing-shown), len(r.Examples))
	}
}
