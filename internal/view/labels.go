package view

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/label"
	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/stats"
)

// SheetDrawn says what went on a sheet, and how to return it.
func SheetDrawn(p *Page, sheet label.Sheet, file string, by label.Labeller) {
	progress := sheet.Progress
	var names []string
	for _, c := range sheet.Criteria {
		names = append(names, c.Name)
	}
	if len(sheet.Items) == 0 {
		p.Lead("Nothing is left to hand out for %s: %s of %s draws are answered.", prose.List(names), Count(progress.Answered), Count(progress.Total))
		if progress.Answered < progress.Drawn {
			p.Note(Caution, "The rest are with other labellers. If a sheet is lost, draw with --reissue.")
		}
		return
	}
	p.Lead("Drew %s to label for %s.", Plural(len(sheet.Items), "item"), prose.List(names))
	column := "the label column"
	if len(names) > 1 {
		column = "each criterion's column"
	}
	p.Text(Plain, "Write pass, fail or unknown in %s, from the top down. A row that you skip counts as unknown, and widens the interval.", column)
	unit := "trace"
	if progress.Pairs {
		unit = "pair"
	}
	p.Text(Faint, "The sample now has %s of %s, with %s answered.", Count(progress.Drawn), Plural(progress.Total, unit), Count(progress.Answered))
	if progress.Free > 0 {
		p.Text(Faint, "Labels from before answered %s of them for free.", Count(progress.Free))
	}
	if short := min(stats.MinLabels, progress.Total) - progress.Drawn; short > 0 {
		p.Note(Caution, "A corrected estimate takes %d more draws than this.", short)
	}
	read := notice.LabelsRead.On(file).With(notice.Labeller, cmp.Or(by.Name, "NAME"))
	if by.Source != "" && by.Source != evidence.ByPerson {
		read = read.With(notice.Source, string(by.Source))
	}
	p.Next(Suggest(read, "when it is filled in"))
}

// SheetRead says what a returned sheet added.
func SheetRead(p *Page, r label.Returned, by label.Labeller) {
	p.Lead("Read %s by %s (%s): %s new, %s changed, %s already stored.",
		Plural(r.Added+r.Changed+r.Unchanged, "label"), by.Name, r.Source, Count(r.Added), Count(r.Changed), Count(r.Unchanged))
	if r.Skipped > 0 {
		p.Note(Caution, "%s skipped. Each counts as unknown and widens the interval, since leaving out the hard ones would bias the rate: fill them in, and read the sheet again.", Plural(r.Skipped, "item"))
	}
	if r.Blank > r.Skipped {
		p.Text(Faint, "%s left blank. Those that nobody reached are no part of the sample.", Plural(r.Blank, "item"))
	}
	p.Next(Suggest(notice.Report.On(), "see the corrected rate"), Suggest(notice.LabelsSave.On(), "keep the labels in git"))
}

// LabelsSaved says what was written for git.
func LabelsSaved(p *Page, saved label.Saved) {
	var added []string
	for _, kind := range slices.Sorted(maps.Keys(saved.Added)) {
		added = append(added, Plural(saved.Added[kind], kind))
	}
	var steps []Step
	if len(saved.Files) == 0 {
		p.Lead("Nothing new to save in %s.", label.Folder)
	} else {
		p.Lead("Saved %s in %s.", prose.List(added), prose.List(saved.Files))
		steps = append(steps, Step{Command: "git add " + label.Folder, Why: "every checkout then reads them"})
	}
	if saved.UnsavedExamples > 0 {
		p.Note(Caution, "A judge's %s went unsaved, being text. Without them another checkout has another judge, which can borrow nothing.", Plural(saved.UnsavedExamples, "example"))
		steps = slices.Insert(steps, 0, Suggest(notice.LabelsSave.On().Set(notice.WithText), "save the examples too"))
	}
	if steps != nil {
		p.Next(steps...)
	}
}

// LabellerAgreement shows how well labellers agree.
func LabellerAgreement(p *Page, all []label.Consensus) {
	if !slices.ContainsFunc(all, func(c label.Consensus) bool { return len(c.Pairs) > 0 }) {
		p.Lead("No two labellers have answered the same trace yet.")
		defer p.Next(Suggest(notice.LabelsDraw.On().Set(notice.Overlap).With(notice.Out, "second.csv"), "give a second person the same items"))
	}
	for _, c := range all {
		var names []string
		for _, l := range c.Labellers {
			names = append(names, fmt.Sprintf("%s (%s) %s", l.Name, l.Source, Count(l.Labels)))
		}
		p.Heading(c.Criterion, "labels: "+prose.List(names))
		table := Table{Columns: []Column{{Title: "Labellers", Shrinks: true}, {Title: "Shared", Right: true}, {Title: "Agree"}, {Title: "Kappa"}}}
		for _, pair := range c.Pairs {
			table.Add(Cell{Text: pair.A + " and " + pair.B}, Cell{Text: Count(pair.Agree.N)}, RateCell(pair.Agree), Cell{Text: decimals(pair.Kappa, 2)})
		}
		if len(c.Pairs) > 0 {
			p.Table(table)
		}
		if c.Ties > 0 {
			p.Note(Caution, "A tie counts as UNKNOWN, and there are ties on %s. A third labeller settles them.", Plural(c.Ties, "trace"))
		}
	}
}

func decimals(e stats.Estimate, places int) string {
	return Interval(e, func(x float64) string { return strconv.FormatFloat(x, 'f', places, 64) })
}

// LabelsNeeded says how many labels each run needs.
func LabelsNeeded(p *Page, needs []label.Need) {
	points := func(width float64) string { return strconv.FormatFloat(100*width, 'f', 1, 64) + " points" }
	var next []Step
	for _, n := range needs {
		name := cmp.Or(n.Name, n.Arm)
		switch {
		case n.More == nil:
			p.Lead("%s of %s: labelling everything would leave the interval %s wide. For %s, add cases.", n.Criterion, name, points(n.Narrowest), points(n.Wanted))
		case *n.More == 0:
			p.Lead("%s of %s: the interval is within %s already.", n.Criterion, name, points(n.Wanted))
		default:
			p.Lead("%s of %s: about %s for an interval %s wide.", n.Criterion, name, Plural(*n.More, "more label"), points(n.Wanted))
			next = append(next, Suggest(notice.LabelsDraw.With(notice.Arm, name).With(notice.Criterion, n.Criterion).With(notice.Count, strconv.Itoa(*n.More)).With(notice.Out, "sheet.csv"), "draw them"))
		}
		if n.Width != nil {
			p.Text(Faint, "With %s it is %s wide.", Plural(n.Labels, "label"), points(*n.Width))
		} else {
			p.Text(Faint, "With %s this is a first guess: ask again after %d.", Plural(n.Labels, "label"), stats.MinLabels)
		}
	}
	if len(next) > 0 {
		p.Next(next[0])
	}
}
