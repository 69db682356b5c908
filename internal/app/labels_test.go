package app_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/label"
	"github.com/assay-eval/assay/notice"
)

const supportConfig = `
datasets:
  questions: {path: cases.jsonl}
models:
  grader:
    provider: fake
    script:
      - {regex: 'rude \d', verdict: FAIL, probability: 0.02, reason: It insults the customer}
      - {verdict: PASS, probability: 0.98, reason: It is polite}
judges:
  small: {model: grader, logprobs: true}
  large: {model: grader}
arms:
  v1: {recorded: {path: v1.jsonl}}
  v2: {recorded: {path: v2.jsonl}}
criteria:
  polite: {question: Is it polite?, judge: small}
bases:
  policy: {text: Be polite.}
`

// newSupport has a run of two arms on 60 cases. Every second answer of v1 is rude, and none of v2.
func newSupport(t *testing.T) (_ *app.App, dir string) {
	t.Helper()
	var questions, v1, v2 strings.Builder
	for i := range 60 {
		fmt.Fprintf(&v1, `{"id": "q%d", "output": "A %s %[1]d answer."}`+"\n", i, []string{"rude", "kind"}[i%2])
		fmt.Fprintf(&questions, `{"id": "q%d", "input": "Question %[1]d?"}`+"\n", i)
		fmt.Fprintf(&v2, `{"id": "q%d", "output": "A warm %[1]d answer."}`+"\n", i)
	}
	dir = testenv.WriteFiles(t, t.TempDir(), map[string]string{
		"assay.yaml": supportConfig, "cases.jsonl": questions.String(), "v1.jsonl": v1.String(), "v2.jsonl": v2.String(),
	})
	a := app.New(app.Options{Dir: dir, KeepResults: true})
	t.Cleanup(func() { testenv.Must(0, a.Close()) })
	testenv.Must(a.Evaluate(t.Context(), app.EvaluateRequest{}))
	return a, dir
}

func wantEqual[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s:\n%s", what, diff)
	}
}

// codeOfSecond returns the code of an operation's error, or "" if it succeeded.
func codeOfSecond[T any](_ T, err error) notice.Code {
	if err == nil {
		return ""
	}
	return notice.CodeOf(err)
}

func politeness(item label.Item) string {
	if strings.Contains(item.Output, "rude") {
		return "fail"
	}
	return "pass"
}

var ana = label.Labeller{Name: "ana"}

// labelQueue answers n items of a queue.
func labelQueue(t *testing.T, a *app.App, queue app.LabelQueueRequest, n int) (progress label.Tally) {
	t.Helper()
	next := testenv.Must(a.NextToLabel(t.Context(), app.NextToLabelRequest{LabelQueueRequest: queue, Request: label.Request{By: ana, N: n}}))
	for _, item := range next.Items {
		progress = testenv.Must(a.AddLabel(t.Context(), app.AddLabelRequest{LabelQueueRequest: queue, By: ana, Token: item.Token, Outcome: politeness(item.Item)}))[0]
	}
	return progress
}

func TestEveryNameOfARunOpensOneLabelQueue(t *testing.T) {
	a, _ := newSupport(t)
	ctx := t.Context()
	queue := testenv.Must(a.LabelQueue(ctx, app.LabelQueueRequest{Run: "v1"}))
	offered := testenv.Must(a.LabelChoices(ctx)).Criteria[0].Runs
	if len(offered) != 2 || !slices.ContainsFunc(offered, func(r app.BlindRun) bool { return r.Queue == queue.Queue }) {
		t.Errorf("%s is not one of two among %v", queue.Queue, offered)
	}
	id := testenv.Must(a.Runs(ctx, app.RunsRequest{Names: []string{"v1"}})).Runs[0].ID
	for i, name := range []string{"v1", id, string(queue.Queue)} {
		wantEqual(t, "labels after those by "+name, 2*(i+1), labelQueue(t, a, app.LabelQueueRequest{Run: name}, 2).Mine)
	}
	_, err := a.LabelQueue(ctx, app.LabelQueueRequest{Run: "v11"})
	if notice.CodeOf(err) != notice.NotFound || strings.Contains(err.Error(), "v1") {
		t.Errorf("a mistyped arm gives %v", err)
	}
	wantEqual(t, "a made-up token", notice.InvalidRequest,
		codeOfSecond(a.AddLabel(ctx, app.AddLabelRequest{LabelQueueRequest: app.LabelQueueRequest{Run: "v1"}, By: ana, Token: "t", Outcome: "pass"})))
}

func TestSheetIsDrawnAndReadBack(t *testing.T) {
	a, dir := newSupport(t)
	ctx := t.Context()
	request := app.DrawSheetRequest{Count: 40, Out: filepath.Join(dir, "sheet.csv")}
	wantEqual(t, "with no arm", notice.Ambiguous, codeOfSecond(a.DrawSheet(ctx, request)))
	request.Arm = "v1"
	drawn := testenv.Must(a.DrawSheet(ctx, request))
	wantEqual(t, "over a sheet", notice.Exists, codeOfSecond(a.DrawSheet(ctx, request)))

	filled := "token,label\n"
	for _, item := range drawn.Sheet.Items {
		filled += item.Token + "," + politeness(item) + "\n"
	}
	testenv.Must(0, os.WriteFile(request.Out, []byte(filled), 0o600))
	wantEqual(t, "with no labeller", notice.InvalidRequest, codeOfSecond(a.ReadSheet(ctx, app.ReadSheetRequest{Path: request.Out})))
	for _, name := range []string{"ana", "bo"} {
		returned := testenv.Must(a.ReadSheet(ctx, app.ReadSheetRequest{Path: request.Out, By: label.Labeller{Name: name}}))
		wantEqual(t, "labels of "+name, label.Returned{Source: evidence.ByPerson, Added: 40}, returned)
	}
	wantEqual(t, "agreement", 1, testenv.Must(a.LabellerAgreement(ctx, "polite")).Criteria[0].Pairs[0].Agree.Point)
	needed := testenv.Must(a.LabelsNeeded(ctx, app.LabelsNeededRequest{Width: 0.5})).Runs
	wantEqual(t, "labels of each arm", []int{40, 0}, []int{needed[0].Labels, needed[1].Labels})
}

func TestLabelsMeasureJudges(t *testing.T) {
	a, _ := newSupport(t)
	ctx := t.Context()
	stale := testenv.Must(a.JudgeStatuses(ctx)).Stale()
	wantEqual(t, "the remedy", notice.LabelsDraw, stale[0].Reasons[0].Action.Code)
	wantEqual(t, "with no labels", notice.NeedsLabels, codeOfSecond(a.CompareJudges(ctx, app.CompareJudgesRequest{})))

	labelQueue(t, a, app.LabelQueueRequest{Run: "v1"}, 60)
	wantEqual(t, "labels behind the status", 60, testenv.Must(a.JudgeStatuses(ctx)).Judges[0].Calibration.Labels.Count)
	compared := testenv.Must(a.CompareJudges(ctx, app.CompareJudgesRequest{}))
	wantEqual(t, "the comparison", []any{"v1", 2}, []any{compared.Arm, len(compared.Judges)})
	audit := testenv.Must(a.AuditJudge(ctx, app.AuditJudgeRequest{Criterion: "polite"}))
	wantEqual(t, "the audit", []any{"v1", 30, 0}, []any{audit.Run.Manifest.Arm, audit.Agreement.Confusion.TrueFail, audit.Disputed})

	tune := app.TuneCascadeRequest{LabelSubject: app.LabelSubject{Arm: "v1"}, Judges: []string{"small"}, Name: "cascade", Risk: 0.5, Count: 100}
	wantEqual(t, "one judge that is no cascade", notice.InvalidRequest, codeOfSecond(a.TuneCascade(ctx, tune)))
	tune.Judges = []string{"small", "large"}
	wantEqual(t, "calls saved", 1, testenv.Must(a.TuneCascade(ctx, tune)).CallsSaved.Point)
}

func TestBlindResultsHaveNoPlaceForAnArm(t *testing.T) {
	forbiddenTypes := []reflect.Type{
		reflect.TypeFor[app.Run](), reflect.TypeFor[app.Outdated](), reflect.TypeFor[notice.Notice](), reflect.TypeFor[evidence.Verdict](),
		reflect.TypeFor[evidence.Outcome](), reflect.TypeFor[evidence.Review](), reflect.TypeFor[evidence.Observation](),
	}
	forbiddenNames := []string{"Arm", "Run", "Judge", "Verdict", "Environment", "Provenance", "Metadata"}
	var inspect func(path string, of reflect.Type)
	inspect = func(path string, of reflect.Type) {
		switch kind := of.Kind(); {
		case slices.Contains(forbiddenTypes, of) || kind == reflect.Interface:
			t.Errorf("%s is a %s", path, of)
		case kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map:
			inspect(path, of.Elem())
		case kind == reflect.Struct:
			for _, field := range reflect.VisibleFields(of) {
				if slices.Contains(forbiddenNames, field.Name) {
					t.Errorf("%s has a field %s", path, field.Name)
				}
				if field.IsExported() {
					inspect(path+"."+field.Name, field.Type)
				}
			}
		}
	}
	for _, result := range []any{app.LabelChoices{}, app.LabelQueue{}, app.ToLabel{}, label.Sheet{}, app.ReviewChoices{}, app.BlindReview{}} {
		inspect(reflect.TypeOf(result).Name(), reflect.TypeOf(result))
	}
}
