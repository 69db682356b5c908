package testenv

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"
)

// What every reply of [Providers] holds.
const (
	ProviderAnswer       = "The order is refunded."
	ProviderTool         = "refund"
	ProviderArguments    = `{"order":"A1"}`
	ProviderInputTokens  = 100
	ProviderOutputTokens = 10
)

// Providers is a loopback server that speaks OpenAI's chat and Responses formats,
// Anthropic's and Gemini's, streamed or not, well enough for their own SDKs. It shares
// no code with assay's readers of those formats.
//
// Its model calls [ProviderTool] if that is offered and has not yet given a result.
// Otherwise it says [ProviderAnswer].
type Providers struct {
	// URL may be followed by any path. Calls are counted by the first segment of that.
	URL string

	mu    sync.Mutex
	calls map[string]int
}

// NewProviders starts the server, until the test ends.
func NewProviders(tb testing.TB) *Providers {
	p := &Providers{calls: map[string]int{}}
	server := httptest.NewServer(p)
	tb.Cleanup(server.Close)
	p.URL = server.URL
	return p
}

// Calls returns how many calls were made below URL/name.
func (p *Providers) Calls(name string) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.calls[name]
}

var (
	offersTool    = regexp.MustCompile(`"name":\s*"` + ProviderTool + `"`)
	hasToolResult = regexp.MustCompile(`"(tool_call_id|function_call_output|tool_result|functionResponse|function_response)"`)
	geminiPath    = regexp.MustCompile(`/models/(.+):(streamG|g)enerateContent$`)
)

// providerTurn is a reply before it has a format.
type providerTurn struct {
	Model         string `json:"model"`
	Stream        bool   `json:"stream"`
	StreamOptions struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options"`

	// serial makes the reply's IDs its own.
	serial    int
	callsTool bool
}

// ServeHTTP implements [http.Handler].
func (p *Providers) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // what is cut short does not decode
	var turn providerTurn
	if err := json.Unmarshal(body, &turn); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	turn.callsTool = offersTool.Match(body) && !hasToolResult.Match(body)
	name, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	p.mu.Lock()
	p.calls[name]++
	turn.serial = p.calls[name]
	p.mu.Unlock()

	var whole string
	var events []string
	switch gemini := geminiPath.FindStringSubmatch(r.URL.Path); {
	case strings.HasSuffix(r.URL.Path, "/chat/completions"):
		whole, events = turn.chat()
	case strings.HasSuffix(r.URL.Path, "/responses"):
		whole, events = turn.responses()
	case strings.HasSuffix(r.URL.Path, "/messages"):
		whole, events = turn.anthropic()
	case gemini != nil:
		turn.Model, turn.Stream = gemini[1], gemini[2] != "g"
		whole, events = turn.gemini()
	default:
		http.NotFound(w, r)
		return
	}
	if !turn.Stream {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, whole)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		fmt.Fprintf(w, "%s\n\n", event)
		_ = http.NewResponseController(w).Flush() // a caller that has gone needs no more
	}
}

// pieces returns the text or the tool's arguments in two parts, as a stream sends them.
func (t providerTurn) pieces() []string {
	whole := ProviderAnswer
	if t.callsTool {
		whole = ProviderArguments
	}
	return []string{whole[:len(whole)/2], whole[len(whole)/2:]}
}

// namedEvent returns an event whose data has a type, and some other members.
func namedEvent(kind, members string, args ...any) string {
	return fmt.Sprintf("event: %s\ndata: {\"type\":%[1]q,%s}", kind, fmt.Sprintf(members, args...))
}

func (t providerTurn) chat() (whole string, events []string) {
	head := fmt.Sprintf(`"id":"chatcmpl-%d","created":1700000000,"model":%q`, t.serial, t.Model)
	usage := fmt.Sprintf(`"usage":{"prompt_tokens":%d,"completion_tokens":%d,"total_tokens":%d}`,
		ProviderInputTokens, ProviderOutputTokens, ProviderInputTokens+ProviderOutputTokens)
	message, opening, piece, finish := fmt.Sprintf(`"content":%q`, ProviderAnswer), `"content":""`, `"content":%q`, "stop"
	if t.callsTool {
		const call = `"content":null,"tool_calls":[{%s"id":"call_%d","type":"function","function":{"name":%q,"arguments":%q}}]`
		message = fmt.Sprintf(call, "", t.serial, ProviderTool, ProviderArguments)
		opening = fmt.Sprintf(call, `"index":0,`, t.serial, ProviderTool, "")
		piece, finish = `"tool_calls":[{"index":0,"function":{"arguments":%q}}]`, "tool_calls"
	}
	whole = fmt.Sprintf(`{%s,"object":"chat.completion","choices":[{"index":0,"message":{"role":"assistant",%s},"finish_reason":%q}],%s}`,
		head, message, finish, usage)

	chunk := func(members string) {
		events = append(events, `data: {`+head+`,"object":"chat.completion.chunk",`+members+`}`)
	}
	delta := func(members string) { chunk(`"choices":[{"index":0,"delta":{` + members + `},"finish_reason":null}]`) }
	delta(`"role":"assistant",` + opening)
	for _, text := range t.pieces() {
		delta(fmt.Sprintf(piece, text))
	}
	chunk(fmt.Sprintf(`"choices":[{"index":0,"delta":{},"finish_reason":%q}]`, finish))
	if t.StreamOptions.IncludeUsage {
		chunk(`"choices":[],` + usage)
	}
	return whole, append(events, "data: [DONE]")
}

func (t providerTurn) responses() (whole string, events []string) {
	response := func(status, output, usage string) string {
		return fmt.Sprintf(`{"id":"resp_%d","object":"response","created_at":1700000000,"model":%q,"status":%q,"output":[%s],`+
			`"parallel_tool_calls":true,"tool_choice":"auto","tools":[],"error":null,"incomplete_details":null,"usage":%s}`,
			t.serial, t.Model, status, output, cmp.Or(usage, "null"))
	}
	part := func(text string) string {
		return fmt.Sprintf(`{"type":"output_text","text":%q,"annotations":[]}`, text)
	}
	id, content := fmt.Sprintf("msg_%d", t.serial), part(ProviderAnswer)
	item := func(status, content string) string {
		return fmt.Sprintf(`{"type":"message","id":%q,"role":"assistant","status":%q,"content":[%s]}`, id, status, content)
	}
	if t.callsTool {
		id, content = fmt.Sprintf("fc_%d", t.serial), ProviderArguments
		item = func(status, arguments string) string {
			return fmt.Sprintf(`{"type":"function_call","id":%q,"call_id":"call_%d","name":%q,"status":%q,"arguments":%q}`,
				id, t.serial, ProviderTool, status, arguments)
		}
	}
	whole = response("completed", item("completed", content), fmt.Sprintf(`{"input_tokens":%d,"output_tokens":%d,"total_tokens":%d,`+
		`"input_tokens_details":{"cached_tokens":0},"output_tokens_details":{"reasoning_tokens":0}}`,
		ProviderInputTokens, ProviderOutputTokens, ProviderInputTokens+ProviderOutputTokens))

	send := func(kind, members string) {
		events = append(events, namedEvent("response."+kind, `"sequence_number":%d,%s`, len(events), members))
	}
	at := fmt.Sprintf(`"item_id":%q,"output_index":0,"content_index":0`, id)
	send("created", `"response":`+response("in_progress", "", ""))
	send("output_item.added", `"output_index":0,"item":`+item("in_progress", ""))
	if t.callsTool {
		for _, text := range t.pieces() {
			send("function_call_arguments.delta", fmt.Sprintf(`%s,"delta":%q`, at, text))
		}
		send("function_call_arguments.done", fmt.Sprintf(`%s,"name":%q,"arguments":%q`, at, ProviderTool, ProviderArguments))
	} else {
		send("content_part.added", at+`,"part":`+part(""))
		for _, text := range t.pieces() {
			send("output_text.delta", fmt.Sprintf(`%s,"delta":%q,"logprobs":[]`, at, text))
		}
		send("output_text.done", fmt.Sprintf(`%s,"text":%q,"logprobs":[]`, at, ProviderAnswer))
		send("content_part.done", at+`,"part":`+content)
	}
	send("output_item.done", `"output_index":0,"item":`+item("completed", content))
	send("completed", `"response":`+whole)
	return whole, events
}

func (t providerTurn) anthropic() (whole string, events []string) {
	message := func(content, stop string, output int) string {
		return fmt.Sprintf(`{"id":"msg_%d","type":"message","role":"assistant","model":%q,"content":[%s],"stop_reason":%s,`+
			`"stop_sequence":null,"usage":{"input_tokens":%d,"output_tokens":%d}}`, t.serial, t.Model, content, stop, ProviderInputTokens, output)
	}
	block, opening := fmt.Sprintf(`{"type":"text","text":%q}`, ProviderAnswer), `{"type":"text","text":""}`
	piece, stop := `{"type":"text_delta","text":%q}`, `"end_turn"`
	if t.callsTool {
		const use = `{"type":"tool_use","id":"toolu_%d","name":%q,"input":%s}`
		block, opening = fmt.Sprintf(use, t.serial, ProviderTool, ProviderArguments), fmt.Sprintf(use, t.serial, ProviderTool, "{}")
		piece, stop = `{"type":"input_json_delta","partial_json":%q}`, `"tool_use"`
	}
	events = []string{
		namedEvent("message_start", `"message":%s`, message("", "null", 1)),
		namedEvent("content_block_start", `"index":0,"content_block":%s`, opening),
	}
	for _, text := range t.pieces() {
		events = append(events, namedEvent("content_block_delta", `"index":0,"delta":%s`, fmt.Sprintf(piece, text)))
	}
	return message(block, stop, ProviderOutputTokens), append(events,
		namedEvent("content_block_stop", `"index":0`),
		namedEvent("message_delta", `"delta":{"stop_reason":%s,"stop_sequence":null},"usage":{"output_tokens":%d}`, stop, ProviderOutputTokens),
		"event: message_stop\ndata: {\"type\":\"message_stop\"}")
}

func (t providerTurn) gemini() (whole string, events []string) {
	reply := func(part, finish string, output int) string {
		return fmt.Sprintf(`{"candidates":[{"index":0,"content":{"role":"model","parts":[%s]}%s}],"modelVersion":%q,"responseId":"r%d",`+
			`"usageMetadata":{"promptTokenCount":%d,"candidatesTokenCount":%d,"totalTokenCount":%d}}`,
			part, finish, t.Model, t.serial, ProviderInputTokens, output, ProviderInputTokens+output)
	}
	const finished, text = `,"finishReason":"STOP"`, `{"text":%q}`
	if t.callsTool {
		whole = reply(fmt.Sprintf(`{"functionCall":{"name":%q,"args":%s}}`, ProviderTool, ProviderArguments), finished, ProviderOutputTokens)
		return whole, []string{"data: " + whole}
	}
	pieces := t.pieces()
	return reply(fmt.Sprintf(text, ProviderAnswer), finished, ProviderOutputTokens), []string{
		"data: " + reply(fmt.Sprintf(text, pieces[0]), "", 1),
		"data: " + reply(fmt.Sprintf(text, pieces[1]), finished, ProviderOutputTokens),
	}
}
