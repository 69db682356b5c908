package view

import (
	"strconv"
	"strings"

	"github.com/assay-eval/assay/internal/project/scaffold"
	"github.com/assay-eval/assay/notice"
)

// Started says what was written for a new project, and what was guessed.
func Started(p *Page, result scaffold.Result) {
	p.Lead("Wrote %s.", strings.Join(result.Files, ", "))
	if len(result.Guesses) > 0 {
		p.Gap()
		p.Text(Plain, "These are guesses from the columns' names and values. Correct any in assay.yaml.")
		table := Table{Columns: []Column{{Title: "role"}, {Title: "column"}, {}}}
		anyLeftOut := false
		for _, guess := range result.Guesses {
			table.Add(Cells(guess.Role, strconv.Quote(guess.Column), guess.Detail)...)
			anyLeftOut = anyLeftOut || guess.Role == scaffold.LeftOut
		}
		p.Table(table)
		if anyLeftOut {
			p.Note(Faint, "A column that is left out stays with its case as metadata.")
		}
	}
	for _, note := range result.Notes {
		p.Gap()
		p.Text(Plain, "%s", note)
	}
	p.Next(Suggest(notice.Eval.On(), ""))
}
