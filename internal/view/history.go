package view

import (
	"cmp"
	"slices"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/summary"
)

// Runs lists the newest runs of so many in all.
func Runs(p *Page, runs []report.RunSummary, total int) {
	if len(runs) == 0 {
		p.Lead("There are no runs yet.")
		p.Next(Suggest(notice.Eval.On(), "run, judge and report"))
		return
	}
	if len(runs) < total {
		p.Lead("The newest %s of %s; --limit 0 lists them all.", Count(len(runs)), Plural(total, "run"))
	} else {
		p.Lead("%s, newest first.", Plural(total, "run"))
	}
	groups := RunsByEvaluation(runs)
	for _, group := range groups {
		if len(groups) > 1 {
			p.Heading("Evaluation "+group[0].Evaluation, "")
		}
		p.sideBySide(ratesTable(group), changesTable(group), detailsTable(group))
	}
	p.Gap()
	p.Remarks(HistoryLegend(runs)...)

	steps := []Step{Suggest(notice.Report.On(runs[0].ID), "the newest run's results")}
	if i := slices.IndexFunc(runs, func(run report.RunSummary) bool { return run.Complete && len(run.Changes) > 0 }); i >= 0 {
		action := notice.Compare.On(runs[i].Name)
		if len(groups) > 1 {
			action = action.With(notice.Evaluation, runs[i].Evaluation)
		}
		steps = slices.Insert(steps, 0, Suggest(action, "what the last change did"))
	}
	p.Next(steps...)
}

// RunsByEvaluation groups runs, in the order in which each evaluation first comes.
func RunsByEvaluation(runs []report.RunSummary) (groups [][]report.RunSummary) {
	for _, run := range runs {
		at := slices.IndexFunc(groups, func(group []report.RunSummary) bool { return group[0].Evaluation == run.Evaluation })
		if at < 0 {
			at, groups = len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], run)
	}
	return groups
}

// sideBySide draws tables that share their first column, as one for as long as that cuts no cell.
func (p *Page) sideBySide(tables ...Table) {
	drawn := p.withShortNames(tables[0]).withoutEmptyColumns()
	for _, next := range tables[1:] {
		next = p.withShortNames(next).withoutEmptyColumns()
		joined := Table{Columns: slices.Concat(drawn.Columns, next.Columns[1:])}
		for i, row := range drawn.Rows {
			joined.Add(slices.Concat(row, next.Rows[i][1:])...)
		}
		if len(drawn.Columns) == 1 || len(next.Columns) == 1 || span(joined.widths()) <= p.Width()-len(indent) {
			drawn = joined
			continue
		}
		p.Gap()
		p.Table(drawn)
		drawn = next
	}
	p.Gap()
	p.Table(drawn)
}

// withShortNames cuts the first column to a third of a terminal's width, so that it leaves room for the others.
func (p *Page) withShortNames(t Table) Table {
	if p.style.Markdown {
		return t
	}
	short := Table{Columns: t.Columns}
	for _, row := range t.Rows {
		row = slices.Clone(row)
		row[0].Text = Abridge(row[0].Text, p.Width()/3)
		short.Add(row...)
	}
	return short
}

// RunName calls a run by its place in its arm's history, or else by its arm and ID.
func RunName(run report.RunSummary) string { return cmp.Or(run.Name, run.Arm+" "+run.ID) }

var runColumn = Column{Title: "run", Shrinks: true, Names: true}

// CriteriaOf names the criteria that any of the runs has a rate for.
func CriteriaOf(runs []report.RunSummary) (names []string) {
	for _, run := range runs {
		for _, c := range run.Criteria {
			if !slices.Contains(names, c.Criterion) {
				names = append(names, c.Criterion)
			}
		}
	}
	return names
}

// RateIn returns a run's rate on a criterion, or nil.
func RateIn(run report.RunSummary, criterion string) *summary.CriterionRate {
	if i := slices.IndexFunc(run.Criteria, func(c summary.CriterionRate) bool { return c.Criterion == criterion }); i >= 0 {
		return &run.Criteria[i]
	}
	return nil
}

func ratesTable(runs []report.RunSummary) Table {
	criteria := CriteriaOf(runs)
	table := Table{Columns: []Column{runColumn, {Title: "on"}}}
	for _, name := range criteria {
		table.Columns = append(table.Columns, Column{Title: name, Shrinks: Width(name) > len("100.0% (100.0-100.0)")})
	}
	for _, run := range runs {
		row := []Cell{{Text: RunName(run)}, {RunPart(run), Caution}}
		for _, name := range criteria {
			cell := Cell{None, Faint}
			if rate := RateIn(run, name); rate != nil {
				cell = Cell{Text: Rate(rate.Best()) + RateMark(rate.Rate)}
			}
			row = append(row, cell)
		}
		table.Add(row...)
	}
	return table
}

// RunPart says what part of the dataset a run's rates are of. It is empty for all of it.
func RunPart(run report.RunSummary) string {
	sample, unfinished := "", ""
	if run.Sample > 0 {
		sample = "sample of " + Count(run.Sample)
	}
	if !run.Complete {
		unfinished = "unfinished"
	}
	return phrases(string(run.Split), sample, unfinished)
}

// The marks that [HistoryLegend] explains.
const (
	correctedMark   = "†"
	lentMark        = "‡"
	uncommittedMark = "*"
)

// RateMark tells a rate that labels went into from one that is as judged.
func RateMark(rate estimate.Rate) string {
	switch {
	case rate.Corrected == nil || rate.Basis == estimate.Exact:
		return ""
	case rate.Basis == estimate.Borrowed:
		return lentMark
	}
	return correctedMark
}

// Commit writes a run's commit as git shortens it, marked if there were uncommitted changes.
func Commit(run report.RunSummary) string {
	short := run.Commit[:min(len(run.Commit), 7)]
	if run.Uncommitted {
		return short + uncommittedMark
	}
	return short
}

// HistoryLegend explains the marks and the brackets that a list of runs has.
func HistoryLegend(runs []report.RunSummary) (legend []Remark) {
	marks := map[string]bool{}
	for _, run := range runs {
		marks[uncommittedMark] = marks[uncommittedMark] || run.Uncommitted
		for _, c := range run.Criteria {
			marks[RateMark(c.Rate)] = true
		}
	}
	if marks[correctedMark] || marks[lentMark] {
		legend = append(legend, remarkf(Faint, "Brackets hold 95%% intervals. A rate without a mark is as judged."))
	} else if marks[""] {
		legend = append(legend, remarkf(Faint, "Rates are as judged, with 95%% intervals."))
	}
	for _, each := range []Fact{
		{correctedMark, "By the run's own labels."},
		{lentMark, "Corrected by labels borrowed from another run."},
		{uncommittedMark, "There were uncommitted changes."},
	} {
		if marks[each.Name] {
			legend = append(legend, remarkf(Faint, "%s %s", each.Name, each.Text))
		}
	}
	return legend
}

// RunChanges says in a few words how a run differs from the one before.
func RunChanges(run report.RunSummary) Cell {
	switch {
	case run.Manifest.IsRegression():
		return Cell{}
	case run.Name == "":
		return Cell{"(since judged again)", Faint}
	case run.Previous == "":
		return Cell{"(first run)", Faint}
	case len(run.Changes) == 0:
		return Cell{"nothing", Faint}
	}
	return Cell{Text: changesInBrief(run.Changes)}
}

func changesTable(runs []report.RunSummary) Table {
	table := Table{Columns: []Column{runColumn, {Title: "note", Shrinks: true}, {Title: "changed", Shrinks: true}}}
	for _, run := range runs {
		table.Add(Cell{Text: RunName(run)}, Cell{Text: run.Note}, RunChanges(run))
	}
	return table
}

func detailsTable(runs []report.RunSummary) Table {
	table := Table{Columns: []Column{
		runColumn, {Title: "id"}, {Title: "commit"}, {Title: "started"},
		{Title: "cases", Right: true}, {Title: "spent", Right: true}, {Title: "state"},
	}}
	for _, run := range runs {
		table.Add(append(Cells(RunName(run), run.ID, Commit(run), When(run.Created), Count(run.Cases), Spent(run.Usage)), stateCell(run))...)
	}
	return table
}

func stateCell(run report.RunSummary) Cell {
	cell := Cell{Text: string(run.State)}
	if !run.Complete {
		cell.Tone = Bad
	}
	if progress := run.Progress; progress != nil {
		cell.Text = Activity(*progress) + ", " + Finished(*progress)
		if progress.IsLive() {
			cell.Tone = Plain
		}
	}
	if !run.Manifest.Redone.IsZero() {
		cell.Text += ", partly redone"
	}
	return cell
}
