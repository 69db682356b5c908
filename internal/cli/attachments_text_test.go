package cli_test

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/dev/testenv"
)

func TestAFunctionJudgeGetsRedactedFilesThatATranscriptLeavesOut(t *testing.T) {
	testenv.Unix(t, "sh")
	dir := testenv.WriteFiles(t, t.TempDir(), map[string]string{
		"bill.txt": "Ten, for ann@example.com",
		"r.jsonl":  `{"attachments": ["bill.txt"], "messages": [{"role": "user", "content": "Sum"}, {"role": "assistant", "content": "Ten"}]}`,
		"assay.yaml": `
arms: {app: {recorded: {path: r.jsonl}}}
redact: {patterns: ['ann@\S+']}
criteria: {right: {judge: {command: [sh, -c, "cat > shown.json; echo true"], plain: true}}}`,
	})
	runIn(t, dir, "eval")
	shown, err := os.ReadFile(filepath.Join(dir, "shown.json"))
	if err != nil {
		t.Fatal(err)
	}
	private := base64.StdEncoding.EncodeToString([]byte("Ten, for ann@example.com"))
	if text := string(shown); !strings.Contains(text, `"text":"Ten, for `) || strings.Contains(text, "ann@") || strings.Contains(text, private) {
		t.Errorf("the judge got %s", text)
	}
}
