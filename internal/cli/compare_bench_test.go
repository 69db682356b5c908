package cli_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/dev/testenv"
)

// recordedArms evaluates a project of so many recorded arms and cases.
func recordedArms(b *testing.B, arms, cases int) (dir string) {
	files := map[string]string{"cases.jsonl": testenv.Lines(cases, `{"id": "c%[1]d", "input": "Question %[1]d"}`)}
	config := "datasets:\n  cases: {path: cases.jsonl}\ncriteria:\n  correct: {judge: {equals: right}}\narms:\n"
	random := rand.New(rand.NewPCG(1, 2))
	for k := range arms {
		var rows strings.Builder
		for n := range cases {
			output := map[bool]string{true: "right", false: "wrong"}[random.Float64() < 0.7+0.005*float64(k)]
			fmt.Fprintf(&rows, `{"id": "c%d", "output": %q, "latency_ms": %d, "cost_usd": %.4f}`+"\n", n, output, 200+random.IntN(900), 0.01*random.Float64())
		}
		files[fmt.Sprintf("v%d.jsonl", k)] = rows.String()
		config += fmt.Sprintf("  v%[1]d: {recorded: {path: v%[1]d.jsonl}}\n", k)
	}
	files["assay.yaml"] = config
	dir = testenv.WriteFiles(b, b.TempDir(), files)
	assayIn(b, dir, nil, "eval")
	return dir
}

func BenchmarkCompare100000Pairs(b *testing.B) {
	dir := recordedArms(b, 2, 100_000)
	for b.Loop() {
		assayIn(b, dir, nil, "compare", "v0", "v1")
	}
}

func BenchmarkLeaderboard20By10000(b *testing.B) {
	dir := recordedArms(b, 20, 10_000)
	for b.Loop() {
		assayIn(b, dir, nil, "leaderboard")
	}
}

const racingProject = `
datasets:
  cases: {path: cases.jsonl}
models:
  old: {provider: fake, script: [{contains: v2, reply: wrong, delay: 5ms}, {reply: right, delay: 5ms}]}
  new: {provider: fake, script: [{contains: v1, reply: wrong, delay: 5ms}, {reply: right, delay: 5ms}]}
arms:
  v1: {model: old, prompt: "{{input}}"}
  v2: {model: new, prompt: "{{input}}"}
criteria:
  correct: {judge: {equals: right}}
run: {concurrency: 16, seed: %d}
`

// BenchmarkSequentialSaving counts the calls of whole sequential comparisons, each
// on 1,000 fresh cases with a true difference of 0.10 and 20% discordant pairs.
func BenchmarkSequentialSaving(b *testing.B) {
	const budget = 1000
	random := rand.New(rand.NewPCG(3, 4))
	var calls, found float64
	for b.Loop() {
		var cases strings.Builder
		for n := range budget {
			who := [20]string{"v2", "v2", "v2", "v1"}[random.IntN(20)]
			cases.WriteString(flipCase(n, who, n))
		}
		// Under one seed, the same few cases would come first in every comparison.
		project := fmt.Sprintf(racingProject, random.Int32())
		dir := testenv.WriteFiles(b, b.TempDir(), map[string]string{"assay.yaml": project, "cases.jsonl": cases.String()})
		var result struct {
			Verdict string  `json:"verdict"`
			Calls   float64 `json:"calls"`
		}
		assayIn(b, dir, &result, "compare", "v1", "v2", "--sequential", "--json")
		if calls += result.Calls; result.Verdict == "BETTER" {
			found++
		}
	}
	b.ReportMetric(100*(1-calls/float64(2*budget*b.N)), "%saved")
	b.ReportMetric(100*found/float64(b.N), "%detected")
}
