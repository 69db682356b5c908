package view

import (
	"time"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/notice"
)

// When writes a time to the minute, in the reader's zone.
func When(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }

// Splits shows how the datasets' cases are divided.
func Splits(p *Page, datasets []report.SplitSizes) {
	p.Lead("Tune on train and dev; keep test for the decision.")
	p.Gap()
	table := Table{Columns: []Column{{Title: "dataset", Shrinks: true}}}
	for _, title := range []string{"cases", "train", "dev", "test", "reads of test"} {
		table.Columns = append(table.Columns, Column{Title: title, Right: true})
	}
	for _, d := range datasets {
		table.Add(Cells(d.Dataset, Count(d.Train+d.Dev+d.Test), Count(d.Train), Count(d.Dev), Count(d.Test), Count(d.TestReads))...)
	}
	p.Table(table)
	p.Note(Faint, "A case's split follows from a hash of its group, or else of itself, so every checkout agrees.")
	p.Next(Suggest(notice.Eval.With(notice.Split, "dev"), "work without reading test"), Suggest(notice.SplitsLog.On(), "who read test, and why"))
}

// TestReads shows the log of reads of the test split.
func TestReads(p *Page, reads []app.TestRead) {
	if len(reads) == 0 {
		p.Lead("No test case has been read.")
		return
	}
	p.Lead("Test cases have been read %s. Each look makes them less held out.", Plural(len(reads), "time"))
	p.Gap()
	table := Table{Columns: []Column{
		{Title: "when"}, {Title: "who", Shrinks: true}, {Title: "purpose", Shrinks: true},
		{Title: "dataset", Shrinks: true}, {Title: "run"}, {Title: "cases", Right: true},
	}}
	for _, read := range reads {
		table.Add(Cells(When(read.At), read.Reader, read.Purpose, read.Dataset, read.Run, Count(read.Cases))...)
	}
	p.Table(table)
	p.Next(Suggest(notice.Eval.With(notice.Split, "dev"), "work without reading test"))
}
