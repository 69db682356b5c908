package call

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model/outage"
	"github.com/assay-eval/assay/internal/text/secret"
)

// Do makes a call. Any status that the request's [Policy] does not retry comes
// back as a Response, except 401 and 407. Failure to get through is an
// [evidence.ApparatusError], which is Fatal for a bad key, an untrusted
// certificate, the cap ([ErrBudget]), or an endpoint that fails every call.
func (c *Client) Do(ctx context.Context, request Request) (Response, error) {
	start := time.Now()
	if request.Name == "" {
		request.Name = hostOf(request.URL)
	}
	response, lastTry, err := c.do(ctx, &request)
	RecordWait(ctx, time.Since(start)-lastTry)
	if _, behaviour := errors.AsType[*evidence.Failure](err); err == nil || behaviour {
		return response, err
	}
	return Response{}, Failed(request.Name, err, isFatal(err))
}

func isFatal(err error) bool {
	apparatus, ok := errors.AsType[*evidence.ApparatusError](err)
	return ok && apparatus.Fatal
}

// Failed returns the error for a call to name that did not get through. Its
// message holds no secret.
func Failed(name string, cause error, fatal bool) *evidence.ApparatusError {
	message := secret.ScrubMessage(name + ": " + cause.Error())
	return &evidence.ApparatusError{Err: &scrubbedError{message, cause}, Fatal: fatal}
}

type scrubbedError struct {
	message string
	cause   error
}

func (e *scrubbedError) Error() string { return e.message }

// Is matches the cause without handing it out, since its text may hold a secret.
func (e *scrubbedError) Is(target error) bool { return errors.Is(e.cause, target) }

func fatalf(format string, args ...any) error {
	return &evidence.ApparatusError{Err: fmt.Errorf(format, args...), Fatal: true}
}

func (c *Client) do(ctx context.Context, request *Request) (_ Response, lastTry time.Duration, err error) {
	if !request.Redacted {
		if request.Body, err = c.RedactBody(ctx, request.Body); err != nil {
			return Response{}, 0, err
		}
	}
	to := c.endpoint(request.Name)
	var tried tries
	var turn place
	for {
		result := c.try(ctx, request, to, &turn)
		if !result.retry {
			return result.response, result.took, result.err
		}
		if !c.another(&tried, to, result.outage) {
			return Response{}, 0, to.gaveUp(result.err, tried.made, c.options.Concurrency)
		}
		wait, asked := retryAfter(result.response.Header, time.Now())
		if !asked && request.Wait != nil {
			wait, asked = request.Wait(result.response)
		}
		if wait > longestRetryAfter {
			return Response{}, 0, fatalf("%w; the server asks for a wait of %s, so run again after that", result.err, wait.Round(time.Second))
		}
		if err := sleep(ctx, c.backoff(tried.made, wait, asked), c.draining); err != nil {
			return Response{}, 0, err
		}
	}
}

// attempt is the result of one try.
type attempt struct {
	response Response
	err      error
	retry    bool
	outage   outage.Finding
	// lost means that the server may have done, and billed, work that never arrived.
	lost bool
	took time.Duration
}

// try paces and sends the request once, and accounts for what it cost.
func (c *Client) try(ctx context.Context, request *Request, to *endpoint, turn *place) attempt {
	if err := to.enter(ctx, turn); err != nil {
		return attempt{err: err}
	}
	var result attempt
	defer func() { to.leave(turn, result) }()

	settle, err := c.admit(ctx, request)
	if err != nil {
		return attempt{err: err}
	}
	result = c.send(ctx, request)
	if result.err == nil {
		result.retry, result.err = triage(request, result.response)
		result.outage = request.Policy.outage(result.response)
	}
	usage, cost := c.account(request, result)
	c.settle(ctx, settle, cost)
	if result.err == nil && result.response.OK() && request.Check != nil {
		result.err = request.Check(result.response)
		result.retry, result.outage = result.err != nil, outage.In(result.err)
	}
	if result.retry || result.lost {
		recordOverhead(ctx, usage)
	} else {
		Record(ctx, usage)
	}
	return result
}

// admit waits until the request fits the cap and its per-minute limits.
func (c *Client) admit(ctx context.Context, request *Request) (Settle, error) {
	settle, err := c.reserve(ctx, request)
	if err != nil {
		return nil, &evidence.ApparatusError{Err: err, Fatal: errors.Is(err, ErrBudget)}
	}
	if request.Limit == (Limit{}) {
		return settle, nil
	}
	wait, err := c.options.Pacer.Take(ctx, request.Name, request.Limit, request.Tokens)
	if err == nil {
		err = sleep(ctx, wait, nil)
	}
	if err != nil {
		c.settle(ctx, settle, 0)
		return nil, err
	}
	return settle, nil
}

// account returns what a try used, and what it counts against the cap.
func (c *Client) account(request *Request, result attempt) (evidence.Usage, evidence.Microunits) {
	usage := evidence.Usage{Calls: 1, Unmetered: 1}
	switch {
	case result.lost:
		counted := "each is shown as an unmetered call."
		if c.Capped() && request.Reserve > 0 {
			counted = "each counts against the cap at its highest cost."
		}
		c.Note(request.Name + ": some replies timed out or broke off. They may have been billed, so " + counted)
		return usage, request.Reserve
	case result.err != nil:
		if _, behaviour := errors.AsType[*evidence.Failure](result.err); !behaviour {
			return evidence.Usage{}, 0
		}
	case request.Usage != nil:
		usage = request.Usage(result.response)
	}
	if usage.Unmetered > 0 {
		return usage, max(usage.Cost, request.Reserve)
	}
	return usage, usage.Cost
}

// triage decides whether a whole reply is a failure to get through.
func triage(request *Request, response Response) (retry bool, err error) {
	switch {
	case response.OK(), request.Final != nil && request.Final(response):
		return false, nil
	case response.Status == http.StatusUnauthorized:
		return false, fatalf("the key was refused, so check the variable that holds it (%s)", response.Summary())
	case response.Status == http.StatusProxyAuthRequired:
		return false, fatalf("the proxy wants credentials, so check HTTP_PROXY and HTTPS_PROXY (%s)", response.Summary())
	case !transient(request.Policy, response):
		return false, nil
	}
	return response.Header.Get("X-Should-Retry") != "false", errors.New(response.Summary())
}
