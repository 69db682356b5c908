package batch_test

import (
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/dev/billing"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/notice"
)

const twoArms = `
datasets: {qa: {path: cases.jsonl}}
models: {app: RECORD}
arms:
  v1: {model: app, prompt: "Say: {{input}}", params: {max_tokens: 50}}
  v2: {model: app, prompt: "Please. Say: {{input}}", params: {max_tokens: 50}}
criteria: {answers: {judge: {contains: answer}}}
`

func TestASequentialComparisonWaitsForTheBatchesOfItsArms(t *testing.T) {
	eachProvider(t, func(t *testing.T, rule billing.Rule) {
		f := newFixture(t, rule, twoArms)
		f.leaveWaiting()
		f.onNotice = func(notice.Notice) { f.server.SetLooks(0) }
		f.use(func(a *app.App) {
			if forecast := testenv.Must(a.ForecastEvaluation(t.Context(), app.EvaluateRequest{})); forecast.BatchedCalls != 2*cases {
				t.Errorf("the forecast knows of %d calls in batches", forecast.BatchedCalls)
			}
			var request app.SequentialRequest
			request.Names = []string{"v1", "v2"}
			testenv.Must(a.CompareSequentially(t.Context(), request))
		})
		f.wantNotice(notice.BatchWaiting, "sent earlier")
		f.wantSettled(2 * cases)
	})
}

func TestRepliesThatAnEditLeftUnusedAreSaidToHaveBeenPaidFor(t *testing.T) {
	t.Parallel()
	f := newFixture(t, billing.OpenAI, twoArms)
	f.leaveWaiting()
	f.server.SetLooks(0)
	f.configure(strings.Replace(twoArms, "Please.", "Now.", 1))
	f.evaluate(app.EvaluateRequest{})
	f.wantNotice(notice.BatchCollected, "no use for 6 calls")
	f.configure(twoArms)
	f.evaluate(app.EvaluateRequest{})
	f.wantSettled(3 * cases)
}

func TestAComparisonOfJudgesWaitsForCallsThatAreInABatch(t *testing.T) {
	t.Parallel()
	const config = `
models: {judge: RECORD}
arms: {v1: {recorded: {path: outputs.jsonl, labels: {fine: human}, sampling: random}}}
judges: {first: {model: judge}, second: {model: judge, instructions: Be strict.}}
criteria: {fine: {question: "Is it fine?", judge: first}}
`
	f := newFixture(t, billing.OpenAI, config)
	testenv.WriteFile(t, f.dir, "outputs.jsonl", testenv.Lines(cases, `{"input": "question %[1]d", "output": "answer %[1]d", "human": "pass"}`))
	var request app.CompareJudgesRequest
	request.Arm = f.evaluate(app.EvaluateRequest{}).Runs[0].ID
	f.configure(strings.Replace(config, "judge: first", "judge: second", 1))
	f.leaveWaiting()
	f.onNotice = func(notice.Notice) { f.server.SetLooks(0) }
	f.use(func(a *app.App) { testenv.Must(a.CompareJudges(t.Context(), request)) })
	if paid, direct := f.billing.Bill().Calls, f.direct.Load(); paid != 2*cases || direct != cases {
		t.Errorf("%d calls were paid for, %d of them outside the batch; want only the first judge's", paid, direct)
	}
}
