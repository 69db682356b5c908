package ingest_test

import (
	"testing"

	"github.com/assay-eval/assay/internal/dataset/ingest"
	"github.com/assay-eval/assay/internal/dev/manual"
)

func TestTheManualsExamples(t *testing.T) {
	examples := manual.Read(t, "docs/data.md").Code("yaml")
	if len(examples) != 2 {
		t.Fatalf("the page has %d examples, and this test runs 2", len(examples))
	}

	project := load[struct {
		Datasets map[string]ingest.DatasetSpec             `json:"datasets"`
		Arms     map[string]map[string]ingest.RecordedSpec `json:"arms"`
	}](t, examples[0])
	dir := folder(t,
		"cases.csv", "question,gold,language,retired\nHi,Hello,en,no\nOld,x,en,yes\nSalut,x,fr,no\n",
		"outputs.jsonl", `{"question":"Hi","answer":"Hello","human":"pass","stars":3}`)
	cases, err := collect(ingest.Items(dir, project.Datasets["support"]))
	if err != nil || len(cases) != 1 {
		t.Fatalf("got %d cases, %v", len(cases), err)
	}
	outputs, err := collect(ingest.Recorded(dir, project.Arms["old"]["recorded"]))
	if err != nil {
		t.Fatal(err)
	}
	wantJSON(t, outputs[0].Labels, `{"correct":"PASS","helpful":"FAIL"}`)

	mapped, err := items(t, "a.jsonl", `{"ticket":1,"sources":[{"body":"x"}],"gold":"a/b","q":"Hi","user":{"plan":"pro"}}`, examples[1])
	if err != nil {
		t.Fatal(err)
	}
	mapped[0].Item.Metadata = nil
	wantJSON(t, mapped[0].Item, `{"name":"1","case":{"input":{"question":"Hi","plan":"pro"},"contexts":[{"text":"x"}]},"reference":["a","b"]}`)
}
