package assay_test

import (
	"context"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/evidence"
)

// length is a metric of the answer's bytes.
type length struct{}

func (length) Needs() evidence.Fields { return evidence.Fields{Reads: evidence.FieldOutput} }

func (length) Measure(_ context.Context, view evidence.View) (float64, bool, error) {
	return float64(len(view.Output)), true, nil
}

// paidJudge passes everything, for 100 microunits a time.
type paidJudge struct{}

func (paidJudge) Needs() evidence.Fields { return evidence.Fields{Reads: evidence.FieldInput} }

func (paidJudge) Judge(ctx context.Context, _ evidence.Criterion, _ evidence.View) (evidence.Verdict, error) {
	assay.ReportUsage(ctx, evidence.Usage{Cost: 100})
	return evidence.Verdict{Outcome: evidence.Pass}, nil
}

func init() {
	assay.RegisterJudge("paid", func(evidence.Value) (evidence.Judge, error) { return paidJudge{}, nil })
	assay.RegisterFunc("silent", func(context.Context, string) (string, error) { return "", nil })
	assay.RegisterMetric("length", func(evidence.Value) (evidence.Metric, error) { return length{}, nil })
	assay.RegisterFunc("metered", func(ctx context.Context, _ string) (string, error) {
		assay.ReportUsage(ctx, evidence.Usage{Calls: 1, Cost: 250})
		return "seven b", nil
	})
}

func TestAGoMetricAndReportedUsageReachTheReport(t *testing.T) {
	w := newWorkbench(t, 4, answerAndJudge)
	w.configure(`
datasets: {qa: {path: cases.jsonl}}
arms: {v1: {adapter: metered}}
metrics: {size: {adapter: length}}
`)
	run := w.evaluate(assay.Options{})
	if want := (evidence.Usage{Calls: 4, Cost: 1000}); run.Usage != want {
		t.Errorf("usage is %+v, want %+v", run.Usage, want)
	}
	means := map[string]float64{}
	for _, metric := range run.Metrics {
		means[metric.Metric] = metric.Mean.Point
	}
	if means["size"] != 7 {
		t.Errorf("the means are %v, want a size of 7", means)
	}
}

func TestReportedUsageCountsAgainstTheCap(t *testing.T) {
	for arm, want := range map[string]evidence.Usage{
		// Each stops before the first call that would take it past 1,000 microunits.
		"metered": {Calls: 5, Cost: 3*250 + 2*100},
		"silent":  {Calls: 21, Unmetered: 11, Cost: 10 * 100},
	} {
		t.Run(arm, func(t *testing.T) {
			w := newWorkbench(t, 50, answerAndJudge)
			w.configure(`
datasets: {qa: {path: cases.jsonl}}
arms: {v1: {adapter: ` + arm + `}}
criteria: {fine: {judge: {adapter: paid}}}
`)
			run := w.refuses(assay.Options{MaxCostUSD: 0.001, Concurrency: 1}, "cap").Runs[0]
			if run.Usage != want {
				t.Errorf("usage is %+v, want %+v", run.Usage, want)
			}
		})
	}
}
