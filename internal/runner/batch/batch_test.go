package batch_test

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/dev/billing"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/maintenance"
	"github.com/assay-eval/assay/notice"
)

func TestBatchGivesTheSameResultsAtHalfThePrice(t *testing.T) {
	eachProvider(t, func(t *testing.T, rule billing.Rule) {
		direct, f := newFixture(t, rule, judged), newFixture(t, rule, judged)
		f.server.Looks = 1
		want, got := direct.evaluate(app.EvaluateRequest{}).Runs[0], f.evaluate(inBatch).Runs[0]
		for i, c := range want.Criteria {
			if !reflect.DeepEqual(got.Criteria[i].Judged, c.Judged) {
				t.Errorf("criterion %d is %+v, and %+v without a batch", i, got.Criteria[i].Judged, c.Judged)
			}
		}
		if !reflect.DeepEqual(got.Metric("cost"), want.Metric("cost")) || want.Metric("cost") == nil || got.Metric("latency") != nil {
			t.Errorf("the arm's cost is %+v and its latency %+v; want the standard cost and no latency", got.Metric("cost"), got.Metric("latency"))
		}
		if math.Abs(2*f.billing.Bill().USD-direct.billing.Bill().USD) > 1e-9 || f.server.Batches() != 2 {
			t.Errorf("%d batches cost %+v; want 2, at half of %+v", f.server.Batches(), f.billing.Bill(), direct.billing.Bill())
		}
		f.evaluate(app.EvaluateRequest{})
		f.evaluate(inBatch)
		f.wantSettled(cases * callsPerCase)
		f.evaluate(app.EvaluateRequest{Batch: true, Fresh: true})
		f.wantSettled(2 * cases * callsPerCase)
	})
}

func TestWhatSharesACallAndWhatDoesNot(t *testing.T) {
	for name, test := range map[string]struct {
		old, new string
		repeats  int
		calls    int
	}{
		"together":       {"{model: judge}", "{model: judge, together: true}", 1, 2},
		"equal requests": {"Is it kind?", "Is it fine?", 1, 2},
		"repeats":        {"", "", 3, 5},
		"responses":      {"judge: RECORD", "judge: {provider: openai, api: responses, model: m, base_url: URL/v1, price: {input: 1, output: 4}}", 1, 3},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, billing.OpenAI, judged)
			f.configure(strings.ReplaceAll(judged, test.old, strings.ReplaceAll(test.new, "URL", f.url)))
			f.evaluate(app.EvaluateRequest{Batch: true, Repeats: test.repeats})
			f.wantSettled(cases * test.calls)
			if f.server.Batches() != 2 || f.direct.Load() > 0 {
				t.Errorf("%d batches and %d direct calls; want a batch for the arm and one for the judge", f.server.Batches(), f.direct.Load())
			}
		})
	}
}

func TestNextEvaluationCollectsWithoutBeingAsked(t *testing.T) {
	eachProvider(t, func(t *testing.T, rule billing.Rule) {
		f := newFixture(t, rule, judged)
		f.leaveWaiting()
		f.use(func(a *app.App) {
			_, err := a.Enqueue(t.Context(), app.EnqueueRequest{})
			testenv.WantError(t, err, "workers would pay for them again")
		})
		// Neither the record's name nor a cap, which changes what is sent, hides the batch.
		f.configure(strings.NewReplacer("app:", "renamed:", "model: app", "model: renamed").Replace(judged))
		f.onNotice = func(n notice.Notice) {
			if n.Code == notice.BatchWaiting {
				f.server.SetLooks(0)
			}
		}
		f.evaluate(app.EvaluateRequest{Calls: app.Calls{MaxCostUSD: 5}})
		f.wantNotice(notice.BatchWaiting, "sent earlier")
		f.wantSubmitted(cases)
		f.wantSettled(cases * callsPerCase)
	})
}

func TestCancelKeepsWhatWasDone(t *testing.T) {
	eachProvider(t, func(t *testing.T, rule billing.Rule) {
		f := newFixture(t, rule, judged)
		f.server.SetLooks(never)
		waiting, stopped := make(chan struct{}), make(chan error)
		f.onNotice = func(n notice.Notice) {
			if n.Code == notice.BatchWaiting {
				close(waiting)
			}
		}
		go func() {
			_, err := f.try(t.Context(), inBatch)
			stopped <- err
		}()
		<-waiting
		f.use(func(a *app.App) {
			if other := testenv.Must(a.CancelProviderBatches(t.Context(), []string{"v2"}, app.Calls{})); len(other.Batches) > 0 {
				t.Errorf("cancelling another arm gave %+v", other)
			}
			got := testenv.Must(a.CancelProviderBatches(t.Context(), nil, app.Calls{})).Batches
			if len(got) != 1 || !got[0].Cancelled || !f.billing.Bill().Matches(got[0].CostUSD) {
				t.Errorf("cancelling gave %+v, for a bill of %+v", got, f.billing.Bill())
			}
		})
		testenv.WantError(t, <-stopped, "a batch was cancelled")
		f.wantSettled(cases / 2)
		f.evaluate(app.EvaluateRequest{})
		f.wantSettled(cases * callsPerCase)
	})
}

func TestExpiredAndFailedCallsAloneAreSentAgain(t *testing.T) {
	eachProvider(t, func(t *testing.T, rule billing.Rule) {
		f := newFixture(t, rule, judged+"run: {retries: 1}")
		var expired, failed atomic.Bool
		f.server.Expires = func(body []byte) bool {
			return bytes.Contains(body, []byte("Say: question 2")) || bytes.Contains(body, []byte("Say: question 3")) && !expired.Swap(true)
		}
		f.refuse = func(body string) (int, string) {
			if strings.Contains(body, "Say: question 4") && !failed.Swap(true) {
				return http.StatusInternalServerError, `{"type": "error", "error": {"type": "api_error", "message": "Oops"}}`
			}
			return 0, ""
		}
		report, err := f.try(t.Context(), inBatch)
		if run := report.Runs[0]; err == nil || run.Errors != 1 || !strings.Contains(fmt.Sprint(run.ErrorMessages), "no batch brought a reply") {
			t.Fatalf("got %v, with the errors %+v; want the one call that always expires", err, run.ErrorMessages)
		}
		if all, distinct := f.server.Submitted(); all != distinct+3 {
			t.Errorf("%d requests, %d distinct; want three sent a second time", all, distinct)
		}
		f.server.Expires = nil
		f.evaluate(inBatch)
		f.wantSettled(cases * callsPerCase)
	})
}

func TestRefusalsAreReadAsWithoutABatch(t *testing.T) {
	t.Parallel()
	f := newFixture(t, billing.Prefix, judged)
	f.refuse = func(string) (int, string) { return http.StatusNotFound, `{"error": {"message": "No such model"}}` }
	_, err := f.try(t.Context(), inBatch)
	testenv.WantError(t, err, "not found, so check model")

	f.refuse = func(body string) (int, string) {
		if strings.Contains(body, `"logprobs"`) {
			return http.StatusBadRequest, `{"error": {"message": "logprobs is not supported", "param": "logprobs"}}`
		}
		return 0, ""
	}
	f.evaluate(inBatch)
	f.wantSettled(cases * callsPerCase)
}

func TestCapHolds(t *testing.T) {
	eachProvider(t, func(t *testing.T, rule billing.Rule) {
		const limit = 0.001
		f := newFixture(t, rule, strings.ReplaceAll(judged, "{model: judge}", "{model: judge, params: {max_tokens: 50}}"))
		report, err := f.try(t.Context(), app.EvaluateRequest{Batch: true, Calls: app.Calls{MaxCostUSD: limit}})
		testenv.WantError(t, err, "the spending cap is reached")
		f.wantNotice(notice.BatchTrouble, "wait for a later batch")
		if bill := f.billing.Bill(); bill.USD > limit || bill.USD < limit/2 || !bill.Matches(report.Runs[0].SpentUSD) {
			t.Errorf("the bill is %+v and the report says $%f, under a cap of $%f", bill, report.Runs[0].SpentUSD, limit)
		}
		f.evaluate(inBatch)
		f.wantSettled(cases * callsPerCase)
	})
}

func TestFullQueueIsSentLessAtATime(t *testing.T) {
	t.Parallel()
	f := newFixture(t, billing.OpenAI, judged)
	f.server.MostQueued = 2
	f.evaluate(inBatch)
	f.wantNotice(notice.BatchTrouble, "fewer are sent at a time")
	f.wantSubmitted(cases * callsPerCase)
	f.wantSettled(cases * callsPerCase)
}

func TestLargeWorkIsSplit(t *testing.T) {
	t.Parallel()
	f := newFixture(t, billing.Anthropic, strings.Replace(judged, `prompt: "`, `prompt: "`+strings.Repeat("-", 600<<10), 1))
	f.writeCases(30)
	f.evaluate(app.EvaluateRequest{Batch: true, Stage: app.RunOnly})
	f.wantSettled(30)
	if f.server.Batches() != 2 {
		t.Errorf("18 MiB of requests went in %d batches, want 2", f.server.Batches())
	}
}

// A gateway gives up on the request, which the provider acts on only later. Meanwhile
// someone else sends a batch of the same size.
func TestBatchThatArrivesLateIsNotSentAgain(t *testing.T) {
	eachProvider(t, func(t *testing.T, rule billing.Rule) {
		f, other := newFixture(t, rule, judged), newFixture(t, rule, judged)
		f.server.Tick, other.url = 0, f.url
		other.configure(strings.Replace(judged, "Say:", "Please Say:", 1))
		var late *http.Request
		f.interceptWith(func(w http.ResponseWriter, r *http.Request) {
			if isCreate(r) {
				late = httptest.NewRequest(r.Method, r.URL.Path, bytes.NewReader(testenv.Must(io.ReadAll(r.Body))))
				http.Error(w, "timed out", http.StatusGatewayTimeout)
				return
			}
			f.server.ServeHTTP(w, r)
		})
		f.leaveWaiting()
		f.intercept.Store(nil)
		other.leaveWaiting()
		f.server.ServeHTTP(httptest.NewRecorder(), late)

		if rule == billing.Anthropic {
			f.use(func(a *app.App) {
				if got := testenv.Must(a.CancelProviderBatches(t.Context(), nil, app.Calls{})).Batches[0]; got.Cancelled || len(got.Candidates) != 2 {
					t.Errorf("cancelling gave %+v; want both batches left alone", got)
				}
			})
		}
		f.server.SetLooks(0)
		f.evaluate(app.EvaluateRequest{Batch: true, Stage: app.RunOnly})
		other.evaluate(app.EvaluateRequest{Batch: true, Stage: app.RunOnly})
		f.wantSubmitted(2 * cases)
	})
}

func TestBatchThatTheKeyCannotSeeIsNotSentAgain(t *testing.T) {
	t.Parallel()
	f := newFixture(t, billing.OpenAI, judged)
	f.leaveWaiting()
	f.interceptWith(http.NotFound)
	_, err := f.try(t.Context(), inBatch)
	testenv.WantError(t, err, "check that the key is the one that sent it")
	f.use(func(a *app.App) { testenv.Must(a.CancelProviderBatches(t.Context(), nil, app.Calls{})) })
	f.wantNotice(notice.BatchTrouble, "Gave up batch")
}

func TestResultsThatBreakOffAreFetchedAgain(t *testing.T) {
	t.Parallel()
	f := newFixture(t, billing.Anthropic, judged)
	var cut atomic.Bool
	f.interceptWith(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasSuffix(r.URL.Path, "/results") || cut.Swap(true) {
			f.server.ServeHTTP(w, r)
			return
		}
		whole := httptest.NewRecorder()
		f.server.ServeHTTP(whole, r)
		testenv.Must(w.Write(whole.Body.Bytes()[:whole.Body.Len()/2-9]))
	})
	f.evaluate(inBatch)
	f.wantSubmitted(cases * callsPerCase)
	f.wantSettled(cases * callsPerCase)
}

func TestTwoEvaluationsShareTheirJudgesCalls(t *testing.T) {
	t.Parallel()
	f := newFixture(t, billing.OpenAI, strings.Replace(judged, "arms: {", `arms: {v2: {model: app, prompt: "Now Say: {{input}}"}, `, 1))
	f.evaluate(app.EvaluateRequest{Batch: true, Stage: app.RunOnly})
	f.server.SetLooks(3)
	var both sync.WaitGroup
	for _, arm := range []string{"v1", "v2"} {
		both.Go(func() {
			if _, err := f.try(t.Context(), app.EvaluateRequest{Batch: true, Arms: []string{arm}}); err != nil {
				t.Error(err)
			}
		})
	}
	both.Wait()
	f.wantSettled(cases * (callsPerCase + 1))
}

func TestWhatCannotBeBatchedIsSaid(t *testing.T) {
	for why, change := range map[string][2]string{
		"tools takes several turns": {"params: {max_tokens: 50}", "tools: [{name: look, result: nothing}]"},
		"needs its latency":         {"criteria:", "criteria:\n  fast: {judge: {max_latency_ms: 600000}}"},
		"the service tier flex":     {"max_tokens: 50", "service_tier: flex"},
		"has no batch API":          {"app: RECORD", "app: {provider: fake}"},
	} {
		t.Run(why, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, billing.OpenAI, strings.Replace(judged, change[0], change[1], 1))
			if notes := fmt.Sprint(f.evaluate(inBatch).Runs[0].Notices); !strings.Contains(notes, why) {
				t.Errorf("the notes are %s", notes)
			}
			f.wantNotice(notice.NotBatched, why)
			f.wantSubmitted(cases * (callsPerCase - 1))
		})
	}
	f := newFixture(t, billing.OpenAI, judged)
	f.interceptWith(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			http.NotFound(w, r)
			return
		}
		f.server.ServeHTTP(w, r)
	})
	f.evaluate(inBatch)
	f.wantNotice(notice.NotBatched, "its server has no batch API")
}

// onDisk reports whether a file of the store holds a text.
func (f *fixture) onDisk(text string) (found bool) {
	files := os.DirFS(f.dir)
	testenv.Check(f.t, fs.WalkDir(files, ".assay", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && bytes.Contains(testenv.Must(fs.ReadFile(files, path)), []byte(text)) {
			found = true
		}
		return err
	}))
	return found
}

func (f *fixture) collectOnly() {
	f.use(func(a *app.App) { testenv.Must(a.CancelProviderBatches(f.t.Context(), nil, app.Calls{})) })
}

func TestRequestsAreRedactedAndRepliesScrubbed(t *testing.T) {
	const key = "k7Qp2Vx9Lm4Zr8Tb6Wn3"
	t.Setenv("BATCH_TEST_KEY", key)
	f := newFixture(t, billing.OpenAI, judged)
	record := strings.Replace(f.rule.Record(f.url), "{", "{api_key_env: BATCH_TEST_KEY, ", 1)
	f.configure(strings.ReplaceAll(judged, "RECORD", record) + `redact: {patterns: ['question \d']}`)
	f.refuse = func(body string) (int, string) {
		if strings.Contains(body, "question 1") {
			t.Errorf("a request was not redacted: %s", body)
		}
		return http.StatusOK, `{"choices": [{"message": {"content": "The key is ` + key + `"}, "finish_reason": "stop"}]}`
	}
	f.leaveWaiting()
	f.collectOnly()
	if f.onDisk(key) || !f.onDisk("The key is") {
		t.Error("want the replies stored, without the key")
	}
	f.server.SetLooks(0)
	if leaks := f.evaluate(app.EvaluateRequest{Batch: true, Stage: app.RunOnly}).Runs[0].Leaks; leaks == nil {
		t.Error("the report does not say that the arm gave the key away")
	}
}

func TestForgetReachesRepliesThatAreStoredOrToCome(t *testing.T) {
	t.Parallel()
	f := newFixture(t, billing.OpenAI, judged)
	forget := func(id string) {
		f.use(func(a *app.App) {
			testenv.Must(a.Forget(t.Context(), app.ForgetRequest{Choice: maintenance.Choice{Names: []string{id}}, Reason: "asked", Confirmed: true}))
		})
	}
	f.leaveWaiting()
	forget("q1")
	f.server.SetLooks(0)
	f.collectOnly()
	if f.onDisk("question 1") || !f.onDisk("answer to question 2") {
		t.Error("want the replies stored, without that of the forgotten case")
	}
	forget("q2")
	if f.onDisk("question 2") {
		t.Error("a stored reply outlasted its case")
	}
	f.evaluate(inBatch)
}

func TestBothOrdersOfAPairGoInOneBatch(t *testing.T) {
	t.Parallel()
	f := newFixture(t, billing.OpenAI, `
datasets: {pairs: {path: cases.jsonl, kind: pairwise}}
models: {judge: RECORD}
arms: {both: {recorded: {path: cases.jsonl}}}
criteria: {better: {question: "Which is better?", judge: {pairwise: judge}}}
`)
	testenv.WriteFile(t, f.dir, "cases.jsonl", testenv.Lines(cases, `{"input": "question %d", "output_a": "yes", "output_b": "no"}`))
	f.evaluate(inBatch)
	f.wantSettled(2 * cases)
	if f.server.Batches() != 1 {
		t.Errorf("%d batches, want 1", f.server.Batches())
	}
}
