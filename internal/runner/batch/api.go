package batch

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/model/call"
	"github.com/assay-eval/assay/internal/store"
)

// api is one provider's batch API.
type api interface {
	// line writes one call as a batch holds it.
	line(id string, added model.BatchCall) []byte
	// create sends a draft and sets the RemoteID of its batch. It first saves whatever is needed to find the batch without that.
	create(ctx context.Context, d *draft, save func(store.ProviderBatch) error) error
	// mayExist reports whether create got far enough for the provider to have the batch.
	mayExist(batch store.ProviderBatch) bool
	// list returns a page of batches, newest first, after the one with an ID or from the start.
	list(ctx context.Context, after string) (page, error)
	whose(ctx context.Context, batch store.ProviderBatch, remote remoteBatch) (ownership, error)
	get(ctx context.Context, id string) (remoteBatch, error)
	results(ctx context.Context, remote remoteBatch, visit func(result) error) error
	cancel(ctx context.Context, id string) error
	// remove deletes the provider's copies, and reports whether they are sure to be gone.
	remove(ctx context.Context, batch store.ProviderBatch) (gone bool, _ error)
}

func newAPI(m *model.Model, calls *call.Client) (api, error) {
	access, err := m.BatchAccess()
	if err != nil {
		return nil, err
	}
	c := connection{calls, access}
	if m.Spec().Provider == model.ProviderAnthropic {
		return anthropic{c}, nil
	}
	return openAI{c}, nil
}

// remoteBatch is a batch as its provider shows it.
type remoteBatch struct {
	id      string
	created time.Time
	// answered counts the calls that are done, and succeeded those of them that have a reply.
	calls, answered, succeeded int64
	ended, cancelled           bool
	// fault says why the batch as a whole fell short, and overflowed that the provider's queue was full.
	fault      string
	overflowed bool
	// These are OpenAI's.
	endpoint, inputFile string
	resultFiles         []string
}

// page is part of a provider's list of batches.
type page struct {
	batches []remoteBatch
	more    bool
	// now is the time by the provider's clock.
	now time.Time
}

// statusError is a reply with a failing status.
type statusError struct {
	name, summary string
	status        int
}

func (e *statusError) Error() string { return e.name + ": " + e.summary }

// definite reports whether the request is sure to have had no effect.
func (e *statusError) definite() bool {
	return e.status < http.StatusInternalServerError && e.status != http.StatusRequestTimeout
}

func hasStatus(err error, statuses ...int) bool {
	failed, ok := errors.AsType[*statusError](err)
	return ok && slices.Contains(statuses, failed.status)
}

var errUnreadable = errors.New("the reply is not that of a batch API")

// lenient accepts what real servers write, such as half a character in a token.
var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// connection makes requests with a model's address and key.
type connection struct {
	calls *call.Client
	model.BatchAccess
}

// request returns a request for a path under the API's address, whose own query it keeps.
func (c connection) request(method string, query url.Values, path ...string) call.Request {
	address := c.Base.JoinPath(path...)
	values := address.Query()
	for name := range query {
		if query.Get(name) != "" {
			values[name] = query[name]
		}
	}
	address.RawQuery = values.Encode()
	request := c.Request
	request.Method, request.URL, request.Header = method, address.String(), request.Header.Clone()
	if method == http.MethodGet {
		request.Header.Del("Content-Type")
	}
	return request
}

// do makes a request, decodes its reply unless into is nil, and returns the time by the provider's clock.
func (c connection) do(ctx context.Context, request call.Request, into any) (now time.Time, _ error) {
	response, err := c.calls.Manage(ctx, request)
	switch {
	case err != nil:
		return now, err
	case !response.OK():
		return now, &statusError{request.Name, response.Summary(), response.Status}
	case into != nil && json.Unmarshal(response.Body, into, lenient) != nil:
		return now, fmt.Errorf("%s: %w (%s)", request.Name, errUnreadable, response.Summary())
	}
	if now, err := http.ParseTime(response.Header.Get("Date")); err == nil {
		return now, nil
	}
	return time.Now(), nil
}

// delete deletes something, which may be gone already.
func (c connection) delete(ctx context.Context, path ...string) error {
	_, err := c.do(ctx, c.request(http.MethodDelete, nil, path...), nil)
	if hasStatus(err, http.StatusNotFound) {
		return nil
	}
	return err
}

// wireList is a page of either provider's list. Data is nil in a reply that is no list.
type wireList[T any] struct {
	Data []T  `json:"data"`
	More bool `json:"has_more"`
}

// listBatches gets one page of batches in a provider's format.
func listBatches[T interface{ remote() remoteBatch }](ctx context.Context, c connection, request call.Request) (page, error) {
	var listed wireList[T]
	now, err := c.do(ctx, request, &listed)
	if err == nil && listed.Data == nil {
		err = fmt.Errorf("%s: %w", request.Name, errUnreadable)
	}
	found := page{more: listed.More, now: now}
	for _, batch := range listed.Data {
		found.batches = append(found.batches, batch.remote())
	}
	return found, err
}

// readResults streams a file of results in a provider's format. It passes over a line that
// it cannot read, so that the line spoils no other.
func readResults[T interface{ result() result }](ctx context.Context, c connection, request call.Request, visit func(result) error) error {
	response, err := c.calls.Download(ctx, request, func(body io.Reader) error {
		lines := bufio.NewScanner(body)
		lines.Buffer(nil, call.MaxReply)
		for lines.Scan() {
			var line T
			if json.Unmarshal(lines.Bytes(), &line, lenient) != nil {
				continue
			}
			if err := visit(line.result()); err != nil {
				return err
			}
		}
		return lines.Err()
	})
	if err == nil && !response.OK() {
		return &statusError{request.Name, response.Summary(), response.Status}
	}
	return err
}

// checkID refuses a reply that names nothing.
func (c connection) checkID(id string, err error) error {
	if err == nil && id == "" {
		return fmt.Errorf("%s: %w", c.Request.Name, errUnreadable)
	}
	return err
}
