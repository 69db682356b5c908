package relay_test

import (
	"compress/flate"
	"compress/zlib"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/relay"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/model/call"
	"github.com/assay-eval/assay/internal/model/outage"
)

// post hands a call over as a hook does, and returns the status and the body.
func post(ctx context.Context, label string, input job) string {
	port, token, _ := strings.Cut(label, "/")
	request := testenv.Must(http.NewRequestWithContext(ctx, http.MethodPost, "http://127.0.0.1:"+port, strings.NewReader(input.Body)))
	request.Header.Set("Assay-Relay", fmt.Sprintf(`{"token":%q,"url":%q}`, token, input.URL))
	for name, value := range input.Headers {
		request.Header.Set(name, value)
	}
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return err.Error()
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	if err != nil {
		return "broken: " + string(body)
	}
	return fmt.Sprintf("%d %s", reply.StatusCode, body)
}

// relayed makes a job's calls as one execution, which then reports some usage, if any is given.
func relayed(ctx context.Context, spender *call.Spender, input job, reports ...call.Reported) (r result) {
	ctx, meter := call.WithMeter(ctx)
	r.err = spender.Spend(ctx, evidence.Usage{}, func(ctx context.Context) error {
		ctx, execution := relay.Begin(ctx, "app")
		for range max(input.Times, 1) {
			r.output = post(ctx, execution.Label(), input)
		}
		for _, report := range reports {
			call.ChargeReported(ctx, report)
		}
		return execution.End()
	})
	r.usage = meter.Usage()
	return r
}

func newSpender() *call.Spender { return newCalls(call.Options{Retries: 1}).Spender("app") }

func TestOnlyARunningExecutionIsServed(t *testing.T) {
	p := newProvider(t, answerChat)
	_, execution := relay.Begin(t.Context(), "app")
	port, _, _ := strings.Cut(execution.Label(), "/")
	guessed := post(t.Context(), port+"/guess", p.chat())
	testenv.Check(t, execution.End())
	late := post(t.Context(), execution.Label(), p.chat())
	if !strings.HasPrefix(guessed, "402 ") || !strings.HasPrefix(late, "402 ") || len(p.got()) > 0 {
		t.Errorf("got %q and %q after %d requests", guessed, late, len(p.got()))
	}
}

func TestFailingReplies(t *testing.T) {
	const key = "kq7Zp2Lw9Xv4Tn8Rb3Md"
	for _, c := range []struct {
		status         int
		body           string
		isError, fatal bool
	}{
		{400, `{"error":{"code":"context_length_exceeded"}}`, false, false},
		{404, `{"error":"no such route"}`, false, false},
		{401, `{"error":"not known: ` + key + `"}`, true, true},
		{429, `{"error":{"code":"insufficient_quota"}}`, true, true},
		{500, `{"error":"cannot check ` + key + `"}`, true, false},
	} {
		p := newProvider(t, func(w http.ResponseWriter, _ *http.Request, _ int) {
			w.WriteHeader(c.status)
			fmt.Fprint(w, c.body)
		})
		input := p.chat()
		input.Headers = map[string]string{"Authorization": "Bearer " + key}
		got := relayed(t.Context(), newSpender(), input)
		fault, isError := errors.AsType[*evidence.ApparatusError](got.err)
		switch {
		case isError != c.isError:
			t.Errorf("%d: got %+v", c.status, got)
		case !isError && got.output != fmt.Sprintf("%d %s", c.status, c.body):
			t.Errorf("%d: the application got %s", c.status, got.output)
		case isError && (fault.Fatal != c.fatal || strings.Contains(fault.Error(), key) || !strings.HasPrefix(got.output, "402 ")):
			t.Errorf("%d: got %+v, fatal %t", c.status, got, fault.Fatal)
		}
	}
}

func TestAStreamThatFailsMidwayIsAnOutageUnlessAskedAgain(t *testing.T) {
	for name, fail := range map[string]func(http.ResponseWriter){
		"broken": func(http.ResponseWriter) { panic(http.ErrAbortHandler) },
		"error": func(w http.ResponseWriter) {
			sendEvents(w, `data: {"error":{"type":"overloaded_error","message":"Overloaded"}}`+"\n\n")
		},
	} {
		for _, times := range []int{1, 2} {
			p := newProvider(t, func(w http.ResponseWriter, _ *http.Request, earlier int) {
				sendEvents(w, firstEvent)
				if earlier == 0 {
					fail(w)
					return
				}
				sendEvents(w, lastEvent+usageEvent+doneEvent)
			})
			got := relayed(t.Context(), newSpender(), job{URL: p.URL + chatPath, Body: streamBody, Times: times})
			if outage.In(got.err).Found() != (times == 1) || len(p.got()) != times || got.usage.Unmetered != 1 {
				t.Errorf("%s, asked %d times: got %+v after %d requests", name, times, got, len(p.got()))
			}
		}
	}
}

func TestIncludeUsage(t *testing.T) {
	const start = `{"model":"m","stream":true,"messages":[],"stream_options": `
	for _, c := range []struct{ options, sent, events string }{
		{`null}`, `{"include_usage":true}}`, lastEvent + doneEvent},
		{`{"a":1.0, "include_usage":false} }`, `{"a":1.0, "include_usage":true} }`, lastEvent + doneEvent},
		{`{"include_usage":true}}`, `{"include_usage":true}}`, lastEvent + usageEvent + doneEvent},
	} {
		p := newProvider(t, func(w http.ResponseWriter, _ *http.Request, _ int) { sendEvents(w, lastEvent+usageEvent+doneEvent) })
		got := relayed(t.Context(), newSpender(), job{URL: p.URL + chatPath, Body: start + c.options})
		if sent := p.got()[0].body; sent != start+c.sent || got.output != "200 "+c.events || got.usage != oneCall {
			t.Errorf("%s: sent %s, and got %+v", c.options, sent, got)
		}
	}
}

func TestAServerThatRefusesIncludeUsage(t *testing.T) {
	p := newProvider(t, func(w http.ResponseWriter, _ *http.Request, earlier int) {
		if earlier == 0 {
			http.Error(w, "extra inputs are not permitted", http.StatusUnprocessableEntity)
			return
		}
		sendEvents(w, lastEvent+doneEvent)
	})
	got := relayed(t.Context(), newSpender(), job{URL: p.URL + chatPath, Body: streamBody, Times: 2})
	requests := p.got()
	if got.output != "200 "+lastEvent+doneEvent || got.usage.Unmetered != 2 || len(requests) != 3 || requests[2].body != streamBody {
		t.Errorf("got %+v after %+v", got, requests)
	}
}

func TestCompressedRepliesAreRead(t *testing.T) {
	for _, c := range []struct {
		encoding string
		pack     func(io.Writer) io.WriteCloser
	}{
		{"br", func(w io.Writer) io.WriteCloser { return brotli.NewWriter(w) }},
		{"zstd", func(w io.Writer) io.WriteCloser { return testenv.Must(zstd.NewWriter(w)) }},
		{"deflate", func(w io.Writer) io.WriteCloser { return zlib.NewWriter(w) }},
		{"deflate", func(w io.Writer) io.WriteCloser { return testenv.Must(flate.NewWriter(w, flate.BestSpeed)) }},
	} {
		p := newProvider(t, func(w http.ResponseWriter, _ *http.Request, _ int) {
			w.Header().Set("Content-Encoding", c.encoding)
			packed := c.pack(w)
			fmt.Fprint(packed, chatReply)
			_ = packed.Close()
		})
		wantAnswer(t, relayed(t.Context(), newSpender(), p.chat()), oneCall)
	}
}

func TestWhatIsMetered(t *testing.T) {
	const embedded = `{"data":[],"usage":{"prompt_tokens":7}}`
	for _, c := range []struct {
		name, path, body, reply string
		reports                 []call.Reported
		want                    evidence.Usage
	}{
		{"unreadable", chatPath, "\x00", "<html>", nil, evidence.Usage{Calls: 1, Unmetered: 1}},
		{"unknown format", "/api/chat", `{"model":"m"}`, "{}", nil, evidence.Usage{Calls: 1, Unmetered: 1}},
		{"embeddings", "/v1/embeddings", `{"model":"m"}`, embedded, nil, evidence.Usage{Calls: 1, InputTokens: 7, Cost: 7}},
		{"unpriced", chatPath, strings.Replace(chatBody, `"m"`, `"x"`, 1), strings.Replace(chatReply, `"m"`, `"x"`, 1), nil,
			evidence.Usage{Calls: 1, Unmetered: 1, InputTokens: 100, OutputTokens: 10}},
		{"reported too", chatPath, chatBody, chatReply, []call.Reported{{Model: evidence.Text("m"), InputTokens: 100, OutputTokens: 10}}, oneCall},
		{"reported with no model", chatPath, chatBody, chatReply, []call.Reported{{InputTokens: 100, OutputTokens: 10}}, oneCall},
		{"reported with other costs", chatPath, chatBody, chatReply, []call.Reported{{CostUSD: new(0.001)}},
			evidence.Usage{Calls: 1, InputTokens: 100, OutputTokens: 10, Cost: 1000}},
	} {
		p, ledger := newProvider(t, func(w http.ResponseWriter, _ *http.Request, _ int) { fmt.Fprint(w, c.reply) }), call.NewLedger(0)
		got := relayed(t.Context(), newCalls(call.Options{Ledger: ledger}).Spender("app"), job{URL: p.URL + c.path, Body: c.body}, c.reports...)
		if got.err != nil || got.output != "200 "+c.reply || got.usage != c.want || ledger.Spent() != c.want.Cost {
			t.Errorf("%s: got %+v with %d spent, want %+v", c.name, got, ledger.Spent(), c.want)
		}
	}
}

// The model has no price, so only the function's report says what a case costs.
func TestAReportedCostKeepsToTheCap(t *testing.T) {
	const limit = 5500
	p := newProvider(t, func(w http.ResponseWriter, _ *http.Request, _ int) {
		fmt.Fprint(w, strings.Replace(chatReply, `"m"`, `"x"`, 1))
	})
	ledger := call.NewLedger(limit)
	spender := newCalls(call.Options{Ledger: ledger}).Spender("app")
	input := job{URL: p.URL + chatPath, Body: strings.Replace(chatBody, `"m"`, `"x"`, 1), Times: 2}
	var all sync.WaitGroup
	for range 32 {
		all.Go(func() { relayed(t.Context(), spender, input, call.Reported{CostUSD: new(0.001)}) })
	}
	all.Wait()
	if ledger.Spent() != 5000 || len(p.got()) != 10 {
		t.Errorf("%d is spent on %d calls", ledger.Spent(), len(p.got()))
	}
}

// The first call waits to be tried again, and the application then gives up on its second.
func TestGivingUpAfterAWaitIsNotScored(t *testing.T) {
	deadline, expire := context.WithCancel(t.Context())
	defer expire()
	p := newProvider(t, func(w http.ResponseWriter, r *http.Request, earlier int) {
		switch earlier {
		case 0:
			w.Header().Set("Retry-After-Ms", "150")
			w.WriteHeader(http.StatusTooManyRequests)
		case 1:
			answerChat(w, r, earlier)
		default:
			expire()
			<-r.Context().Done()
		}
	})
	err := newSpender().Spend(t.Context(), evidence.Usage{}, func(ctx context.Context) error {
		_, execution := relay.Begin(ctx, "app")
		post(deadline, execution.Label(), p.chat())
		post(deadline, execution.Label(), p.chat())
		return execution.End()
	})
	testenv.WantError(t, err, "kept waiting")
}

func TestExecutionsSideBySideKeepToTheCap(t *testing.T) {
	const limit = 6100
	p, ledger := newProvider(t, answerChat), call.NewLedger(limit)
	spender := newCalls(call.Options{Ledger: ledger}).Spender("app")
	input := p.chat()
	input.Times = 3
	var all sync.WaitGroup
	for range 32 {
		all.Go(func() {
			if got := relayed(t.Context(), spender, input); got.err != nil && !errors.Is(got.err, call.ErrBudget) {
				t.Error(got.err)
			}
		})
	}
	all.Wait()
	if spent := ledger.Spent(); spent > limit || spent < limit-3*oneCall.Cost || int(spent/oneCall.Cost) != len(p.got()) {
		t.Errorf("%d is spent on %d calls", spent, len(p.got()))
	}
}
