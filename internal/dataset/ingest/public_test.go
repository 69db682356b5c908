package ingest_test

import (
	"testing"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/ingest"
	"github.com/assay-eval/assay/internal/dev/testenv"
)

// tally is what the public data sets' own figures can be held against. Zero is
// not compared for cases and groups.
type tally struct{ rows, cases, groups, passes, toolCalls, noContexts int }

func TestPublicData(t *testing.T) {
	for _, test := range []struct {
		file, settings, label string
		want                  tally
	}{
		{"nq301/answers.jsonl", "fields: {input: question, reference: gold_answers, output: answer}", "human", tally{rows: 1489, cases: 301, groups: 301, passes: 815}},
		{"nq301/systems.jsonl", "where: system == 'DPR'\nfields: {input: question, output: answer}", "human", tally{rows: 301, cases: 301, passes: 176}},
		{"nq301/raw/NQ301_human.tsv", "fields: {input: question, output: model answer, group_id: id}", "Acceptable?", tally{rows: 1490, cases: 301, groups: 301, passes: 816}},
		{"evouna-tq/TQ.json", "where: improper == false\nfields: {input: question, output: answer_gpt4}", "judge_gpt4", tally{rows: 1938, passes: 1748}},
		{"tau-airline/gpt-4o-airline.json", "fields: {input: $.info.task.instruction, repeat: trial, messages: traj}", "reward", tally{rows: 200, cases: 50, passes: 84, toolCalls: 1164}},
		{"mtrag/responses.jsonl", "fields: {input: question, output: answer}", "human_faithful", tally{rows: 363, cases: 121, groups: 15, passes: 239, noContexts: 24}},
		{"llmbar/pairs.jsonl", "fields: {output_a: output_1, output_b: output_2}", "{expr: label == 1}", tally{rows: 319, passes: 164}},
	} {
		t.Run(test.file, func(t *testing.T) {
			spec := load[ingest.RecordedSpec](t, test.settings+"\npath: x\nsampling: random\nlabels:\n  ok: "+test.label)
			spec.Path = testenv.Data(t, test.file)
			rows, err := collect(ingest.Recorded("", spec))
			if err != nil {
				t.Fatal(err)
			}
			dataset, err := collect(ingest.Items("", ingest.DatasetSpec{Source: spec.Source}))
			if err != nil || len(dataset) != len(rows) {
				t.Fatalf("as a dataset: %d rows, %v", len(dataset), err)
			}
			got := tally{rows: len(rows)}
			cases, groups := map[evidence.ID]bool{}, map[string]bool{}
			for i, row := range rows {
				id := row.Item.Case.ID()
				if id != dataset[i].Item.Case.ID() {
					t.Fatalf("%s is another case or row in the dataset", row.Place)
				}
				cases[id], groups[row.Item.Group] = true, true
				got.toolCalls += row.Execution.Trace.Count(evidence.StepToolCall)
				if row.Labels["ok"] == evidence.Pass {
					got.passes++
				}
				if test.want.noContexts > 0 && len(row.Item.Case.Contexts) == 0 {
					got.noContexts++
				}
			}
			if test.want.cases > 0 {
				got.cases = len(cases)
			}
			if test.want.groups > 0 {
				got.groups = len(groups)
			}
			if got != test.want {
				t.Errorf("got %+v, want %+v", got, test.want)
			}
		})
	}
}

func TestAFileWithALostColumnIsRefused(t *testing.T) {
	source := ingest.Source{Path: testenv.Data(t, "nq301/raw/NQ301_text-davinci-003.tsv"), Fields: ingest.Fields{Input: ingest.Column{Name: "question"}}}
	_, err := collect(ingest.Items("", ingest.DatasetSpec{Source: source}))
	testenv.WantError(t, err, "row 2: the row has only 4 of the 5 cells")
}
