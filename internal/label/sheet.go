package label

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/tabular"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/notice"
)

// The columns of a sheet that are read back.
const (
	tokenColumn = "token"
	labelColumn = "label"
	noteColumn  = "note"
)

// Sheet is items for someone to label in a spreadsheet.
type Sheet struct {
	Criterion evidence.Criterion `json:"criterion"`
	Items     []Item             `json:"items"`
	Progress  Progress           `json:"progress"`
}

// Sheet draws r.N items in one shuffled batch, and keeps them from other
// labellers for a week. The request need not name a labeller.
func (q *Queue) Sheet(ctx context.Context, r Request) (Sheet, error) {
	r.By.Name, r.Hold = cmp.Or(r.By.Name, "sheet "+rand.Text()), cmp.Or(r.Hold, 7*24*time.Hour)
	sheet := Sheet{Criterion: q.Criterion()}
	tasks, err := q.handOut(ctx, r, 1)
	if err != nil {
		return sheet, err
	}
	shuffle(tasks)
	if sheet.Items, err = q.items(ctx, tasks); err != nil {
		return sheet, err
	}
	sheet.Progress, err = q.Progress(ctx, r.By)
	return sheet, err
}

// DrawSheet is the action of drawing a sheet to label an arm on a criterion.
func DrawSheet(arm, criterion string) notice.Action {
	return notice.LabelsDraw.With(notice.Arm, arm).With(notice.Criterion, criterion).With(notice.Out, "sheet.csv")
}

// WriteCSV writes the sheet, leaving out the evidence that no item has.
func (s Sheet) WriteCSV(w io.Writer) error {
	question := strings.TrimSpace(cmp.Or(s.Criterion.Question, s.Criterion.Name) + "\n" + s.Criterion.Guidance)
	rows := [][]string{{tokenColumn, "question", "history", "contexts", "input", "steps", "observations", "output", "reference", labelColumn, noteColumn}}
	isNoMessage := func(s evidence.Step) bool { return s.Kind != evidence.StepUser && s.Kind != evidence.StepAssistant }
	for _, it := range s.Items {
		var steps string
		if len(it.Steps) > 2 || slices.ContainsFunc(it.Steps, isNoMessage) {
			steps = lines(it.Steps, stepText)
		}
		rows = append(rows, []string{
			it.Token, question, lines(it.History, stepText), lines(it.Contexts, documentText), it.Input.String(), steps,
			lines(it.Observations, observationText), it.Output, it.Reference.String(), "", "",
		})
	}
	var kept []int
	for i, name := range rows[0] {
		always := slices.Contains([]string{tokenColumn, "output", labelColumn, noteColumn}, name)
		if always || slices.ContainsFunc(rows[1:], func(row []string) bool { return row[i] != "" }) {
			kept = append(kept, i)
		}
	}
	out := tabular.NewWriter(w)
	for _, row := range rows {
		var cells []string
		for _, i := range kept {
			cells = append(cells, fitCell(row[i]))
		}
		if err := out.Write(cells); err != nil {
			return err
		}
	}
	return out.Flush()
}

// fitCell cuts the middle out of what would spill into the next rows in Excel,
// which holds 32,767 characters in a cell.
func fitCell(text string) string {
	const half = 16_000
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

// Returned says what a sheet held.
type Returned struct {
	// Added, Changed and Unchanged count its labels against the labeller's earlier ones.
	Added     int `json:"added"`
	Changed   int `json:"changed"`
	Unchanged int `json:"unchanged"`
	// Blank counts the items without a label, which are still to be answered.
	Blank int `json:"blank"`
}

// ReadSheet stores a sheet's labels: all of them, or none if any row is at fault.
// Rows and columns may be in any order.
func ReadSheet(ctx context.Context, st *store.Store, r io.Reader, options tabular.Options, by Labeller) (returned Returned, err error) {
	tokens, err := drawnTokens(ctx, st)
	if err != nil {
		return returned, err
	}
	options.Expected = []string{tokenColumn, labelColumn, noteColumn, "output"}
	var answers []answer
	var faults []error
	seen := map[evidence.ID]int{}
	for row, err := range tabular.Read(r, options) {
		if err != nil {
			return returned, err
		}
		for _, name := range []string{tokenColumn, labelColumn} {
			if row.Untyped && tabular.Index(row.Names, name) < 0 {
				return returned, notice.Errorf(notice.InvalidFile, "there is no column %q among %q", name, row.Names).
					Advise("keep the header that %s wrote", notice.LabelsDraw)
			}
		}
		a, err := readRow(row, tokens)
		earlier, repeated := seen[a.Key]
		switch {
		case err != nil:
		case a.Key.IsZero():
		case a.outcome == 0:
			returned.Blank++
		case !repeated:
			seen[a.Key], answers = len(answers), append(answers, a)
		case answers[earlier].outcome != a.outcome:
			err = fmt.Errorf("this is %s, but an earlier row with the same token is %s: keep one", a.outcome, answers[earlier].outcome)
		}
		if err != nil {
			faults = append(faults, &tabular.Error{Position: row.Position, Err: err})
			if len(faults) == 10 {
				break
			}
		}
	}
	if len(faults) > 0 {
		return returned, notice.Errorf(notice.InvalidFile, "%w", errors.Join(faults...))
	}
	if len(answers) == 0 {
		return returned, notice.Errorf(notice.InvalidFile, "no row has a label: write pass, fail or unknown in the column %q", labelColumn)
	}
	returned.Added, returned.Changed, err = record(st, by, answers)
	returned.Unchanged = len(answers) - returned.Added - returned.Changed
	return returned, err
}

// readRow gives the zero answer for a row that is no item, such as a remark under the table.
func readRow(row tabular.Record, tokens map[string]store.Handout) (a answer, err error) {
	cell := func(name string) string {
		value, _ := row.Get(name)
		return strings.TrimSpace(value.String())
	}
	token, word := strings.ToLower(cell(tokenColumn)), strings.TrimRight(cell(labelColumn), ".")
	h, known := tokens[token]
	switch {
	case !known && word == "":
		return a, nil
	case !known:
		return a, fmt.Errorf("%w: restore the cell, or read the sheet in the project that drew it", unknownToken(token))
	case word == "":
		return answer{Handout: h}, nil
	}
	a = answer{h, shorthand[strings.ToLower(word)], cell(noteColumn)}
	if a.outcome == 0 {
		if a.outcome, err = evidence.ParseOutcome(word); err != nil {
			return a, fmt.Errorf("%q is no label: write pass, fail or unknown, or leave it empty", word)
		}
	}
	return a, CheckAnswer(a.outcome, a.note)
}

var shorthand = map[string]evidence.Outcome{
	"p": evidence.Pass, "y": evidence.Pass, "passed": evidence.Pass,
	"f": evidence.Fail, "n": evidence.Fail, "failed": evidence.Fail,
	"u": evidence.Unknown, "?": evidence.Unknown,
}
