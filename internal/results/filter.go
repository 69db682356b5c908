package results

import (
	"cmp"
	"slices"

	"github.com/assay-eval/assay/evidence"
)

// Filter chooses rows. The zero Filter keeps them all.
type Filter struct {
	Split evidence.Split
	// Tags must all be on the item.
	Tags []string
}

// IsZero reports whether the filter keeps every row.
func (f Filter) IsZero() bool { return f.Split == "" && len(f.Tags) == 0 }

// Keeps reports whether a row passes the filter.
func (f Filter) Keeps(row Row) bool {
	return (f.Split == "" || row.Split == f.Split) &&
		!slices.ContainsFunc(f.Tags, func(tag string) bool { return !slices.Contains(row.Tags, tag) })
}

// Filter returns the table of the rows that pass. It may be t itself.
func (t *Table) Filter(f Filter) *Table {
	if f.IsZero() {
		return t
	}
	return t.Where(f.Keeps)
}

// Where returns a new table of the rows for which keep is true. Its samples
// stay valid as long as keep does not depend on labels.
func (t *Table) Where(keep func(Row) bool) *Table {
	var rows []int32
	for i, row := range t.Rows {
		if keep(row) {
			rows = append(rows, int32(i))
		}
	}
	return t.Subset(rows)
}

// Slices returns the rows of each tag.
func (t *Table) Slices() map[string][]int32 {
	tagged := map[string][]int32{}
	for i, row := range t.Rows {
		for _, tag := range row.Tags {
			tagged[tag] = append(tagged[tag], int32(i))
		}
	}
	return tagged
}

// Subset copies the given rows, which are in ascending order.
func (t *Table) Subset(rows []int32) *Table {
	sub := &Table{Run: t.Run, Rows: pick(t.Rows, rows), whole: t.Whole()}
	for _, c := range t.Criteria {
		column := *c
		column.keep(rows)
		sub.Criteria = append(sub.Criteria, &column)
	}
	for _, m := range t.Metrics {
		column := *m
		column.keep(rows)
		sub.Metrics = append(sub.Metrics, &column)
	}
	sub.indexClusters()
	return sub
}

// Whole returns the table that t is a subset of, or else t.
func (t *Table) Whole() *Table { return cmp.Or(t.whole, t) }

// keep replaces each of the column's lists with a copy of the given rows.
func (c *CriterionColumn) keep(rows []int32) {
	c.Outcomes, c.Labels, c.RecordedLabels = pick(c.Outcomes, rows), pick(c.Labels, rows), pick(c.RecordedLabels, rows)
	c.Violated = pick(c.Violated, rows)
	for _, values := range []*Values{&c.Probability, &c.JudgeCost, &c.JudgeLatency} {
		values.keep(rows)
	}
	if c.Sample != nil {
		sample := *c.Sample
		sample.Strata, sample.Labels = pick(sample.Strata, rows), pick(sample.Labels, rows)
		sample.Unseen = pick(sample.Unseen, rows)
		c.Sample = &sample
	}
}

func (m *MetricColumn) keep(rows []int32) {
	m.Values.keep(rows)
	m.Pending = pick(m.Pending, rows)
}

func pick[T any](column []T, rows []int32) []T {
	if column == nil {
		return nil
	}
	picked := make([]T, len(rows))
	for i, row := range rows {
		picked[i] = column[row]
	}
	return picked
}
