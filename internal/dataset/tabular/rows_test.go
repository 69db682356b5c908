package tabular_test

import (
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/dataset/tabular"
)

func countRecords(content string, options tabular.Options) (n int, _ error) {
	for _, err := range tabular.Read(strings.NewReader(content), options) {
		if err != nil {
			return n, err
		}
		n++
	}
	return n, nil
}

func TestTotalsAtTheFootAreNoCases(t *testing.T) {
	const sheet = "input,output,passed,seconds\nHi,Hello,1,2\nBye,See you,0,4\n"
	for foot, want := range map[string]int{
		"Total,,1,6":                   2,
		"TOTAL:,,1,6\nAverage,,50%,3":  2,
		",,0.5,3":                      2,
		"Sum,,=SUM(C2:C3),=SUM(D2:D3)": 2,
		"Total,It comes to 12,1,6":     3,
		"Average,12,1,5":               3,
		"Total,,1,6\nWhy,Because,1,1":  4,
	} {
		if got, err := countRecords(sheet+foot, tabular.Options{Format: "csv"}); got != want || err != nil {
			t.Errorf("%q: read %d rows (%v), want %d", foot, got, err, want)
		}
	}
}

const nestedRows = `{"note": "a ] {", "tags": [1, 2], "run": {"n": 2, "rows": [{"a": [{"b": 1}]}, {"a": 2}]}, "last": [{"c": 1}]}`

func TestRowsUnderAKey(t *testing.T) {
	if got, err := countRecords(nestedRows, tabular.Options{Format: "json", RowsUnder: "run.rows"}); got != 2 || err != nil {
		t.Errorf("read %d rows (%v), want 2", got, err)
	}
	_, err := countRecords(nestedRows, tabular.Options{Format: "json", RowsUnder: "rows"})
	if err == nil || !strings.Contains(err.Error(), "use one of run.rows, last") {
		t.Errorf("a wrong key gave %v", err)
	}
	cut, _, _ := strings.Cut(nestedRows, `, {"a": 2}`)
	if _, err := countRecords(cut, tabular.Options{Format: "json", RowsUnder: "run.rows"}); err == nil {
		t.Error("a file that was cut short was read")
	}
}

func FuzzLists(f *testing.F) {
	f.Add(nestedRows)
	f.Fuzz(func(t *testing.T, content string) {
		for _, list := range tabular.Lists(strings.NewReader(content), "") {
			if list.Rows < 1 || list.Rows > strings.Count(content, "{") {
				t.Errorf("%q has %d rows under %q", content, list.Rows, list.Key)
			}
			_, _ = countRecords(content, tabular.Options{Format: "json", RowsUnder: list.Key}) // it must only end
		}
	})
}
