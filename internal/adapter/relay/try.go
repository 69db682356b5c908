package relay

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptrace"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/assay-eval/assay/internal/model/call"
	"github.com/assay-eval/assay/internal/text/secret"
)

var (
	errTimeout  = errors.New("the application's timeout was reached")
	errTooLarge = errors.New("it is too large to hold")
)

// outcome is what came of one try.
type outcome struct {
	// status, header and body are the reply as the application is to get it, not scrubbed.
	status int
	header http.Header
	body   []byte
	// cut says why the body is not whole.
	cut error
	// err says why the try did not get through.
	err error
	// unfit says why only the application's own client can make the call.
	unfit error
	// timedOut means that the application's own timeout ended the try.
	timedOut bool
}

// try is the call's [call.Forwarded.Send].
func (c *relayed) try(ctx context.Context) call.Sent {
	c.wait.end()
	c.last = c.send(ctx)
	if c.addsUsage && mayBlameOption(c.last.status) {
		c.wait.resume()
		c.wait.end()
		c.outbound, c.addsUsage = c.body, false
		c.last = c.send(ctx)
		if c.last.status == http.StatusOK {
			refusesUsage.Store(c.server(), true)
		}
	}
	last := &c.last
	response := call.Response{Status: last.status, Header: last.header, Body: secret.ScrubBytes(last.body)}
	sent := call.Sent{Response: response, Err: last.err, Lost: last.err != nil && response.OK()}
	if sent.Err != nil || call.Transient(response) {
		c.wait.resume()
		last.err = cmp.Or(last.err, errors.New(response.Summary()))
	}
	return sent
}

// send makes one exchange with the server. It passes a stream on as it comes, and
// holds any other reply, which may yet be tried again.
func (c *relayed) send(parent context.Context) (o outcome) {
	ctx, cancel := context.WithCancelCause(parent)
	defer cancel(nil)
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	timeOut := func() { cancel(errTimeout) }
	silence := seconds(c.envelope.Silence)
	quiet := time.AfterFunc(silence, timeOut)
	defer quiet.Stop()
	defer time.AfterFunc(seconds(c.envelope.Total), timeOut).Stop()

	reply, err := c.transport.RoundTrip(c.outboundRequest(ctx))
	if err == nil {
		defer reply.Body.Close()
		body := reply.Body
		o = c.receive(reply, readerFunc(func(p []byte) (int, error) {
			quiet.Reset(silence)
			defer quiet.Stop()
			return body.Read(p)
		}))
		err = o.cut
	}
	switch {
	case err == nil, parent.Err() != nil:
	case !connected.Load() && isHandshakeRefusal(err):
		o.unfit = fmt.Errorf("assay could not open a secure connection to %s (%w)", c.url.Host, err)
	case connected.Load() && errors.Is(context.Cause(ctx), errTimeout):
		o.timedOut = true
	case o.status == 0:
		o.err = fmt.Errorf("no reply, so check the address and that the server is running: %w", err)
	case !c.streaming.Load():
		o.err = fmt.Errorf("the reply broke off: %w", err)
	}
	return o
}

// seconds returns a timeout of the application's. None is as good as a year.
func seconds(timeout float64) time.Duration {
	const year = 365 * 24 * time.Hour
	if timeout <= 0 || timeout > year.Seconds() {
		return year
	}
	return time.Duration(timeout * float64(time.Second))
}

type readerFunc func([]byte) (int, error)

// Read implements [io.Reader].
func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func (c *relayed) outboundRequest(ctx context.Context) *http.Request {
	header := maps.Clone(c.header)
	if _, named := header["User-Agent"]; !named {
		header["User-Agent"] = nil // or Go would name itself
	}
	if route := c.envelope.Route; route.ProxyAuthorization != "" && c.url.Scheme == "http" {
		header.Set("Proxy-Authorization", route.ProxyAuthorization)
	}
	outbound := c.outbound
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(outbound)), nil }
	request := &http.Request{Method: http.MethodPost, URL: c.url, Host: c.envelope.Host, Header: header, ContentLength: int64(len(outbound))}
	if len(outbound) > 0 {
		request.Body, _ = open()
		request.GetBody = open
	}
	return request.WithContext(ctx)
}

func (c *relayed) receive(reply *http.Response, body io.Reader) outcome {
	o := outcome{status: reply.StatusCode, header: reply.Header}
	dropHopHeaders(reply.Header)
	if reply.ContentLength == 0 {
		return o
	}
	plain, err := decoded(reply, body)
	if err != nil {
		o.cut = err
		return o
	}
	defer plain.Close()
	isOK := reply.StatusCode/100 == 2
	if !isOK || !c.isStream(reply) {
		o.body, o.cut = readAll(plain, reply.ContentLength, call.MaxReply)
		if !isOK || !errors.Is(o.cut, errTooLarge) {
			return o
		}
	}
	o.body, o.cut = c.stream(o, plain)
	return o
}

// isStream reports whether the application may read the reply before its end.
func (c *relayed) isStream(reply *http.Response) bool {
	isJSON := strings.HasPrefix(reply.Header.Get("Content-Type"), "application/json")
	return call.Response{Header: reply.Header}.IsStream() || reply.ContentLength < 0 && (c.asked.Stream || !isJSON)
}

// stream passes a reply on as it comes, from what has been read of it. It returns a
// copy, or nil for one that is too large to keep.
func (c *relayed) stream(start outcome, body io.Reader) (whole []byte, _ error) {
	c.streaming.Store(true)
	writeHead(c.caller, start.status, start.header)
	pass := func(data []byte) {
		c.passedAt = time.Now()
		// The stream is read on for its usage if the caller has gone.
		_, _ = c.caller.Write(data)
		_ = http.NewResponseController(c.caller).Flush()
	}
	pass(start.body)
	hidesUsage := c.addsUsage && call.Response{Header: start.header}.IsStream() && start.header.Get("Content-Encoding") == ""
	whole, passed, isKept := start.body, len(start.body), true
	for {
		if len(whole) > call.MaxReply {
			pass(whole[passed:])
			whole, passed, isKept = nil, 0, false
		}
		var err error
		whole, err = readSome(whole, body)
		fresh, used := whole[passed:], len(whole)-passed
		if hidesUsage {
			fresh, used = withoutUsageChunk(fresh)
		}
		passed += used
		if len(fresh) > 0 {
			pass(fresh)
		}
		if err == nil {
			continue
		}
		if rest := whole[passed:]; len(rest) > 0 && !isUsageChunk(rest) {
			pass(rest)
		}
		if !isKept {
			whole = nil
		}
		if err == io.EOF { //nolint:errorlint // a reader returns it bare
			return whole, nil
		}
		return whole, err
	}
}

// readSome adds one read to data.
func readSome(data []byte, from io.Reader) ([]byte, error) {
	if len(data) == cap(data) {
		data = slices.Grow(data, max(len(data), 4<<10))
	}
	n, err := from.Read(data[len(data):cap(data)])
	return data[:len(data)+n], err
}

// readAll reads to the end, or returns what it has with errTooLarge once that is over the limit.
func readAll(from io.Reader, expected int64, limit int) (data []byte, err error) {
	data = make([]byte, 0, min(expected, int64(limit))+1)
	for err == nil {
		if len(data) > limit {
			return data, errTooLarge
		}
		data, err = readSome(data, from)
	}
	if err == io.EOF { //nolint:errorlint // a reader returns it bare
		return data, nil
	}
	return data, err
}

func writeHead(w http.ResponseWriter, status int, header http.Header) {
	w.Header()["Content-Type"], w.Header()["Date"] = nil, nil // or Go would add its own
	maps.Copy(w.Header(), header)
	w.WriteHeader(status)
}

func writeWhole(w http.ResponseWriter, status int, header http.Header, body []byte) {
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	writeHead(w, status, header)
	_, _ = w.Write(body) // the caller may have gone
}
