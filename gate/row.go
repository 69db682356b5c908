package gate

import (
	"bytes"
	"cmp"
	"fmt"
	"iter"
	"slices"
	"unicode/utf8"

	"github.com/assay-eval/assay/evidence"
)

// Row is one execution. The repeats of a case are rows with the same Case.
type Row struct {
	// The fields are in order of their JSON names, as [evidence.HashOrdered] needs.

	Case  evidence.ID `json:"case"`
	Cells Cells       `json:"cells,omitzero"`
	// Cluster names the group of related cases. Empty means the case stands alone.
	Cluster string `json:"cluster,omitzero"`
	// Deleted marks a tombstone: the evidence is gone, and only Case is left.
	Deleted bool `json:"deleted,omitzero"`
	// Failed marks an execution in which the application itself failed, so that no
	// judge saw it and no correction applies.
	Failed bool `json:"failed,omitzero"`
	// Item numbers the dataset rows that share a case. Each counts once in a rate or a
	// difference, with its repeats averaged. A baseline's numbers are not read.
	Item int32 `json:"item,omitzero"`
	// Tags place the row in populations and slices.
	Tags []string `json:"tags,omitempty"`
	// Trace refers to the full evidence, if it is kept.
	Trace evidence.ID `json:"trace,omitzero"`
}

// Rows yields a run's rows in byte order of Case, and the same ones each time
// that it is ranged over. It may reuse a row's Cells for the next.
type Rows iter.Seq2[Row, error]

// Sorted returns [Rows] over a copy of a list in any order.
func Sorted(rows []Row) Rows {
	rows = slices.Clone(rows)
	slices.SortFunc(rows, compareRows)
	return func(yield func(Row, error) bool) {
		for _, row := range rows {
			if !yield(row, nil) {
				return
			}
		}
	}
}

// DeletedError means that rows are tombstones, so nothing can be computed from them.
type DeletedError struct {
	Cases []evidence.ID
}

func (e *DeletedError) Error() string {
	return fmt.Sprintf("evidence deleted for %d of the cases, so results cannot be computed from the rows", len(e.Cases))
}

func (r *Row) validate(columns []Column) error {
	if r.Case.IsZero() || len(r.Cells) != len(columns) {
		return fmt.Errorf("needs a case and %d cells", len(columns))
	}
	if !utf8.ValidString(r.Cluster) || slices.ContainsFunc(r.Tags, func(tag string) bool { return !utf8.ValidString(tag) }) {
		return fmt.Errorf("of case %s has a cluster or tag that is not UTF-8", r.Case)
	}
	for i, cell := range r.Cells {
		if !cell.fits(&columns[i]) {
			return fmt.Errorf("has the cell %q, which does not fit column %q", cell.appendText(nil), columns[i].Name)
		}
	}
	return nil
}

// follows refuses a row that is out of order after a case. It also refuses two
// cases with one [evidence.ID.Key], by which a table tells them apart.
func (r *Row) follows(last evidence.ID) error {
	if r.Case != last && !last.IsZero() && r.Case.Key() <= last.Key() {
		return fmt.Errorf("of case %s is out of order, or differs from the one before only after 63 bits; give digests, sorted", r.Case)
	}
	return nil
}

// canonical checks rows against their columns, and yields each with the cells at
// some positions, its tags sorted, and in order among the repeats of its case.
// Tombstones are passed over, and then end it with a [*DeletedError].
func (rows Rows) canonical(columns []Column, positions []int) Rows {
	return func(yield func(Row, error) bool) {
		var (
			repeats []Row
			last    evidence.ID
			deleted []evidence.ID
			n       int
		)
		flush := func() bool {
			slices.SortFunc(repeats, compareRows)
			stopped := slices.ContainsFunc(repeats, func(row Row) bool { return !yield(row, nil) })
			repeats = repeats[:0]
			return !stopped
		}
		for row, err := range rows {
			n++
			if err == nil && row.Deleted {
				deleted = append(deleted, row.Case)
				continue
			}
			if err == nil {
				if err = cmp.Or(row.validate(columns), row.follows(last)); err != nil {
					err = fmt.Errorf("row %d %w", n, err)
				}
			}
			if err != nil {
				yield(Row{}, err)
				return
			}
			if row.Case != last && !flush() {
				return
			}
			repeats, last = append(repeats, row.with(positions)), row.Case
		}
		if flush() && len(deleted) > 0 {
			slices.SortFunc(deleted, compareIDs)
			yield(Row{}, &DeletedError{slices.Compact(deleted)})
		}
	}
}

// with returns a copy that has the cells at some positions, and its tags as a sorted set.
func (r *Row) with(positions []int) Row {
	row := *r
	row.Cells, row.Tags = make(Cells, len(positions)), slices.Clone(r.Tags)
	for i, position := range positions {
		row.Cells[i] = r.Cells[position]
	}
	slices.Sort(row.Tags)
	row.Tags = slices.Compact(row.Tags)
	return row
}

func compareIDs(a, b evidence.ID) int { return bytes.Compare(a[:], b[:]) }

func compareRows(a, b Row) int {
	if order := compareIDs(a.Case, b.Case); order != 0 {
		return order
	}
	return cmp.Or(compareIDs(a.Trace, b.Trace), cmp.Compare(a.Cluster, b.Cluster),
		slices.Compare(a.Tags, b.Tags), slices.CompareFunc(a.Cells, b.Cells, compareCells),
		cmp.Compare(Boolean(a.Failed).amount, Boolean(b.Failed).amount), cmp.Compare(a.Item, b.Item))
}

func compareCells(a, b Cell) int {
	return cmp.Or(cmp.Compare(a.letter(), b.letter()), cmp.Compare(a.Amount, b.Amount), cmp.Compare(a.Stratum, b.Stratum),
		cmp.Compare(a.Label, b.Label), cmp.Compare(a.BaselineLabel, b.BaselineLabel))
}
