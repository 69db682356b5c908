package slug_test

import (
	"context"
	"net/url"
	"os"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/evidence"
	slug "github.com/assay-eval/assay/examples/library"
)

// urlSafe is a judge written in Go.
type urlSafe struct{}

func (urlSafe) Needs() evidence.Fields { return evidence.Fields{Requires: evidence.FieldOutput} }

func (urlSafe) Judge(_ context.Context, _ evidence.Criterion, view evidence.View) (evidence.Verdict, error) {
	return evidence.Verdict{Outcome: evidence.PassIf(url.PathEscape(view.Output) == view.Output)}, nil
}

func TestSlugsMeetTheBar(t *testing.T) {
	assay.RegisterFunc("slug", func(_ context.Context, title string) (string, error) { return slug.Make(title), nil })
	assay.RegisterJudge("url-safe", func(evidence.Value) (evidence.Judge, error) { return urlSafe{}, nil })

	// A copy keeps the store out of the source tree. Open "." to keep the cache between runs.
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(".")); err != nil {
		t.Fatal(err)
	}
	project, err := assay.Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	defer project.Close()

	report, err := project.Evaluate(t.Context(), assay.Options{})
	if err != nil {
		t.Fatal(err)
	}
	// The bar is on the interval's low end: what eight cases show, not what they suggest.
	for _, criterion := range report.Runs[0].Criteria {
		if rate := criterion.Judged; rate.Low < 0.5 {
			t.Errorf("%s passes %.0f%%, and may be as low as %.0f%%", criterion.Criterion, 100*rate.Point, 100*rate.Low)
		}
	}
}
