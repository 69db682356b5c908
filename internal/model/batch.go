package model

import (
	"context"
	"errors"
	"maps"
	"math"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model/call"
	"github.com/assay-eval/assay/internal/text/secret"
)

// Batcher makes chat calls through a provider's batch API, where a reply may take hours.
type Batcher interface {
	// Find returns the reply that a batch has brought to a request. Its error is
	// [call.ErrDeferred] if the request is still in a batch.
	Find(ctx context.Context, request evidence.ID) (_ BatchReply, found bool, _ error)
	// Takes reports whether a new call goes in a batch. Obstacle, if set, says why it cannot.
	Takes(ctx context.Context, m *Model, obstacle string) (bool, error)
	// Add puts a call in a batch, and returns [call.ErrDeferred] if all is well.
	Add(ctx context.Context, m *Model, added BatchCall) error
}

// BatchCall is one call for a batch.
type BatchCall struct {
	// Request identifies what is asked, however it is written for the server.
	Request evidence.ID
	// Endpoint is the path by which OpenAI's batches name the call's API.
	Endpoint string
	// Body is redacted.
	Body []byte
	// Terms must come back with the reply. They hold no user's text.
	Terms []byte
	// Reserve is the most that the call should cost in a batch.
	Reserve evidence.Microunits
}

// BatchReply is the reply to a [BatchCall].
type BatchReply struct {
	call.Response
	Terms []byte
}

type batcherKey struct{}

// WithBatcher returns a context in which [Model.Chat] goes through a batcher.
func WithBatcher(ctx context.Context, batcher Batcher) context.Context {
	return context.WithValue(ctx, batcherKey{}, batcher)
}

// batching is the part that batches play in one call of [Model.Chat]. A nil one is none.
type batching struct {
	batcher Batcher
	request evidence.ID
	// reply, if set, answers the next exchange. If joins is set, any other exchange goes in a batch.
	reply *BatchReply
	joins bool
}

// batchingFor looks for a request among the batches of the context, if it has any.
func (m *Model) batchingFor(ctx context.Context, request Request) (b *batching, err error) {
	batcher, ok := ctx.Value(batcherKey{}).(Batcher)
	if !ok {
		return b, nil
	}
	b = &batching{batcher: batcher, request: m.identify(request)}
	reply, found, err := batcher.Find(ctx, b.request)
	if found {
		b.reply = &reply
	}
	if err == nil && !reply.OK() {
		b.joins, err = batcher.Takes(ctx, m, m.BatchObstacle(request.Params))
	}
	if err != nil {
		return nil, m.batchFailed(err)
	}
	return b, nil
}

func (m *Model) batchFailed(err error) error {
	apparatus, ok := errors.AsType[*evidence.ApparatusError](err)
	if ok && strings.HasPrefix(err.Error(), m.label) {
		return err
	}
	return call.Failed(m.label, err, ok && apparatus.Fatal)
}

// identify covers what a request asks. It leaves out what may differ from one command to
// the next, as the dialect, the limit under a cap and the cache points do.
func (m *Model) identify(request Request) evidence.ID {
	request = request.Joined()
	return evidence.Hash("request", []any{
		m.id, m.Identity(request.Params), m.calls.RedactorID(), request.System, request.Steps, request.Tools, request.Logprobs, request.Schema,
	})
}

// BatchObstacle says why calls with some parameters cannot go in a batch, as far as that
// is known without a request. It is empty if they can.
func (m *Model) BatchObstacle(params map[string]evidence.Value) string {
	switch service := m.requestedService(params); {
	case m.spec.Provider == ProviderFake:
		return "the fake provider has no batch API"
	case !slices.Contains(standardServices, service):
		return "it asks for the service tier " + service
	}
	return ""
}

// batchTerms is a [dialect] and an [addedLimit] as they are stored with a call.
type batchTerms struct {
	Logprobs           bool   `json:"logprobs,omitzero"`
	Alternatives       int    `json:"alternatives,omitzero"`
	Schema             bool   `json:"schema,omitzero"`
	LimitName          string `json:"limit_name,omitzero"`
	RefusesCachePoints bool   `json:"refuses_cache_points,omitzero"`
	RefusesEncrypted   bool   `json:"refuses_encrypted,omitzero"`
	API                string `json:"api,omitzero"`
	ToolsAPI           string `json:"tools_api,omitzero"`

	Limit     int64 `json:"limit,omitzero"`
	Thinking  int64 `json:"thinking,omitzero"`
	ModelsOwn bool  `json:"models_own,omitzero"`
	Unsent    bool  `json:"unsent,omitzero"`
	OneOff    bool  `json:"one_off,omitzero"`
	ByBudget  bool  `json:"by_budget,omitzero"`
}

func encodeTerms(d dialect, l addedLimit) []byte {
	return evidence.Canonical(batchTerms{
		d.logprobs, d.alternatives, d.schema, d.limitName, d.refusesCachePoints, d.refusesEncrypted, d.api, d.toolsAPI,
		l.tokens, l.thinking, l.modelsOwn, l.unsent, l.oneOff, l.byBudget,
	})
}

// terms returns those of a call's first exchange: the ones under which a batch's reply
// was asked for, or else the ones given.
func (b *batching) terms(d dialect, l addedLimit) (dialect, addedLimit) {
	var t batchTerms
	if !b.answers() || json.Unmarshal(b.reply.Terms, &t) != nil {
		return d, l
	}
	d.logprobs, d.alternatives, d.schema, d.limitName = t.Logprobs, t.Alternatives, t.Schema, t.LimitName
	d.refusesCachePoints, d.refusesEncrypted, d.api, d.toolsAPI = t.RefusesCachePoints, t.RefusesEncrypted, t.API, t.ToolsAPI
	return d, addedLimit{tokens: t.Limit, thinking: t.Thinking, modelsOwn: t.ModelsOwn, unsent: t.Unsent, oneOff: t.OneOff, byBudget: t.ByBudget}
}

func (b *batching) answers() bool { return b != nil && b.reply != nil }

// applies reports whether the next exchange is with a batch.
func (b *batching) applies() bool { return b.answers() || b != nil && b.joins }

// sender makes a call as [call.Client.Do] does.
type sender func(context.Context, call.Request) (call.Response, error)

// senderFor returns what makes one exchange under some terms.
func (m *Model) senderFor(b *batching, d dialect, l addedLimit) sender {
	switch {
	case b.answers():
		reply := b.reply.Response
		b.reply = nil
		return func(ctx context.Context, outbound call.Request) (call.Response, error) {
			call.Record(ctx, outbound.Usage(reply))
			if !reply.OK() {
				return reply, nil
			}
			if err := outbound.Check(reply); err != nil {
				return call.Response{}, call.Failed(m.label, err, false)
			}
			return reply, nil
		}
	case b.applies():
		return func(ctx context.Context, outbound call.Request) (call.Response, error) {
			added := BatchCall{Request: b.request, Endpoint: chatEndpoint, Body: outbound.Body, Terms: encodeTerms(d, l), Reserve: m.inBatch(outbound.Reserve)}
			if conn, _ := m.connection(); outbound.URL == conn.responsesURL { // Ready has reported its error
				added.Endpoint = responsesEndpoint
			}
			return call.Response{}, m.batchFailed(b.batcher.Add(ctx, m, added))
		}
	}
	return m.calls.Do
}

const chatEndpoint, responsesEndpoint = "/v1/chat/completions", "/v1/responses"

// inBatch returns what an amount at the standard price comes to in a batch, rounded up.
func (m *Model) inBatch(amount evidence.Microunits) evidence.Microunits {
	if price := m.tariff(); price != nil {
		factor, _ := price.factor(serviceBatch)
		return evidence.Microunits(math.Ceil(float64(amount) * factor))
	}
	return amount
}

// BatchCost returns what a reply in a batch for an endpoint cost, or else the amount for one that does not say.
func (m *Model) BatchCost(endpoint string, reply []byte, unmetered evidence.Microunits) evidence.Microunits {
	format := m.format
	if endpoint == responsesEndpoint {
		format = responses{}
	}
	_, counts, _ := format.decode(reply) // what cannot be read is billed all the same
	counts.service = serviceBatch
	if usage := m.tariff().usage(counts); usage.Unmetered == 0 {
		return usage.Cost
	}
	return unmetered
}

// BatchAccess is what it takes to reach a model's batch API.
type BatchAccess struct {
	// Base is the address under which the provider has its files and batches.
	Base *url.URL
	// Request holds the key, and lacks a method, an address and a body.
	Request call.Request
}

// BatchAccess needs the model's key.
func (m *Model) BatchAccess() (BatchAccess, error) {
	conn, err := m.connection()
	if err != nil {
		return BatchAccess{}, call.Failed(m.label, err, true)
	}
	base, err := url.Parse(conn.chat.URL)
	if err != nil {
		return BatchAccess{}, call.Failed(m.label, err, true)
	}
	for _, endpoint := range []string{"/chat/completions", "/responses", "/messages"} {
		base.Path = strings.TrimSuffix(base.Path, endpoint)
	}
	return BatchAccess{base, call.Request{Name: m.label, Header: conn.chat.Header, CABundle: conn.chat.CABundle}}, nil
}

// BatchService identifies where a model's batches are kept: its provider and address.
func (m *Model) BatchService() evidence.ID {
	address, _ := secret.Identity(strings.TrimRight(m.spec.BaseURL, "/")) // the model's own ID needed it too
	return evidence.Hash("batch service", []string{m.spec.Provider, address})
}

// OfBatchService returns a model of a [Model.BatchService], or nil. The record with
// the name comes first, and any other serves if that has been renamed or changed.
func (ms *Models) OfBatchService(service evidence.ID, name string) *Model {
	for _, name := range append([]string{name}, slices.Sorted(maps.Keys(ms.specs))...) {
		if m, err := ms.Get(name); err == nil && m.BatchService() == service {
			return m
		}
	}
	return nil
}
