package relay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/model/call"
	"github.com/assay-eval/assay/internal/model/outage"
)

const (
	// largestRequest is the size past which a call is left to the application.
	largestRequest = 256 << 20
	// streamGrace is how long a stream is still read once the application has left it.
	// Its usage comes last, often after all that the application wanted.
	streamGrace = 250 * time.Millisecond
	// noticeableWait is the shortest wait that may be why an application gave up on a call.
	noticeableWait = 100 * time.Millisecond
)

// relayed is one call on its way through the relay.
type relayed struct {
	request
	execution *Execution
	envelope  envelope
	transport *http.Transport
	wait      *wait
	// caller takes the reply for the application.
	caller http.ResponseWriter

	// outbound is the body that is sent, and addsUsage whether it differs from the application's.
	outbound  []byte
	addsUsage bool
	// streaming is set once the application has the start of the reply. No try can follow.
	streaming atomic.Bool
	// last is what came of the latest try.
	last outcome
	// exchange is what was read of the reply.
	exchange model.Exchange
	// taped is the call on the execution's tape, and passedAt when a stream was last passed on.
	taped    *taped
	passedAt time.Time
}

// handle serves one request of a hook.
func (e *Execution) handle(w http.ResponseWriter, r *http.Request, sent envelope) {
	sent.Route.remember()
	// A caller that has stopped reading or writing must not hold up the execution's end.
	defer context.AfterFunc(e.ctx, func() {
		control, deadline := http.NewResponseController(w), time.Now().Add(streamGrace)
		_, _ = control.SetReadDeadline(deadline), control.SetWriteDeadline(deadline)
	})()
	body, err := readAll(r.Body, r.ContentLength, largestRequest)
	if err != nil {
		_, _ = io.Copy(io.Discard, r.Body) // a client that is still writing would miss the reply
		body, sent.Unfit = nil, "a request is too large"
	}
	address, err := url.Parse(sent.URL)
	if err != nil {
		signal(w, signalDirect)
		return
	}
	dropHopHeaders(r.Header)
	asked, isForModel := readRequest(address, r.Header, body)
	if !isForModel {
		signal(w, signalDirect)
		return
	}
	asked.learnKeys()
	if fault := e.failure(); fault != nil {
		refuse(w, fault.Error())
		return
	}
	c := &relayed{request: asked, execution: e, envelope: sent, caller: w, taped: e.tape.begin(asked)}
	if sent.Unfit != "" {
		c.handBack(sent.Unfit)
		return
	}
	if c.answerFromTape(e.ctx) {
		return
	}
	if c.transport, err = sent.Route.transport(); err != nil {
		c.handBack(err.Error())
		return
	}

	ctx, cancel := context.WithCancel(context.WithoutCancel(e.ctx))
	defer cancel()
	leave := func() {
		if c.streaming.Load() {
			time.AfterFunc(streamGrace, cancel)
		} else {
			cancel()
		}
	}
	defer context.AfterFunc(r.Context(), leave)()
	defer context.AfterFunc(e.ctx, leave)()
	c.forward(ctx)
}

// handBack leaves a model call to the application, and records that it was not seen.
func (c *relayed) handBack(reason string) {
	e := c.execution
	noteUnrelayed(e.ctx, e.name, reason)
	call.ChargeForwarded(e.ctx, evidence.Usage{Calls: 1, Unmetered: 1})
	if c.mayCallTools() {
		e.tape.end(c.taped, time.Now(), &model.Exchange{Unread: true}, nil, false)
	}
	signal(c.caller, signalDirect)
}

// forward makes the call, accounts for it, and answers the application.
func (c *relayed) forward(ctx context.Context) {
	c.outbound = c.body
	if altered := c.askingForUsage(); altered != nil {
		c.outbound, c.addsUsage = altered, true
	}
	c.exchange = model.Exchange{Asked: c.asked, Unread: !c.isRead(), Unfinished: true}
	c.wait = c.execution.clock.begin(c.envelope.Call)
	var usage evidence.Usage
	response, err := call.Forward(ctx, call.Forwarded{
		Host: c.url.Host, Model: c.asked.Model, Input: c.asked.InputTokens, OutputLimit: c.asked.OutputLimit,
		Send: c.try,
		Usage: func(response call.Response) evidence.Usage {
			usage = c.read(ctx, response)
			return usage
		},
	})
	c.wait.end()
	if c.last.unfit != nil {
		c.handBack(c.last.unfit.Error())
		return
	}
	if ctx.Err() != nil && !c.streaming.Load() {
		c.noteAbandoned()
	}
	if fault := c.faultOf(ctx, response, err); fault != nil {
		c.execution.fail(fault)
		refuse(c.caller, fault.Error())
		return
	}
	if response.OK() && !c.last.timedOut && ctx.Err() == nil {
		c.execution.noteStream(c.body, c.streamFault())
	}
	isRedirect := response.Status/100 == 3
	if !isRedirect && err == nil {
		c.execution.tape.end(c.taped, c.endedAt(), c.shown(), c.toRecord(usage), false)
	}
	c.answer()
}

// answer gives the application what it has not yet had of the last try.
func (c *relayed) answer() {
	switch {
	case c.streaming.Load() && c.last.cut != nil:
		panic(http.ErrAbortHandler) // which breaks the connection off, as the server's was
	case c.streaming.Load():
	case c.last.timedOut:
		signal(c.caller, signalTimeout)
	case c.last.status == 0 || c.last.cut != nil:
		refuse(c.caller, "its case has ended")
	default:
		writeWhole(c.caller, c.last.status, c.last.header, c.last.body)
	}
}

// noteAbandoned takes in a call that the application has left before its reply. A deadline
// of its own may have run out only because assay made this call wait, or an earlier one.
func (c *relayed) noteAbandoned() {
	e := c.execution
	if c.last.err == nil && e.clock.waited()-c.wait.madeUp() < noticeableWait {
		return
	}
	cause := errors.New("the application gave up on a call after it had been kept waiting, for a limit or for another try")
	e.mu.Lock()
	defer e.mu.Unlock()
	e.abandoned = call.Failed(c.url.Host, cause, false)
}

// faultOf returns the error for a call that did not get through, or nil.
func (c *relayed) faultOf(ctx context.Context, response call.Response, err error) error {
	if ctx.Err() != nil && !isFatal(err) {
		return nil
	}
	if err != nil || response.Status < http.StatusBadRequest {
		return err
	}
	isTurnedDown := response.Status == http.StatusBadRequest || response.Status == http.StatusNotFound
	if isTurnedDown && c.execution.tape.dropIfStale(c.asked) {
		return &evidence.ApparatusError{Err: ErrStale}
	}
	found := outage.OfProvider(response.Status, string(response.Body))
	if !found.Found() {
		return nil
	}
	return call.Failed(c.url.Host, fmt.Errorf("stopped by %s: %s", found.Kind, response.Summary()), found.Kind.StopsRun())
}

// streamFault returns the outage that ended a reply which had begun well, or nil.
func (c *relayed) streamFault() error {
	if c.exchange.Fault != "" {
		found := outage.OfProvider(0, string(c.exchange.FaultBody))
		if !found.Found() {
			return nil
		}
		return found.Mark(fmt.Errorf("%s: the reply ended in an error: %s", c.url.Host, call.Excerpt(c.exchange.Fault)))
	}
	if c.last.cut == nil || c.isRead() && !c.exchange.Unfinished && !c.exchange.Unread {
		return nil
	}
	found := outage.Finding{Kind: outage.NoConnection, Model: true}
	return found.Mark(fmt.Errorf("%s: the reply broke off: %s", c.url.Host, call.Excerpt(c.last.cut.Error())))
}

// read fills in the exchange, and returns what the reply consumed.
func (c *relayed) read(ctx context.Context, response call.Response) evidence.Usage {
	unmetered := evidence.Usage{Calls: 1, Unmetered: 1}
	switch {
	case c.last.unfit != nil, response.Status/100 == 3:
		return evidence.Usage{}
	case response.Status == 0:
		return unmetered
	case !response.OK():
		c.exchange = model.Exchange{Asked: c.asked, Fault: fmt.Sprintf("HTTP %d", response.Status)}
		return evidence.Usage{Calls: 1}
	case c.isRead():
		c.exchange = c.asked.ReadReply(response.Body)
		if !c.exchange.Metered {
			return unmetered
		}
		usage := call.PriceForwarded(ctx, c.exchange.Tokens, c.asked.Model, c.exchange.Build)
		if c.exchange.Hosted {
			usage.Unmetered = 1 // the fees of the provider's own tools are not in the tokens
		}
		return usage
	}
	c.exchange = model.Exchange{Unread: true}
	var embedded struct {
		Model string `json:"model"`
		Usage struct {
			Input uint32 `json:"prompt_tokens"`
		} `json:"usage"`
	}
	if c.mayCallTools() || json.Unmarshal(response.Body, &embedded) != nil || embedded.Usage.Input == 0 {
		return unmetered
	}
	return call.PriceForwarded(ctx, call.Tokens{Input: int64(embedded.Usage.Input)}, c.asked.Model, embedded.Model)
}

func isFatal(err error) bool {
	apparatus, ok := errors.AsType[*evidence.ApparatusError](err)
	return ok && apparatus.Fatal
}
