package dataset_test

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset"
	"github.com/assay-eval/assay/internal/dataset/ingest"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/store"
)

func scratch(t *testing.T) *store.Store {
	s, remove, err := store.OpenScratch(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(remove)
	return s
}

func rowsIn(t *testing.T, s *store.Store, tables ...string) (total int) {
	t.Helper()
	for _, table := range tables {
		var n int
		if err := s.Get(t.Context(), "SELECT COUNT(*) FROM "+table).Scan(&n); err != nil {
			t.Fatal(err)
		}
		total += n
	}
	return total
}

func TestASecondImportAddsNoRow(t *testing.T) {
	s, dir := scratch(t), t.TempDir()
	source := ingest.Source{Path: "rows.jsonl"}
	spec := ingest.DatasetSpec{Source: source}
	recorded := ingest.RecordedSpec{Source: source, Labels: map[string]ingest.Column{"correct": {Name: "human"}}}
	load := func(rows string) evidence.ID {
		testenv.WriteFiles(t, dir, map[string]string{source.Path: rows})
		var d dataset.Dataset
		if _, err := dataset.NewLoader(s, dir).Record(t.Context(), recorded, spec, &d, []evidence.Criterion{{Name: "correct"}}); err != nil {
			t.Fatal(err)
		}
		return d.Digest
	}
	evidenceTables := []string{"cases", "items", "datasets", "dataset_items", "traces", "executions", "labels", "results"}

	// More rows than fit one batch.
	head := testenv.Lines(4500, `{"input": "a%d", "output": "x", "human": true}`)
	tail := testenv.Lines(10, `{"input": "b%d", "output": "y", "human": false}`)
	digest := load(head + tail)
	stored, lists := rowsIn(t, s, evidenceTables...), rowsIn(t, s, "imports", "import_rows")
	if got := rowsIn(t, s, "executions"); got != 4510 {
		t.Fatalf("%d executions, want 4510", got)
	}
	if load(head+tail) != digest || rowsIn(t, s, evidenceTables...) != stored || rowsIn(t, s, "imports", "import_rows") != lists {
		t.Error("the same file added rows")
	}
	if load(tail+head) != digest || rowsIn(t, s, evidenceTables...) != stored {
		t.Error("the same rows in another order added evidence")
	}
}

func TestABadRowLeavesNoDataset(t *testing.T) {
	s := scratch(t)
	dir := testenv.WriteFiles(t, t.TempDir(), map[string]string{"rows.jsonl": testenv.Lines(4500, `{"input": "a%d"}`) + `{"input": `})
	_, err := dataset.NewLoader(s, dir).Load(t.Context(), ingest.DatasetSpec{Source: ingest.Source{Path: "rows.jsonl"}})
	if err == nil || !strings.Contains(err.Error(), "4501") {
		t.Errorf("got %v, want an error that names the line", err)
	}
	if got := rowsIn(t, s, "datasets", "dataset_items", "imports"); got != 0 {
		t.Errorf("%d rows of a partial dataset are stored", got)
	}
}

func TestARowKeepsItsItemsCaseWhenTheMappingsDiffer(t *testing.T) {
	dir := testenv.WriteFiles(t, t.TempDir(), map[string]string{"rows.jsonl": `{"input": "short", "long": "in full", "output": "x", "note": "n"}`})
	for _, test := range []struct {
		dataset       ingest.Fields
		input, record string
	}{
		{ingest.Fields{}, "short", ""},
		{ingest.Fields{Input: ingest.Column{Name: "long"}}, "in full", "long"},
		{ingest.Fields{GroupID: ingest.Column{Name: "note"}}, "short", "note"},
	} {
		s := scratch(t)
		loader, spec := dataset.NewLoader(s, dir), ingest.DatasetSpec{Source: ingest.Source{Path: "rows.jsonl", Fields: test.dataset}}
		d, err := loader.Load(t.Context(), spec)
		if err == nil {
			_, err = loader.Record(t.Context(), ingest.RecordedSpec{Source: ingest.Source{Path: "rows.jsonl"}}, spec, &d, nil)
		}
		if err != nil {
			t.Fatal(err)
		}
		e, err := s.Execution(t.Context(), 1)
		record := strings.Join(slices.Collect(maps.Keys(e.Record)), " ")
		if err != nil || e.Trace.Case != (evidence.Case{Input: evidence.Text(test.input)}).ID() || record != test.record {
			t.Errorf("got %+v, %v; want the case %q and the columns %q", e, err, test.input, test.record)
		}
	}
}

func TestOneReadingGivesWhatTwoDo(t *testing.T) {
	rows := testenv.Lines(300, `{"id": "a%d", "input": "q%[1]d", "output": "x", "system": "a", "human": true}`) +
		testenv.Lines(200, `{"id": "b%d", "input": "q%[1]d", "output": "y", "system": "b", "human": false}`)
	dir := testenv.WriteFiles(t, t.TempDir(), map[string]string{"rows.jsonl": rows})
	for _, test := range []struct {
		dataset, arm string
		rows, strays int
	}{
		{"", "", 500, 0},
		{"", `system == "b"`, 200, 0},
		{`system == "a"`, "", 300, 200},
		{`system == "a"`, `system == "b"`, 200, 0}, // no row is the dataset's own, so they join by case
	} {
		spec := ingest.DatasetSpec{Source: ingest.Source{Path: "rows.jsonl", Where: test.dataset}}
		arm := ingest.RecordedSpec{Source: ingest.Source{Path: "rows.jsonl", Where: test.arm}, Labels: map[string]ingest.Column{"correct": {Name: "human"}}}
		var results [2][]any
		for i := range results {
			s := scratch(t)
			loader, d := dataset.NewLoader(s, dir), dataset.Dataset{}
			if i == 1 {
				d = testenv.Must(loader.Load(t.Context(), spec))
			}
			got := testenv.Must(loader.Record(t.Context(), arm, spec, &d, []evidence.Criterion{{Name: "correct"}}))
			if got.Rows != test.rows || got.Strays != test.strays {
				t.Errorf("%+v: %d rows and %d strays", test, got.Rows, got.Strays)
			}
			results[i] = []any{d.Digest, got.Content, rowsIn(t, s, "items", "dataset_items", "executions", "import_rows", "labels")}
		}
		if !slices.Equal(results[0], results[1]) {
			t.Errorf("%+v: one reading gave %v, and two %v", test, results[0], results[1])
		}
	}
}

func TestAFaultIsPutDownToTheArmOrTheDataset(t *testing.T) {
	for rows, ofArm := range map[string]bool{`{"input": "q"}`: true, `{"output": "x"}`: false} {
		dir, source := testenv.WriteFiles(t, t.TempDir(), map[string]string{"rows.jsonl": rows}), ingest.Source{Path: "rows.jsonl"}
		_, err := dataset.NewLoader(scratch(t), dir).Record(t.Context(), ingest.RecordedSpec{Source: source}, ingest.DatasetSpec{Source: source}, new(dataset.Dataset), nil)
		if _, got := errors.AsType[ingest.ArmError](err); err == nil || got != ofArm {
			t.Errorf("%s: got %v, which is the arm's: %t", rows, err, got)
		}
	}
}

func TestADatasetIsTheSameWhicheverOutputsCameWithIt(t *testing.T) {
	digest := func(row string, metadata ...string) evidence.ID {
		dir := testenv.WriteFiles(t, t.TempDir(), map[string]string{"rows.jsonl": row})
		spec := ingest.DatasetSpec{Source: ingest.Source{Path: "rows.jsonl", Metadata: metadata}}
		return testenv.Must(dataset.NewLoader(scratch(t), dir).Load(t.Context(), spec)).Digest
	}
	const answered = `{"input": "q", "output": "x", "retrieved": ["a document"]}`
	if bare := digest(`{"input": "q"}`); digest(answered) != bare || digest(answered, "output") == bare {
		t.Error("an output belongs to the item only where it is declared as metadata")
	}
}
