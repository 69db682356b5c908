package ingest

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/theory/jsonpath"
	"github.com/theory/jsonpath/spec"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/tabular"
	"github.com/assay-eval/assay/internal/text/celltype"
)

// A getter finds a [Column]'s value in a row. The zero Value means none.
type getter interface {
	get(*row) (evidence.Value, error)
}

// A cell is a getter for a whole column.
type cell struct {
	name string
	// index is the column's place in the present row, or -1.
	index int
}

func (c *cell) get(r *row) (evidence.Value, error) {
	if c.index < 0 {
		return evidence.Value{}, nil
	}
	return r.Values[c.index], nil
}

// A path is a getter for a JSONPath.
type path struct {
	query *jsonpath.Path
	// root is the only column that the query reads, or nil if it may read any.
	root *cell
	// singular queries give a value, and the others a list.
	singular bool
}

func (p *path) selectFrom(r *row) []any {
	if p.root != nil {
		if p.root.index < 0 {
			return nil
		}
		root := r.decode(p.root.index)
		if text, isText := root.(string); isText && r.Untyped {
			root = celltype.Unpacked(evidence.Text(text)).Any()
		}
		return p.query.Select(map[string]any{p.root.name: root})
	}
	whole := make(map[string]any, len(r.Names))
	for i, name := range r.Names {
		whole[name] = r.decode(i)
	}
	return p.query.Select(whole)
}

func (p *path) get(r *row) (evidence.Value, error) {
	switch nodes := p.selectFrom(r); {
	case len(nodes) == 0:
		return evidence.Value{}, nil
	case p.singular:
		return evidence.ValueOf(nodes[0])
	default:
		return evidence.ValueOf(nodes)
	}
}

// An object is a getter that puts others' values together.
type object map[string]getter

func (o object) get(r *row) (evidence.Value, error) {
	members := make(map[string]evidence.Value, len(o))
	empty := true
	for key, part := range o {
		value, err := part.get(r)
		if err != nil {
			return value, err
		}
		if r.Untyped {
			value = celltype.Structured(value)
		}
		if !value.IsZero() {
			members[key], empty = value, empty && celltype.IsEmpty(value)
		}
	}
	if empty {
		return evidence.Value{}, nil
	}
	return evidence.ValueOf(members)
}

// wholeCells returns the columns that g takes whole.
func wholeCells(g getter) []*cell {
	switch g := g.(type) {
	case *cell:
		return []*cell{g}
	case object:
		var cells []*cell
		for _, part := range g {
			cells = append(cells, wholeCells(part)...)
		}
		return cells
	default:
		return nil
	}
}

// A mention is a name that the user wrote, and so some row must have.
type mention struct {
	// setting is where it was written, as in "fields.input".
	setting string
	name    string
	// root is the column that the name starts with, if it names one.
	root *cell
	in   func(*row) bool
}

// A binder makes getters, and keeps track of the names that they use.
type binder struct {
	cells []*cell
	// unseen holds the mentions that no row has borne out yet.
	unseen []mention
}

func (b *binder) cell(name string) *cell {
	c := &cell{name: name, index: -1}
	b.cells = append(b.cells, c)
	return c
}

// bind points the cells at a row's columns.
func (b *binder) bind(names []string) {
	places := make(map[string]int, 2*len(names))
	for i, name := range slices.Backward(names) {
		places[tabular.Fold(name)] = i + 1
	}
	for i, name := range names {
		places[name] = i + 1
	}
	for _, c := range b.cells {
		place, exact := places[c.name]
		if !exact {
			place = places[tabular.Fold(c.name)]
		}
		c.index = place - 1
	}
}

func (b *binder) getter(column Column, setting string) (getter, error) {
	switch {
	case len(column.Parts) > 0:
		parts := make(object, len(column.Parts))
		for _, key := range slices.Sorted(maps.Keys(column.Parts)) {
			part, err := b.getter(column.Parts[key], setting+"."+key)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", key, err)
			}
			parts[key] = part
		}
		return parts, nil
	case column.Expr != "":
		return b.expression(column.Expr, setting)
	case column.isPath():
		return b.path(column.Name, setting)
	default:
		c := b.cell(column.Name)
		b.unseen = append(b.unseen, mention{setting, c.name, c, func(*row) bool { return c.index >= 0 }})
		return c, nil
	}
}

func (b *binder) path(source, setting string) (getter, error) {
	query, err := jsonpath.Parse(source)
	if err != nil {
		return nil, fmt.Errorf("%q is not a JSONPath (%w): write one like $.a.b[0] or $['a b']", source, err)
	}
	p := &path{query: query, singular: query.Query().Singular() != nil}
	// A second $ may lead a filter to any column.
	if segments := query.Query().Segments(); len(segments) > 0 && strings.Count(source, "$") == 1 {
		first := segments[0]
		if name, ok := first.Selectors()[0].(spec.Name); ok && len(first.Selectors()) == 1 && !first.IsDescendant() {
			p.root = b.cell(string(name))
		}
	}
	b.unseen = append(b.unseen, mention{setting, source, p.root, func(r *row) bool { return len(p.selectFrom(r)) > 0 }})
	if p.root != nil && len(query.Query().Segments()) == 1 {
		return p.root, nil
	}
	return p, nil
}
