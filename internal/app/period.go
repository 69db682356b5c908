package app

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/text/celltype"
	"github.com/assay-eval/assay/notice"
)

// Period keeps the recorded traces that started in it. Each end is a date, a time, an
// age such as 7d, or empty. Both dates are included.
type Period struct{ Since, Until string }

func (p Period) parse() (results.Period, error) {
	since, until, now := p.Since, p.Until, time.Now()
	first, _, sinceErr := parseMoment(since, now)
	last, wholeDay, untilErr := parseMoment(until, now)
	if wholeDay {
		last = last.AddDate(0, 0, 1)
	}
	if err := errors.Join(sinceErr, untilErr); err != nil {
		return results.Period{}, err
	}
	if !last.IsZero() && !first.Before(last) {
		return results.Period{}, notice.Errorf(notice.InvalidRequest, "no time is after %s and before %s", since, until).
			Advise("swap %s and %s", notice.Since, notice.Until)
	}
	return results.Period{Since: first, Until: last}, nil
}

// parseMoment reads a date or a time, in UTC unless it has a zone, or an age. Empty text is the zero time.
func parseMoment(text string, now time.Time) (_ time.Time, wholeDay bool, _ error) {
	if text == "" {
		return time.Time{}, false, nil
	}
	if moment, err := celltype.Time(text); err == nil {
		var order celltype.DateOrder
		order.Note(text, moment)
		monthFirst, err := order.MonthFirst()
		switch {
		case err != nil:
			return time.Time{}, false, notice.Errorf(notice.InvalidRequest, "%w", err)
		case monthFirst:
			return moment.MonthFirst, moment.WholeDay, nil
		}
		return moment.DayFirst, moment.WholeDay, nil
	}
	for unit, length := range map[string]int{"d": 1, "w": 7} {
		digits, hasUnit := strings.CutSuffix(text, unit)
		if count, err := strconv.Atoi(digits); err == nil && hasUnit && count >= 0 {
			return now.AddDate(0, 0, -count*length), false, nil
		}
	}
	if age, err := time.ParseDuration(text); err == nil && age >= 0 {
		return now.Add(-age), false, nil
	}
	return time.Time{}, false, notice.Errorf(notice.InvalidRequest, "%q is not a time: write 2026-01-31, 2026-01-31T09:00:00Z, or an age such as 12h, 7d or 4w", text)
}
