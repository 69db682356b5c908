package ingest_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/assay-eval/assay/internal/dataset/ingest"
	"github.com/assay-eval/assay/internal/dataset/ingest/traces"
	"github.com/assay-eval/assay/internal/dev/testenv"
)

func tracesIn(path string) (all []traces.Trace, err error) {
	source := ingest.Source{Path: path}
	if source.Format, err = source.Recognise("."); err != nil {
		return nil, err
	}
	for trace, err := range ingest.Traces(".", []ingest.Source{source}) {
		if err != nil {
			return nil, err
		}
		all = append(all, trace)
	}
	return all, nil
}

func tracesOf(t *testing.T, content []byte) ([]traces.Trace, error) {
	path := filepath.Join(t.TempDir(), "export")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return tracesIn(path)
}

func TestPublicTracesReadAsConversations(t *testing.T) {
	for name, want := range map[string]string{
		"otlp/spec-example.json":                                 "1 spans, 0 calls: [1 span has a parent that is missing the user's message was not captured the answer was not captured]",
		"otlp/tempo-adk-openllmetry.json":                        "86 spans, 2 calls: system user call result assistant [9 spans have a parent that is missing]",
		"otlp/openinference-rag.json":                            "18 spans, 1 calls: user retrieval assistant []",
		"otlp/openinference-agent.json":                          "8 spans, 6 calls: user assistant system user user assistant user assistant system user call result call result assistant []",
		"langfuse/claude-agent-2025-12-22.trace.json":            "7 spans, 4 calls: system user assistant call call result result assistant []",
		"langfuse/google-adk-2025-08-28.trace.json":              "5 spans, 2 calls: system user call result assistant []",
		"langfuse/koog-2025-08-26.trace.json":                    "11 spans, 2 calls: system user call call result result assistant []",
		"langfuse/langgraph-python-2025-08-22.trace.json":        "9 spans, 2 calls: user system call result assistant []",
		"langfuse/microsoft-agent-2025-12-17.trace.json":         "4 spans, 2 calls: system user call result assistant []",
		"langfuse/openai-agents-2025-09-30.trace.json":           "5 spans, 2 calls: user call result assistant []",
		"langfuse/pydantic-ai-with-gemini-2025-12-24.trace.json": "1 spans, 1 calls: user assistant []",
	} {
		all, err := tracesIn(testenv.Data(t, name))
		if err != nil || len(all) != 1 {
			t.Fatalf("%s: %d traces, %v", name, len(all), err)
		}
		got := fmt.Sprintf("%d spans, %d calls: ", all[0].Spans, all[0].Execution.Usage.Calls)
		for _, step := range all[0].Execution.Trace.Steps {
			got += strings.TrimPrefix(string(step.Kind), "tool_") + " "
		}
		if got += fmt.Sprint(all[0].Execution.Trace.Gaps); got != want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, want)
		}
	}
}

func TestInspectLogsKeepTheirScores(t *testing.T) {
	for name, want := range map[string][3]int{ // samples, correct, incorrect
		"2025-05-12T20-28-13-04-00_popularity.json": {3, 2, 1},
		"log_formats.json":                          {1, 0, 1},
		"log_formats.eval":                          {1, 0, 1},
		"2025-02-11T15-17-00-05-00_popularity_dPiJifoWeEQBrfWsAopzWr.eval": {10, 0, 0},
		"2025-02-11T15-18-04-05-00_popularity_mj7khqpMM4GBCfVQozKgzB.eval": {10, 8, 2},
	} {
		all, err := tracesIn(testenv.Data(t, "inspect/"+name))
		scores := ""
		for _, trace := range all {
			scores += trace.Item.Metadata["scores"].String()
		}
		if got := [3]int{len(all), strings.Count(scores, "true"), strings.Count(scores, "false")}; err != nil || got != want {
			t.Errorf("%s: %v, %v; want %v", name, got, err, want)
		}
	}
}

const (
	oneSpan = `{"resourceSpans":[{"scopeSpans":[{"spans":[{"traceId":"5B8EFFF798038103D269B633813FC60C","spanId":"eee19b7ec3c1b174",
"startTimeUnixNano":1777555053780274701,"endTimeUnixNano":"1777555053780274704","attributes":[
{"key":"gen_ai.prompt.0.content","value":{"stringValue":"Hi"}},{"key":"gen_ai.completion.0.content","value":{"stringValue":"Hello"}}]}]}]}]}`
	oneSample = `{"id":1,"epoch":1,"input":"NaN?","messages":[{"role":"assistant","content":"NaN"}],"scores":{"m":{"value":NaN}}}`
)

func TestEveryEncodingOfASpanGivesOneTrace(t *testing.T) {
	request, err := new(ptrace.JSONUnmarshaler).UnmarshalTraces([]byte(oneSpan))
	if err != nil {
		t.Fatal(err)
	}
	protobuf, _ := new(ptrace.ProtoMarshaler).MarshalTraces(request)
	for name, content := range map[string]string{
		"json": oneSpan, "marked and repeated": "\ufeff" + oneSpan + "\r\n" + oneSpan,
		"base64":   strings.Replace(oneSpan, "5B8EFFF798038103D269B633813FC60C", "W47/95gDgQPSabYzgT/GDA==", 1),
		"protobuf": string(protobuf), "with lengths": string(append([]byte{0, 0, 0, byte(len(protobuf))}, protobuf...)),
	} {
		all, err := tracesOf(t, []byte(content))
		if err != nil || len(all) != 1 || all[0].Item.Name != "5b8efff798038103d269b633813fc60c" || all[0].Execution.Latency != 3 || all[0].Execution.Trace.Output() != "Hello" {
			t.Errorf("%s: %+v, %v", name, all, err)
		}
		if _, err := tracesOf(t, []byte(content[:len(content)-3])); err == nil || !strings.Contains(err.Error(), "breaks off") {
			t.Errorf("%s cut short: %v", name, err)
		}
	}
}

func TestInspectArchiveInZstandardWithNaN(t *testing.T) {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	archive.RegisterCompressor(zstd.ZipMethodWinZip, zstd.ZipCompressor())
	for name, content := range map[string]string{"header.json": `{"eval":{"task":"t"}}`, "samples/1_epoch_1.json": oneSample} {
		member, _ := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zstd.ZipMethodWinZip})
		fmt.Fprint(member, content)
	}
	archive.Close()
	if all, err := tracesOf(t, file.Bytes()); err != nil || len(all) != 1 || all[0].Execution.Trace.Output() != "NaN" {
		t.Errorf("%+v, %v", all, err)
	}
}

func FuzzTraces(f *testing.F) {
	f.Add([]byte(oneSpan))
	f.Add([]byte("\n\x02\x12\x00"))
	f.Add([]byte(`{"version":2,"status":"success","eval":{"task_id":"t"},"samples":[` + oneSample + `]}`))
	f.Add([]byte(`{"evalId":"e","results":{"results":[{"provider":{"id":"p"},"prompt":{"raw":"Hi"},"response":{"output":"a"}}]}}`))
	f.Add([]byte(`{"trace":{"id":"t","projectId":"p"},"observations":[{"id":"o","traceId":"t","type":"TOOL","input":"1"}]}`))
	f.Fuzz(func(t *testing.T, content []byte) {
		all, _ := tracesOf(t, content)
		for _, trace := range all {
			if line, err := trace.AppendRow(nil); err != nil || traces.Value(line).IsZero() {
				t.Fatalf("%s: %v", line, err)
			}
		}
	})
}
