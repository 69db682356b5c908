package cli_test

import (
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/stats"
)

// TestLLMBarGivesThePublishedFigures checks ten judges on four sets of pairs.
func TestLLMBarGivesThePublishedFigures(t *testing.T) {
	var criteria, labels strings.Builder
	for _, model := range []string{"GPT-4", "ChatGPT", "LLaMA2", "PaLM2", "Falcon"} {
		for _, prompt := range []string{"Vanilla", "CoT"} {
			fmt.Fprintf(&criteria, `  %[1]s_%[2]s: {judge: {recorded: {expr: 'judges["%[1]s/%[2]s"].winner == 2', swapped: 'judges["%[1]s/%[2]s"].winner_swapped == 2'}}}`+"\n", model, prompt)
			fmt.Fprintf(&labels, "        %s_%s: {expr: label == 2}\n", model, prompt)
		}
	}
	pairs, err := os.ReadFile(testenv.Data(t, "llmbar/pairs.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	const fields = "fields: {output_a: output_1, output_b: output_2, tags: subset}"
	dir := testenv.WriteFiles(t, t.TempDir(), map[string]string{"pairs.jsonl": string(pairs), "assay.yaml": `
datasets:
  pairs: {path: pairs.jsonl, kind: pairwise, ` + fields + `}
arms:
  llmbar:
    recorded:
      path: pairs.jsonl
      ` + fields + `
      labels:
` + labels.String() + "criteria:\n" + criteria.String()})
	assayIn(t, dir, nil, "eval")

	for _, subset := range []string{"Neighbor", "GPTInst", "GPTOut", "Manual"} {
		var result struct {
			Criteria []struct {
				Criterion      string         `json:"criterion"`
				Accuracy       stats.Estimate `json:"accuracy"`
				OrderAgreement stats.Estimate `json:"order_agreement"`
			} `json:"criteria"`
		}
		if assayIn(t, dir, &result, "compare", "llmbar", "--pairwise", "--tag", subset, "--json"); len(result.Criteria) != 10 {
			t.Fatalf("%s has %d judges", subset, len(result.Criteria))
		}
		for _, c := range result.Criteria {
			published := readPublished(t, subset+"_"+c.Criterion)
			for figure, got := range map[string]stats.Estimate{"correct_average": c.Accuracy, "equal": c.OrderAgreement} {
				if want := published[figure]; !(math.Abs(100*got.Point-want) < 1e-6) {
					t.Errorf("%s, %s: %s is %.3f%%, but %.3f%% is published", subset, c.Criterion, figure, 100*got.Point, want)
				}
			}
		}
	}
}

// readPublished returns the percentage that ends each text of a file of statistics.
func readPublished(t *testing.T, name string) map[string]float64 {
	var file map[string]any
	content, err := os.ReadFile(testenv.Data(t, "llmbar/published/"+name+".json"))
	if err == nil {
		err = json.Unmarshal(content, &file)
	}
	if err != nil {
		t.Fatal(err)
	}
	percentages := map[string]float64{}
	for figure, value := range file {
		if text, ok := value.(string); ok {
			var percentage float64
			if _, err := fmt.Sscanf(text[strings.LastIndex(text, " ")+1:], "%f%%", &percentage); err != nil {
				t.Fatal(err)
			}
			percentages[figure] = percentage
		}
	}
	return percentages
}
