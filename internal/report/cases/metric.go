package cases

import (
	"cmp"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/notice"
)

// Order says which values of a metric come first.
type Order string

// The orders. Rows without a value come last in both.
const (
	Highest Order = "highest"
	Lowest  Order = "lowest"
)

// ByMetric narrows and orders rows by a metric. The zero value does neither.
type ByMetric struct {
	Metric string
	// Min and Max are the least and the most that a row's value may be, in the metric's
	// unit. Either leaves out the rows that have no value.
	Min, Max *float64
	Sort     Order
}

// columnIn is nil if no metric is named.
func (b ByMetric) columnIn(t *results.Table) (*results.MetricColumn, error) {
	if b.Metric == "" {
		return nil, nil
	}
	if column := t.Metric(b.Metric); column != nil {
		return column, nil
	}
	var names []string
	for _, m := range t.Metrics {
		names = append(names, m.Name)
	}
	return nil, notice.Errorf(notice.NotFound, "run %s has no metric %q%s; it has: %s",
		t.Run.Name, b.Metric, yamlfile.Nearest(b.Metric, names), strings.Join(names, ", "))
}

func (b ByMetric) admits(column *results.MetricColumn, row int32) bool {
	if column == nil || b.Min == nil && b.Max == nil {
		return true
	}
	value, measured := column.Values.At(int(row))
	return measured && (b.Min == nil || value >= *b.Min) && (b.Max == nil || value <= *b.Max)
}

// sorted reorders its argument, and keeps the order of equal values.
func (b ByMetric) sorted(column *results.MetricColumn, rows []int32) []int32 {
	if column == nil || b.Sort == "" {
		return rows
	}
	slices.SortStableFunc(rows, func(first, second int32) int {
		x, hasX := column.Values.At(int(first))
		y, hasY := column.Values.At(int(second))
		switch {
		case hasX && !hasY:
			return -1
		case hasY && !hasX:
			return 1
		case b.Sort == Highest:
			return cmp.Compare(y, x)
		}
		return cmp.Compare(x, y)
	})
	return rows
}
