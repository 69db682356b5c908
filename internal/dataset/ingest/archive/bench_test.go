package archive_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/dataset/ingest"
	"github.com/assay-eval/assay/internal/dataset/ingest/archive"
)

// BenchmarkImport100000Spans imports traces of four model calls, each of which
// repeats the history.
func BenchmarkImport100000Spans(b *testing.B) {
	const span = `{"resourceSpans":[{"scopeSpans":[{"spans":[{"traceId":"%032x","spanId":"%016x","startTimeUnixNano":"%d","attributes":[
{"key":"gen_ai.operation.name","value":{"stringValue":"chat"}},
{"key":"gen_ai.input.messages","value":{"stringValue":%q}},{"key":"gen_ai.output.messages","value":{"stringValue":%q}}]}]}]}]}`
	message := func(role string, n int) string {
		return fmt.Sprintf(`{"role":%q,"parts":[{"type":"text","content":"%d %s"}]}`, role, n, strings.Repeat("word ", 20))
	}
	var file bytes.Buffer
	for trace := range 25_000 {
		var history []string
		for turn := range 4 {
			history = append(history, message("user", turn), message("assistant", turn))
			fmt.Fprintf(&file, span, trace+1, turn+1, turn+1, "["+strings.Join(history[:2*turn+1], ",")+"]", "["+history[2*turn+1]+"]")
		}
	}
	source := ingest.Source{Path: filepath.Join(b.TempDir(), "spans.json"), Format: "otlp"}
	if err := os.WriteFile(source.Path, file.Bytes(), 0o600); err != nil {
		b.Fatal(err)
	}
	b.SetBytes(int64(file.Len()))
	for b.Loop() {
		intake := archive.Intake{Path: filepath.Join(b.TempDir(), "arm.jsonl")}
		if result, err := intake.Files(b.Context(), []ingest.Source{source}); err != nil || result.Spans != 100_000 {
			b.Fatal(result, err)
		}
	}
}
