package assay_test

import (
	"os"
	"testing"

	"github.com/assay-eval/assay"
)

// TestARealServer checks the wire format, not the model's wits: a small model
// need only answer, and give verdicts that can be read with their probability.
func TestARealServer(t *testing.T) {
	if os.Getenv("ASSAY_TEST_MODEL_URL") == "" {
		t.Skip("set ASSAY_TEST_MODEL_URL to an OpenAI-compatible server, or use .ci/real-server/run")
	}
	w := workbench{t: t, dir: t.TempDir()}
	w.write("cases.csv", "input,reference\nFrance,Paris\nItaly,Rome\nJapan,Tokyo\nGermany,Berlin\nEgypt,Cairo\nSpain,Madrid\n")
	w.write("assay.yaml", `
datasets: {capitals: {path: cases.csv}}
models:
  local: {provider: openai, model: local, base_url: "${ASSAY_TEST_MODEL_URL}", params: {temperature: 0, max_tokens: 200}}
arms:
  local: {model: local, prompt: "What is the capital of {{input}}?", params: {max_tokens: 16}}
criteria:
  named: {judge: {icontains: "{{reference}}"}}
  correct: {question: "Does the answer agree with the reference?", judge: {model: local, logprobs: true, structured: true}}
run: {concurrency: 2}
`)
	run := w.evaluate(assay.Options{})
	named, correct := run.Criterion("named"), run.Criterion("correct")
	t.Logf("named %+v, judged %+v, %d with a probability, %+v, notes %q", named.Verdicts, correct.Verdicts, correct.WithProbability, run.Usage, run.Notes)
	if named.Judged.Point < 0.5 || run.Usage.InputTokens == 0 {
		t.Errorf("the model named %.0f%% of the capitals, and reported %d tokens", 100*named.Judged.Point, run.Usage.InputTokens)
	}
	if correct.Judged.N == 0 || correct.WithProbability != correct.Judged.N {
		t.Errorf("%d verdicts were read, %d of them with a probability", correct.Judged.N, correct.WithProbability)
	}
	if again := w.evaluate(assay.Options{}); again.Usage.Calls != 0 {
		t.Errorf("a second evaluation made %d calls", again.Usage.Calls)
	}
}
