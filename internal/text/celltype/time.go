package celltype

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Moment is what a cell says of a time. A date such as 01/02/2027 has two readings, and
// one such as 13/02/2027 has only the first: the other is then zero.
type Moment struct {
	DayFirst, MonthFirst time.Time
	// yearFirst is a third reading of a date such as 26/03/25. It is never taken, but can put the others in doubt.
	yearFirst time.Time
	// WholeDay is true if the cell gives no time of day.
	WholeDay bool
}

var (
	plainDays = []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "20060102", "2.1.2006", "2.1.06", "2 Jan 2006", "2 January 2006", "2-Jan-2006", "2-Jan-06",
		"Jan 2 2006", "January 2 2006", "Mon 2 Jan 2006", "Mon Jan 2 2006", "Monday 2 January 2006", "Monday January 2 2006",
	}
	dayFirstDays   = []string{"2/1/2006", "2/1/06", "2-1-2006"}
	monthFirstDays = []string{"1/2/2006", "1/2/06", "1-2-2006"}
	yearFirstDays  = []string{"06/1/2", "06.1.2"}
	compactTimes   = []string{"2006010215", "200601021504", "20060102150405", "20060102T150405", "20060102T150405Z0700", "20060102_150405"}

	// dayAndClock has the day, the clock, AM or PM, and the offset's signed hours and its minutes.
	dayAndClock = regexp.MustCompile(`(?i)^(.+?)(?:T| | at )(\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?) ?([AP]M)? ?(?:Z|UTC|GMT)?(?:([+-]\d\d?)(?::?(\d\d))?(?: \w+| \(.+\))?)?$`)
)

// Time reads a date or a time as programs and spreadsheets write them, or Unix time in
// seconds or a thousandth, millionth or billionth of one. Without a zone it is in UTC.
func Time(text string) (Moment, error) {
	if t, err := time.Parse(time.RFC3339, text); err == nil {
		return Moment{DayFirst: t, MonthFirst: t}, nil
	}
	if t, ok := unixTime(text); ok {
		return Moment{DayFirst: t, MonthFirst: t}, nil
	}
	for _, layout := range compactTimes {
		if t, err := time.Parse(layout, strings.TrimSpace(text)); err == nil && t.Year()/100 == 20 {
			return Moment{DayFirst: t, MonthFirst: t}, nil
		}
	}
	day, sinceMidnight, clockIsRight := strings.Join(strings.Fields(strings.ReplaceAll(text, ", ", " ")), " "), time.Duration(0), true
	parts := dayAndClock.FindStringSubmatch(day)
	if parts != nil {
		day = parts[1]
		sinceMidnight, clockIsRight = clockInUTC(parts[2], parts[3], parts[4], parts[5])
	}
	on := func(layouts []string) time.Time {
		for _, layout := range layouts {
			if t, err := time.Parse(layout, day); err == nil && clockIsRight && hasLikelyYear(layout, t) {
				return t.Add(sinceMidnight)
			}
		}
		return time.Time{}
	}
	m := Moment{DayFirst: on(dayFirstDays), MonthFirst: on(monthFirstDays), yearFirst: on(yearFirstDays), WholeDay: parts == nil}
	if m.DayFirst.IsZero() && m.MonthFirst.IsZero() {
		m.DayFirst = on(plainDays)
		m.MonthFirst = m.DayFirst
	}
	if m.DayFirst.IsZero() && m.MonthFirst.IsZero() {
		return Moment{}, fmt.Errorf("%.60q is not a time: write one such as 2026-01-31 or 2026-01-31T09:00:00Z", text)
	}
	return m, nil
}

// hasLikelyYear refuses a year of two digits that is more likely a day, as 11 is in 26/03/11.
func hasLikelyYear(layout string, t time.Time) bool {
	isShortAndNumeric := !strings.Contains(layout, "2006") && !strings.Contains(layout, "Jan")
	return !isShortAndNumeric || t.Year() >= 2020 && t.Year() <= time.Now().Year()+1
}

// unixTime tells the unit by the size. It takes only times from 2001 to a year from now, since
// a date written without separators, such as 202601312130, would pass for others.
func unixTime(text string) (time.Time, bool) {
	number, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	latest := float64(time.Now().AddDate(1, 0, 0).Unix())
	for perSecond := 1.0; err == nil && perSecond <= 1e9; perSecond *= 1e3 {
		if seconds := number / perSecond; seconds >= 1e9 && seconds < latest {
			return time.UnixMilli(int64(math.Round(seconds * 1e3))).UTC(), true
		}
	}
	return time.Time{}, false
}

// clockInUTC returns how long after its date's midnight in UTC a time of day is.
func clockInUTC(clock, half, offsetHours, offsetMinutes string) (time.Duration, bool) {
	if strings.Count(clock, ":") == 1 {
		clock += ":00"
	}
	layout := time.TimeOnly
	if half != "" {
		layout, clock = "3:04:05PM", clock+strings.ToUpper(half)
	}
	if len(offsetHours) == len("+9") {
		offsetHours = offsetHours[:1] + "0" + offsetHours[1:]
	}
	if offsetHours != "" {
		layout, clock = layout+"-0700", clock+offsetHours+(offsetMinutes + "00")[:2]
	}
	t, err := time.Parse(layout, clock)
	return t.Sub(time.Date(0, time.January, 1, 0, 0, 0, 0, time.UTC)), err == nil
}

// DateOrder learns from the cells of a column whether their day or their month comes first.
// The zero value has seen none.
type DateOrder struct {
	// Each is the first cell of its kind.
	onlyDayFirst, onlyMonthFirst, either string
	// notYearFirst is true once a cell cannot have the year first. Until then, first is
	// the first cell, and the spans are those of the column by each reading.
	notYearFirst            bool
	first                   string
	byDayFirst, byYearFirst span
}

// span is the earliest and the latest of some times.
type span struct{ from, to time.Time }

func (s *span) add(t time.Time) {
	if s.from.IsZero() || t.Before(s.from) {
		s.from = t
	}
	if t.After(s.to) {
		s.to = t
	}
}

func (s *span) length() time.Duration { return s.to.Sub(s.from) }

// Note takes one cell's text and what [Time] made of it.
func (o *DateOrder) Note(text string, m Moment) {
	o.notYearFirst = o.notYearFirst || m.yearFirst.IsZero()
	if !o.notYearFirst {
		o.first = cmp.Or(o.first, text)
		o.byDayFirst.add(m.DayFirst)
		o.byYearFirst.add(m.yearFirst)
	}
	switch {
	case m.MonthFirst.IsZero() && o.onlyDayFirst == "":
		o.onlyDayFirst = text
	case m.DayFirst.IsZero() && o.onlyMonthFirst == "":
		o.onlyMonthFirst = text
	case !m.DayFirst.IsZero() && !m.MonthFirst.IsZero() && !m.DayFirst.Equal(m.MonthFirst) && o.either == "":
		o.either = text
	}
}

// MonthFirst says which reading to take, or why the cells do not settle it.
func (o *DateOrder) MonthFirst() (bool, error) {
	const fix = "write the year first, as in 2026-01-31"
	switch {
	case !o.notYearFirst && o.byYearFirst.length() < o.byDayFirst.length():
		// 26/03/24 and 26/03/25 are more likely a day apart than a year.
		return false, fmt.Errorf("%.60q seems to have the year first: write all four of its digits, as in 2026-01-31", o.first)
	case o.onlyDayFirst != "" && o.onlyMonthFirst != "":
		return false, fmt.Errorf("%.60q has the day first and %.60q the month: %s", o.onlyDayFirst, o.onlyMonthFirst, fix)
	case o.onlyDayFirst == "" && o.onlyMonthFirst == "" && o.either != "":
		return false, fmt.Errorf("%.60q could have the day or the month first: %s", o.either, fix)
	}
	return o.onlyMonthFirst != "", nil
}
