package label

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	mathrand "math/rand/v2"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/tabular"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/notice"
)

// The columns of a sheet that are read back.
const (
	tokenColumn = "token"
	labelColumn = "label"
	noteColumn  = "note"
)

// notAsked fills a label cell that needs no answer.
const notAsked = "(not asked)"

// shownColumns lists the columns that come before the labels.
func shownColumns() []string {
	return []string{tokenColumn, "question", "history", "contexts", "input", "steps", "observations", "output", "reference"}
}

// Sheet is items for someone to label in a spreadsheet.
type Sheet struct {
	// Criterion is the first of Criteria, and Progress is that of its sample.
	Criterion evidence.Criterion   `json:"criterion"`
	Criteria  []evidence.Criterion `json:"criteria"`
	// Columns names the column that takes each criterion's labels.
	Columns  []string `json:"columns"`
	Items    []Item   `json:"items"`
	Progress Progress `json:"progress"`

	// rows has the cells of each item.
	rows []layoutRow
}

// Sheet draws r.N items in one shuffled batch, and keeps them from other
// labellers for a week. The request need not name a labeller.
func (q *Queue) Sheet(ctx context.Context, r Request) (Sheet, error) {
	r = r.forSheet()
	tasks, err := q.handOut(ctx, r, 1)
	if err != nil {
		return Sheet{}, err
	}
	rows := make([]sheetRow, len(tasks))
	for i, t := range tasks {
		rows[i] = sheetRow{t.row, []layoutCell{{t.key, t.place, true}}}
	}
	return newSheet(ctx, []*Queue{q}, rows, r.By)
}

func (r Request) forSheet() Request {
	r.By.Name, r.Hold, r.N = cmp.Or(r.By.Name, "sheet "+rand.Text()), cmp.Or(r.Hold, 7*24*time.Hour), max(r.N, 1)
	return r
}

// sheetRow is a trace with a cell for each criterion.
type sheetRow struct {
	row   results.Row
	cells []layoutCell
}

func (r sheetRow) token(columns []string) string {
	if len(r.cells) == 1 {
		return tokenOf(r.cells[0].Key)
	}
	keys := make([]evidence.ID, len(r.cells))
	for i, cell := range r.cells {
		keys[i] = cell.Key
	}
	return tokenOf(evidence.Hash("sheet row", []any{columns, keys}))
}

// place is the draw of the row's first criterion that applies.
func (r sheetRow) place() store.DrawPlace {
	return r.cells[slices.IndexFunc(r.cells, func(cell layoutCell) bool { return !cell.Key.IsZero() })].Place
}

// shuffleRows keeps the two sides of a pair within one batch of rows, so that a sheet
// which is left half done still holds whole pairs.
func shuffleRows(rows []sheetRow) {
	ranks := map[store.DrawPlace]uint64{}
	for _, row := range rows {
		ranks[row.place()] = mathrand.Uint64()
	}
	slices.SortFunc(rows, func(a, b sheetRow) int { return cmp.Compare(ranks[a.place()], ranks[b.place()]) })
	for part := range slices.Chunk(rows, 2*batch) {
		shuffle(part)
	}
}

// newSheet shuffles the rows, reads their evidence and stores their layout.
func newSheet(ctx context.Context, queues []*Queue, rows []sheetRow, by Labeller) (sheet Sheet, err error) {
	for _, q := range queues {
		sheet.Criteria = append(sheet.Criteria, q.Criterion())
	}
	sheet.Criterion, sheet.Columns = sheet.Criteria[0], labelColumns(sheet.Criteria)
	st := queues[0].store
	shuffleRows(rows)
	for _, r := range rows {
		view, err := st.View(ctx, r.row.ExecutionRow, r.row.ItemRow)
		if errors.Is(err, store.ErrForgotten) {
			continue
		}
		if err != nil {
			return sheet, err
		}
		token := r.token(sheet.Columns)
		sheet.Items = append(sheet.Items, newItem(token, view))
		sheet.rows = append(sheet.rows, layoutRow{token, r.row.Case, r.cells})
	}
	if len(sheet.rows) > 0 {
		l := &layout{Rows: sheet.rows}
		if by.source() != evidence.ByPerson {
			l.For = by.Source
		}
		for i, c := range sheet.Criteria {
			l.Columns = append(l.Columns, layoutColumn{sheet.Columns[i], c.ID()})
		}
		if err := st.Write(func(tx *store.Tx) error { return putLayout(tx, l) }); err != nil {
			return sheet, err
		}
	}
	sheet.Progress, err = queues[0].Progress(ctx, by)
	return sheet, err
}

// DrawSheet is the action of drawing a sheet to label an arm on a criterion.
func DrawSheet(arm, criterion string) notice.Action {
	return notice.LabelsDraw.With(notice.Arm, arm).With(notice.Criterion, criterion).With(notice.Out, "sheet.csv")
}

// Write writes the sheet in a format of [tabular.Write], leaving out the evidence that no item has.
func (s Sheet) Write(w io.Writer, format string) error {
	question := s.question()
	rows := [][]string{slices.Concat(shownColumns(), s.Columns, []string{noteColumn})}
	isNoMessage := func(s evidence.Step) bool { return s.Kind != evidence.StepUser && s.Kind != evidence.StepAssistant }
	for i, it := range s.Items {
		var steps string
		if len(it.Steps) > 2 || slices.ContainsFunc(it.Steps, isNoMessage) {
			steps = lines(it.Steps, stepText)
		}
		row := []string{
			it.Token, question, lines(it.History, stepText), lines(it.Contexts, documentText), it.Input.String(), steps,
			lines(it.Observations, observationText), it.Output, it.Reference.String(),
		}
		for _, cell := range s.rows[i].Cells {
			if cell.Asked {
				row = append(row, "")
			} else {
				row = append(row, notAsked)
			}
		}
		rows = append(rows, append(row, ""))
	}
	var kept []int
	for i, name := range rows[0] {
		always := name == tokenColumn || name == "output" || i >= len(shownColumns())
		if always || slices.ContainsFunc(rows[1:], func(row []string) bool { return row[i] != "" }) {
			kept = append(kept, i)
		}
	}
	var columns []tabular.Column
	for _, i := range kept {
		columns = append(columns, s.column(rows[0][i]))
	}
	return tabular.Write(w, format, columns, func(yield func([]evidence.Value, error) bool) {
		for _, row := range rows[1:] {
			var cells []evidence.Value
			for _, i := range kept {
				cells = append(cells, evidence.Text(fitCell(row[i], format)))
			}
			if !yield(cells, nil) {
				return
			}
		}
	})
}

// column lays out one of the sheet's columns, all of which are text.
func (s Sheet) column(name string) tabular.Column {
	column := tabular.Column{Name: name, Width: 40}
	switch {
	case name == tokenColumn:
		column.Width = 14
	case slices.Contains(s.Columns, name):
		column.Width, column.Choices = 14, []string{"pass", "fail", "unknown"}
	case name == "output" || name == "steps":
		column.Width = 60
	}
	return column
}

// question words what is asked. Each of several criteria stands after its column's name.
func (s Sheet) question() string {
	questions := make([]string, len(s.Criteria))
	for i, c := range s.Criteria {
		questions[i] = strings.TrimSpace(cmp.Or(c.Question, c.Name) + "\n" + c.Guidance)
		if len(s.Criteria) > 1 {
			questions[i] = s.Columns[i] + ": " + questions[i]
		}
	}
	return strings.Join(questions, "\n")
}

// fitCell cuts the middle out of what would spill into the next rows in Excel,
// which holds 32,767 characters in a cell. In a workbook it also marks the control
// characters that one cannot hold.
func fitCell(text, format string) string {
	const half = 16_000
	if format == tabular.XLSX {
		text = strings.Map(func(r rune) rune {
			if tabular.IsUnwritable(r) {
				return utf8.RuneError
			}
			return r
		}, text)
	}
	if len(text) <= 2*half {
		return text
	}
	return strings.ToValidUTF8(text[:half]+"\n[too long for a cell: the middle is cut]\n"+text[len(text)-half:], "")
}

func lines[T any](list []T, text func(T) string) string {
	all := make([]string, len(list))
	for i, member := range list {
		all[i] = text(member)
	}
	return strings.Join(all, "\n")
}

func stepText(s evidence.Step) string {
	text := s.Text + s.Arguments.String() + lines(s.Documents, documentText)
	if s.Attachment != nil {
		text += "[" + cmp.Or(s.Attachment.Name, s.Attachment.MediaType) + "]"
	}
	return strings.TrimSpace(string(s.Kind)+" "+s.Name) + ": " + text
}

func documentText(d evidence.Document) string {
	if d.ID == "" {
		return d.Text
	}
	return "[" + d.ID + "] " + d.Text
}

func observationText(o Observation) string {
	return fmt.Sprintf("%s after step %d: %s", o.Subject, o.After, cmp.Or(o.Lost.String(), o.Value.String()))
}
