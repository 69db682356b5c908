package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/internal/dataset/tabular"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/internal/text/yamlfile"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/summary"
)

// firstDays give, for each unit of time, the first day of the period that a time is in.
var firstDays = map[string]func(time.Time) time.Time{
	"day":   func(t time.Time) time.Time { return t },
	"week":  func(t time.Time) time.Time { return t.AddDate(0, 0, -(int(t.Weekday())+6)%7) },
	"month": func(t time.Time) time.Time { return t.AddDate(0, 0, 1-t.Day()) },
}

// mostValues bounds the parts of a breakdown by a column.
const mostValues = 1000

// A divider cuts a run's table to a period, and into parts.
type divider struct {
	store  *results.Store
	table  *results.Table
	period results.Period
	by     string
	// times is nil unless the period or the parts need them.
	times results.Times
	// firstDay is nil unless the parts are periods.
	firstDay func(time.Time) time.Time
}

// dividedReport is the report on the rows of t that are in the period, with their breakdown.
func dividedReport(ctx context.Context, t *results.Table, st *results.Store, options Options, calibrations *sampling.Calibrations) (summary.RunReport, error) {
	d, err := newDivider(ctx, st, t, options)
	if err != nil {
		return summary.RunReport{}, err
	}
	t = t.During(d.times, d.period)
	r, err := wholeReport(ctx, t, st.Store, options, calibrations)
	if err != nil {
		return r, err
	}
	r.Period = d.summary()
	r.Breakdown, err = d.breakdown(ctx, t, calibrations)
	return r, err
}

func newDivider(ctx context.Context, st *results.Store, t *results.Table, options Options) (*divider, error) {
	d := &divider{store: st, table: t, period: options.Period, by: strings.TrimSpace(options.By)}
	if unit := strings.ToLower(d.by); firstDays[unit] != nil {
		d.by, d.firstDay = unit, firstDays[unit]
	}
	if d.firstDay == nil && d.period.IsZero() {
		return d, nil
	}
	var err error
	d.times, err = st.Times(ctx, t.Run)
	missing, isMissing := errors.AsType[*results.NoColumnError](err)
	if isMissing && d.period.IsZero() && tabular.Index(missing.Known, d.by) >= 0 {
		d.firstDay = nil // the file has a column of that name
		return d, nil
	}
	return d, err
}

// summary describes the period, or returns nil if none was asked for.
func (d *divider) summary() *summary.Period {
	if d.period.IsZero() {
		return nil
	}
	period := &summary.Period{Since: d.period.Since.UTC(), Until: d.period.Until.UTC()}
	for _, row := range d.table.Rows {
		if _, known := d.times.Of(row); !known {
			period.Undated++
		}
	}
	return period
}

// namer returns what gives the names of the parts that a row is in.
func (d *divider) namer(ctx context.Context) (func(results.Row) []string, error) {
	switch by := strings.ToLower(d.by); {
	case d.firstDay != nil:
		return func(row results.Row) []string {
			if started, known := d.times.Of(row); known {
				return []string{d.firstDay(started).Format(time.DateOnly)}
			}
			return nil
		}, nil
	case by == "tag" || by == "tags":
		return func(row results.Row) []string { return row.Tags }, nil
	case by == "split":
		return func(row results.Row) []string { return []string{string(row.Split)} }, nil
	}
	values, err := d.store.ColumnValues(ctx, d.table.Run, d.by)
	if missing, isMissing := errors.AsType[*results.NoColumnError](err); isMissing {
		choices := append([]string{"day", "week", "month", "tag", "split"}, missing.Known...)
		return nil, notice.Errorf(notice.NotFound, "%w", err).Advise("give %s another%s", notice.By, yamlfile.Choices(d.by, choices))
	}
	return func(row results.Row) []string { return values[row.Key()] }, err
}

// breakdown estimates each part of t, which holds the rows in the period. It is nil if none was asked for.
func (d *divider) breakdown(ctx context.Context, t *results.Table, calibrations *sampling.Calibrations) (*summary.Breakdown, error) {
	if d.by == "" {
		return nil, nil
	}
	namesOf, err := d.namer(ctx)
	if err != nil {
		return nil, err
	}
	rows := map[string][]int32{}
	for i, row := range t.Rows {
		names := namesOf(row)
		if len(names) == 0 {
			names = []string{""}
		}
		for _, name := range names {
			rows[name] = append(rows[name], int32(i))
		}
	}
	if d.firstDay == nil && len(rows) > mostValues {
		return nil, notice.Errorf(notice.InvalidRequest, "%q has %s values in the column %q, and a report has room for %s",
			t.Run.Manifest.Arm, prose.Count(len(rows)), d.by, prose.Count(mostValues)).Advise("give %s a column with fewer", notice.By)
	}
	breakdown := &summary.Breakdown{By: d.by, OfTime: d.firstDay != nil}
	borrowings := borrowingsFor(ctx, t, calibrations)
	for _, name := range slices.SortedFunc(maps.Keys(rows), compareNames) {
		part, err := partOf(t.Subset(rows[name]), name, borrowings)
		if err != nil {
			return nil, fmt.Errorf("%s %q: %w", d.by, name, err)
		}
		breakdown.Parts = append(breakdown.Parts, part)
	}
	if breakdown.OfTime {
		err = d.addChanges(breakdown, borrowings)
	}
	return breakdown, err
}

// compareNames puts numbers first and by their size, then other names, and no name last.
func compareNames(a, b string) int {
	order := func(name string) (kind int, size float64) {
		if number, err := strconv.ParseFloat(name, 64); err == nil {
			return 0, number
		}
		if name == "" {
			return 2, 0
		}
		return 1, 0
	}
	kindA, sizeA := order(a)
	kindB, sizeB := order(b)
	return cmp.Or(kindA-kindB, cmp.Compare(sizeA, sizeB), cmp.Compare(a, b))
}

// A borrowing finds the calibration for a part of a table that has too few labels of its own.
type borrowing = func() (*estimate.OtherRun, error)

// borrowingsFor has one for each of the table's criteria.
func borrowingsFor(ctx context.Context, t *results.Table, calibrations *sampling.Calibrations) []borrowing {
	borrowings := make([]borrowing, len(t.Criteria))
	for i, c := range t.Criteria {
		borrowings[i] = sampling.BorrowingFor(ctx, t, c, calibrations)
	}
	return borrowings
}

func partOf(t *results.Table, name string, borrowings []borrowing) (summary.Part, error) {
	var counts summary.RunReport
	countExecutions(t, &counts)
	part := summary.Part{Name: name, Cases: t.CaseCount(), Traces: counts.Traces, Metrics: metricReports(t)}
	for i, c := range t.Criteria {
		rate, err := t.VerdictsOf(c).Rate(borrowings[i])
		if err != nil {
			return part, err
		}
		part.Criteria = append(part.Criteria, summary.PartRate{Criterion: c.Name(), Rate: rate, Verdicts: verdictCounts(t, c)})
	}
	return part, nil
}
