package cli_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/summary"
)

// The judge misses a third of the right answers, yet passes every answer of a
// version that is no better. Its old error rates would turn that into 100%.
func TestOutputsThatPleaseTheJudgeBorrowNothing(t *testing.T) {
	t.Parallel()
	c := judgedProject(t, 300, contractOf("metric: correct.pass_rate, correction: borrowed, at_least: 95%, min_cases: 200"))
	c.write("paired.yaml", contractOf("metric: correct.pass_rate, correction: borrowed, no_worse_than: {margin: 5%}, min_cases: 200"))
	c.edit("assay.yaml", `{regex: 'wrong \d', verdict: FAIL}`, `{contains: Certainly, verdict: PASS}, {regex: 'wrong \d|right \d*[137]\b', verdict: FAIL}`)
	c.run(0, "assay eval")
	c.label("ana", "-n 100")
	c.run(0, "assay run-promote app --reason", "the first version")
	c.edit("assay.yaml", `prompt: "{{input}}"`, `prompt: "Certainly: {{input}}"`)
	var report summary.Report
	c.decode(0, "assay eval", &report)
	if rate := report.Runs[0].Criteria[0].Rate; rate.Corrected != nil || !rate.Refused {
		t.Errorf("got %+v", rate)
	}
	for _, contract := range []string{"contract.yaml", "paired.yaml"} {
		c.says(2, "assay gate "+contract+" --arm app", "does not err alike")
	}
	for _, want := range []string{"INCONCLUSIVE", "errs differently on the two arms"} {
		c.says(0, "assay compare baseline app --measure correct", want)
	}
}

func TestAFrozenContractPinsPrices(t *testing.T) {
	t.Parallel()
	c := judgedProject(t, 5, contractOf("metric: cost.max, at_most: $0.01, min_cases: 2"))
	c.run(0, "assay contract freeze contract.yaml")
	c.run(0, "assay eval")
	c.run(0, "assay gate contract.yaml --arm app")
	c.edit("assay.yaml", "price: {input: 1, output: 2}", "price: {input: 0.1, output: 0.2}")
	c.run(0, "assay eval")
	c.says(2, "assay gate contract.yaml --arm app", "has drifted")
}

func TestABaselineUnderAnotherPolicyIsRefused(t *testing.T) {
	t.Parallel()
	c := judgedProject(t, 40, contractOf("metric: plain.pass_rate, no_worse_than: {margin: 5%}, min_cases: 20"))
	c.run(0, "assay eval")
	c.run(0, "assay run-promote app --reason", "the first version")
	c.run(0, "assay gate contract.yaml --arm app")
	c.edit("assay.yaml", "contains: tricky", "contains: absent")
	c.run(0, "assay eval")
	c.says(2, "assay gate contract.yaml --arm app", "under another policy")
}

func TestAPopulationCountsOnlyItsCases(t *testing.T) {
	t.Parallel()
	c := judgedProject(t, 30, "")
	c.run(0, "assay eval")
	for floor, code := range map[int]int{10: 0, 11: 1} {
		c.write("contract.yaml", contractOf(fmt.Sprint("metric: completed.pass_rate, population: language=fr, at_least: 90%, min_cases: ", floor)))
		c.run(code, "assay gate contract.yaml --arm app")
	}
}

func TestAManifestSaysHowToRepeatTheRun(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "git")
	c := judgedProject(t, 3, "")
	c.write("assay.yaml", c.read("assay.yaml")+"run: {seed: 7}\n")
	c.run(0, "git init -q")
	c.run(0, "git add -A")
	c.run(0, "git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -qm first")
	c.run(0, "assay eval")
	var listed struct {
		Runs []report.RunSummary `json:"runs"`
	}
	c.decode(0, "assay runs", &listed)
	m, commit := listed.Runs[0].Manifest, strings.TrimSpace(c.run(0, "git rev-parse HEAD"))
	if !strings.HasPrefix(m.GitSHA, commit) || m.Seed != 7 || m.AssayVersion == "" || m.Criteria[0].JudgeID.IsZero() || m.Behaviour.IsZero() {
		t.Errorf("the manifest of commit %s is %+v", commit, m)
	}
}

func TestForgettingACaseKeepsTheOtherLabelledPairs(t *testing.T) {
	t.Parallel()
	c := judgedProject(t, 80, "")
	c.edit("assay.yaml", "arms:\n", "arms:\n  new: {model: echo, prompt: \"Well, {{input}}\"}\n")
	c.run(0, "assay eval")
	c.label("ana", "--arm app --versus new --criterion correct -n 80")
	c.run(0, "assay forget c1 c2 c3 c4 c5 c6 c7 c8 --reason", "the customer asked")
	c.says(0, "assay compare app new --measure correct", "Corrected by 40 pairs")
	c.run(0, "assay replay app")
}
