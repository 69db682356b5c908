// Package report turns the tables of runs into estimates.
package report

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/assay-eval/assay/internal/text/prose"
	"github.com/assay-eval/assay/notice"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/sampling"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/stats"
	"github.com/assay-eval/assay/summary"
)

// Options adjusts a report. The zero value reports on every case.
type Options struct {
	results.Filter
	// Period keeps the rows that started in it.
	Period results.Period
	// By asks for a breakdown: by day, week or month, or by a column.
	By string
	// Purpose goes in the log of reads of the test split. The default is "report".
	Purpose string
}

// New measures some runs, holding one table at a time.
func New(ctx context.Context, st *results.Store, runs []store.Run, options Options) (summary.Report, error) {
	if options.Purpose == "" {
		options.Purpose = "report"
	}
	var report summary.Report
	calibrations := sampling.NewCalibrations(st)
	for _, run := range runs {
		if err := calibrations.Prepare(ctx, run); err != nil {
			return summary.Report{}, err
		}
		t, err := st.Load(ctx, run, options.Filter, options.Purpose)
		if err != nil {
			return summary.Report{}, err
		}
		r, err := dividedReport(ctx, t, st, options, calibrations)
		if err != nil {
			return summary.Report{}, err
		}
		report.Runs = append(report.Runs, r)
	}
	return report, nil
}

// OfRun is [New] of one run, whose result the store's cache may keep.
func OfRun(ctx context.Context, st *results.Store, run store.Run, filter results.Filter, purpose string) (summary.RunReport, error) {
	return OfRunWith(ctx, st, run, Options{Filter: filter, Purpose: purpose})
}

// OfRunWith is [OfRun] with a period or a breakdown.
func OfRunWith(ctx context.Context, st *results.Store, run store.Run, options Options) (summary.RunReport, error) {
	name := fmt.Sprintf("report by %q during %v", options.By, options.Period)
	return results.Derive(ctx, st, name, []store.Run{run}, options.Filter, options.Purpose, func(ctx context.Context, tables []*results.Table) (summary.RunReport, error) {
		return dividedReport(ctx, tables[0], st, options, sampling.NewCalibrations(st))
	})
}

// wholeReport is [OfTable] with reviews, cuts and errors, for a table of the rows that options keep.
func wholeReport(ctx context.Context, t *results.Table, st *store.Store, options Options, calibrations *sampling.Calibrations) (summary.RunReport, error) {
	filter := options.Filter
	r, err := OfTable(ctx, t, calibrations)
	if err == nil {
		r.Dated, err = results.HasTimes(ctx, st, t.Run)
	}
	if err == nil {
		r.Reviews, err = Reviews(ctx, t, st)
	}
	if err == nil {
		err = countCuts(ctx, t, st, &r)
	}
	if err == nil {
		err = addLeaks(ctx, t, st, &r)
	}
	if err == nil {
		err = addClasses(ctx, t, st, &r)
	}
	if err == nil {
		err = addReasons(ctx, t, st, &r)
	}
	if err == nil && filter.IsZero() && options.Period.IsZero() {
		r.Spending, err = spendingOf(ctx, t, st)
	}
	if err == nil && r.Errors > 0 {
		r.ErrorMessages, err = errorMessages(ctx, st, t.Run)
	}
	if unfinished := r.Errors; err == nil && unfinished > 0 {
		r.Errors, err = countErrors(ctx, t, st)
		r.NotRun = unfinished - r.Errors
	}
	if err != nil {
		return r, fmt.Errorf("measuring run %s: %w", t.Run.Name, err)
	}
	if filter.Split != "" {
		r.Split = filter.Split
	}
	r.Tags = filter.Tags
	return r, nil
}

// OfTable estimates every criterion and metric. It leaves ErrorMessages, Reviews
// and Truncated empty, and counts all that is unfinished under Errors.
func OfTable(ctx context.Context, t *results.Table, calibrations *sampling.Calibrations) (summary.RunReport, error) {
	run, manifest := t.Run, t.Run.Manifest
	r := summary.RunReport{
		ID: run.Name, Arm: manifest.Arm, Dataset: manifest.Dataset, LabelSet: manifest.LabelSet, Evaluation: manifest.Evaluation,
		Split: manifest.Split, Sample: manifest.Sample, Created: run.Created, Fingerprint: manifest.Fingerprint(),
		Recorded: manifest.Recorded, Cases: t.CaseCount(),
		SpentUSD: run.Spent.Cost.USD(), Usage: run.Spent, Reused: run.Reused, Redone: manifest.Redone, ReusedCalls: manifest.ReusedCalls,
		Notices: noticesOf(run),
	}
	countExecutions(t, &r)
	repeats := min(t.Repeats(), results.MaxK)
	if !t.HasTrials() {
		repeats = 1
	}
	for _, c := range t.Criteria {
		rate, err := sampling.RateOf(ctx, t, c, calibrations)
		if err != nil {
			return r, fmt.Errorf("criterion %s: %w", c.Name(), err)
		}
		r.Criteria = append(r.Criteria, criterionReport(t, c, rate, repeats))
	}
	r.Metrics = metricReports(t)
	err := addSlices(ctx, t, r.Criteria, calibrations)
	return r, err
}

func metricReports(t *results.Table) (reports []summary.MetricReport) {
	for _, m := range t.Metrics {
		if t.Metric(m.Name) == m && (m.Unit == "" || !m.Values.IsEmpty()) {
			reports = append(reports, Summarise(t, m))
		}
	}
	return reports
}

func verdictCounts(t *results.Table, c *results.CriterionColumn) stats.Counts {
	tally := t.Tally(c.Outcomes)
	counts := tally.Counts()
	if !c.HasJudge() {
		counts.Unknown = 0
	}
	return counts
}

func countExecutions(t *results.Table, r *summary.RunReport) {
	r.Statuses = map[evidence.ExecutionStatus]int{}
	shared := false
	for cluster := range t.Clusters() {
		r.Clusters++
		for rows := range t.Executions(cluster) {
			if slices.ContainsFunc(rows, func(row int32) bool { return !t.Finished(int(row)) }) {
				r.Errors++
			}
			row := t.Rows[rows[0]]
			if row.ExecutionRow == 0 {
				continue
			}
			r.Traces++
			shared = shared || len(rows) > 1
			r.Statuses[row.Status]++
			if row.Status.Failed() {
				r.ApplicationFailures++
			}
			if row.Capture == evidence.CaptureIncomplete {
				r.IncompleteCaptures++
			}
		}
	}
	if shared && !r.Recorded {
		r.Notices = append(r.Notices, notice.New(notice.RunNote, r.Arm, "Some rows of the dataset give the application the same input, and count as one case."))
	}
	r.Complete = t.Run.State == store.RunComplete && r.Errors == 0
	if !r.Complete {
		r.Action = new(finishing(t))
	}
}

func criterionReport(t *results.Table, c *results.CriterionColumn, rate estimate.Rate, repeats int) summary.CriterionReport {
	report := summary.CriterionReport{
		Criterion: c.Name(), Question: c.Criterion.Question, Version: c.Version, Judge: c.Judge,
		Instrument: evidence.Hash("asked", []evidence.ID{c.Criterion.ID(), c.JudgeID}), Rate: rate, Verdicts: verdictCounts(t, c),
	}
	for row, outcome := range c.Outcomes {
		if outcome == evidence.NotApplicable {
			report.NotApplicable++
		}
		if t.Unjudged(c, row) {
			report.Unjudged++
		}
		if _, ok := c.Probability.At(row); ok {
			report.WithProbability++
		}
	}
	report.JudgeCostUSD = judgeCost(c).USD()
	if repeats > 1 && t.WhyNoRate(c) == "" {
		if outcomes := results.RepeatedOutcomes(c); outcomes != nil {
			report.PassK = t.PassK(outcomes, repeats)
			for _, rows := range t.Unstable(outcomes) {
				report.Unstable++
				report.UnstableTraces += len(rows)
			}
		}
	}
	return report
}

// addSlices adds each tag's rates to the reports on the table's criteria.
func addSlices(ctx context.Context, t *results.Table, reports []summary.CriterionReport, calibrations *sampling.Calibrations) error {
	borrowings := borrowingsFor(ctx, t, calibrations)
	tagged := t.Slices()
	verdicts := &results.Table{Run: t.Run, Rows: t.Rows, Criteria: t.Criteria}
	for _, tag := range slices.Sorted(maps.Keys(tagged)) {
		part := verdicts.Subset(tagged[tag])
		for i, c := range part.Criteria {
			cases := part.CountCases(func(row int) bool { return estimate.Answered(c.Outcomes[row]) })
			if cases == 0 {
				continue
			}
			rate, err := part.VerdictsOf(c).Rate(borrowings[i])
			if err != nil {
				return fmt.Errorf("tag %s: %w", tag, err)
			}
			slice := summary.Slice{Tag: tag, Cases: cases, Judged: rate.Judged, Corrected: rate.Corrected, UnknownRange: rate.UnknownRange, Basis: rate.Basis}
			reports[i].Slices = append(reports[i].Slices, slice)
		}
	}
	return nil
}

// CheckWhole refuses a run that cannot stand for its arm: one that is
// unfinished, empty, or a sample of the cases.
func CheckWhole(t *results.Table) error {
	m := t.Run.Manifest
	var r summary.RunReport
	countExecutions(t, &r)
	switch {
	case !r.Complete:
		// What is unfinished may be in a batch, or not yet reached, and so is not called an error.
		r.ID, r.Arm, r.Errors = t.Run.Name, m.Arm, 0
		return summary.Report{Runs: []summary.RunReport{r}}.Check()
	case m.Sample > 0:
		return notice.Errorf(notice.Incomplete, "run %s of %q is a sample of %s", t.Run.Name, m.Arm, prose.Plural(m.Sample, "case")).
			Advise("evaluate them all with %s", notice.Eval.With(notice.Arm, m.Arm))
	case len(t.Rows) == 0:
		return notice.Errorf(notice.Incomplete, "run %s of %q has no case: check the dataset", t.Run.Name, m.Arm)
	}
	return nil
}
