package gate

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/assay-eval/assay/evidence"
)

const maxScale = 1_000_000_000

// Table is the per-case evidence of one run: a row for each execution and a
// column for each criterion or measurement. All requirements share it, so a row
// is stored and hashed once. It holds digests and integers, never a case's text.
// The order of rows, columns and tags carries no meaning.
type Table struct {
	// Policy is the digest of the evaluation policy that the results were got under.
	Policy  evidence.ID `json:"policy"`
	Columns []Column    `json:"columns"`
	Rows    []Row       `json:"rows"`
}

// Column describes one cell of every row.
type Column struct {
	// Name is what a metric has before its last dot.
	Name string `json:"name"`
	// Kind is the type of a measurement. It is empty for verdicts.
	Kind Kind `json:"kind,omitzero"`
	// Scale lets cells be finer than Kind, so that only the aggregate is rounded:
	// with milliseconds and 1000, cells are microseconds. Zero means 1.
	Scale int64 `json:"scale,omitzero"`
	// Fallible marks verdicts that need correcting, such as a model judge's.
	Fallible bool `json:"fallible,omitzero"`
	// Calibration is what labels on other outputs say of the judge, in a form that
	// the [Estimator] reads. It serves requirements that declare Borrowed. Without
	// it they use the cells' own labels.
	Calibration evidence.Value `json:"calibration,omitzero"`
	// Settings is whatever else the Estimator needs to know of the column.
	Settings evidence.Value `json:"settings,omitzero"`
}

// Row is one execution. The repeats of a case are rows with the same Case.
type Row struct {
	Case  evidence.ID `json:"case"`
	Cells Cells       `json:"cells,omitzero"`
	// Cluster names the group of related cases. Empty means the case stands alone.
	Cluster string `json:"cluster,omitzero"`
	// Deleted marks a tombstone: the evidence is gone, and only Case is left.
	Deleted bool `json:"deleted,omitzero"`
	// Failed marks an execution in which the application itself failed, so that no
	// judge saw it and no correction applies.
	Failed bool `json:"failed,omitzero"`
	// Tags place the row in populations and slices.
	Tags []string `json:"tags,omitempty"`
	// Trace refers to the full evidence, if it is kept.
	Trace evidence.ID `json:"trace,omitzero"`
}

// DeletedError means that rows are tombstones, so nothing can be computed from them.
type DeletedError struct {
	Cases []evidence.ID
}

func (e *DeletedError) Error() string {
	return fmt.Sprintf("evidence deleted for %d of the cases, so results cannot be computed from the rows", len(e.Cases))
}

// Forget turns every row of the given cases into a tombstone.
func (t *Table) Forget(cases ...evidence.ID) {
	gone := make(map[evidence.ID]bool, len(cases))
	for _, id := range cases {
		gone[id] = true
	}
	for i, row := range t.Rows {
		if gone[row.Case] {
			t.Rows[i] = Row{Case: row.Case, Deleted: true}
		}
	}
}

// Digest returns the table's identity. A contract names a baseline by it.
func (t Table) Digest() (evidence.ID, error) {
	canonical, err := t.canonical(keepAll)
	if err != nil {
		return evidence.ID{}, err
	}
	return canonical.hash(), nil
}

// hash digests a canonical table in blocks of rows, which bounds the memory it takes.
func (t Table) hash() evidence.ID {
	const blockRows = 256
	var blocks []evidence.ID
	for rows := range slices.Chunk(t.Rows, blockRows) {
		blocks = append(blocks, evidence.Hash("gate.rows", rows))
	}
	return evidence.Hash("gate.table", struct {
		Policy  evidence.ID   `json:"policy"`
		Columns []Column      `json:"columns"`
		Blocks  []evidence.ID `json:"blocks"`
	}{t.Policy, t.Columns, blocks})
}

func (c *Column) scale() int64 { return max(c.Scale, 1) }

func (c *Column) valid() bool {
	if c.Kind == "" {
		return c.Scale == 0 && utf8.ValidString(c.Name)
	}
	return c.Kind.example() != "" && c.Kind != KindBoolean && 0 <= c.Scale && c.Scale <= maxScale &&
		!c.Fallible && c.Calibration.IsZero() && utf8.ValidString(c.Name)
}

func (t Table) validate() error {
	names := map[string]bool{}
	for _, column := range t.Columns {
		if names[column.Name] || !column.valid() {
			return fmt.Errorf("column %q is repeated, or its settings do not fit its kind", column.Name)
		}
		names[column.Name] = true
	}
	var deleted []evidence.ID
	for i := range t.Rows {
		row := &t.Rows[i]
		if row.Deleted {
			deleted = append(deleted, row.Case)
		} else if err := row.validate(t.Columns); err != nil {
			return fmt.Errorf("row %d %w", i+1, err)
		}
	}
	if len(deleted) > 0 {
		slices.SortFunc(deleted, compareIDs)
		return &DeletedError{slices.Compact(deleted)}
	}
	return nil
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

func keepAll(string) bool { return true }

// canonical returns a checked, sorted copy with only the columns to keep.
func (t Table) canonical(keep func(column string) bool) (Table, error) {
	if err := t.validate(); err != nil {
		return Table{}, err
	}
	var kept []int
	for i, column := range t.Columns {
		if keep(column.Name) {
			kept = append(kept, i)
		}
	}
	slices.SortFunc(kept, func(a, b int) int { return cmp.Compare(t.Columns[a].Name, t.Columns[b].Name) })

	out := Table{Policy: t.Policy, Rows: make([]Row, len(t.Rows))}
	for _, i := range kept {
		out.Columns = append(out.Columns, t.Columns[i])
	}
	cells := make(Cells, 0, len(t.Rows)*len(kept))
	for i, row := range t.Rows {
		start := len(cells)
		for _, j := range kept {
			cells = append(cells, row.Cells[j])
		}
		row.Cells = slices.Clip(cells[start:])
		row.Tags = slices.Clone(row.Tags)
		slices.Sort(row.Tags)
		row.Tags = slices.Compact(row.Tags)
		out.Rows[i] = row
	}
	slices.SortFunc(out.Rows, compareRows)
	return out, nil
}

func compareIDs(a, b evidence.ID) int { return bytes.Compare(a[:], b[:]) }

func compareRows(a, b Row) int {
	if order := compareIDs(a.Case, b.Case); order != 0 {
		return order
	}
	return cmp.Or(compareIDs(a.Trace, b.Trace), cmp.Compare(a.Cluster, b.Cluster),
		slices.Compare(a.Tags, b.Tags), slices.CompareFunc(a.Cells, b.Cells, compareCells),
		cmp.Compare(Boolean(a.Failed).amount, Boolean(b.Failed).amount))
}

func compareCells(a, b Cell) int {
	return cmp.Or(cmp.Compare(a.State, b.State), cmp.Compare(a.Amount, b.Amount), cmp.Compare(a.Stratum, b.Stratum),
		cmp.Compare(a.Label, b.Label), cmp.Compare(a.BaselineLabel, b.BaselineLabel))
}

// column returns the position of the named column.
func (t Table) column(name string) (int, error) {
	var names []string
	for i, column := range t.Columns {
		if column.Name == name {
			return i, nil
		}
		names = append(names, fmt.Sprintf("%q", column.Name))
	}
	return 0, fmt.Errorf("there are no results for %q, only for %s", name, cmp.Or(strings.Join(names, ", "), "nothing"))
}
