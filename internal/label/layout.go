package label

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/notice"
)

// layout is a sheet as it was drawn, without its text. It keeps the order of the rows,
// which tells a skipped row from one that was never reached, however the sheet comes back.
type layout struct {
	Columns []layoutColumn `json:"columns"`
	Rows    []layoutRow    `json:"rows"`
	// For is what the sheet was drawn for. It is empty for a person.
	For evidence.Source `json:"for,omitzero"`
}

func (l *layout) source() evidence.Source { return cmp.Or(l.For, evidence.ByPerson) }

// layoutColumn is a column that takes labels.
type layoutColumn struct {
	Name      string      `json:"name"`
	Criterion evidence.ID `json:"criterion"`
}

type layoutRow struct {
	Token string `json:"token"`
	Case  int64  `json:"case,string"`
	// Cells has one for each column, which is zero where the criterion does not apply.
	Cells []layoutCell `json:"cells"`
}

type layoutCell struct {
	Key   evidence.ID     `json:"key,omitzero"`
	Place store.DrawPlace `json:"place,omitzero"`
	// Asked is false if the cell needs no answer on this sheet.
	Asked bool `json:"asked,omitzero"`
}

// Validate checks a line of a file.
func (l *layout) Validate() error {
	ragged := slices.ContainsFunc(l.Rows, func(row layoutRow) bool { return row.Token == "" || len(row.Cells) != len(l.Columns) })
	unnamed := slices.ContainsFunc(l.Columns, func(c layoutColumn) bool { return c.Name == "" || c.Criterion.IsZero() })
	if len(l.Columns) == 0 || len(l.Rows) == 0 || ragged || unnamed {
		return errors.New("the sheet is damaged")
	}
	return checkSource(l.source())
}

func putLayout(tx *store.Tx, l *layout) error { return tx.PutSheet(l) }

// drawnSheets is all that a returned row may stand for.
type drawnSheets struct {
	layouts []*layout
	// rows has a layout of one row for every token.
	rows     map[string]layout
	handouts map[string]store.Handout
}

func readDrawnSheets(ctx context.Context, st *store.Store) (d drawnSheets, err error) {
	if d.handouts, err = drawnTokens(ctx, st); err != nil {
		return d, err
	}
	d.rows = map[string]layout{}
	for token, h := range d.handouts {
		row := layoutRow{token, h.CaseKey, []layoutCell{{h.Key, h.Place, true}}}
		d.rows[token] = layout{Columns: []layoutColumn{{labelColumn, h.Criterion}}, Rows: []layoutRow{row}}
	}
	d.layouts, err = store.AllSheets[layout](ctx, st)
	for _, l := range d.layouts {
		for i, row := range l.Rows {
			d.rows[row.Token] = layout{Columns: l.Columns, Rows: l.Rows[i : i+1], For: l.For}
		}
	}
	return d, err
}

// layoutsOf finds the sheets that a file was made of, given its tokens in order, each
// once. A token may be on several sheets, and a file may join some or hold part of one.
// Rows of no known sheet, such as the first release's, are taken in the file's order.
func (d drawnSheets) layoutsOf(tokens []string) (found []*layout) {
	left := map[string]int{}
	for at, token := range tokens {
		left[token] = at
	}
	for best := d.bestLayout(left); best != nil; best = d.bestLayout(left) {
		found = append(found, best)
		for _, row := range best.Rows {
			delete(left, row.Token)
		}
	}
	var others []*layout
	for _, token := range tokens {
		if _, unplaced := left[token]; !unplaced {
			continue
		}
		one := d.rows[token]
		at := slices.IndexFunc(others, func(l *layout) bool { return slices.Equal(l.Columns, one.Columns) })
		if at < 0 {
			at, others = len(others), append(others, &layout{Columns: one.Columns, For: one.For})
		}
		others[at].Rows = append(others[at].Rows, one.Rows...)
	}
	return append(found, others...)
}

// sourceOf returns what a file's rows were drawn for, or an error if they were drawn for several.
func (d drawnSheets) sourceOf(tokens []string) (evidence.Source, error) {
	var sources []evidence.Source
	for _, found := range d.layoutsOf(tokens) {
		sources = append(sources, found.source())
		rows := found.sortedTokens()
		for _, other := range d.layouts {
			if slices.Equal(other.sortedTokens(), rows) {
				sources = append(sources, other.source())
			}
		}
	}
	slices.Sort(sources)
	if sources = slices.Compact(sources); len(sources) > 1 {
		return "", notice.Errorf(notice.InvalidRequest, "these rows were drawn both for a %s and for a %s", sources[0], sources[1]).
			Advise("say which filled them in, with %s", notice.Source)
	}
	return cmp.Or(sources...), nil
}

func (l *layout) sortedTokens() []string {
	tokens := make([]string, len(l.Rows))
	for i, row := range l.Rows {
		tokens[i] = row.Token
	}
	slices.Sort(tokens)
	return tokens
}

// bestLayout returns the sheet with most of the tokens, then with the fewest others, then
// with most in the same place. It must have them all, or they must be half of its rows.
func (d drawnSheets) bestLayout(tokens map[string]int) (best *layout) {
	var bestFit []int
	for _, l := range d.layouts {
		var shared, inPlace int
		for i, row := range l.Rows {
			if at, ok := tokens[row.Token]; ok {
				shared++
				if at == i {
					inPlace++
				}
			}
		}
		likely := shared > 0 && (shared == len(tokens) || 2*shared >= len(l.Rows))
		if fit := []int{shared, -len(l.Rows), inPlace}; likely && slices.Compare(fit, bestFit) >= 0 {
			best, bestFit = l, fit
		}
	}
	return best
}

// seenRows returns the rows that the labeller of one column saw: those up to the last
// answer, and the first blank after it, which may be why they stopped.
func (l *layout) seenRows(column int, answered func(key evidence.ID) bool) []layoutRow {
	end := 0
	for i, row := range l.Rows {
		if answered(row.Cells[column].Key) {
			end = i + 1
		}
	}
	if end == 0 {
		return nil
	}
	blank := slices.IndexFunc(l.Rows[end:], func(row layoutRow) bool { return row.Cells[column].Asked })
	if blank < 0 {
		return l.Rows
	}
	return l.Rows[:end+blank+1]
}
