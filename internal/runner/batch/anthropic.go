package batch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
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

// anthropic takes a batch in one request. It has no idempotency key, and shows nothing
// of the sender's until the batch has ended: then the results carry the calls' IDs.
type anthropic struct{ connection }

const anthropicPath = "messages/batches"

type anthropicBatch struct {
	ID        string    `json:"id"`
	Status    string    `json:"processing_status"`
	CreatedAt time.Time `json:"created_at"`
	CancelAt  string    `json:"cancel_initiated_at"`
	Counts    struct {
		Processing int64 `json:"processing"`
		Succeeded  int64 `json:"succeeded"`
		Errored    int64 `json:"errored"`
		Canceled   int64 `json:"canceled"`
		Expired    int64 `json:"expired"`
	} `json:"request_counts"`
}

func (w anthropicBatch) remote() remoteBatch {
	n := w.Counts
	remote := remoteBatch{
		id: w.ID, created: w.CreatedAt,
		calls: n.Processing + n.Succeeded + n.Errored + n.Canceled + n.Expired, answered: n.Succeeded + n.Errored, succeeded: n.Succeeded,
		ended: w.Status == "ended", cancelled: w.Status == "canceling" || w.CancelAt != "" || n.Canceled > 0,
	}
	if n.Expired > 0 {
		remote.fault = "the batch expired"
	}
	return remote
}

type anthropicResult struct {
	ID     string `json:"custom_id"`
	Result struct {
		Type    string         `json:"type"`
		Message jsontext.Value `json:"message"`
		Error   jsontext.Value `json:"error"`
	} `json:"result"`
}

// errorStatuses are those with which a single call gets each type of error. Any other is a server's fault.
var errorStatuses = map[string]int{
	"invalid_request_error": http.StatusBadRequest, "authentication_error": http.StatusUnauthorized,
	"billing_error": http.StatusPaymentRequired, "permission_error": http.StatusForbidden, "not_found_error": http.StatusNotFound,
	"request_too_large": http.StatusRequestEntityTooLarge, "rate_limit_error": http.StatusTooManyRequests,
}

func (w anthropicResult) result() result {
	r := result{id: w.ID}
	switch w.Result.Type {
	case "succeeded":
		r.Response = call.Response{Status: http.StatusOK, Body: w.Result.Message}
	case "errored":
		var reply struct {
			Type  string `json:"type"`
			Error struct {
				Type string `json:"type"`
			} `json:"error"`
		}
		_ = json.Unmarshal(w.Result.Error, &reply, lenient) // what does not decode has no type
		status := errorStatuses[cmp.Or(reply.Error.Type, reply.Type)]
		r.Response = call.Response{Status: cmp.Or(status, http.StatusInternalServerError), Body: w.Result.Error}
	default:
		r.fault = "its result was " + w.Result.Type
	}
	return r
}

func (anthropic) line(id string, added model.BatchCall) []byte {
	return fmt.Appendf(nil, `{"custom_id":%q,"params":%s}`, id, added.Body)
}

func (a anthropic) create(ctx context.Context, d *draft, _ func(store.ProviderBatch) error) error {
	request := a.request(http.MethodPost, nil, anthropicPath)
	request.Body = slices.Concat([]byte(`{"requests":[`), bytes.Join(d.lines, []byte(",")), []byte("]}"))
	var made anthropicBatch
	_, err := a.do(ctx, request, &made)
	d.batch.RemoteID = made.ID
	return a.checkID(made.ID, err)
}

func (anthropic) mayExist(store.ProviderBatch) bool { return true }

func (a anthropic) list(ctx context.Context, after string) (page, error) {
	return listBatches[anthropicBatch](ctx, a.connection, a.request(http.MethodGet, url.Values{"limit": {"100"}, "after_id": {after}}, anthropicPath))
}

var errSeenEnough = errors.New("the first result says whose the batch is")

func (a anthropic) whose(ctx context.Context, batch store.ProviderBatch, remote remoteBatch) (ownership, error) {
	switch {
	case remote.calls != batch.Requests:
		return notOurs, nil
	case !remote.ended:
		return mayBeOurs, nil
	}
	owner := mayBeOurs
	err := a.results(ctx, remote, func(r result) error {
		owner = notOurs
		if _, ours := keyIn(r.id, batch.Token); ours {
			owner = isOurs
		}
		return errSeenEnough
	})
	switch {
	case errors.Is(err, errSeenEnough):
		return owner, nil
	case hasStatus(err, http.StatusNotFound):
		return notOurs, nil
	}
	return owner, err
}

func (a anthropic) get(ctx context.Context, id string) (remoteBatch, error) {
	var shown anthropicBatch
	_, err := a.do(ctx, a.request(http.MethodGet, nil, anthropicPath, id), &shown)
	return shown.remote(), a.checkID(shown.ID, err)
}

// results does not follow the batch's results_url, so that the key goes to no other host.
func (a anthropic) results(ctx context.Context, remote remoteBatch, visit func(result) error) error {
	return readResults[anthropicResult](ctx, a.connection, a.request(http.MethodGet, nil, anthropicPath, remote.id, "results"), visit)
}

func (a anthropic) cancel(ctx context.Context, id string) error {
	_, err := a.do(ctx, a.request(http.MethodPost, nil, anthropicPath, id, "cancel"), nil)
	return err
}

func (a anthropic) remove(ctx context.Context, batch store.ProviderBatch) (gone bool, err error) {
	if batch.RemoteID != "" {
		err = a.delete(ctx, anthropicPath, batch.RemoteID)
	}
	return err == nil, err
}
