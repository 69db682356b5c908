package model

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model/call"
)

// wireFormat is one provider's way of writing a chat.
type wireFormat interface {
	home() home
	chatURL(base url.URL) string
	// authorize sets the provider's headers. The key may be empty.
	authorize(header http.Header, base *url.URL, key string)
	// encode adds the request's messages, tools and extras to a body that holds
	// the model and its settings.
	encode(body map[string]any, request Request, d dialect)
	// decode returns the token counts even with an error, since they are billed.
	decode(body []byte) (Reply, tokenCounts, error)
}

// home is a provider's own service.
type home struct{ host, keyVariable string }

// lenient accepts what real servers write, such as half a character in a token.
var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// Chat makes one call. A request that the provider turns down for its content
// or length is a Reply that stops with [Refusal]. Every error is an
// [evidence.ApparatusError].
func (m *Model) Chat(ctx context.Context, request Request) (Reply, error) {
	if err := cmp.Or(m.Ready(), m.checkPriced(request.Params)); err != nil {
		return Reply{}, err
	}
	batch, err := m.batchingFor(ctx, request)
	if err != nil {
		return Reply{}, err
	}
	if batch.applies() {
		request.CachePoints = nil // a batch's calls run in any order, so a write may never be read
	}
	if request, err = m.prepare(ctx, m.settleCaching(request)); err != nil {
		return Reply{}, err
	}
	known := *m.dialect.Load()
	for d, limit := batch.terms(known, m.addedLimit(request.Params)); ; {
		reply, rejected, err := m.exchange(ctx, request, d, limit, batch)
		if modest, lowered := limit.modest(); lowered && errors.Is(err, call.ErrBudget) {
			limit = modest
			continue
		}
		if err != nil {
			return Reply{}, err
		}
		if rejected == nil {
			m.learn(known, d)
			m.learnLimit(limit)
			m.inspect(request, reply, d)
			return reply, nil
		}
		if switched, changed := m.switchAPI(rejected, request, d); changed {
			d = switched
			continue
		}
		if relieved, changed := m.relieve(limit, rejected); changed {
			limit = relieved
			continue
		}
		fileRefused := request.FilesMayBeRefused && rejected.refusesFile(request)
		if fileRefused || rejected.refusesContent() {
			reply = newReply(call.Excerpt(rejected.message), nil, Refusal)
			reply.ModelsLimit, reply.FileRefused = mayBlameLimit(rejected.message), fileRefused
			reply.Usage.Calls = 1 // made, and not billed
			call.Record(ctx, reply.Usage)
			return reply, nil
		}
		simpler, ok := d.without(rejected, request, m.limitName(request.Params))
		if !ok {
			return Reply{}, m.explain(rejected, m.Settings(request.Params))
		}
		d, limit = simpler, m.addedLimit(request.Params) // the limit was not to blame
	}
}

// exchange sends the request in one dialect.
func (m *Model) exchange(ctx context.Context, request Request, d dialect, added addedLimit, batch *batching) (Reply, *rejection, error) {
	conn, _ := m.connection() // Ready has reported its error
	settings := m.Settings(request.Params)
	limitName := m.limitName(request.Params)
	limit, paced := outputLimit(settings), outputLimit(settings)
	if added.tokens > 0 {
		// Few replies come near an added limit, and pacing by it would only slow the run.
		limit, paced = added.tokens, min(added.tokens, modestOutputLimit+added.thinking)
	}
	sendsAdded := added.tokens > 0 && !added.unsent
	if sendsAdded {
		settings[limitName] = number(limit)
	}
	body := map[string]any{"model": conn.model}
	for name, value := range settings {
		body[d.nameOf(name)] = value
	}
	format, address := m.route(request, d)
	format.encode(body, request, d)

	var reply Reply
	outbound, price, input := conn.chat, m.tariffFor(request.Params), request.estimateTokens()
	service := m.requestedService(request.Params)
	outbound.URL, outbound.Tokens = address, input+cmp.Or(paced, typicalOutput)
	outbound.Reserve = price.mostOn(service, input+m.uncounted.Load(), limit)
	batched := batch.applies()
	rejected, err := m.post(ctx, m.senderFor(batch, d, added), outbound, body, func(data []byte) (_ evidence.Usage, err error) {
		var counts tokenCounts
		reply, counts, err = format.decode(data)
		counts.service = price.billedService(counts.service, service)
		if batched {
			counts.service = serviceBatch
		}
		reply.Usage = price.usage(counts)
		m.noteService(price, counts.service)
		return reply.Usage, err
	})
	if err != nil || rejected != nil {
		return Reply{}, rejected, err
	}
	if beyond := reply.Usage.InputTokens - input - input/2; beyond > m.uncounted.Load() {
		m.uncounted.Store(beyond)
	}
	if reply.Stop == Length && sendsAdded && !reply.ModelsLimit {
		if !added.modelsOwn {
			return Reply{}, nil, m.cutShort(added, d.nameOf(limitName))
		}
		reply.ModelsLimit = true
	}
	call.RecordBuild(ctx, reply.Build)
	call.RecordInput(ctx, request.Joined().estimateTokens(), reply.Usage.InputTokens)
	return reply, nil, nil
}

// limitName returns the name that a call's output limit has until a server objects.
func (m *Model) limitName(params map[string]evidence.Value) string {
	settings := m.Settings(params)
	for _, name := range []string{maxTokens, maxCompletionTokens} {
		if _, ok := settings[name]; ok {
			return name
		}
	}
	conn, _ := m.connection() // Ready has reported its error
	return conn.limitName
}

// post sends a body as JSON, and hands each 2xx reply to decode.
func (m *Model) post(ctx context.Context, send sender, outbound call.Request, body any, decode func([]byte) (evidence.Usage, error)) (rejected *rejection, err error) {
	if outbound.Body, err = json.Marshal(body, lenient, json.Deterministic(true)); err != nil {
		return nil, call.Failed(m.label, err, false)
	}
	var fault error
	outbound.Usage = func(response call.Response) (usage evidence.Usage) {
		if response.OK() {
			usage, fault = decode(response.Body)
		}
		return usage
	}
	outbound.Check = func(response call.Response) error {
		if fault != nil && readRejection(response).isFinal() {
			return nil
		}
		return unreadable(response, fault)
	}
	response, err := send(ctx, outbound)
	if err == nil && (!response.OK() || fault != nil) {
		rejected = readRejection(response)
	}
	return rejected, err
}

// newReply returns a reply with its steps. An empty answer is still an answer,
// unless the model called tools instead.
func newReply(text string, toolCalls []evidence.Step, stop StopReason) Reply {
	reply := Reply{Text: text, Steps: toolCalls, Stop: stop}
	if text != "" || len(toolCalls) == 0 {
		reply.Steps = append([]evidence.Step{{Kind: evidence.StepAssistant, Text: text}}, toolCalls...)
	}
	if stop == Done && len(toolCalls) > 0 {
		reply.Stop = ToolUse
	}
	return reply
}

// inspect tells the user what a reply silently lacks.
func (m *Model) inspect(request Request, reply Reply, d dialect) {
	// No tokenizer averages this many bytes a token on real text.
	const implausibleBytesPerToken, shortestChecked = 8, 4000
	if sent, read := request.textBytes(), reply.Usage.InputTokens; read > 0 && sent > max(read*implausibleBytesPerToken, shortestChecked) {
		m.calls.Note(m.label + " reported far fewer prompt tokens than it was sent, so the server may be dropping part of long prompts. Raise its context length.")
	}
	if request.Logprobs && d.logprobs && reply.Tokens == nil && reply.Text != "" && reply.Stop == Done && m.spec.Provider == ProviderOpenAI {
		m.calls.Note(m.label + " sent replies without usable logprobs, so those verdicts have no probability.")
	}
	if reply.Usage.Unmetered > 0 && m.tariffFor(request.Params) != nil {
		lack := "without token counts"
		if reply.Usage.InputTokens > 0 {
			lack = "on a service tier whose price is unknown"
		}
		m.calls.Note(m.label + " sent replies " + lack + ". Their cost is shown as unmetered, and counts against a cap at its highest.")
	}
	for _, name := range m.leftOut(request.Params) {
		m.calls.Note(m.label + " takes no " + name + ", so that of its record is not sent.")
	}
}
