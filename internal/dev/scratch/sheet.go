package scratch

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/label"
)

// Sheet says what to draw, and who fills it in.
type Sheet struct {
	// Versus, if set, makes it a sheet of pairs.
	Arm, Versus string
	Criteria    []string
	Rows        int
	// Overlap draws what others have answered.
	Overlap bool
	// By is by default a person called ana.
	By label.Labeller
	// Answer is asked for each row in the sheet's order, and returns 0 to leave it
	// blank. The default is [Truthful].
	Answer func(Row) evidence.Outcome
}

// Row is what a labeller is asked.
type Row struct {
	Output, Criterion string
	Good              bool
}

// Truthful gives a row the label that it deserves.
func Truthful(row Row) evidence.Outcome { return evidence.PassIf(row.Good) }

// Label draws a sheet, fills it in and reads it back. A sheet with no answer never comes back.
func (p *Project) Label(ctx context.Context, s Sheet) {
	if s.By.Name == "" {
		s.By.Name = "ana"
	}
	if s.Answer == nil {
		s.Answer = Truthful
	}
	drawn := testenv.Must(p.DrawSheet(ctx, app.DrawSheetRequest{
		LabelSubject: app.LabelSubject{Arm: s.Arm}, Criteria: s.Criteria, Versus: s.Versus, Count: s.Rows, Overlap: s.Overlap,
	}))
	rows, answered := [][]string{append([]string{"token"}, drawn.Sheet.Columns...)}, false
	for _, item := range drawn.Sheet.Items {
		cells := []string{item.Token}
		for _, c := range drawn.Sheet.Criteria {
			var cell string
			if outcome := s.Answer(p.row(item, c.Name)); outcome != 0 {
				cell, answered = outcome.String(), true
			}
			cells = append(cells, cell)
		}
		rows = append(rows, cells)
	}
	if answered {
		p.writeCSV("sheet.csv", rows)
		testenv.Must(p.ReadSheet(ctx, app.ReadSheetRequest{Path: filepath.Join(p.Dir, "sheet.csv"), By: s.By}))
	}
}

func (p *Project) row(item label.Item, criterion string) Row {
	answer, recorded := p.answers[item.Output] // a crash may show no output
	good := recorded && !answer.Crashed && answer.Grades[slices.Index(p.Criteria, criterion)].Good
	return Row{Output: item.Output, Criterion: criterion, Good: good}
}
