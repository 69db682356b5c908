package call

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"os"
	"sync/atomic"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model/outage"
	"github.com/assay-eval/assay/internal/text/secret"
)

var errTooLarge = fmt.Errorf("the reply is over the limit of %d MiB", MaxReply>>20)

func (c *Client) httpClient(request *Request) (*http.Client, error) {
	if request.Transport != nil {
		return &http.Client{Transport: request.Transport, CheckRedirect: stayOnHost}, nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if client := c.clients[request.CABundle]; client != nil {
		return client, nil
	}
	roots, err := trustedRoots(request.CABundle)
	if err != nil {
		return nil, err
	}
	client := &http.Client{CheckRedirect: stayOnHost, Transport: &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: 30 * time.Second}).DialContext,
		TLSClientConfig:     &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12},
		TLSHandshakeTimeout: 30 * time.Second,
		ForceAttemptHTTP2:   true,
		// A target and its judges may share a host.
		MaxIdleConnsPerHost: 2 * c.options.Concurrency,
		IdleConnTimeout:     90 * time.Second,
		// A request that fits goes out in one write.
		WriteBufferSize: 16 << 10,
	}}
	c.clients[request.CABundle] = client
	return client, nil
}

// trustedRoots returns nil, which stands for the system's authorities, if there is no bundle.
func trustedRoots(bundle string) (roots *x509.CertPool, err error) {
	if bundle == "" {
		return roots, nil
	}
	pem, err := os.ReadFile(bundle)
	if err != nil {
		return nil, fatalf("ca_bundle: %w", err)
	}
	if roots, err = x509.SystemCertPool(); err != nil {
		roots = x509.NewCertPool()
	}
	if !roots.AppendCertsFromPEM(pem) {
		return nil, fatalf("ca_bundle: %s holds no PEM certificate", bundle)
	}
	return roots, nil
}

// stayOnHost refuses a redirect to another origin, since any header and the body
// may hold a secret. The step from http to https on one host is allowed.
func stayOnHost(next *http.Request, via []*http.Request) error {
	from, to := via[len(via)-1].URL, next.URL
	upgrade := from.Scheme == "http" && to.Scheme == "https" && to.Port() == "" && from.Hostname() == to.Hostname()
	if !upgrade && (from.Scheme != to.Scheme || from.Host != to.Host) {
		return fatalf("redirected to another host, %s://%s, and nothing was sent there; if you trust it, put that address in the configuration", to.Scheme, to.Host)
	}
	if len(via) >= 10 {
		return &evidence.ApparatusError{Err: errors.New("redirected 10 times; check the address")}
	}
	return nil
}

// send makes one exchange. The attempt has no error if a whole reply arrived,
// whatever its status.
func (c *Client) send(parent context.Context, request *Request) attempt {
	if request.send != nil {
		return sendForwarded(parent, request)
	}
	client, err := c.httpClient(request)
	if err != nil {
		return attempt{err: err}
	}
	timeout := cmp.Or(request.Timeout, DefaultTimeout)
	ctx, cancel := context.WithTimeout(parent, timeout)
	defer cancel()
	var connected atomic.Bool
	connected.Store(request.Transport != nil)
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})

	outbound, err := http.NewRequestWithContext(ctx, cmp.Or(request.Method, http.MethodPost), request.URL, bytes.NewReader(request.Body))
	if err != nil {
		return attempt{err: &evidence.ApparatusError{Err: err}}
	}
	if request.Header != nil {
		outbound.Header = request.Header
		outbound.Host = request.Header.Get("Host")
	}
	start := time.Now()
	response, err := exchange(client, outbound, start)
	result := attempt{response: response, took: time.Since(start)}
	switch {
	case err == nil:
	case parent.Err() != nil:
		result.err = parent.Err()
	case ctx.Err() != nil && connected.Load():
		result.broke(request.Policy, evidence.TimedOut, fmt.Errorf("no full reply within the timeout of %s", timeout))
	case response.OK() && !errors.Is(err, errTooLarge):
		// Nothing tells an application that died here from a connection that was lost.
		result.broke(request.Policy, evidence.Crashed, err)
		result.err = outage.Finding{Kind: outage.NoConnection}.Mark(result.err)
	case response.Status != 0:
		result.broke(request.Policy, evidence.Crashed, err)
	default:
		result.retry, result.err = unreachable(err)
	}
	return result
}

// broke records a reply that the server did not finish.
func (a *attempt) broke(policy Policy, status evidence.ExecutionStatus, cause error) {
	if policy == Application && !transient(policy, a.response) {
		a.err = &evidence.Failure{Status: status, Message: secret.ScrubMessage(cause.Error())}
		return
	}
	a.err, a.lost, a.retry = cause, true, !errors.Is(cause, errTooLarge)
}

// unreachable explains an exchange that brought no reply.
func unreachable(err error) (retry bool, _ error) {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err // the wrapper repeats the URL, which may hold a key or user text
	}
	if _, ok := errors.AsType[*evidence.ApparatusError](err); ok {
		return false, err
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return false, fatalf("%w; if the server uses a private authority, name its PEM file in ca_bundle", err)
	}
	if errors.Is(err, http.ErrSchemeMismatch) {
		return false, fatalf("%w; write http:// in the address", err)
	}
	return true, fmt.Errorf("no reply, so check the address and that the server is running: %w", err)
}

func exchange(client *http.Client, outbound *http.Request, start time.Time) (Response, error) {
	inbound, err := client.Do(outbound)
	if err != nil {
		return Response{}, err
	}
	defer inbound.Body.Close()
	for _, values := range inbound.Header {
		for i := range values {
			values[i] = secret.Scrub(values[i])
		}
	}
	response := Response{Status: inbound.StatusCode, Header: inbound.Header}
	if inbound.ContentLength > MaxReply {
		return response, errTooLarge
	}
	err = response.read(inbound, start)
	response.Body = secret.ScrubReply(outbound.Context(), response.Body)
	return response, err
}

// read takes the body to its end, or to the closing event of a stream that the
// server leaves open.
func (r *Response) read(inbound *http.Response, start time.Time) error {
	stream := r.IsStream()
	r.Body = make([]byte, 0, max(inbound.ContentLength+1, 512))
	for {
		if len(r.Body) == cap(r.Body) {
			r.Body = append(r.Body, 0)[:len(r.Body)]
		}
		n, err := inbound.Body.Read(r.Body[len(r.Body):cap(r.Body)])
		if len(r.Body) == 0 {
			r.FirstByte = time.Since(start)
		}
		r.Body = r.Body[:len(r.Body)+n]
		switch {
		case len(r.Body) > MaxReply:
			r.Body = nil
			return errTooLarge
		case errors.Is(err, io.EOF), stream && streamEnded(r.Body):
			return nil
		case err != nil:
			return fmt.Errorf("the reply broke off: %w", err)
		}
	}
}
