package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/ingest/traces"
	"github.com/assay-eval/assay/internal/dataset/tabular"
	"github.com/assay-eval/assay/internal/text/tmpl/loose"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

var errNoRows = errors.New("the file has no rows")

// A mapper turns the records of one file into rows.
type mapper struct {
	request
	binder
	where *expression
	// fields is nil for a field whose column has been given another use.
	fields [fieldCount]getter
	labels []*labelColumn
	scores map[string]loose.Field
	// reserved holds the folded names of columns that are no field's by default.
	reserved []string
	// onBadRow is as in [tabular.Options].
	onBadRow func(error) bool

	// row is the present one.
	row    row
	layout layout
	// variant is that of the first of promptfoo's results.
	variant *evidence.Value
	// columns lists some of the names that rows have had, for messages.
	columns []string
	// scanned counts the records, and matched those that where kept.
	scanned, matched int
}

func newMapper(req request, format string) (*mapper, error) {
	m := &mapper{request: req}
	m.Format, m.row.fields = format, &m.fields
	var err error
	if req.Where != "" {
		if m.where, err = m.expression(req.Where, "where"); err != nil {
			return nil, fmt.Errorf("where: %w", err)
		}
	}
	for _, name := range req.Metadata {
		m.reserved = append(m.reserved, tabular.Fold(name))
	}
	declare := func(column Column, setting string) (getter, error) {
		g, err := m.getter(column, setting)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", setting, err)
		}
		for _, c := range wholeCells(g) {
			m.reserved = append(m.reserved, tabular.Fold(c.name))
		}
		return g, nil
	}
	for f, column := range req.Fields.columns() {
		if !column.IsZero() {
			if m.fields[f], err = declare(column, "fields."+fieldNames[f]); err != nil {
				return nil, err
			}
		}
	}
	for _, criterion := range slices.Sorted(maps.Keys(req.Labels)) {
		label := &labelColumn{criterion: criterion, column: req.Labels[criterion]}
		if label.getter, err = declare(label.column, "labels."+criterion); err != nil {
			return nil, err
		}
		m.labels = append(m.labels, label)
	}
	if err := m.declareScores(); err != nil {
		return nil, err
	}
	for f, name := range fieldNames {
		if m.fields[f] == nil && field(f) < fieldToolCalls && !slices.Contains(m.reserved, name) {
			m.fields[f] = m.cell(name)
		}
	}
	m.row.marks = m.newDecimalMarks()
	return m, nil
}

// scan makes a record the present row, and reports whether where keeps it.
func (m *mapper) scan(record tabular.Record) (bool, error) {
	r := &m.row
	r.reset(record)
	m.scanned++
	if m.scanned == 1 || !slices.Equal(r.Names, m.layout.names) {
		m.bind(r.Names)
		m.layout = newLayout(r.Record, m.reserved)
		m.remember(r.Names)
	}
	m.unseen = slices.DeleteFunc(m.unseen, func(name mention) bool { return name.in(r) })
	if r.Untyped { // a header settles which columns there are
		for _, name := range m.unseen {
			if name.root != nil && name.root.index < 0 && !strings.HasPrefix(tabular.Fold(name.root.name), "column_") {
				return false, m.notFound(name)
			}
		}
	}
	if m.where != nil {
		keep, err := m.where.holds(r)
		if err = cmp.Or(r.err, err); err != nil {
			return false, &tabular.Error{Position: r.Position, Err: fmt.Errorf("where: %w", err)}
		}
		if !keep {
			return false, nil
		}
	}
	m.matched++
	return true, nil
}

func (m *mapper) remember(names []string) {
	const enough = 500
	for _, name := range names {
		if len(m.columns) < enough && !slices.Contains(m.columns, name) {
			m.columns = append(m.columns, name)
		}
	}
}

// mapped returns the present row.
func (m *mapper) mapped(detail traces.Detail) (mapped Row, _ error) {
	r := &m.row
	if !m.HoldsTraces() {
		mapped = m.mapRow(r)
	} else if err := m.checkVariant(); err != nil {
		return Row{}, err
	} else {
		mapped = m.mapTrace(r, detail)
	}
	if r.err != nil {
		return Row{}, &tabular.Error{Position: r.Position, Err: r.err}
	}
	return mapped, nil
}

func (m *mapper) mapRow(r *row) Row {
	mapped := Row{Place: m.Path + ", " + r.Position.String()}
	var transcript []evidence.Step
	mapped.Item, transcript = m.item(r)
	mapped.HasCase = !mapped.Item.Case.Input.IsZero() || mapped.Item.Case.Source != ""
	if !mapped.HasCase && !m.joinsByID(mapped.Item) {
		m.require(r, fieldInput)
	}
	if m.executions {
		mapped.Execution = m.execution(r, mapped.Item.Case, transcript)
		mapped.Key, mapped.Labels = m.layout.key(r.Values), m.readLabels(r)
	} else {
		for f, column := range m.Fields.columns() {
			if !column.IsZero() && field(f) != fieldStarted || slices.Contains(answers, field(f)) {
				r.take(field(f))
			}
		}
	}
	m.layout.checkTypos(r)
	m.checkKind(r, mapped)
	mapped.Item.Metadata = m.withScores(r, r.metadata())
	return mapped
}

// joinsByID reports whether a row may do without an input. Where the file has
// a place for one, a row that leaves it empty is damaged, or is a row of totals.
func (m *mapper) joinsByID(item evidence.Item) bool {
	input, whole := m.fields[fieldInput].(*cell)
	return m.executions && item.Name != "" && m.Fields.Input.IsZero() && (!whole || input.index < 0)
}

// require fails the row for lacking f.
func (m *mapper) require(r *row, f field) {
	column := m.Fields.columns()[f]
	switch c, whole := m.fields[f].(*cell); {
	case whole && c.index >= 0:
		r.fail(f, fmt.Errorf("the column %q is empty: fill it in, or leave such rows out with where", r.Names[c.index]))
	case column.IsZero():
		r.fail(f, m.unnamedColumn(f, r.Names))
	case whole:
		r.fail(f, fmt.Errorf("the row has no %s", missingColumn(c.name, r.Names)))
	default:
		r.fail(f, fmt.Errorf("%s gives nothing: correct it, or leave such rows out with where; %s", column, listColumns(r.Names)))
	}
}

// checkWholeFile reports what no single row shows.
func (m *mapper) checkWholeFile() error {
	switch {
	case m.scanned == 0 && m.HoldsTraces():
		return errNoTraces(m.Format)
	case m.scanned == 0:
		return errNoRows
	case len(m.unseen) > 0:
		return m.notFound(m.unseen[0])
	case m.matched == 0:
		return fmt.Errorf("where: %q is true of none of the %d rows: check its values, and their letter case", m.Where, m.scanned)
	}
	for _, label := range m.labels {
		if m.Sampling == "" && label.count > 0 && label.count < m.matched {
			return fmt.Errorf("labels.%s: only %d of %d rows have a label, so say how they were chosen: sampling: random, or sampling: handpicked",
				label.criterion, label.count, m.matched)
		}
	}
	return nil
}

func (m *mapper) notFound(name mention) error {
	if name.root != nil && tabular.Index(m.columns, name.root.name) < 0 {
		return fmt.Errorf("%s: no row has a %s", name.setting, missingColumn(name.root.name, m.columns))
	}
	return fmt.Errorf("%s: no row has anything at %s: check its spelling", name.setting, name.name)
}

// missingColumn names a column that is not among columns, with what is.
func missingColumn(name string, columns []string) string {
	if root, _, dotted := strings.Cut(name, "."); dotted && slices.Contains(columns, root) {
		return fmt.Sprintf("column %q (to reach inside %q, write $.%s)", name, root, name)
	}
	if nearest := yamlfile.Nearest(name, columns); nearest != "" {
		return fmt.Sprintf("column %q%s", name, nearest)
	}
	return fmt.Sprintf("column %q (%s)", name, listColumns(columns))
}

func listColumns(columns []string) string {
	const shown = 20
	var quoted []string
	for _, name := range columns[:min(len(columns), shown)] {
		quoted = append(quoted, fmt.Sprintf("%.40q", name))
	}
	if len(columns) > shown {
		quoted = append(quoted, "...")
	}
	if len(columns) == 0 {
		return "there are no columns"
	}
	return "the columns are " + strings.Join(quoted, ", ")
}
