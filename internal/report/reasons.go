package report

import (
	"context"
	"regexp"
	"slices"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/summary"
)

// addReasons gives each criterion the commonest reason for its UNKNOWNs, and each
// metric that for its missing values.
func addReasons(ctx context.Context, t *results.Table, st *store.Store, r *summary.RunReport) (err error) {
	for _, c := range t.Criteria {
		if c.Judge == "" {
			continue
		}
		unknown := func(row int) bool { return c.Outcomes[row] == evidence.Unknown }
		if r.Criterion(c.Name()).UnknownReason, err = commonestReason(ctx, t, st, c.Grading, evidence.Unknown, unknown); err != nil {
			return err
		}
	}
	for _, graded := range t.Run.Manifest.Metrics {
		report, column := r.Metric(graded.Name), t.Metric(graded.Name)
		if report == nil || report.Missing == 0 || !graded.AsksAbout.Any() {
			continue
		}
		missing := func(row int) bool {
			_, measured := column.Values.At(row)
			return !measured
		}
		if report.MissingReason, err = commonestReason(ctx, t, st, graded.Grading, evidence.NotApplicable, missing); err != nil {
			return err
		}
	}
	if mayPassUnseen(t) {
		stale := notice.New(notice.OutOfDate, r.Arm, "An earlier assay judged this run, and took tool calls that were not reported for none.")
		r.Notices = append(r.Notices, stale.Advise("Run %s to judge it again.", notice.Eval))
	}
	return nil
}

var pathCheck = regexp.MustCompile(`\b(never|called|arguments|order|max_repeats|steps)\b`)

// mayPassUnseen reports whether checks on the path were applied, under the first
// rules, to executions whose tool calls may not have been seen. A manifest of that
// time has only the checks' names to tell by.
func mayPassUnseen(t *results.Table) bool {
	checksPath := func(c *results.CriterionColumn) bool { return pathCheck.MatchString(c.Judge) }
	if t.Run.Manifest.Rules > 0 || !slices.ContainsFunc(t.Criteria, checksPath) {
		return false
	}
	calls := t.Metric(results.ToolCalls)
	for row := range t.Rows {
		if _, counted := calls.Values.At(row); !counted && t.Rows[row].ExecutionRow != 0 {
			return true
		}
	}
	return false
}

// mostReasons bounds the different reasons that are counted. A model words each
// of its own anew, and one that is common is met early.
const mostReasons = 1000

func commonestReason(ctx context.Context, t *results.Table, st *store.Store, grading evidence.ID, outcome evidence.Outcome, wanted func(row int) bool) (commonest *summary.Reason, err error) {
	counts := map[string]int{}
	err = t.EachVerdict(ctx, st, grading, outcome, wanted, func(_ int, verdict evidence.Verdict) {
		if verdict.Reason != "" && (len(counts) < mostReasons || counts[verdict.Reason] > 0) {
			counts[verdict.Reason]++
		}
	})
	for text, count := range counts {
		if commonest == nil || count > commonest.Count || count == commonest.Count && text < commonest.Text {
			commonest = &summary.Reason{Text: text, Count: count}
		}
	}
	return commonest, err
}
