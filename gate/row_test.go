package gate_test

import (
	"reflect"
	"testing"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/gate"
)

func TestRowsEncodeInCanonicalForm(t *testing.T) {
	const awkward = "<a&b> \"\\/ \x00\x1f\x7f\t\n \u2028\u2029 é 😀"
	row := gate.Row{
		Case: digest(1), Cells: cells("P F@2=P 1850 X"), Cluster: awkward, Deleted: true, Failed: true, Item: 1, Tags: []string{awkward}, Trace: digest(2),
	}
	for field, value := range reflect.ValueOf(row).Fields() {
		if value.IsZero() {
			t.Errorf("give %s a value, so that its place is tested", field.Name)
		}
	}
	if rows := []gate.Row{row, {Case: digest(3)}}; evidence.HashOrdered("rows", rows) != evidence.Hash("rows", rows) {
		t.Errorf("rows are not written as %s", evidence.Canonical(rows))
	}
}
