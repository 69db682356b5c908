package gate

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/assay-eval/assay/evidence"
)

const (
	maxScale = 1_000_000_000
	// blockRows is how many rows are hashed together, and so held at once.
	blockRows = 256
)

// Table is the per-case evidence of one run: a row for each execution and a
// column for each criterion or measurement. All requirements share it, so a row
// is stored and hashed once. Of a row it keeps only what observations are computed from.
type Table struct {
	policy  evidence.ID
	columns []Column
	digest  evidence.ID
	// rows yields the whole rows again, in canonical form.
	rows Rows

	places []place
	cells  [][]Cell // by column, then by row
	// clusters and tagSets have the values that places number.
	clusters []string
	tagSets  [][]string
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

// place is what a table keeps of a row besides its cells.
type place struct {
	caseKey, traceKey int64
	cluster, tagSet   int32
	item              int32
	failed            bool
}

// NewTable reads a run's rows, which were got under the policy with that digest.
// The order of columns, of tags and of a case's repeats carries no meaning. A
// tombstone gives a [*DeletedError].
//
// The rows are read again if a bundle is written, or if a contract leaves a column unread.
func NewTable(policy evidence.ID, columns []Column, rows Rows) (*Table, error) {
	return newTable(policy, columns, rows, func(string) bool { return true })
}

// newTable is NewTable with only the columns to keep.
func newTable(policy evidence.ID, columns []Column, rows Rows, keep func(column string) bool) (*Table, error) {
	var kept []int
	names := map[string]bool{}
	for i, column := range columns {
		if names[column.Name] || !column.valid() {
			return nil, fmt.Errorf("column %q is repeated, or its settings do not fit its kind", column.Name)
		}
		names[column.Name] = true
		if keep(column.Name) {
			kept = append(kept, i)
		}
	}
	slices.SortFunc(kept, func(a, b int) int { return cmp.Compare(columns[a].Name, columns[b].Name) })
	t := &Table{policy: policy, rows: rows.canonical(slices.Clone(columns), kept), clusters: []string{""}, cells: make([][]Cell, len(kept))}
	for _, i := range kept {
		t.columns = append(t.columns, columns[i])
	}
	if err := t.read(); err != nil {
		return nil, err
	}
	return t, nil
}

// read fills the table from its rows, and hashes them as they pass.
func (t *Table) read() error {
	var (
		block             []Row
		blocks            []evidence.ID
		tags              []byte
		clusters, tagSets = map[string]int32{"": 0}, map[string]int32{}
	)
	hashBlock := func() { block, blocks = block[:0], append(blocks, evidence.HashOrdered("gate.rows", block)) }
	for row, err := range t.rows {
		if err != nil {
			return err
		}
		tags = tags[:0]
		for _, tag := range row.Tags {
			tags = append(append(tags, tag...), 0xff) // which no UTF-8 has
		}
		p := place{row.Case.Key(), row.Trace.Key(), number(clusters, row.Cluster), number(tagSets, string(tags)), row.Item, row.Failed}
		if int(p.cluster) == len(t.clusters) {
			t.clusters = append(t.clusters, row.Cluster)
		}
		if int(p.tagSet) == len(t.tagSets) {
			t.tagSets = append(t.tagSets, row.Tags)
		}
		for i, cell := range row.Cells {
			t.cells[i] = append(t.cells[i], cell)
		}
		t.places = append(t.places, p)
		block = append(block, row)
		if len(block) == blockRows {
			hashBlock()
		}
	}
	if len(block) > 0 {
		hashBlock()
	}
	t.digest = evidence.Hash("gate.table", struct {
		Policy  evidence.ID   `json:"policy"`
		Columns []Column      `json:"columns"`
		Blocks  []evidence.ID `json:"blocks"`
	}{t.policy, t.columns, blocks})
	return nil
}

// number counts distinct names from 0, in order of first use.
func number(numbers map[string]int32, name string) int32 {
	n, known := numbers[name]
	if !known {
		n = int32(len(numbers))
		numbers[name] = n
	}
	return n
}

// Digest returns the table's identity. A contract names a baseline by it.
func (t *Table) Digest() evidence.ID { return t.digest }

// Len is the number of rows.
func (t *Table) Len() int { return len(t.places) }

// Has reports whether any row is of a case.
func (t *Table) Has(id evidence.ID) bool {
	first, end := t.rowsOf(id.Key())
	return first < end
}

// rowsOf returns the range of a case's rows.
func (t *Table) rowsOf(caseKey int64) (first, end int) {
	first = sort.Search(len(t.places), func(row int) bool { return t.places[row].caseKey >= caseKey })
	end = first
	for end < len(t.places) && t.places[end].caseKey == caseKey {
		end++
	}
	return first, end
}

// column returns the position of the named column.
func (t *Table) column(name string) (int, error) {
	var names []string
	for i, column := range t.columns {
		if column.Name == name {
			return i, nil
		}
		names = append(names, fmt.Sprintf("%q", column.Name))
	}
	return 0, fmt.Errorf("there are no results for %q, only for %s", name, cmp.Or(strings.Join(names, ", "), "nothing"))
}

func (c *Column) scale() int64 { return max(c.Scale, 1) }

func (c *Column) valid() bool {
	if c.Kind == "" {
		return c.Scale == 0 && utf8.ValidString(c.Name)
	}
	return c.Kind.example() != "" && c.Kind != KindBoolean && 0 <= c.Scale && c.Scale <= maxScale &&
		!c.Fallible && c.Calibration.IsZero() && utf8.ValidString(c.Name)
}
