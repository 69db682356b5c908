package langfuse

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/internal/dataset/ingest/traces"
	"github.com/assay-eval/assay/internal/model/call"
	"github.com/assay-eval/assay/internal/text/secret"
)

// Client reads one Langfuse project.
type Client struct {
	Calls                      *call.Client
	Host, PublicKey, SecretKey string
}

// Position is how far a download has come. The times are fixed when it starts,
// since new traces would shift its pages.
type Position struct {
	From time.Time `json:"from,omitzero"`
	To   time.Time `json:"to"`
	// Stage is empty at the start.
	Stage  string `json:"stage,omitempty"`
	Cursor string `json:"cursor,omitempty"`
	// Pages counts the pages of the stage that are done.
	Pages int `json:"pages,omitzero"`
}

// The stages after the first, which reads observations.
const (
	stageScores = "scores"
	stageTraces = "traces" // in place of both, on a server with only the older API
	stageDone   = "done"
)

// Done reports whether there is nothing more to read.
func (p Position) Done() bool { return p.Stage == stageDone }

type page struct {
	Data []jsontext.Value
	Meta struct{ Cursor string }
}

var errNotServed = errors.New("not found")

// Next passes the spans of one page to emit, and returns the position after it.
// A page may be read twice: repeated spans do no harm.
func (c *Client) Next(ctx context.Context, at Position, emit func(traces.Span) error) (Position, error) {
	switch at.Stage {
	case stageTraces:
		return c.nextTraces(ctx, at, emit)
	case stageScores:
		// Scores come later than what they score, so their range has no end.
		query := at.query("fromTimestamp", "")
		query.Set("fields", "subject")
		next, err := c.follow(ctx, "v3/scores", query, at, stageDone, func(raw jsontext.Value) error { return emitScore(raw, emit) })
		if errors.Is(err, errNotServed) {
			c.Calls.Note("This Langfuse server has no v3 scores API, so the traces were imported without their scores.")
			return at.enter(stageDone), nil
		}
		return next, err
	}
	query := at.query("fromStartTime", "toStartTime")
	query.Set("fields", "core,basic,io,model,usage,prompt,metadata,trace_context")
	next, err := c.follow(ctx, "v2/observations", query, at, stageScores, func(raw jsontext.Value) error {
		var o object
		if err := json.Unmarshal(raw, &o, traces.Lenient); err != nil {
			return err
		}
		return o.spans(emit)
	})
	if errors.Is(err, errNotServed) && at.Pages == 0 {
		return at.enter(stageTraces), nil
	}
	return next, err
}

func (p Position) enter(stage string) Position { return Position{From: p.From, To: p.To, Stage: stage} }

// query asks for pages small enough that long prompts fit in one reply.
func (p Position) query(from, to string) url.Values {
	query := url.Values{"limit": {"100"}}
	if !p.From.IsZero() {
		query.Set(from, p.From.UTC().Format(time.RFC3339Nano))
	}
	if to != "" {
		query.Set(to, p.To.UTC().Format(time.RFC3339Nano))
	}
	if p.Cursor != "" {
		query.Set("cursor", p.Cursor)
	}
	return query
}

// follow reads a page of a list with cursors. One may be empty and not the last.
func (c *Client) follow(ctx context.Context, path string, query url.Values, at Position, then string, each func(jsontext.Value) error) (Position, error) {
	var p page
	err := c.get(ctx, path, query, &p)
	for i := 0; i < len(p.Data) && err == nil; i++ {
		err = each(p.Data[i])
	}
	switch {
	case err != nil:
		return at, err
	case p.Meta.Cursor == "":
		return at.enter(then), nil
	case p.Meta.Cursor == at.Cursor:
		return at, fmt.Errorf("%s gave the same page of %s twice", c.Host, path)
	}
	at.Cursor, at.Pages = p.Meta.Cursor, at.Pages+1
	return at, nil
}

// nextTraces reads a page of the older list, and then each trace, since the list
// has only the IDs of observations and scores.
func (c *Client) nextTraces(ctx context.Context, at Position, emit func(traces.Span) error) (Position, error) {
	query := at.query("fromTimestamp", "toTimestamp")
	query.Set("page", strconv.Itoa(at.Pages+1))
	query.Set("orderBy", "timestamp.asc")
	query.Set("fields", "core")
	var p struct {
		Data []struct{ ID string }
		Meta struct{ TotalPages int }
	}
	if err := c.get(ctx, "traces", query, &p); err != nil {
		return at, err
	}
	for _, listed := range p.Data {
		var o object
		err := c.get(ctx, "traces/"+url.PathEscape(listed.ID), nil, &o)
		if err == nil {
			err = o.spans(emit)
		}
		if err != nil && !errors.Is(err, errNotServed) { // deleted since it was listed
			return at, err
		}
	}
	at.Pages++
	if at.Pages >= p.Meta.TotalPages {
		return at.enter(stageDone), nil
	}
	return at, nil
}

func (c *Client) get(ctx context.Context, path string, query url.Values, into any) error {
	address := strings.TrimRight(c.Host, "/") + "/api/public/" + path
	response, err := c.Calls.Do(ctx, call.Request{
		Name: "Langfuse", Method: http.MethodGet, URL: strings.TrimSuffix(address+"?"+query.Encode(), "?"), Timeout: 2 * time.Minute,
		Header: http.Header{"Authorization": {"Basic " + secret.Basic(c.PublicKey, c.SecretKey)}},
		Final:  func(r call.Response) bool { return r.Status == http.StatusNotImplemented },
	})
	switch {
	case err != nil:
		return err
	case response.Status == http.StatusNotFound || response.Status == http.StatusNotImplemented:
		return fmt.Errorf("%s was %w: check the host", address, errNotServed)
	case response.Status == http.StatusUnauthorized || response.Status == http.StatusForbidden:
		return fmt.Errorf("%s refused the keys (%s): check them, and that the host is that of the project's region", c.Host, response.Summary())
	case !response.OK():
		return fmt.Errorf("%s: %s", address, response.Summary())
	}
	if err := json.Unmarshal(response.Body, into, traces.Lenient); err != nil {
		return fmt.Errorf("%s did not answer as Langfuse does: check the host: %w", address, err)
	}
	return nil
}
