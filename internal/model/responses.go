package model

import (
	"cmp"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
)

// The APIs through which a model of provider openai can be called.
const (
	APIChat      = "chat"
	APIResponses = "responses"
)

// apiFor returns the API through which to send a request: the record's, or what
// the server has turned out to need, or else what OpenAI needs for that model.
func (m *Model) apiFor(request Request, d dialect) string {
	if api := cmp.Or(m.spec.API, *d.apiFor(request)); api != "" {
		return api
	}
	conn, _ := m.connection() // Ready has reported its error
	if m.spec.Provider != ProviderOpenAI {
		return APIChat
	}
	if onlyInResponses.MatchString(conn.model) {
		return APIResponses
	}
	if len(request.Tools) > 0 && sinceGPT56.MatchString(conn.model) && m.param(request.Params, "reasoning_effort").String() != "none" {
		return APIResponses
	}
	return APIChat
}

// route returns the format of a request, and the address to send it to.
func (m *Model) route(request Request, d dialect) (format wireFormat, address string) {
	conn, _ := m.connection() // Ready has reported its error
	if m.apiFor(request, d) == APIResponses {
		return responses{}, conn.responsesURL
	}
	return m.format, conn.chat.URL
}

// switchAPI returns a dialect with the other API, if a rejection calls for it: the server
// asks for Responses, or is a proxy that lacks it. An API is changed once at most.
func (m *Model) switchAPI(r *rejection, request Request, d dialect) (_ dialect, changed bool) {
	if m.spec.Provider != ProviderOpenAI || m.spec.API != "" || *d.apiFor(request) != "" {
		return d, false
	}
	missing := r.status == http.StatusNotFound || r.status == http.StatusMethodNotAllowed
	switch api := m.apiFor(request, d); {
	case api == APIResponses && missing:
		*d.apiFor(request) = APIChat
	case api == APIChat && (missing || r.aboutRequest()) && r.mentions("v1/responses", "responses api"):
		*d.apiFor(request) = APIResponses
	default:
		return d, false
	}
	return d, true
}

// responses is OpenAI's Responses format. It keeps nothing at the provider, so
// every request holds the whole conversation.
type responses struct{ openAI }

func (responses) chatURL(base url.URL) string { return endpointURL(base, "responses") }

type responsesTool struct {
	Type string `json:"type"`
	Tool
	// Strict is on unless it is sent, and then most schemas are refused.
	Strict bool `json:"strict"`
}

type responsesSchema struct {
	Type   string         `json:"type"`
	Name   string         `json:"name"`
	Strict bool           `json:"strict"`
	Schema jsontext.Value `json:"schema"`
}

func (responses) encode(body map[string]any, request Request, d dialect) {
	renameForResponses(body)
	if _, configured := body["store"]; !configured {
		body["store"] = false
	}
	if request.System != "" {
		body["instructions"] = request.System
	}
	body["input"] = responsesInput(request.openAIMessages(d))
	if request.steersCacheIn(d) {
		body[cacheOptions] = explicit
	}
	if len(request.Tools) > 0 {
		tools := make([]responsesTool, len(request.Tools))
		for i, tool := range request.Tools {
			tool.Parameters = cmp.Or(tool.Parameters, noParameters)
			tools[i] = responsesTool{Type: "function", Tool: tool}
		}
		body["tools"] = tools
	}
	if !d.refusesEncrypted {
		include(body, "reasoning.encrypted_content")
	}
	if request.Logprobs && d.logprobs {
		include(body, includeLogprobs)
		if d.alternatives > 0 {
			body["top_logprobs"] = d.alternatives
		}
	}
	if !request.Schema.IsZero() && d.schema {
		setMember(body, "text", "format", responsesSchema{"json_schema", "reply", true, request.Schema.JSON()})
	}
}

const includeLogprobs = "message.output_text.logprobs"

// renameForResponses gives the parameters of a chat the names and shapes that they
// have here, so that one record serves both APIs. The others are sent as written.
func renameForResponses(body map[string]any) {
	for _, name := range slices.Sorted(maps.Keys(body)) {
		value := body[name]
		switch name {
		case maxTokens, maxCompletionTokens:
			body[maxOutputTokens] = value
		case "reasoning_effort":
			setMember(body, "reasoning", "effort", value)
		case "verbosity":
			setMember(body, "text", "verbosity", value)
		case "response_format":
			setMember(body, "text", "format", flattened(value, "json_schema"))
		case "tool_choice":
			body[name] = flattened(value, "function")
			continue
		case "logprobs":
			if plain(value) == true {
				include(body, includeLogprobs)
			}
		case "n": // it can only be 1
		default:
			continue
		}
		delete(body, name)
	}
}

// plain returns a configured value as maps, lists and scalars that may be changed.
func plain(value any) any {
	if configured, ok := value.(evidence.Value); ok {
		return configured.Any()
	}
	return value
}

// setMember adds to an object in the body, and keeps what is configured there.
func setMember(body map[string]any, object, name string, value any) {
	members := map[string]any{name: value}
	configured, _ := plain(body[object]).(map[string]any)
	maps.Copy(members, configured)
	body[object] = members
}

// flattened lifts the members of one of an object's members into the object itself.
func flattened(value any, inner string) any {
	members, _ := plain(value).(map[string]any)
	nested, ok := members[inner].(map[string]any)
	if !ok {
		return value
	}
	delete(members, inner)
	maps.Copy(members, nested)
	return members
}

func include(body map[string]any, what string) {
	included, _ := plain(body["include"]).([]any)
	if !slices.Contains(included, any(what)) {
		body["include"] = append(included, what)
	}
}

func (responses) decode(body []byte) (Reply, tokenCounts, error) {
	var wire responsesReply
	if err := json.Unmarshal(body, &wire, lenient); err != nil {
		return Reply{}, tokenCounts{}, err
	}
	counts := wire.Usage.counts()
	counts.service = wire.ServiceTier
	if wire.Status != "completed" && wire.Status != "incomplete" && (wire.Status != "" || len(wire.Output) == 0) {
		return Reply{}, counts, errors.New("it has no finished output")
	}
	var toolCalls []evidence.Step
	var logprobs wireLogprobs
	items := make([]jsontext.Value, len(wire.Output))
	for i, item := range wire.Output {
		items[i] = jsontext.Value(item.raw)
		if item.Type == "function_call" { // the provider answers the calls of its own tools
			toolCalls = append(toolCalls, item.toolSteps()...)
		}
		for _, content := range item.Content {
			var tokens []wireToken
			_ = json.Unmarshal(content.Logprobs, &tokens, lenient) // any other shape gives none
			logprobs.Content = append(logprobs.Content, tokens...)
		}
	}
	text, _, stop := wire.read()
	reply := newReply(withoutThinking(text), toolCalls, stop)
	reply.Build, reply.Tokens = wire.Model, readTokens(&logprobs, reply.Text)
	reply.ModelsLimit = stop == Length && wire.Incomplete.Reason != maxOutputTokens
	if len(toolCalls) > 0 {
		reply.Reasoning = make([]Reasoning, len(toolCalls))
		reply.Reasoning[0].output = items
	}
	return reply, counts, nil
}
