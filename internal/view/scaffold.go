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
		for _, guess := range result.Guesses {
			if guess.Role != scaffold.LeftOut {
				table.Add(Cells(guess.Role, strconv.Quote(guess.Column), guess.Detail)...)
			}
		}
		p.Table(table)
		drawLeftOut(p, result.Guesses)
	}
	for _, note := range result.Notes {
		p.Gap()
		p.Text(Plain, "%s", note)
	}
	p.Next(Suggest(notice.Eval.On(), ""))
}

// drawLeftOut lists the columns that play no part, a line for each reason.
func drawLeftOut(p *Page, guesses []scaffold.Guess) {
	var reasons []string
	columns := map[string][]string{}
	for _, guess := range guesses {
		if guess.Role != scaffold.LeftOut {
			continue
		}
		if columns[guess.Detail] == nil {
			reasons = append(reasons, guess.Detail)
		}
		columns[guess.Detail] = append(columns[guess.Detail], strconv.Quote(guess.Column))
	}
	if len(reasons) == 0 {
		return
	}
	p.Gap()
	p.Text(Plain, "Left out, and kept with each case as metadata:")
	for _, reason := range reasons {
		p.Note(Plain, "%s: %s.", strings.Join(columns[reason], ", "), reason)
	}
}
