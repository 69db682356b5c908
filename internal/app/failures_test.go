package app_test

import (
	"strings"
	"testing"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/failure"
	"github.com/assay-eval/assay/internal/review"
	"github.com/assay-eval/assay/notice"
)

var reviewsOfV1 = app.ReviewSelection{Selection: app.Selection{Names: []string{"v1"}}}

// failNext fails the first traces of v1's queue, and returns their names.
func failNext(t *testing.T, a *app.App, n int) (names []string) {
	t.Helper()
	for range n {
		c := testenv.Must(a.NextReview(t.Context(), reviewsOfV1, 0)).Case
		answer := review.Answer{Verdict: evidence.ReviewFail, Step: len(c.Trace.Steps), Note: "It insults the customer."}
		names = append(names, testenv.Must(a.AddReview(t.Context(), app.AddReviewRequest{ReviewSelection: reviewsOfV1, Case: c.Name, Answer: answer})).CaseName)
	}
	return names
}

func TestBothReviewQueuesGiveTheSameTrace(t *testing.T) {
	a, _ := newSupport(t)
	ctx := t.Context()
	wantEqual(t, "with no arm", notice.Ambiguous, codeOfSecond(a.NextReview(ctx, app.ReviewSelection{}, 0)))
	wantEqual(t, "queues", 2, len(testenv.Must(a.ReviewChoices(ctx)).Runs))
	failNext(t, a, 2)

	blind := testenv.Must(a.NextBlindReview(ctx, app.ReviewQueueRequest{Run: "v1"}, 0))
	wantEqual(t, "the next trace", testenv.Must(a.NextReview(ctx, reviewsOfV1, 0)).Case.TraceID, blind.Trace.ID)
	shown := app.ReviewShownRequest{
		ReviewQueueRequest: app.ReviewQueueRequest{Run: string(blind.Queue)}, Trace: blind.Trace.ID.Short(), Answer: review.Answer{Verdict: evidence.ReviewPass},
	}
	wantEqual(t, "against another version of the basis", notice.OutOfDate, notice.CodeOf(a.ReviewShown(ctx, shown)))
	shown.BasisVersion = blind.Basis.ID().Short()
	testenv.Must(0, a.ReviewShown(ctx, shown))
	wantEqual(t, "done", 3, testenv.Must(a.NextBlindReview(ctx, shown.ReviewQueueRequest, 0)).Done)

	wantEqual(t, "failed", 2, len(testenv.Must(a.ListReviews(ctx, app.ListReviewsRequest{Verdict: "Fail"})).Reviews))
	summary := testenv.Must(a.Review(ctx, app.ReviewRequest{ReviewSelection: reviewsOfV1})).Runs[0].Reviews[0]
	wantEqual(t, "passes and fails", []int{1, 2}, []int{summary.Pass, summary.Fail})
	wantEqual(t, "a forecast with no model", notice.InvalidRequest, codeOfSecond(a.ForecastReview(ctx, app.ReviewRequest{})))
}

func TestIncidentsAreCodedAndPaged(t *testing.T) {
	a, _ := newSupport(t)
	ctx := t.Context()
	names := failNext(t, a, 5)
	for page, want := range map[int]string{0: names[0], 2: names[2], 9: names[4]} {
		list := testenv.Must(a.Incidents(ctx, app.IncidentsRequest{Paging: app.Paging{Size: 2, Page: page}}))
		wantEqual(t, "the count, and the first of a page", []any{5, want}, []any{list.Matching, list.Incidents[0].Name})
	}
	wantEqual(t, "named incidents", 2, len(testenv.Must(a.CompareIncidents(ctx, app.IncidentsRequest{Names: names[:2]})).Incidents))

	testenv.Must(a.AttachCode(ctx, "Rude", names))
	testenv.Must(a.DetachCode(ctx, "rude", names[4:]))
	testenv.Must(a.SplitCode(ctx, "rude", "curt", names[3:4]))
	testenv.Must(a.MergeCode(ctx, "rude", "insult"))
	testenv.Must(a.WriteMemo(ctx, "insult", "Only to new customers?"))
	code := testenv.Must(a.Code(ctx, "rude", app.Paging{}))
	wantEqual(t, "the code", []any{"insult", 3, 1}, []any{code.Code.Name, code.Matching, len(code.Code.Memos)})
	wantEqual(t, "codes", 2, len(testenv.Must(a.Codes(ctx)).Codes))
	wantEqual(t, "events", 5, len(testenv.Must(a.CodeHistory(ctx, "")).Events))
	wantEqual(t, "uncoded", 1, testenv.Must(a.Failures(ctx)).Uncoded)

	_, err := a.DetachCode(ctx, "nonesuch", names)
	wantEqual(t, "the way to find a code", new(notice.FailuresCodes.On()), notice.NextAfter(err))
}

func TestSuggestionWaitsForAPerson(t *testing.T) {
	a, _ := newSupport(t)
	ctx := t.Context()
	dismissed := testenv.Must(a.SuggestCodes(ctx, app.SuggestCodesRequest{})).Suggestions.Suggestions[0]
	testenv.Must(a.DismissSuggestion(ctx, dismissed.ID))
	wantEqual(t, "one that was dismissed", notice.NotFound, codeOfSecond(a.AcceptSuggestion(ctx, app.AcceptSuggestionRequest{Suggestion: dismissed.ID})))

	testenv.Must(a.SuggestCodes(ctx, app.SuggestCodesRequest{}))
	waiting := testenv.Must(a.WaitingSuggestions(ctx)).Waiting[0]
	accepted := testenv.Must(a.AcceptSuggestion(ctx, app.AcceptSuggestionRequest{Suggestion: waiting.ID, As: "insult"}))
	wantEqual(t, "what was coded", []any{"insult", len(waiting.Members)}, []any{accepted.Code, len(accepted.Traces)})
}

func TestFromAFailureModeToAFrozenFinding(t *testing.T) {
	a, _ := newSupport(t)
	ctx := t.Context()
	names := failNext(t, a, 3)
	testenv.Must(a.AttachCode(ctx, "insult", names))
	define := app.DefineModeRequest{Definition: failure.Definition{Name: "rudeness", Title: "Is rude", Definition: "It insults.", Codes: []string{"insult"}}, OnlyNew: true}
	testenv.Must(a.DefineMode(ctx, define))
	wantEqual(t, "a second of the name", notice.Exists, codeOfSecond(a.DefineMode(ctx, define)))
	wantEqual(t, "the codes", define.Codes, testenv.Must(a.ModeToEdit(ctx, "rudeness")).Codes)
	_, err := a.MakeCriterion(ctx, "rudeness", failure.CriterionOptions{Judge: "small"})
	wantEqual(t, "what a draft needs", new(notice.FailuresConfirm.On("rudeness")), notice.NextAfter(err))
	testenv.Must(a.ConfirmMode(ctx, "rudeness"))
	testenv.Must(a.ExplainMode(ctx, "rudeness", failure.RootCause{Claim: "The prompt asks for wit", Evidence: []string{"It stops without that line"}}))
	criterion := testenv.Must(a.MakeCriterion(ctx, "rudeness", failure.CriterionOptions{Judge: "small"})).Name

	a = testenv.Must(a.Reload())
	wantEqual(t, "before it is judged", notice.Judge, testenv.Must(a.FailureMode(ctx, "rudeness", []string{"v1"})).Prevalence[0].Action.Code)
	wantEqual(t, "a regression of recorded arms", notice.Refused, codeOfSecond(a.Regress(ctx, app.RegressRequest{Mode: "rudeness"})))
	testenv.Must(a.Evaluate(ctx, app.EvaluateRequest{}))
	labelQueue(t, a, app.LabelQueueRequest{Run: "v1", Criteria: []string{criterion}}, 60)
	wantEqual(t, "the prevalence", 0.5, testenv.Must(a.FailureModeInFull(ctx, "rudeness")).Prevalence[0].Estimate.Point)
	wantEqual(t, "the first incident", names[0], testenv.Must(a.Lineage(ctx, app.LineageRequest{Name: criterion})).First.Name)

	testenv.Must(a.WriteFinding(ctx, app.WriteFindingRequest{Name: "half", Mode: "rudeness", Claim: "Some are rude.", Arms: []string{"v1"}}))
	edited := testenv.Must(a.WriteFinding(ctx, app.WriteFindingRequest{Name: "half", Claim: "Half are rude."}))
	wantEqual(t, "arms after an edit", 1, len(edited.Measurements))
	testenv.Must(a.FreezeFinding(ctx, "half"))
	wantEqual(t, "its state", failure.Frozen, testenv.Must(a.Finding(ctx, "half")).State)
	if _, err := a.WriteFinding(ctx, app.WriteFindingRequest{Name: "half", Claim: "All are."}); notice.CodeOf(err) != notice.Refused || !strings.Contains(err.Error(), "frozen") {
		t.Errorf("editing a frozen finding gives %v", err)
	}
	if list := testenv.Must(a.Findings(ctx)); !a.HasFindings() || len(list.Findings) != 1 || list.Altered() {
		t.Errorf("the findings are %+v", list)
	}
}
