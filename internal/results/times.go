package results

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/text/celltype"
	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/notice"
)

// Started is the column that says when a recorded trace began.
const Started = "started"

// Times holds when each row of a run started, in Unix milliseconds. A row that does not say is left out.
type Times map[store.RowKey]int64

// Of returns when a row started, in UTC.
func (t Times) Of(row Row) (started time.Time, known bool) {
	ms, known := t[row.Key()]
	return time.UnixMilli(ms).UTC(), known
}

// Period is a span of time. It holds Since and not Until, and is open where they are zero.
type Period struct{ Since, Until time.Time }

// IsZero reports whether the period is open at both ends.
func (p Period) IsZero() bool { return p.Since.IsZero() && p.Until.IsZero() }

// Holds reports whether a time is in the period.
func (p Period) Holds(t time.Time) bool {
	return (p.Since.IsZero() || !t.Before(p.Since)) && (p.Until.IsZero() || t.Before(p.Until))
}

// During returns the table of the rows that are known to have started in a period. If
// that is open at both ends, it is t itself.
func (t *Table) During(times Times, period Period) *Table {
	if period.IsZero() {
		return t
	}
	return t.Where(func(row Row) bool {
		started, known := times.Of(row)
		return known && period.Holds(started)
	})
}

// During is [Table.During] with the times of the table's run, which it reads only if it needs them.
func (s *Store) During(ctx context.Context, t *Table, period Period) (*Table, error) {
	if period.IsZero() {
		return t, nil
	}
	times, err := s.Times(ctx, t.Run)
	if err != nil {
		return nil, err
	}
	return t.During(times, period), nil
}

// Times reads the column [Started]. If no row has it, the error wraps a [NoColumnError].
func (s *Store) Times(ctx context.Context, run store.Run) (Times, error) {
	return remember(ctx, s, s.ofRows, "times", []store.Run{run}, func(ctx context.Context) (Times, error) { return s.readTimes(ctx, run) })
}

func (s *Store) readTimes(ctx context.Context, run store.Run) (Times, error) {
	dayFirst, monthFirst := Times{}, Times{}
	var order celltype.DateOrder
	unreadable := func(where string, err error) error {
		return notice.Errorf(notice.InvalidFile, "the column %s of %q%s: %w", Started, run.Manifest.Arm, where, err).
			Advise("correct the file, and read it again with %s", notice.Eval.With(notice.Arm, run.Manifest.Arm))
	}
	err := s.eachCell(ctx, run, Started, func(row rowColumns, value evidence.Value) error {
		moment, err := celltype.Time(value.String())
		switch {
		case err != nil && row.name != "":
			return unreadable(fmt.Sprintf(", in the row %q", row.name), err)
		case err != nil:
			return unreadable("", err)
		case moment.DayFirst.IsZero() && moment.MonthFirst.IsZero():
			return nil // the year 1 is how Go programs write no time
		}
		order.Note(value.String(), moment)
		dayFirst[row.key] = moment.DayFirst.UnixMilli()
		if !moment.MonthFirst.Equal(moment.DayFirst) {
			monthFirst[row.key] = moment.MonthFirst.UnixMilli()
		}
		return nil
	})
	if missing, isMissing := errors.AsType[*NoColumnError](err); isMissing {
		const most = 12
		return nil, notice.Errorf(notice.NotFound, "%w, which says when a recorded trace began (its other columns: %s)", err, cmp.Or(prose.Some(missing.Known, most), "none")).
			Advise("name the column of times beside the file's path, as in fields: {%s: COLUMN}, and run %s", Started, notice.Eval.With(notice.Arm, run.Manifest.Arm))
	}
	if err != nil {
		return nil, err
	}
	isMonthFirst, err := order.MonthFirst()
	if err != nil {
		return nil, unreadable("", err)
	}
	if isMonthFirst {
		maps.Copy(dayFirst, monthFirst)
	}
	return dayFirst, nil
}

// HasTimes reports whether a run's first row has the column [Started].
func HasTimes(ctx context.Context, st *store.Store, run store.Run) (has bool, _ error) {
	for row, err := range columnsOf(st.FirstRunColumns(ctx, run.Row)) {
		if err != nil {
			return false, err
		}
		_, has = cell(row.cells, Started)
	}
	return has, nil
}
