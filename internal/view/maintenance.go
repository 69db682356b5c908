package view

import (
	"cmp"
	"strings"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/maintenance"
	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/notice"
)

// Checked reports the health of a store, and the terms of its datasets.
func Checked(p *Page, c *maintenance.Checked) {
	if c.OK {
		p.Lead("The store is whole: %s hashes match, and nothing dangles or is past its retention.", Count(c.Hashes))
	} else {
		p.Lead("The check found %s.", Plural(len(c.Findings), "problem"))
	}
	for _, f := range c.Findings {
		p.Heading(strings.ReplaceAll(f.Kind, "_", " "), "")
		p.Note(Bad, "%s: %s", f.Problem, Count(f.Count))
		p.Note(Plain, "Fix: %s", f.Fix)
	}
	if c.Forgotten > 0 {
		p.Gap()
		p.Text(Plain, "Forgotten on request: evidence deleted for %s.", Plural(c.Forgotten, "case"))
	}
	for _, d := range c.Datasets {
		if d.Provenance+d.Rights+d.Purpose+d.Retention == "" {
			continue
		}
		p.Heading(d.Name, "dataset")
		if d.Retention != "" && !d.Enforced {
			d.Retention += ` (not checked: for that, write "90 days" or "until 2030-01-31")`
		}
		for _, field := range [][2]string{{"provenance", d.Provenance}, {"rights", d.Rights}, {"purpose", d.Purpose}, {"retention", d.Retention}} {
			p.Field(Cell{field[0], Faint}, len("provenance"), cmp.Or(field[1], "not stated"))
		}
	}
}

// Forgotten reports what was deleted, or would be.
func Forgotten(p *Page, f *maintenance.Forgotten) {
	switch {
	case len(f.Cases) == 0:
		p.Lead("No case matches, so nothing was deleted.")
		return
	case !f.Deleted:
		p.Lead("This would delete the content of %s for good. Nothing has been deleted.", Plural(len(f.Cases), "case"))
		return
	}
	p.Lead("Deleted the content of %s. Later runs leave them out.", Plural(len(f.Cases), "case"))
	if len(f.Rewritten) > 0 {
		p.Note(Plain, "Also rewritten: %s.", prose.List(f.Rewritten))
	}
	p.Note(Caution, "assay does not edit your data. Remove the cases from %s too, and from exports, sheets, backups and version control.", cmp.Or(prose.List(f.Sources), "your files"))
	p.Next(Suggest(notice.Eval.On(), "measure without them; finished work is reused"))
}

// CopiedStore says what was copied to another store.
func CopiedStore(p *Page, copied app.CopiedStore) {
	p.Lead("Copied %s (%s in all) to %s.", Plural(copied.Runs, "run"), Plural(copied.Rows, "row"), copied.Target)
	p.Next(Suggest(notice.Runs.On(), ""))
}
