package batch_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/dev/batchmock"
	"github.com/assay-eval/assay/internal/dev/billing"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/notice"
)

const (
	cases = 6
	// never is more looks than any test takes.
	never = 1 << 30

	judged = `
datasets: {qa: {path: cases.jsonl}}
models: {app: RECORD, judge: RECORD}
arms: {v1: {model: app, prompt: "Say: {{input}}", params: {max_tokens: 50}}}
criteria:
  fine: {question: "Is it fine?", judge: {model: judge}}
  kind: {question: "Is it kind?", judge: {model: judge}}
`
	// callsPerCase is that of the project above.
	callsPerCase = 3
)

// fixture is a project whose models are on a mock that bills, and takes batches.
type fixture struct {
	t       *testing.T
	dir     string
	url     string
	rule    billing.Rule
	billing *billing.Mock
	server  *batchmock.Server
	// direct counts the chat calls that were in no batch.
	direct atomic.Int64
	// intercept, if set, takes each request in place of the server.
	intercept atomic.Pointer[http.HandlerFunc]
	// refuse, if set, may give the status and body of a chat call.
	refuse func(body string) (int, string)

	mu      sync.Mutex
	notices []notice.Notice
	// onNotice, if set, is called with each.
	onNotice func(notice.Notice)
}

func eachProvider(t *testing.T, test func(*testing.T, billing.Rule)) {
	t.Parallel()
	for _, rule := range []billing.Rule{billing.OpenAI, billing.Anthropic} {
		t.Run(string(rule), func(t *testing.T) {
			t.Parallel()
			test(t, rule)
		})
	}
}

var (
	asked    = regexp.MustCompile(`Say: (.*)`)
	numbered = regexp.MustCompile(`(?m)^Question (\d+): `)
)

// reply echoes a case. As a judge, it fails the answers that end in 1.
func reply(call billing.Call) string {
	if question := asked.FindStringSubmatch(call.Prompt); question != nil {
		return "answer to " + question[1] + "."
	}
	verdict := "PASS"
	if strings.Contains(call.Prompt, "answer to question 1.") {
		verdict = "FAIL"
	}
	var lines []string
	for _, question := range numbered.FindAllStringSubmatch(call.Prompt, -1) {
		lines = append(lines, fmt.Sprintf(`{"question": %s, "reason": "So.", "verdict": %q}`, question[1], verdict))
	}
	if len(lines) > 0 {
		return strings.Join(lines, "\n")
	}
	return fmt.Sprintf(`{"reason": "So.", "verdict": %q}`, verdict)
}

func newFixture(t *testing.T, rule billing.Rule, config string) *fixture {
	f := &fixture{t: t, dir: t.TempDir(), rule: rule, billing: billing.New(rule, reply)}
	f.server = batchmock.New(http.HandlerFunc(f.chat))
	f.server.Tick = 25 * time.Second
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if intercept := f.intercept.Load(); intercept != nil {
			(*intercept)(w, r)
		} else {
			f.server.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(listener.Close)
	f.url = listener.URL
	f.configure(config)
	f.writeCases(cases)
	return f
}

func (f *fixture) chat(w http.ResponseWriter, r *http.Request) {
	if !batchmock.InBatch(r) {
		f.direct.Add(1)
		f.billing.ServeHTTP(w, r)
		return
	}
	body := testenv.Must(io.ReadAll(r.Body))
	if f.refuse != nil {
		if status, text := f.refuse(string(body)); status != 0 {
			http.Error(w, text, status)
			return
		}
	}
	status, answer := f.billing.Batched(r.URL.Path, body)
	w.WriteHeader(status)
	_, _ = w.Write(answer) // it writes to memory
}

func (f *fixture) configure(config string) {
	testenv.WriteFile(f.t, f.dir, "assay.yaml", strings.ReplaceAll(config, "RECORD", f.rule.Record(f.url)))
}

func (f *fixture) writeCases(n int) {
	testenv.WriteFile(f.t, f.dir, "cases.jsonl", testenv.Lines(n, `{"id": "q%[1]d", "input": "question %[1]d"}`))
}

func (f *fixture) interceptWith(handler http.HandlerFunc) { f.intercept.Store(&handler) }

// use opens the project as a new command would.
func (f *fixture) use(do func(*app.App)) {
	a := app.New(app.Options{Dir: f.dir, Notify: func(n notice.Notice) {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.notices = append(f.notices, n)
		if f.onNotice != nil {
			f.onNotice(n)
		}
	}})
	defer a.Close()
	do(a)
}

func (f *fixture) try(ctx context.Context, request app.EvaluateRequest) (report app.Report, err error) {
	f.use(func(a *app.App) { report, err = a.Evaluate(ctx, request) })
	return report, err
}

var inBatch = app.EvaluateRequest{Batch: true}

func (f *fixture) evaluate(request app.EvaluateRequest) app.Report {
	f.t.Helper()
	report, err := f.try(f.t.Context(), request)
	testenv.Check(f.t, err)
	return report
}

// leaveWaiting sends the first batch, and interrupts the evaluation while that is under way.
func (f *fixture) leaveWaiting() {
	f.t.Helper()
	f.server.SetLooks(never)
	ctx, interrupt := context.WithCancel(f.t.Context())
	defer interrupt()
	f.onNotice = func(n notice.Notice) {
		if n.Code == notice.BatchWaiting {
			interrupt()
		}
	}
	_, err := f.try(ctx, inBatch)
	testenv.WantError(f.t, err, "interrupted")
	f.onNotice = nil
}

func (f *fixture) wantNotice(code notice.Code, text string) {
	f.t.Helper()
	for _, n := range f.notices {
		if n.Code == code && strings.Contains(n.Message, text) {
			return
		}
	}
	f.t.Errorf("no notice %s says %q among %v", code, text, f.notices)
}

// wantSettled checks that so many calls were paid for, that the runs say what they
// cost, and that the provider keeps nothing.
func (f *fixture) wantSettled(calls int) {
	f.t.Helper()
	var spent float64
	f.withStore(func(st *store.Store) {
		for _, run := range testenv.Must(st.Runs(f.t.Context())) {
			spent += run.Spent.Cost.USD()
		}
		if testenv.Must(st.HasBatchedCalls(f.t.Context())) {
			f.t.Error("some replies were never used")
		}
	})
	if bill := f.billing.Bill(); bill.Calls != int64(calls) || !bill.Matches(spent) {
		f.t.Errorf("the bill is %+v and the runs spent $%f; want %d calls, and the same cost", bill, spent, calls)
	}
	if kept := f.server.Kept(); kept > 0 {
		f.t.Errorf("the provider still keeps %d files or batches", kept)
	}
}

func (f *fixture) withStore(do func(*store.Store)) {
	p := testenv.Must(project.Load(f.dir))
	st := testenv.Must(store.Open(f.t.Context(), p.Location()))
	defer st.Close()
	do(st)
}

func (f *fixture) wantSubmitted(requests int) {
	f.t.Helper()
	if all, distinct := f.server.Submitted(); all != requests || distinct != requests {
		f.t.Errorf("%d requests were submitted, %d of them distinct; want %d", all, distinct, requests)
	}
}

func isCreate(r *http.Request) bool {
	return r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, "/batches")
}
