package ingest_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dataset/ingest"
)

func firstRecorded(t *testing.T, name, content, where string) (ingest.Row, error) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	var rows []ingest.Row
	for row, err := range ingest.Recorded(dir, ingest.RecordedSpec{Source: ingest.Source{Path: name, Where: where}}) {
		if err != nil {
			return ingest.Row{}, err
		}
		rows = append(rows, row)
	}
	return rows[0], nil
}

func TestTheFileSettlesANumberThatCanBeReadTwoWays(t *testing.T) {
	const semicolons, commas = "input;output;latency_ms;cost_usd\n", "input,output,latency_ms,cost_usd\n"
	for content, want := range map[string]time.Duration{
		semicolons + "a;b;15.000;0,002\n":                                                  15 * time.Second,
		semicolons + "a;b;15.000;\n" + strings.Repeat("a;b;9;\n", 20000) + "a;b;9;0,002\n": 15 * time.Second,
		semicolons + "a;b;15.000;0.002\n":                                                  15 * time.Millisecond,
		semicolons + "a;b;15.000;0.002\na;b;1.234,5;\n":                                    15 * time.Second,
		semicolons + "a;b;1,500;0,002\n":                                                   1500 * time.Microsecond,
		semicolons + "a;b;1.000.000;\n":                                                    1000 * time.Second,
		"input,output,latency_ms,relevant\na,b,15.000,\"1,2\"\n":                           15 * time.Millisecond,
		commas + "a,b,15.000,\n":                                                           15 * time.Millisecond,
		commas + "a,b,15.000,\"0,002\"\n":                                                  15 * time.Second,
		commas + "a,b,\"15,000\",0.002\n":                                                  15 * time.Second,
	} {
		if row, err := firstRecorded(t, "r.csv", content, ""); err != nil || row.Execution.Latency != want {
			t.Errorf("%.80q: %v, %v, want %v", content, row.Execution.Latency, err, want)
		}
	}
	row, err := firstRecorded(t, "r.csv", "input;output;tokens;score\nfew;b;900;0,5\nmany;b;2.500;0,5\n", "tokens > 1000")
	if err != nil || row.Item.Metadata["tokens"].String() != "2500" {
		t.Errorf("in an expression and as metadata: %v, %v", row.Item.Metadata, err)
	}
}

func TestANumberThatTheFileLeavesOpenIsRefused(t *testing.T) {
	for content, where := range map[string]string{
		"input;output;latency_ms\na;b;15.000\n":             "",
		"input,output,latency_ms\na,b,\"15,000\"\n":         "",
		"input;output;tokens;x;y\na;b;15.000;0,5;0.5\n":     "",
		"input;output;tokens\na;b;15.000\nc;d;2000000000\n": "tokens > 100",
	} {
		_, err := firstRecorded(t, "r.csv", content, where)
		if err == nil || !strings.Contains(err.Error(), "row 2") || !strings.Contains(err.Error(), "write 15000 or 15.0000") {
			t.Errorf("%q: %v", content, err)
		}
	}
}

func TestARecordedRowSaysWhatItLacks(t *testing.T) {
	const asked = `{"role":"user","content":[{"type":"text","text":"Hi"},{"type":"act"}]}`
	for line, unanswered := range map[string]bool{
		`{"messages":[` + asked + `],"output":"Hello"}`:                                             false,
		`{"input":[` + asked + `],"output":"Hello"}`:                                                false,
		`{"messages":[{"role":"user","content":"Hi"},{"role":"assistant","parts":[{"type":"a"}]}]}`: true,
		`{"input":"Hi","error":"RateLimitError: Error code: 429"}`:                                  true,
	} {
		row, err := firstRecorded(t, "r.jsonl", line, "")
		trace := row.Execution.Trace
		if err != nil || row.Item.Case.ID() != (evidence.Case{Input: evidence.Text("Hi")}).ID() || trace.Execution.Failed() ||
			trace.Capture != evidence.CaptureIncomplete || slices.Contains(trace.Gaps, evidence.GapAnswer) != unanswered {
			t.Errorf("%s: %+v, %v", line, row, err)
		}
	}
	if _, err := firstRecorded(t, "r.jsonl", `{"messages":[`+asked+`]}`, ""); err == nil || !strings.Contains(err.Error(), "of type act") {
		t.Errorf("a case with a part missing: %v", err)
	}
}

func TestARecordedRefusalIsOne(t *testing.T) {
	const refused = `{"role":"user","content":"Hi"},{"role":"assistant","content":null,"refusal":"No."}`
	for line, want := range map[string]evidence.ExecutionStatus{
		`{"messages":[` + refused + `]}`:                                      evidence.Refused,
		`{"messages":[` + refused + `],"output":"Let me find you a person."}`: evidence.Completed,
		`{"messages":[` + refused + `,{"role":"user","content":"Please"},{"role":"assistant","content":"Yes.","refusal":null}]}`: evidence.Completed,
	} {
		if row, err := firstRecorded(t, "r.jsonl", line, ""); err != nil || row.Execution.Trace.Execution != want {
			t.Errorf("%s: %s, %v", line, row.Execution.Trace.Execution, err)
		}
	}
}
