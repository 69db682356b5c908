package call

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/assay-eval/assay/internal/model/outage"
	"github.com/assay-eval/assay/internal/text/secret"
)

// ErrDeferred means that a call was left to a provider's batch, and that its work must
// be done again once the batch has ended. It is also an [ErrDraining], since that work
// is put off and has not failed.
var ErrDeferred = fmt.Errorf("left to a batch: %w", ErrDraining)

// Manage makes a request that costs nothing in itself, such as one about a batch. It is
// neither redacted nor metered, and any status comes back as a Response. A POST is sent
// again only after a rate limit, since any other failure may hide that it took effect.
func (c *Client) Manage(ctx context.Context, request Request) (Response, error) {
	for tries := 1; ; tries++ {
		result := c.send(ctx, &request)
		again := request.Policy.outage(result.response).Kind == outage.RateLimit && result.response.Status == http.StatusTooManyRequests
		if request.Method != http.MethodPost {
			again = result.retry || result.err == nil && transient(request.Policy, result.response)
		}
		wait, asked := retryAfter(result.response.Header, time.Now())
		if again && tries <= c.options.Retries && wait <= longestRetryAfter {
			if sleep(ctx, c.backoff(tries, wait, asked), c.draining) == nil {
				continue
			}
		}
		if result.err != nil {
			return Response{}, Failed(request.Name, result.err, isFatal(result.err))
		}
		return result.response, nil
	}
}

// Download is one GET whose reply may be of any length. A 2xx body goes to read, which
// must scrub what it keeps, and any other comes back in the Response. The request's
// timeout bounds each silence, and not the whole.
func (c *Client) Download(ctx context.Context, request Request, read func(io.Reader) error) (Response, error) {
	client, err := c.httpClient(&request)
	if err != nil {
		return Response{}, err
	}
	if request.Timeout == 0 {
		request.Timeout = DefaultTimeout
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(request.Timeout, func() { cancel(errors.New("the server fell silent")) })
	defer silence.Stop()

	outbound, err := http.NewRequestWithContext(ctx, http.MethodGet, request.URL, nil)
	if err != nil {
		return Response{}, Failed(request.Name, err, false)
	}
	outbound.Header, outbound.Host = request.Header, request.Header.Get("Host")
	inbound, err := client.Do(outbound)
	if err != nil {
		_, err = unreachable(err)
		return Response{}, Failed(request.Name, err, isFatal(err))
	}
	defer inbound.Body.Close()
	response := Response{Status: inbound.StatusCode}
	if response.OK() {
		return response, read(&watchedReader{inbound.Body, silence, request.Timeout})
	}
	body, _ := io.ReadAll(io.LimitReader(inbound.Body, 64<<10)) // the status says enough without it
	response.Body = secret.ScrubBytes(body)
	return response, nil
}

// watchedReader restarts a timer at each read.
type watchedReader struct {
	from    io.Reader
	timer   *time.Timer
	timeout time.Duration
}

func (r *watchedReader) Read(p []byte) (int, error) {
	r.timer.Reset(r.timeout)
	return r.from.Read(p)
}
