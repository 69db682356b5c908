package compare

import (
	"slices"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/internal/results"
)

// layout lines up the cases of some tables.
type layout struct {
	*estimate.Layout
	tables []*results.Table
}

func newLayout(tables []*results.Table) *layout {
	return &layout{estimate.NewLayout(tables...), tables}
}

// grid holds one measure's score for each table and case.
type grid struct {
	*estimate.Grid
	tables []*results.Table
}

func (l *layout) read(s estimate.Subject) *grid { return &grid{l.Read(s), l.tables} }

// common returns the tables with only the cases that all of them have.
func (g *grid) common() []*results.Table {
	tables := slices.Clone(g.tables)
	for k, t := range tables {
		lacked := map[int64]bool{}
		for i, span := range g.Spans[k] {
			if span.Present() && !g.InAll(i) {
				lacked[t.Rows[span.First].Case] = true
			}
		}
		if len(lacked) > 0 {
			tables[k] = t.Where(func(row results.Row) bool { return !lacked[row.Case] })
		}
	}
	return tables
}

// pair prepares the test of the second table against the first.
func (l *layout) pair(m Measure, options Options) (*estimate.Pairing, error) {
	subject, err := subjectOf(l.tables, m)
	if err != nil {
		return nil, err
	}
	p, err := l.pairOn(subject, options)
	if err != nil || options.AsJudged || p.DecidedBy != estimate.AsJudged {
		return p, err
	}
	wholes := []*results.Table{l.tables[0].Whole(), l.tables[1].Whole()}
	if slices.Equal(wholes, l.tables) {
		return p, nil
	}
	subject.Basis, options.Drawn = estimate.BasisOf(wholes, subject.Criterion), nil
	whole, err := newLayout(wholes).pairOn(subject, options)
	if err != nil {
		return nil, err
	}
	return p, p.HeedWhole(whole)
}

func (l *layout) pairOn(subject estimate.Subject, options Options) (*estimate.Pairing, error) {
	return l.Pair(subject, estimate.PairOptions{AsJudged: options.AsJudged, Lenders: options.lenders, Drawn: func() (*estimate.PairLabels, error) {
		if options.Drawn != nil || options.DrawnFor == nil {
			return options.Drawn[subject.Criterion], nil
		}
		return options.DrawnFor(l.tables[0], l.tables[1], subject.Criterion)
	}})
}
