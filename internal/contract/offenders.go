package contract

import (
	"cmp"
	"context"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/gate"
	"github.com/assay-eval/assay/internal/report/cases"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/summary"
)

// For each failure, the text is read of a few cases in each of the worst slices.
const (
	shownOffenders = 5
	shownSlices    = 20
)

// RowSet holds some rows of one run, as the [cases.RowKey] of each, in order.
type RowSet []int64

// Has reports whether a row of that run is in the set.
func (s RowSet) Has(row results.Row) bool {
	_, found := slices.BinarySearch(s, cases.RowKey(row))
	return found
}

// listOffenders counts what weighs against a requirement in each slice that fails, and
// names the worst few, without their text. It returns all their rows.
func (c *candidate) listOffenders(result *summary.Requirement, r gate.Requirement, failed []gate.FailedSlice) (all RowSet, _ error) {
	column, cell, err := c.column(metricOf(r).Column, r.Kind())
	if err != nil {
		return nil, err
	}
	for n, part := range failed {
		rows := c.rowsOf(part, r, cell)
		for _, row := range rows {
			all = append(all, cases.RowKey(c.Rows[row]))
		}
		slice := summary.FailedSlice{Outcome: part.Outcome, Observation: part.Observation, Against: len(rows)}
		if n < shownSlices {
			for _, at := range worstFew(r, part.Offenders) {
				slice.Cases = append(slice.Cases, summary.Offender{Value: column.Describe(part.Offenders[at].Cell), Row: cases.RowKey(c.Rows[rows[at]])})
			}
		}
		if tag := part.Observation.Slice; tag != r.WorstSlice+"=" {
			slice.Listing = c.listing(r, part.Result, len(rows), tag)
		}
		if result.Cases == nil {
			result.Cases = slices.Clone(slice.Cases)
		}
		if r.WorstSlice != "" {
			result.Slices = append(result.Slices, slice)
		}
	}
	slices.Sort(all)
	all = slices.Compact(all) // a case may be in several slices
	result.Against, result.Listing = len(all), c.listing(r, result.Result, len(all), "")
	return all, nil
}

// rowsOf returns the row of each of a slice's offenders, which are in order of case.
func (c *candidate) rowsOf(part gate.FailedSlice, r gate.Requirement, cell cellOf) []int32 {
	rows, taken := make([]int32, len(part.Offenders)), map[int]bool{}
	for i, u := range part.Offenders {
		first, _ := slices.BinarySearchFunc(c.Rows, u.Case, func(row results.Row, key int64) int { return cmp.Compare(row.Case, key) })
		rows[i] = int32(first)
		for row := first; row < len(c.Rows) && c.Rows[row].Case == u.Case; row++ {
			if own, _ := cell(row); !taken[row] && own == u.Cell && slices.Contains(r.SlicesOf(c.Rows[row].Tags), part.Observation.Slice) {
				rows[i], taken[row] = int32(row), true
				break
			}
		}
	}
	return rows
}

// worstFew returns the places of the units that are shown.
func worstFew(r gate.Requirement, units []gate.Unit) []int {
	sign := 1
	if !r.AtLeast.IsZero() {
		sign = -1
	}
	places := make([]int, len(units))
	for i := range places {
		places[i] = i
	}
	slices.SortStableFunc(places, func(i, j int) int {
		a, b := &units[i], &units[j]
		return cmp.Or(cmp.Compare(a.State, b.State), compareUnjudged(a.Cell, b.Cell), sign*cmp.Compare(b.Amount, a.Amount))
	})
	return places[:min(len(places), shownOffenders)]
}

// compareUnjudged puts a failure that was seen before a failure of the application.
func compareUnjudged(a, b gate.Cell) int {
	switch {
	case a.Unjudged == b.Unjudged:
		return 0
	case a.Unjudged:
		return 1
	}
	return -1
}

// listing returns [summary.Requirement.Listing], within a tag unless that is empty.
func (c *candidate) listing(r gate.Requirement, result gate.Result, against int, tag string) *notice.Action {
	name, action := metricOf(r).Column, notice.Show.On(c.Run.Name)
	metric := c.Metric(name)
	switch {
	case against > 0:
		action = action.With(notice.Gated, c.bound.Contract.ID).With(notice.Requirement, r.ID)
	case metric != nil && result.Reason != gate.BelowFloor:
		action = action.With(notice.Tag, r.Population, r.Slice)
	default:
		return nil
	}
	switch {
	case c.Criterion(name) != nil:
		action = action.With(notice.Criterion, name)
	case metric != nil && (!r.AtLeast.IsZero() || r.NoWorseThan != nil && !metric.LowerIsBetter):
		action = action.With(notice.Metric, name).With(notice.Sort, string(cases.Lowest))
	case metric != nil:
		action = action.With(notice.Metric, name).With(notice.Sort, string(cases.Highest))
	}
	return new(action.With(notice.Tag, tag))
}

// shown returns every offender that a result names. One may come several times.
func shown(result *summary.Requirement) (offenders []*summary.Offender) {
	for i := range result.Cases {
		offenders = append(offenders, &result.Cases[i])
	}
	for _, slice := range result.Slices {
		for i := range slice.Cases {
			offenders = append(offenders, &slice.Cases[i])
		}
	}
	return offenders
}

// readOffenders gives a result's offenders their text, in one read of the run. It counts
// whose fault each would be if it is an UNKNOWN.
func readOffenders(ctx context.Context, st *store.Store, t *results.Table, result *summary.Requirement, purpose string) (causes map[summary.Fault]int, _ error) {
	byKey, byTrace := map[int64][]*summary.Offender{}, map[int64][]*summary.Offender{}
	for _, o := range shown(result) {
		if o.Row != 0 {
			byKey[o.Row] = append(byKey[o.Row], o)
		} else { // the decision is an earlier release's
			byTrace[o.Trace.Key()] = append(byTrace[o.Trace.Key()], o)
		}
	}
	var rows []int32
	var waiting [][]*summary.Offender
	for i, row := range t.Rows {
		if offenders := slices.Concat(byKey[cases.RowKey(row)], byTrace[row.Trace]); len(offenders) > 0 {
			rows, waiting = append(rows, int32(i)), append(waiting, offenders)
			delete(byTrace, row.Trace)
		}
	}
	metric, _ := gate.ParseMetric(result.Metric) // it was measured
	causes = map[summary.Fault]int{}
	for text, err := range cases.Read(ctx, t, st, rows, purpose) {
		if err != nil {
			return nil, err
		}
		offenders := waiting[0]
		waiting = waiting[1:]
		if text.Forgotten {
			continue
		}
		reason := reasonOf(&text, metric.Column, offenders[0].Value == evidence.Unknown.String())
		for _, o := range offenders {
			o.Case, o.Trace, o.Name, o.Input, o.Reason = text.CaseID, text.TraceID, text.Name, text.Item.Case.Input.String(), reason
		}
		causes[gapOf(text.Trace, reason)]++
	}
	return causes, nil
}

// reasonOf gives the judge's reason on a criterion. For "all" it is that of the first
// FAIL or UNKNOWN, unless a violation came before a failure of the application.
func reasonOf(c *cases.Case, criterion string, unknown bool) (reason string) {
	outcome := evidence.Fail
	if unknown {
		outcome = evidence.Unknown
	}
	for _, v := range c.Verdicts {
		stands := criterion == evidence.All && v.Outcome == outcome && (v.Violation || reason == "")
		if v.Criterion == criterion || stands {
			reason = v.Reason
		}
	}
	return reason
}
