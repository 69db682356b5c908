package assay_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/assay-eval/assay"
)

func Example() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		fmt.Println(err)
		return
	}
	defer os.RemoveAll(dir)
	_ = os.WriteFile(filepath.Join(dir, "cases.csv"), []byte("input,reference\nyes,YES\nno,NO\nstraße,STRASSE\n"), 0o600)
	_ = os.WriteFile(filepath.Join(dir, "assay.yaml"), []byte(`
datasets: {words: {path: cases.csv}}
arms: {upper: {adapter: upper}}
criteria: {correct: {judge: {equals: "{{reference}}"}}}
`), 0o600)

	assay.RegisterFunc("upper", func(_ context.Context, input string) (string, error) {
		return strings.ToUpper(input), nil
	})

	ctx := context.Background()
	project, err := assay.Open(ctx, dir)
	if err != nil {
		fmt.Println(err)
		return
	}
	defer project.Close()
	report, err := project.Evaluate(ctx, assay.Options{})
	if err != nil {
		fmt.Println(err)
		return
	}
	rate := report.Runs[0].Criterion("correct").Judged
	fmt.Printf("%.2f, between %.2f and %.2f\n", rate.Point, rate.Low, rate.High)
	// Output: 0.67, between 0.18 and 0.96
}

// A new version is compared with the old one and held to a contract, and the gate's
// report is then checked as anyone could check it.
func Example_release() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		fmt.Println(err)
		return
	}
	defer os.RemoveAll(dir)
	cases := "input,reference\n"
	for n := range 40 {
		cases += fmt.Sprintf("word %d,WORD %[1]d\n", n)
	}
	_ = os.WriteFile(filepath.Join(dir, "cases.csv"), []byte(cases), 0o600)
	_ = os.WriteFile(filepath.Join(dir, "assay.yaml"), []byte(`
datasets: {words: {path: cases.csv}}
arms: {old: {adapter: echo, version: "1"}, new: {adapter: shout, version: "2"}}
criteria: {correct: {judge: {equals: "{{reference}}"}}}
`), 0o600)
	_ = os.WriteFile(filepath.Join(dir, "release.yaml"), []byte(`
contract_id: release
product: cases.csv
behavior: cases.csv
evaluation: words
requirements:
  - {id: correct, statement: It shouts., level: outcome, category: correctness,
     metric: correct.pass_rate, at_least: 95%, min_cases: 30}
`), 0o600)
	assay.RegisterFunc("echo", func(_ context.Context, input string) (string, error) { return "hm, " + input, nil })
	assay.RegisterFunc("shout", func(_ context.Context, input string) (string, error) { return strings.ToUpper(input), nil })

	if err := release(context.Background(), dir); err != nil {
		fmt.Println(err)
	}
	// Output:
	// BETTER with 40 wins
	// accept
	// verified: true, from 40 rows
}

func release(ctx context.Context, dir string) error {
	project, err := assay.Open(ctx, dir)
	if err != nil {
		return err
	}
	defer project.Close()
	if _, err := project.Evaluate(ctx, assay.Options{}); err != nil {
		return err
	}

	comparison, err := project.Compare(ctx, "old", "new", assay.CompareOptions{})
	if err != nil {
		return err
	}
	fmt.Println(comparison.Verdict, "with", comparison.Criteria[0].Wins, "wins")

	bundle := filepath.Join(dir, "bundle.json")
	decision, err := project.Gate(ctx, "release.yaml", "new", assay.GateOptions{Out: bundle, Bundle: true})
	if err != nil {
		return err
	}
	fmt.Println(decision.Decision)

	checked, err := assay.Verify(bundle, assay.VerifyOptions{Digest: decision.ReportDigest.String()})
	if err != nil {
		return err
	}
	fmt.Printf("verified: %t, from %d rows\n", checked.Verified, checked.Rows)
	return nil
}
