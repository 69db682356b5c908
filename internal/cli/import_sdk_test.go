package cli_test

import (
	"bufio"
	"bytes"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/model"
)

func TestTheOpenTelemetrySDKDeliversTracesThatAreJudged(t *testing.T) {
	python := testenv.Program(t, "python3")
	testenv.Unix(t, "signals")
	if exec.Command(python, "-c", "import importlib.metadata as m; m.version('opentelemetry-instrumentation-openai-v2')").Run() != nil {
		testenv.Missing(t, "the OpenTelemetry packages are not installed: see .ci/requirements-test.txt")
	}
	fake, _ := model.NewFake(nil) // it echoes
	model := httptest.NewServer(fake)
	defer model.Close()
	dir := t.TempDir()
	testenv.WriteFile(t, dir, "assay.yaml", "criteria: {capital: {judge: {contains: Paris}}}")
	receiver := exec.CommandContext(t.Context(), "assay", "-C", dir, "import", "--listen", "localhost:0", "--arm", "prod")
	progress, _ := receiver.StderrPipe()
	if err := receiver.Start(); err != nil {
		t.Fatal(err)
	}
	var endpoint string
	for lines := bufio.NewScanner(progress); endpoint == "" && lines.Scan(); {
		endpoint = regexp.MustCompile(`OTEL_EXPORTER_OTLP_ENDPOINT=\S+`).FindString(lines.Text())
	}
	if endpoint == "" {
		t.Fatal("the receiver did not start")
	}
	const capture = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT="
	for _, settings := range []string{capture + "false", capture + "true", capture + "span_only OTEL_SEMCONV_STABILITY_OPT_IN=gen_ai_latest_experimental"} {
		app := exec.Command(python, "testdata/instrumented.py")
		app.Env = append(strings.Fields(settings), endpoint, "OPENAI_API_KEY=none", "OPENAI_BASE_URL="+model.URL+"/v1")
		if output, err := app.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
	}
	if err := receiver.Process.Signal(os.Interrupt); err != nil || receiver.Wait() != nil {
		t.Fatalf("the receiver did not stop well: %v", err)
	}
	rows, err := exec.Command("assay", "-C", dir, "eval", "--arm", "prod", "--json").Output()
	for _, want := range []string{`"traces": 6`, `"point": 0.5`, `"unknown_rate": 0.33`} {
		if err != nil || !bytes.Contains(rows, []byte(want)) {
			t.Fatalf("%v; no %s in %s", err, want, rows)
		}
	}
}
