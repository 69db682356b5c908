package app_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/goal"
	"github.com/assay-eval/assay/notice"
)

func TestGoalsSuggestAPromotionThatWorks(t *testing.T) {
	r := evaluatedRivals(t)
	next := testenv.Must(r.Goals(t.Context(), app.GoalsRequest{})).Goals[0].Answers[0].Next.Action
	if next.Code != notice.RunPromote {
		t.Fatalf("got %+v", next)
	}
	testenv.Must(r.Promote(t.Context(), app.PromoteRequest{Name: next.Subject[0], Goal: next.Value(notice.Goal), Reason: next.Value(notice.Reason)}))
	answer := testenv.Must(r.Goals(t.Context(), app.GoalsRequest{Goal: "support"})).Goals[0].Answers[0]
	if answer.Baseline.Run != next.Subject[0] || answer.Baseline.Arm == "v1" {
		t.Errorf("the baseline is %+v", answer.Baseline)
	}
	_, err := r.Goals(t.Context(), app.GoalsRequest{Goal: "sales"})
	r.refuses(notice.NotFound, err)
}

func TestARoundIsOpenedNarrowedAndClosed(t *testing.T) {
	r, ctx := evaluatedRivals(t), t.Context()
	testenv.Must(r.OpenRound(ctx, app.OpenRoundRequest{Opening: goal.Opening{Keep: []string{"v1", "v2"}}}))
	_, err := r.OpenRound(ctx, app.OpenRoundRequest{})
	r.refuses(notice.Refused, err)

	r.reload()
	retire := testenv.Must(r.Rounds(ctx, app.RoundsRequest{})).Rounds[0].Evidence.Suggestions[0].Action
	if retire.Code != notice.RoundRetire || retire.Value(notice.Arm) != "v1" {
		t.Fatalf("got %+v", retire)
	}
	testenv.Must(r.Retire(ctx, app.RetireRequest{Arms: []string{"v1"}, Reason: retire.Value(notice.Reason)}))

	for name, code := range map[string]notice.Code{"v1": notice.Refused, "v3": notice.NotFound, "v9": notice.NotFound} {
		_, err := r.CloseRound(ctx, app.CloseRoundRequest{Conclusion: "this one leads", Promote: name})
		r.refuses(code, err)
	}
	closed := testenv.Must(r.CloseRound(ctx, app.CloseRoundRequest{Conclusion: "v2 leads clearly", Promote: "v2"}))
	if closed.IsOpen() || closed.Promoted != "001-v2" || closed.NewBaseline.Round != "r1" {
		t.Errorf("got %+v", closed.Round)
	}
}

func TestAModelsAnswersAreAtMostSilver(t *testing.T) {
	r := evaluatedRivals(t)
	added := testenv.Must(r.AddLabelSet(t.Context(), app.AddLabelSetRequest{Name: "teacher", Run: "v2"}))
	if added.Source != evidence.ByModel || added.Author != "v2" {
		t.Errorf("got %+v", added.AnswerSet)
	}
	_, err := r.AddLabelSet(t.Context(), app.AddLabelSetRequest{Name: "both", Run: "v2", Rule: "input"})
	r.refuses(notice.InvalidRequest, err)
	_, err = r.PromoteLabelSet(app.PromoteLabelSetRequest{Name: "teacher", Tier: "gold", Reason: "it looks right"})
	r.refuses(notice.Refused, err)
	testenv.Must(r.PromoteLabelSet(app.PromoteLabelSetRequest{Name: "teacher", Tier: "Silver", Reason: "it looks right"}))
	if sets := testenv.Must(r.LabelSets()).Sets; len(sets) != 1 || sets[0].Reference.Tier != "silver" {
		t.Errorf("got %+v", sets)
	}
}

func TestDeploySheetChecksACaptureWithAnEmptyStore(t *testing.T) {
	r := evaluatedRivals(t)
	run := r.promote("v2")
	testenv.WriteFiles(t, r.dir, map[string]string{"ledger.csv": "engine,region\nstrong-1,north\nother,north\nother,south\n"})
	testenv.Must(r.AddCapture(t.Context(), app.AddCaptureRequest{Name: "june", File: filepath.Join(r.dir, "ledger.csv"), Ran: map[string]string{"model": "engine"}}))
	if captures := testenv.Must(r.Captures()).Captures; len(captures) != 1 || captures[0].Records != 3 {
		t.Errorf("got %+v", captures)
	}
	r.emptyStore()
	for _, request := range []app.DeploySheetRequest{{Name: "v2", Capture: "june"}, {Name: run, Capture: "june"}, {Name: "baseline", AllCaptures: true}} {
		sheet := testenv.Must(r.DeploySheet(t.Context(), request))
		if check := sheet.Checks[0]; sheet.Run != run || check.Differing != 2 || !slices.Contains(check.Checked, "model") {
			t.Errorf("%+v: got run %s and %+v", request, sheet.Run, check)
		}
	}
}
