package app_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/assay-eval/assay/estimate"
	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/notice"
	"github.com/assay-eval/assay/summary"
)

const daysConfig = `
arms:
  prod: {recorded: {path: log.csv, fields: {started: when}, labels: {good: human}, sampling: random}}
criteria:
  good: {question: Is it good?, judge: {recorded: {field: judge}}}
`

// evaluatedDays has 100 traces on each of March 13, 14 and 15, of which the judge fails
// 5, 5 and 40, and one trace with no time. A third of the first two days' are labelled.
func evaluatedDays(t *testing.T, spell func(time.Time) string) *rivals {
	var log strings.Builder
	log.WriteString("when,plan,input,output,judge,human\n,pro,undated,answer,pass,\n")
	for day, failing := range []int{5, 5, 40} {
		for n := range 100 {
			verdict, label := "pass", ""
			if n < failing {
				verdict = "fail"
			}
			if day < 2 && n%3 == 0 {
				label = verdict
			}
			started := time.Date(2026, 3, 13+day, 0, 14*n, 0, 0, time.UTC)
			fmt.Fprintf(&log, "%q,%s,q%d-%d,answer,%s,%s\n", spell(started), []string{"pro", "free"}[n%2], day, n, verdict, label)
		}
	}
	r := &rivals{t: t, dir: testenv.WriteFiles(t, t.TempDir(), map[string]string{"assay.yaml": daysConfig, "log.csv": log.String()})}
	r.open()
	testenv.Must(r.Evaluate(t.Context(), app.EvaluateRequest{}))
	return r
}

func inLayout(layout string) func(time.Time) string {
	return func(t time.Time) string { return t.Format(layout) }
}

func (r *rivals) reportBy(by, since, until string) summary.RunReport {
	request := app.ReportRequest{By: by, Period: app.Period{Since: since, Until: until}}
	return testenv.Must(r.ReportBy(r.t.Context(), request)).Runs[0]
}

func partsInWords(b *summary.Breakdown) (words []string) {
	for _, part := range b.Parts {
		words = append(words, fmt.Sprintf("%s %d/%d", part.Name, part.Criteria[0].Verdicts.Pass, part.Traces))
	}
	return words
}

func TestDaysAreTheSameHoweverTimesAreSpelt(t *testing.T) {
	for name, spell := range map[string]func(time.Time) string{
		"ISO":          inLayout(time.RFC3339),
		"another zone": func(t time.Time) string { return t.In(time.FixedZone("", -7*3600)).Format(time.RFC3339) },
		"day first":    inLayout("02/01/2006 15:04"),
		"month first":  inLayout("1/2/2006 3:04 PM"),
		"Unix":         func(t time.Time) string { return fmt.Sprint(t.UnixMilli()) },
	} {
		days := evaluatedDays(t, spell).reportBy("day", "", "").Breakdown
		wantEqual(t, name, []string{"2026-03-13 95/100", "2026-03-14 95/100", "2026-03-15 60/100", " 1/1"}, partsInWords(days))
		if len(days.Changes) != 1 || !days.Changes[0].Drop || days.Changes[0].On != "2026-03-15" {
			t.Errorf("%s: the changes are %+v", name, days.Changes)
		}
	}
}

func TestADayIsReadAlikeEverywhere(t *testing.T) {
	r, ctx := evaluatedDays(t, inLayout(time.DateTime)), t.Context()
	days := r.reportBy("day", "", "").Breakdown
	wantEqual(t, "on the page", days, testenv.Must(r.RunTrend(ctx, app.RunRequest{Name: "prod"}, "day")).Report.Breakdown)
	for i, basis := range []estimate.Basis{estimate.OwnLabels, estimate.OwnLabels, estimate.Borrowed} {
		part := days.Parts[i]
		day, period := r.reportBy("", part.Name, part.Name), app.Period{Since: part.Name, Until: part.Name}
		wantEqual(t, "basis", basis, part.Criteria[0].Basis)
		wantEqual(t, "rate", part.Criteria[0].Best(), day.Criteria[0].Best())
		wantEqual(t, "undated", 1, day.Period.Undated)
		wantEqual(t, "show", 100, testenv.Must(r.Show(ctx, app.ShowRequest{Subject: "prod", Period: period})).List.Matching)
		wantEqual(t, "export", 100, testenv.Must(r.Export(ctx, app.ExportRequest{Period: period}, new(bytes.Buffer))).Rows)
		wantEqual(t, "JUnit", part.Criteria[0].Verdicts.Fail, testenv.Must(r.ReportedCases(ctx, &day)).Answers[evidence.Fail])
	}
}

func TestADropDoesNotDependOnTheView(t *testing.T) {
	r := evaluatedDays(t, inLayout(time.DateTime))
	drops := r.reportBy("day", "", "").Breakdown.Changes
	wantEqual(t, "by week", drops, r.reportBy("Week", "", "").Breakdown.Changes)
	wantEqual(t, "since its day", drops, r.reportBy("day", "2026-03-15", "").Breakdown.Changes)
	wantEqual(t, "before it", 0, len(r.reportBy("day", "", "2026-03-14").Breakdown.Changes))
	wantEqual(t, "by a column", []string{"free 126/150", "pro 125/151"}, partsInWords(r.reportBy("Plan", "", "").Breakdown))
}

func TestATrendThatCannotBeMadeIsRefused(t *testing.T) {
	r, ctx := evaluatedDays(t, inLayout(time.DateTime)), t.Context()
	r.refuses(notice.NotFound, errOf(r.ReportBy(ctx, app.ReportRequest{By: "country"})))
	r.refuses(notice.InvalidRequest, errOf(r.ReportBy(ctx, app.ReportRequest{Period: app.Period{Since: "lately"}})))
	r.refuses(notice.InvalidRequest, errOf(r.ReportBy(ctx, app.ReportRequest{Period: app.Period{Since: "2026-03-15", Until: "2026-03-13"}})))
	r.refuses(notice.Incomplete, errOf(r.ReportBy(ctx, app.ReportRequest{Period: app.Period{Since: "2026-04-01"}})))

	r = evaluatedDays(t, func(time.Time) string { return "03/01/2026" })
	r.refuses(notice.InvalidFile, errOf(r.ReportBy(ctx, app.ReportRequest{By: "day"})))
	r = evaluatedRivals(t)
	r.refuses(notice.NotFound, errOf(r.ReportBy(ctx, app.ReportRequest{By: "day"})))
}
