package relay

import (
	"bytes"
	"context"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/model/call"
	"github.com/assay-eval/assay/internal/text/secret"
)

// recording is a reply that can stand for that to an equal request. It is stored as a
// line of JSON, and then the reply as the server sent it.
type recording struct {
	placing
	ContentType string `json:"content_type"`
	// HidesUsage means that the reply ends in a chunk which the application did not ask for.
	HidesUsage bool           `json:"hides_usage,omitzero"`
	Latency    time.Duration  `json:"latency"`
	Usage      evidence.Usage `json:"usage"`

	reply []byte
}

// nanoseconds writes durations as whole numbers.
var nanoseconds = jsonv1.FormatDurationAsNano(true)

func (r *recording) encode() []byte {
	head, _ := json.Marshal(r, nanoseconds, jsontext.AllowInvalidUTF8(true)) // it holds only numbers and text
	return slices.Concat(head, []byte("\n"), r.reply)
}

// decodeRecording returns nil for what is not a recording, so that the call is asked again.
func decodeRecording(kept []byte) *recording {
	head, reply, _ := bytes.Cut(kept, []byte("\n"))
	r := &recording{reply: reply}
	if len(reply) == 0 || json.Unmarshal(head, r, nanoseconds) != nil || r.Burst != "" && (r.Place < 0 || r.Place >= len(r.Starts)) {
		return nil
	}
	return r
}

// rankingPath matches the calls that are not read for tools, and yet depend on their request alone.
var rankingPath = regexp.MustCompile(`(?i)(embed\w*|rerank)/?$`)

func (r request) mayBeReused() bool {
	return r.asked.Reusable() || !r.isRead() && len(r.body) > 0 && rankingPath.MatchString(r.url.Path)
}

// incidentalHeader matches the headers that describe the client or name one request. They
// differ between runs or machines, and have no bearing on a reply.
var incidentalHeader = regexp.MustCompile(`(?i)^(user-agent|accept-encoding|date|cookie|sec-fetch-.*|` +
	`x-stainless-.*|x-goog-api-client|x-amz-(date|content-sha256)|amz-sdk-.*|x-server-timeout|` +
	`.*(request|correlation|trace)-?id|.*idempotency-key|traceparent|tracestate|baggage|b3|x-b3-.*|sentry-trace|x-datadog-.*)$`)

// identity covers all of a request but its secrets and its incidental headers.
func (r request) identity() evidence.ID {
	address, query, headers := *r.url, r.url.Query(), map[string][]string{}
	for name := range query {
		if secret.NamesCredential(name) {
			query.Del(name)
		}
	}
	address.User, address.RawQuery = nil, query.Encode()
	for name, values := range r.header {
		if !secret.NamesCredential(name) && !incidentalHeader.MatchString(name) {
			headers[name] = values
		}
	}
	return evidence.Hash("model call", []any{address.String(), headers, evidence.HashBytes(r.body)})
}

// answerFromTape gives the application the recorded reply to its call, if there is one, and reports whether it did.
func (c *relayed) answerFromTape(ctx context.Context) bool {
	e := c.execution
	r, err := e.tape.find(ctx, c.taped)
	if err != nil && ctx.Err() == nil {
		e.fail(&evidence.ApparatusError{Err: err, Fatal: true})
		refuse(c.caller, err.Error())
		return true
	}
	if r == nil {
		return false
	}
	header := http.Header{"Content-Type": {r.ContentType}}
	// A price may have been given since.
	if usage := c.read(ctx, call.Response{Status: http.StatusOK, Header: header, Body: r.reply}); r.Usage.Unmetered > 0 {
		r.Usage = usage
	}
	call.ChargeReused(ctx, r.Usage)
	e.tape.end(c.taped, time.Now(), c.shown(), r, true)
	reply := r.reply
	if r.HidesUsage {
		whole, used := withoutUsageChunk(reply)
		if rest := reply[used:]; !isUsageChunk(rest) {
			whole = append(whole, rest...)
		}
		reply = whole
	}
	writeWhole(c.caller, http.StatusOK, header, reply)
	return true
}

// endedAt returns when the application had, or is about to have, the last of a reply. It may
// make its next call before the relay has read to the end of a stream.
func (c *relayed) endedAt() time.Time {
	if c.streaming.Load() {
		return c.passedAt
	}
	return time.Now()
}

// shown returns the exchange, or nil if the call can show nothing of tools.
func (c *relayed) shown() *model.Exchange {
	if !c.mayCallTools() {
		return nil
	}
	return new(c.exchange)
}

// toRecord returns the recording of a call that has been answered, or nil if it must not be reused.
func (c *relayed) toRecord(usage evidence.Usage) *recording {
	last := c.last
	if c.taped.key.IsZero() || last.status != http.StatusOK || last.cut != nil || last.timedOut || len(last.body) == 0 || last.header.Get("Content-Encoding") != "" {
		return nil
	}
	if c.isRead() && !c.exchange.Reusable() || !c.isRead() && !isResult(last.body) {
		return nil
	}
	r := &recording{Usage: usage}
	if !c.execution.tape.reuses {
		return r
	}
	if holdsSecret(last.body) {
		return nil
	}
	r.reply, r.ContentType, r.Latency = last.body, last.header.Get("Content-Type"), max(c.endedAt().Sub(c.taped.began)-c.wait.length(), 0)
	r.HidesUsage = c.addsUsage && call.Response{Header: last.header}.IsStream()
	return r
}

// isResult reports whether a reply is JSON, and not an error.
func isResult(body []byte) bool {
	var reply struct {
		Error any `json:"error"`
	}
	return jsontext.Value(body).Kind() == '[' && jsontext.Value(body).IsValid() || json.Unmarshal(body, &reply) == nil && reply.Error == nil
}

// holdsSecret reports whether a reply has a secret in it. A stream may spell one out over
// several events, so the strings at each place in them are joined.
func holdsSecret(body []byte) bool {
	texts := []string{string(body)}
	pieces := slices.Clone(texts)
	for event := range (call.Response{Body: body}).Events() {
		pieces = append(pieces, event.Data)
	}
	joined := map[string][]byte{}
	for _, piece := range pieces {
		decoder := jsontext.NewDecoder(strings.NewReader(piece), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
		for token, err := decoder.ReadToken(); err == nil; token, err = decoder.ReadToken() {
			if kind, read := decoder.StackIndex(decoder.StackDepth()); token.Kind() == '"' && (kind != '{' || read%2 == 0) {
				place := decoder.StackPointer().LastToken()
				joined[place] = append(joined[place], token.String()...)
			}
		}
	}
	for _, text := range joined {
		texts = append(texts, string(text))
	}
	return slices.ContainsFunc(texts, func(text string) bool { return secret.Scrub(text) != text })
}
