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
