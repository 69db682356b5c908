package label

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/tabular"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/notice"
)

// Returned says what a sheet held.
type Returned struct {
	// Source is what its labels are stored as coming from.
	Source evidence.Source `json:"source"`
	// Added, Changed and Unchanged count its labels against the labeller's earlier ones.
	Added     int `json:"added"`
	Changed   int `json:"changed"`
	Unchanged int `json:"unchanged"`
	// Blank counts the file's empty label cells.
	Blank int `json:"blank"`
	// Skipped counts what was passed over and has no answer, and so counts as unknown.
	Skipped int `json:"skipped"`
}

// ReadSheet stores a sheet's labels, and which rows were skipped: all of that, or
// nothing if any row is at fault. Rows and columns may be in any order. A labeller with
// no source is what the sheet was drawn for.
func ReadSheet(ctx context.Context, st *store.Store, r io.Reader, options tabular.Options, by Labeller) (Returned, error) {
	drawn, err := readDrawnSheets(ctx, st)
	if err != nil {
		return Returned{}, err
	}
	f := newFilledSheet(drawn)
	if err := f.read(r, options); err != nil {
		return Returned{}, err
	}
	if by.Source == "" {
		if by.Source, err = drawn.sourceOf(f.tokens); err != nil {
			return Returned{}, err
		}
	}
	seen := f.sightings(by)
	returned := Returned{Source: by.Source, Blank: f.blank}
	if returned.Added, returned.Changed, err = record(st, by, f.answers, seen); err != nil {
		return Returned{}, err
	}
	returned.Unchanged = len(f.answers) - returned.Added - returned.Changed
	returned.Skipped, err = countUnanswered(ctx, st, seen)
	return returned, err
}

// filledSheet gathers the rows of a returned file.
type filledSheet struct {
	drawn drawnSheets
	// labelColumns names every column that takes labels on any sheet.
	labelColumns []string

	// tokens lists the file's rows in order, and listed is the same as a set.
	tokens []string
	listed map[string]bool
	// answerOf has the place of each key in answers.
	answers  []answer
	answerOf map[evidence.ID]int
	blank    int
}

func newFilledSheet(drawn drawnSheets) *filledSheet {
	f := &filledSheet{drawn: drawn, labelColumns: []string{labelColumn}, listed: map[string]bool{}, answerOf: map[evidence.ID]int{}}
	for _, l := range drawn.layouts {
		for _, column := range l.Columns {
			if !slices.Contains(f.labelColumns, column.Name) {
				f.labelColumns = append(f.labelColumns, column.Name)
			}
		}
	}
	return f
}

func (f *filledSheet) read(r io.Reader, options tabular.Options) error {
	const mostFaults = 10
	options.Expected = []string{tokenColumn, labelColumn, noteColumn, "output"}
	var faults []error
	for row, err := range tabular.Read(r, options) {
		if err != nil {
			return err
		}
		token := strings.ToLower(cellText(row, tokenColumn))
		if err := checkHeader(row, f.drawn.rows[token].Columns); err != nil {
			return err
		}
		if err := f.readRow(row, token); err != nil {
			faults = append(faults, &tabular.Error{Position: row.Position, Err: err})
		}
		if len(faults) == mostFaults {
			break
		}
	}
	if len(faults) > 0 {
		return notice.Errorf(notice.InvalidFile, "%w", errors.Join(faults...))
	}
	if len(f.answers) > 0 {
		return nil
	}
	column := labelColumn
	if len(f.tokens) > 0 {
		column = f.drawn.rows[f.tokens[0]].Columns[0].Name
	}
	return notice.Errorf(notice.InvalidFile, "no row has a label: write pass, fail or unknown in the column %q", column)
}

// checkHeader refuses a table that lacks a column, whose labels would be lost unnoticed.
func checkHeader(row tabular.Record, columns []layoutColumn) error {
	for _, column := range append([]layoutColumn{{Name: tokenColumn}}, columns...) {
		if row.Untyped && tabular.Index(row.Names, column.Name) < 0 {
			return notice.Errorf(notice.InvalidFile, "there is no column %q among %q", column.Name, row.Names).
				Advise("keep the header that %s wrote", notice.LabelsDraw)
		}
	}
	return nil
}

func cellText(row tabular.Record, name string) string {
	value, _ := row.Get(name)
	return strings.TrimSpace(value.String())
}

func labelText(row tabular.Record, name string) string {
	return strings.TrimRight(cellText(row, name), ".")
}

// readRow passes over a row that is no item, such as a remark under the table.
func (f *filledSheet) readRow(row tabular.Record, token string) error {
	one, known := f.drawn.rows[token]
	if !known {
		if slices.ContainsFunc(f.labelColumns, func(name string) bool { return labelText(row, name) != "" }) {
			return fmt.Errorf("%w: restore the cell, or read the sheet in the project that drew it", unknownToken(token))
		}
		return nil
	}
	if !f.listed[token] {
		f.listed[token], f.tokens = true, append(f.tokens, token)
	}
	for i, column := range one.Columns {
		key, word := one.Rows[0].Cells[i].Key, labelText(row, column.Name)
		if key.IsZero() || strings.EqualFold(word, notAsked) {
			continue
		}
		if word == "" {
			f.blank++
			continue
		}
		h := f.drawn.handouts[tokenOf(key)]
		h.Key, h.Criterion, h.CaseKey = key, column.Criterion, one.Rows[0].Case
		err := f.addAnswer(h, word, cellText(row, noteColumn))
		if err != nil && len(one.Columns) > 1 {
			return fmt.Errorf("column %q: %w", column.Name, err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

var shorthand = map[string]evidence.Outcome{
	"p": evidence.Pass, "y": evidence.Pass, "passed": evidence.Pass,
	"f": evidence.Fail, "n": evidence.Fail, "failed": evidence.Fail,
	"u": evidence.Unknown, "?": evidence.Unknown,
}

func (f *filledSheet) addAnswer(h store.Handout, word, note string) (err error) {
	a := answer{h, shorthand[strings.ToLower(word)], note}
	if a.outcome == 0 {
		if a.outcome, err = evidence.ParseOutcome(word); err != nil {
			return fmt.Errorf("%q is no label: write pass, fail or unknown, or leave it empty", word)
		}
	}
	if err := CheckAnswer(a.outcome, a.note); err != nil {
		return err
	}
	earlier, repeated := f.answerOf[a.Key]
	if !repeated {
		f.answerOf[a.Key], f.answers = len(f.answers), append(f.answers, a)
	} else if f.answers[earlier].outcome != a.outcome {
		return fmt.Errorf("this is %s, but an earlier row with the same token is %s: keep one", a.outcome, f.answers[earlier].outcome)
	}
	return nil
}

// sightings lists what the labeller saw. Each column is taken by itself, since one
// may be filled in long before the next.
func (f *filledSheet) sightings(by Labeller) (seen []*sampling.Sighting) {
	answered := func(key evidence.ID) bool {
		_, ok := f.answerOf[key]
		return ok
	}
	for _, l := range f.drawn.layoutsOf(f.tokens) {
		for i, column := range l.Columns {
			for _, row := range l.seenRows(i, answered) {
				cell := row.Cells[i]
				h := store.Handout{Key: cell.Key, Criterion: column.Criterion, Place: cell.Place}
				seen = append(seen, by.saw(h, cell.Asked && !answered(cell.Key))...)
			}
		}
	}
	return seen
}

// countUnanswered counts the skips that no other label answers.
func countUnanswered(ctx context.Context, st *store.Store, seen []*sampling.Sighting) (unanswered int, err error) {
	votes := map[evidence.ID]*sampling.Votes{}
	for _, s := range seen {
		if !s.Skipped {
			continue
		}
		if votes[s.Criterion] == nil {
			if votes[s.Criterion], err = sampling.ReadVotes(ctx, st, s.Criterion); err != nil {
				return 0, err
			}
		}
		if votes[s.Criterion].Outcome(s.Key, s.Source) == 0 {
			unanswered++
		}
	}
	return unanswered, nil
}
