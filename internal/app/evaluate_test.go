package app_test

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/report/cases"
	"github.com/assay-eval/assay/notice"
)

func TestEvaluateReportsWhatReportDoes(t *testing.T) {
	r, ctx := writeRivals(t), t.Context()
	request := app.EvaluateRequest{Arms: []string{"v1"}}
	wantEqual(t, "calls before", 120, testenv.Must(r.ForecastEvaluation(ctx, request)).Calls)

	var last app.Progress
	request.Watch = func(ctx context.Context, current func() app.Progress) (context.Context, func()) {
		return ctx, func() { last = current() }
	}
	evaluated := testenv.Must(r.Evaluate(ctx, request)).Runs[0]
	wantEqual(t, "progress", app.Progress{Total: 120, Done: 120}, last)
	wantEqual(t, "passes", 80, evaluated.Criteria[0].Verdicts.Pass)
	wantEqual(t, "calls after", 0, testenv.Must(r.ForecastEvaluation(ctx, request)).Calls)

	reported := testenv.Must(r.Report(ctx, app.Selection{})).Runs[0]
	detail := testenv.Must(r.RunDetail(ctx, app.RunRequest{Name: evaluated.ID})).Report
	overview := testenv.Must(r.Overview(ctx)).Evaluations[0].Runs[0]
	wantEqual(t, "reported", evaluated.Criteria[0].Judged, reported.Criteria[0].Judged)
	wantEqual(t, "in detail", evaluated.Criteria[0].Judged, detail.Criteria[0].Judged)
	wantEqual(t, "in the overview", evaluated.Criteria[0].Judged, overview.Criteria[0].Judged)
	wantEqual(t, "JUnit failures", 40, testenv.Must(r.ReportedCases(ctx, &reported)).Answers[evidence.Fail])
}

func TestStoppedWorkComesWithItsReport(t *testing.T) {
	r := writeRivals(t)
	priced := strings.Replace(rivalsConfig, "weak: {", "weak: {price: {input: 10, output: 10}, params: {max_tokens: 10}, ", 1)
	testenv.WriteFile(t, r.dir, "assay.yaml", priced)
	report, err := r.Evaluate(t.Context(), app.EvaluateRequest{Arms: []string{"v1"}, Calls: app.Calls{MaxCostUSD: 0.002}})
	r.refuses(notice.Stopped, err)
	if run := report.Runs[0]; run.Traces == 0 || run.Complete || run.SpentUSD > 0.002 {
		t.Errorf("the run has %d traces for $%g", run.Traces, run.SpentUSD)
	}
	r.refuses(notice.Incomplete, errOf(r.Report(t.Context(), app.Selection{})))
}

func TestJudgeTakesEveryNameOfARun(t *testing.T) {
	r, ctx := evaluatedRivals(t), t.Context()
	run := r.promote("v2")
	for _, name := range []string{"v2", run, "baseline"} {
		judged := testenv.Must(r.Evaluate(ctx, app.EvaluateRequest{Stage: app.JudgeOnly, Arms: []string{name}}))
		wantEqual(t, name, "v2", judged.Runs[0].Arm)
	}
	r.refuses(notice.NotFound, errOf(r.Evaluate(ctx, app.EvaluateRequest{Stage: app.JudgeOnly, Arms: []string{"v9"}})))
}

func errOf[T any](_ T, err error) error { return err }

func TestASplitIsReadAlikeEverywhere(t *testing.T) {
	r, ctx := evaluatedRivals(t), t.Context()
	sizes := testenv.Must(r.Splits(ctx)).Datasets[0]
	wantEqual(t, "cases", 120, sizes.Train+sizes.Dev+sizes.Test)
	selection := app.Selection{Names: []string{"v1"}, Split: "Dev"}
	run := app.RunRequest{Name: "v1", Split: "Dev"}
	wantEqual(t, "report", sizes.Dev, testenv.Must(r.Report(ctx, selection)).Runs[0].Cases)
	wantEqual(t, "show", sizes.Dev, testenv.Must(r.Show(ctx, app.ShowRequest{Selection: selection})).List.Matching)
	wantEqual(t, "table", sizes.Dev, testenv.Must(r.CaseTable(ctx, app.CaseTableRequest{RunRequest: run})).Matching)
	var file bytes.Buffer
	wantEqual(t, "export", sizes.Dev, testenv.Must(r.Export(ctx, app.ExportRequest{Selection: selection}, &file)).Rows)
	wantEqual(t, "lines", sizes.Dev, strings.Count(file.String(), "\n"))
	wantEqual(t, "eval", sizes.Dev, testenv.Must(r.Evaluate(ctx, app.EvaluateRequest{Arms: selection.Names, Split: "Dev"})).Runs[0].Cases)

	selection.Split = "holdout"
	r.refuses(notice.InvalidRequest, errOf(r.Report(ctx, selection)))
	r.refuses(notice.InvalidRequest, errOf(r.Show(ctx, app.ShowRequest{Selection: selection})))
	r.refuses(notice.InvalidRequest, errOf(r.Export(ctx, app.ExportRequest{Selection: selection}, &file)))
	r.refuses(notice.InvalidRequest, errOf(r.Evaluate(ctx, app.EvaluateRequest{Split: "holdout"})))
}

func TestRunsArePagedNewestFirst(t *testing.T) {
	r, ctx := evaluatedRivals(t), t.Context()
	sample := testenv.Must(r.Evaluate(ctx, app.EvaluateRequest{Arms: []string{"v1"}, Sample: 5})).Runs[0]
	first := testenv.Must(r.Runs(ctx, app.RunsRequest{Limit: 1}))
	wantEqual(t, "total", 4, first.Total)
	wantEqual(t, "newest", []any{1, sample.ID, 5}, []any{len(first.Runs), first.Runs[0].ID, first.Runs[0].Executed})
	earlier := testenv.Must(r.Runs(ctx, app.RunsRequest{Names: []string{"v1"}, Offset: 1}))
	wantEqual(t, "the arm's earlier run", []int{2, 1, 120}, []int{earlier.Total, len(earlier.Runs), earlier.Runs[0].Cases})
	r.refuses(notice.NotFound, errOf(r.Runs(ctx, app.RunsRequest{Names: []string{"v9"}})))
	r.refuses(notice.InvalidRequest, errOf(r.Runs(ctx, app.RunsRequest{Limit: -1})))

	arm := testenv.Must(r.ArmDetail(ctx, "v1"))
	wantEqual(t, "the arm", []any{2, "support"}, []any{len(arm.Runs), arm.Goal.ID})
}

func TestShowTellsARunFromACase(t *testing.T) {
	r, ctx := evaluatedRivals(t), t.Context()
	failed := app.CaseChoice{States: []cases.State{cases.Failed}, Limit: 3}
	list := testenv.Must(r.Show(ctx, app.ShowRequest{Subject: "v1", CaseChoice: failed})).List
	wantEqual(t, "failures", []int{40, 3}, []int{list.Matching, len(list.Cases)})
	wantEqual(t, "arms with the case", 3, len(testenv.Must(r.Show(ctx, app.ShowRequest{Subject: "q7"})).Found.Cases))
	r.refuses(notice.Ambiguous, errOf(r.Show(ctx, app.ShowRequest{})))
	r.refuses(notice.NotFound, errOf(r.Show(ctx, app.ShowRequest{Subject: "q999"})))
	r.refuses(notice.InvalidRequest, errOf(r.Show(ctx, app.ShowRequest{Subject: "v1", CaseChoice: app.CaseChoice{States: []cases.State{"odd"}}})))

	failed.Beside = []string{"v2", "v1"}
	table := testenv.Must(r.CaseTable(ctx, app.CaseTableRequest{RunRequest: app.RunRequest{Name: "v1"}, CaseChoice: failed}))
	wantEqual(t, "runs, matches and peers", []int{2, 40, 1}, []int{len(table.Runs), table.Matching, len(table.Peers)})
	wantEqual(t, "tags", []string{"easy", "hard"}, table.Tags)
	own, beside := table.Rows[0][0], table.Rows[0][1]
	wantEqual(t, "first row", []string{list.Cases[0].Name, "wrong", "right"}, []string{own.Name, own.Trace.Output(), beside.Trace.Output()})
	traced := testenv.Must(r.Trace(ctx, app.TraceRequest{Run: "v1", Trace: own.TraceID.Short(), Key: own.Key}))
	wantEqual(t, "trace", own.Name, traced.Row[0].Name)
	r.refuses(notice.NotFound, errOf(r.Trace(ctx, app.TraceRequest{Run: "v2", Trace: own.TraceID.Short()})))
}

func TestWarmingLogsNoReadOfTheTestSplit(t *testing.T) {
	r, ctx := evaluatedRivals(t), t.Context()
	before := len(testenv.Must(r.TestReads(ctx)).Reads)
	r.Warm(ctx)
	visitor := app.AsVisitor(ctx, "ada")
	testenv.Must(r.RunDetail(visitor, app.RunRequest{Name: "v1"}))
	testenv.Must(r.RunDetail(visitor, app.RunRequest{Name: "v1"}))
	reads := testenv.Must(r.TestReads(ctx)).Reads[before:]
	if len(reads) != 1 || reads[0].Reader != "ada" {
		t.Errorf("the new reads are %+v, want one by ada", reads)
	}
}

func TestReplayFindsTheStepsThatDiffer(t *testing.T) {
	r, ctx := evaluatedRivals(t), t.Context()
	request := app.ReplayRequest{Names: []string{"v1"}}
	wantEqual(t, "calls", 120, testenv.Must(r.ForecastReplay(ctx, request)).Calls)
	if same := testenv.Must(r.Replay(ctx, request)); same.Check() != nil || same.FirstDiffering() != nil {
		t.Errorf("an arm differs from itself: %+v", same)
	}
	request.Against = "v2"
	wantEqual(t, "differing", 40, testenv.Must(r.Replay(ctx, request)).FirstDiffering().Differing)
}

func TestEveryReaderOfAChangedArmSaysSo(t *testing.T) {
	r, ctx := evaluatedRivals(t), t.Context()
	testenv.WriteFile(t, r.dir, "assay.yaml", strings.Replace(rivalsConfig, "Briefly", "In short", 1))
	r.reload()
	v3, run := app.Selection{Names: []string{"v3"}}, app.RunRequest{Name: "v3"}
	for name, result := range map[string]interface{ Outdated() []app.Outdated }{
		"report":   testenv.Must(r.Report(ctx, app.Selection{})),
		"runs":     testenv.Must(r.Runs(ctx, app.RunsRequest{})),
		"list":     testenv.Must(r.Show(ctx, app.ShowRequest{Selection: v3})).List,
		"case":     testenv.Must(r.Show(ctx, app.ShowRequest{Subject: "q1"})).Found,
		"export":   testenv.Must(r.Export(ctx, app.ExportRequest{}, new(bytes.Buffer))),
		"judge":    testenv.Must(r.Evaluate(ctx, app.EvaluateRequest{Stage: app.JudgeOnly})),
		"overview": testenv.Must(r.Overview(ctx)),
		"run":      testenv.Must(r.RunDetail(ctx, run)),
		"table":    testenv.Must(r.CaseTable(ctx, app.CaseTableRequest{RunRequest: run})),
		"arm":      testenv.Must(r.ArmDetail(ctx, "v3")),
	} {
		if outdated := result.Outdated(); len(outdated) != 1 || outdated[0].Arm != "v3" {
			t.Errorf("%s says %+v", name, outdated)
		}
	}
}

func TestTheDemoCorrectsItsJudge(t *testing.T) {
	a := app.New(app.Options{Dir: filepath.Join(t.TempDir(), "demo")})
	defer a.Close()
	for _, run := range testenv.Must(a.Demo(t.Context())).Runs {
		if run.Criterion(app.DemoCriterion).Corrected == nil {
			t.Errorf("arm %s has no corrected rate", run.Arm)
		}
	}
}

func TestWorkersNeedASharedDatabase(t *testing.T) {
	r, ctx := writeRivals(t), t.Context()
	r.refuses(notice.InvalidFile, errOf(r.Enqueue(ctx, app.EnqueueRequest{})))
	r.refuses(notice.InvalidRequest, r.Work(ctx, app.WorkRequest{Takeover: time.Second}))
}

func TestABatchIsCancelledOrDoneByAWorker(t *testing.T) {
	url, name := testenv.Postgres(t)
	r, ctx := writeRivals(t), t.Context()
	testenv.WriteFile(t, r.dir, "assay.yaml", rivalsConfig+"name: "+name+"\n")
	t.Setenv("ASSAY_DATABASE_URL", url)
	r.open()
	request := app.EnqueueRequest{EvaluateRequest: app.EvaluateRequest{Arms: []string{"v1"}}, Origin: []string{"first"}}
	testenv.Must(r.Enqueue(ctx, request))
	wantEqual(t, "state", "queued", string(testenv.Must(r.Runs(ctx, app.RunsRequest{})).Runs[0].State))
	found := testenv.Must(r.LatestBatch(ctx, []string{"v1"}))
	wantEqual(t, "origin", request.Origin, found.Origin)
	wantEqual(t, "cancelling", app.BatchCancelled, testenv.Must(r.CancelBatch(ctx, found)).State)
	stopped, err := r.FollowBatch(ctx, found, nil)
	if !errors.Is(err, context.Canceled) || notice.CodeOf(err) != notice.Stopped || stopped.Runs[0].NotRun != 120 {
		t.Fatalf("stopped work gives %v, and must come with its report", err)
	}

	working, stop := context.WithCancel(ctx)
	ended := make(chan error)
	go func() {
		ended <- r.Work(working, app.WorkRequest{Takeover: app.DefaultTakeover, Log: slog.New(slog.DiscardHandler)})
	}()
	report, err := r.FollowBatch(ctx, testenv.Must(r.Enqueue(ctx, request)), nil)
	stop()
	testenv.Check(t, errors.Join(err, <-ended))
	wantEqual(t, "passes", 80, report.Runs[0].Criteria[0].Verdicts.Pass)
}
