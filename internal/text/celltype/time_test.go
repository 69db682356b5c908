package celltype

import (
	"strings"
	"testing"
	"time"
)

func readColumn(cells ...string) (times []string, _ error) {
	var order DateOrder
	var moments []Moment
	for _, cell := range cells {
		m, err := Time(cell)
		if err != nil {
			return nil, err
		}
		order.Note(cell, m)
		moments = append(moments, m)
	}
	monthFirst, err := order.MonthFirst()
	for _, m := range moments {
		times = append(times, map[bool]time.Time{false: m.DayFirst, true: m.MonthFirst}[monthFirst].UTC().Format(time.DateTime))
	}
	return times, err
}

func TestTimeReadsEverySpelling(t *testing.T) {
	for want, cells := range map[string][]string{
		"2026-01-31 00:00:00": {"2026-01-31", " 2026/1/31 ", "31.01.2026", "31/01/2026", "1/31/26", "31 Jan 2026", "January 31, 2026", "31-JAN-26", "20260131"},
		"2026-01-31 21:30:00": {
			"2026-01-31T21:30:00Z", "2026-01-31T21:30:00.000Z", "2026-01-31 21:30", "2026-01-31t21:30:00", "2026-01-31 21:30:00,123",
			"2026-02-01T03:00:00+05:30", "2026-01-31 16:30:00-05", "2026-01-31 22:30:00 +0100 CET", "2026-01-31 21:30:00 UTC",
			"1/31/2026, 9:30:00\u202fPM", "31.1.2026 21:30", "Sat, 31 Jan 2026 21:30:00 GMT", "Jan 31, 2026 at 9:30 pm",
			"Sun Feb 01 2026 06:30:00 GMT+0900 (Japan Standard Time)", "2026-02-01 06:30:00 UTC+9", "2026-02-01 03:00 GMT+5:30",
			"202601312130", "20260131213000", "20260131T213000Z", "20260131T223000+0100", "20260131_213000",
			"1769895000", "1769895000.25", "1769895000000", "1.769895e+15", "1769895000000000000",
		},
	} {
		for _, cell := range cells {
			if got, err := readColumn(cell); err != nil || got[0] != want {
				t.Errorf("%q is read as %v (%v), want %s", cell, got, err, want)
			}
		}
	}
}

func TestAColumnSettlesItsOrderOrIsRefused(t *testing.T) {
	for cells, want := range map[string]string{
		"01/02/2026;13/02/2026": "2026-02-01", "01/02/2026;01/13/2026": "2026-01-02", "03/03/2026": "2026-03-03",
		"01/02/2026;2026-02-13": "could have the day or the month first", "13/02/2026;02/14/2026": "has the day first and",
		"2026013121": "2026-01-31 21:00", "260131213000": "not a time", "2601312130": "not a time", "202613312130": "not a time",
		"26/03/24;26/03/25": "seems to have the year first", "25.12.26;26.01.21": "seems to have the year first",
		"24/03/26;25/03/26": "2026-03-24", "26/12/25;26/01/26": "2025-12-26", "26/03/25;13/03/26": "2025-03-26",
		"26/03/11": "not a time", "26.03.09": "not a time", "46053": "not a time", "2026-01-31 25:00": "not a time", "2026-02-30": "not a time", "2026-01-31 09:00 EST": "not a time",
	} {
		got, err := readColumn(strings.Split(cells, ";")...)
		if err != nil {
			got = []string{err.Error()}
		}
		if !strings.Contains(got[0], want) {
			t.Errorf("%s gives %q, want %q", cells, got[0], want)
		}
	}
}

func FuzzTime(f *testing.F) {
	for _, seed := range []string{"1/31/2026, 9:30:00 PM", "2026-01-31 16:30:00-05", "1769895000"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		m, err := Time(text)
		if err == nil && !m.DayFirst.IsZero() && !m.MonthFirst.IsZero() && m.DayFirst.Sub(m.MonthFirst)%(24*time.Hour) != 0 {
			t.Errorf("the readings of %q differ in more than the day: %+v", text, m)
		}
	})
}
