package view

import (
	"fmt"
	"strings"
	"time"

	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/summary"
)

// PeriodInWords says when the traces of a report started.
func PeriodInWords(period *summary.Period) string {
	var words []string
	const withClock = "2006-01-02 15:04 UTC"
	switch since := period.Since; {
	case since.IsZero():
	case isMidnight(since):
		words = append(words, "on or after "+since.Format(time.DateOnly))
	default:
		words = append(words, "from "+since.Format(withClock))
	}
	switch until := period.Until; {
	case until.IsZero():
	case isMidnight(until):
		words = append(words, "on or before "+until.AddDate(0, 0, -1).Format(time.DateOnly))
	default:
		words = append(words, "before "+until.Format(withClock))
	}
	text := "started " + strings.Join(words, " and ")
	if period.Undated > 0 {
		text += fmt.Sprintf(" (leaving out %s with no time)", Plural(period.Undated, "row"))
	}
	return text
}

// During narrows an action to a period, which may be nil.
func During(action notice.Action, period *summary.Period) notice.Action {
	if period == nil {
		return action
	}
	// A date as the last is a day that is included, so it is the day before that midnight.
	spell := func(t time.Time, days int) string {
		switch {
		case t.IsZero():
			return ""
		case isMidnight(t):
			return t.AddDate(0, 0, days).Format(time.DateOnly)
		}
		return t.Format(time.RFC3339)
	}
	return action.With(notice.Since, spell(period.Since, 0)).With(notice.Until, spell(period.Until, -1))
}

func isMidnight(t time.Time) bool { return t.Equal(t.Truncate(24 * time.Hour)) }
