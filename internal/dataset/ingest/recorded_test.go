package ingest_test

import (
	"strings"
	"testing"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/ingest"
	"github.com/assay-eval/assay/internal/dev/testenv"
)

func outline(steps []evidence.Step) string {
	var parts []string
	for _, step := range steps {
		part := string(step.Kind) + step.Name + ":" + step.Text
		for _, document := range step.Documents {
			part += "#" + document.ID
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, " ")
}

func TestRecordedSteps(t *testing.T) {
	const hi, hello, bye = `{"role":"user","content":"Hi"}`, `{"role":"assistant","content":"Hello"}`, `{"role":"user","content":"Bye"}`
	for _, test := range []struct{ row, input, history, steps string }{
		{`"input":"Hi","output":"Hello"`, "Hi", "", "user:Hi assistant:Hello"},
		{`"input":"Hi","output":""`, "Hi", "", "user:Hi assistant:"},
		{`"id":"a","output":{"n":1}`, "", "", `assistant:{"n":1}`},
		{`"input":"Hi","output":"x","retrieved":["d1","a passage"]`, "Hi", "", "user:Hi retrieval:#d1# assistant:x"},
		{`"input":"Hi","output":"x","retrieved":"d1, d2"`, "Hi", "", "user:Hi retrieval:#d1#d2 assistant:x"},
		{`"input":"Hi","output":"","error":"timeout"`, "Hi", "", "user:Hi error:timeout"},
		{`"input":"Hi","output":"x","error":false`, "Hi", "", "user:Hi assistant:x"},
		{`"input":"Hi","output_a":"x","output_b":"y"`, "Hi", "", "user:Hi assistanta:x assistantb:y"},
		{`"messages":[` + hi + "," + hello + `]`, "Hi", "", "user:Hi assistant:Hello"},
		{`"messages":[` + hi + "," + hello + `],"output":"Hello"`, "Hi", "", "user:Hi assistant:Hello"},
		{`"messages":[` + hi + "," + hello + "," + bye + `]`, "Hi", "", "user:Hi assistant:Hello user:Bye"},
		{`"messages":[` + hi + "," + hello + "," + bye + `],"output":"Hello"`, "Bye", "user:Hi assistant:Hello", "user:Bye assistant:Hello"},
		{`"messages":[{"speaker":"user","text":"Hi"},{"from":"gpt","value":"Hello"}]`, "Hi", "", "user:Hi assistant:Hello"},
		{`"input":"task","messages":[` + hi + `],"output":"x"`, "task", "", "user:Hi assistant:x"},
		{`"input":"Hi","messages":[` + hello + `]`, "Hi", "", "user:Hi assistant:Hello"},
	} {
		rows, err := recorded(t, "a.jsonl", "{"+test.row+"}", "")
		if err != nil {
			t.Errorf("%s: %v", test.row, err)
			continue
		}
		row, trace := rows[0], rows[0].Execution.Trace
		got := [...]string{row.Item.Case.Input.String(), outline(row.Item.Case.History), outline(trace.Steps)}
		if want := [...]string{test.input, test.history, test.steps}; got != want {
			t.Errorf("%s:\n got %q\nwant %q", test.row, got, want)
		}
		if row.HasCase != (test.input != "") || trace.Execution.Failed() != strings.Contains(test.steps, "error") || row.Item.Metadata != nil {
			t.Errorf("%s: got %+v", test.row, row)
		}
	}
}

func TestRecordedNumbers(t *testing.T) {
	rows, err := recorded(t, "a.csv", "input;output;repeat;latency_ms;cost_usd\na;;2.0;12,5;0,002\nb;x;;;NaN\n", "")
	if err != nil {
		t.Fatal(err)
	}
	if e := rows[0].Execution; e.Repeat != 2 || e.Latency != 12500*time.Microsecond || e.Usage != (evidence.Usage{Calls: 1, Cost: 2000}) {
		t.Errorf("got %+v", e)
	}
	if e := rows[1].Execution; e.Latency != evidence.NoLatency || e.Usage != (evidence.Usage{}) {
		t.Errorf("what is not recorded should be unknown, but got %+v", e)
	}
}

func TestLabels(t *testing.T) {
	rows, err := recorded(t, "a.csv", "input,output,Human,stars\na,x,Yes,5\nb,x,0.0,1\nc,x,,\nd,x,nan,NaN\ne,x,unknown,4\n",
		"sampling: random\nlabels: {ok: human, good: {expr: stars >= 4}, either: {expr: (stars ?? input) != 1}}")
	if err != nil {
		t.Fatal(err)
	}
	var got []map[string]evidence.Outcome
	for _, row := range rows {
		got = append(got, row.Labels)
	}
	wantJSON(t, got, `[{"ok":"PASS","good":"PASS","either":"PASS"},{"ok":"FAIL","good":"FAIL","either":"FAIL"},
		{"either":"PASS"},{"either":"PASS"},{"ok":"UNKNOWN","good":"PASS","either":"PASS"}]`)
	wantJSON(t, rows[0].Item.Metadata, `{"Human":"Yes","stars":5}`)
}

func TestRecordedFaultsAreNamed(t *testing.T) {
	const two = `{"input":"a","output":"x","human":true}` + "\n" + `{"input":"b","output":"y"}`
	for _, test := range []struct{ content, settings, want string }{
		{`{"input":"a","output":"x"}` + "\n" + `{"input":"b","output":null}`, "", `a.jsonl, line 2: output: the column "output" is empty`},
		{`{"input":"a","answer":"x"}`, "", "fields: {output: COLUMN}"},
		{`{"input":"a","answer":"x"}`, "fields: {output: anser}", `did you mean "answer"`},
		{`{"id":"Total","input":"","output":""}`, "", `line 1: input: the column "input" is empty`},
		{`{"output":"x"}`, "", "line 1: input: the row has no column"},
		{`{"messages":[{"role":"user","content":"a"}]}`, "", "line 1: output:"},
		{`{"messages":[{"role":"nobody"}]}`, "", "line 1: messages: message 1"},
		{`{"input":"a","output_a":"x"}`, "", "line 1: output_b:"},
		{`{"input":"a","output":"x","repeat":1.5}`, "", "repeat:"},
		{`{"input":"a","output":"x","latency_ms":"1,234"}`, "", "could mark thousands or decimals"},
		{`{"input":"a","output":"x","cost_usd":-1}`, "", "cost_usd: -1 is out of range"},
		{two, "labels: {ok: humna}", `labels.ok: no row has a column "humna" (did you mean "human"?)`},
		{two, "labels: {ok: {expr: humna == 1}}", `labels.ok: no row has a column "humna"`},
		{two, "labels: {ok: output}\nfields: {output: output}", `line 1: labels.ok: in output, "x" is not a verdict`},
		{two, "labels: {ok: human}", "only 1 of 2 rows have a label"},
	} {
		_, err := recorded(t, "a.jsonl", test.content, test.settings)
		testenv.WantError(t, err, test.want)
	}

	spec := ingest.RecordedSpec{Source: ingest.Source{Path: "a.jsonl"}, Kind: evidence.Pairwise}
	_, err := collect(ingest.Recorded(folder(t, "a.jsonl", two), spec))
	testenv.WantError(t, err, "line 1: output_a:")
}
