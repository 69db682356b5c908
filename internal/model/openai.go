package model

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const openAIHost = "api.openai.com"

// openAI is the chat completions format, with the variations of the servers that
// copy it.
type openAI struct{}

func (openAI) home() home { return home{openAIHost, "OPENAI_API_KEY"} }

func (openAI) chatURL(base url.URL) string { return endpointURL(base, "chat/completions") }

func isAzure(base *url.URL) bool {
	host := base.Hostname()
	return strings.HasSuffix(host, ".azure.com") || strings.HasSuffix(host, ".azure.us") || strings.HasSuffix(host, ".azure-api.net") ||
		strings.Contains(base.Path, "/openai/deployments/")
}

func (openAI) authorize(header http.Header, base *url.URL, key string) {
	switch {
	case key == "":
	case isAzure(base):
		header.Set("Api-Key", key)
	default:
		header.Set("Authorization", "Bearer "+key)
	}
}

type openAITool struct {
	Type     string `json:"type"`
	Function Tool   `json:"function"`
}

type responseFormat struct {
	Type   string `json:"type"`
	Schema struct {
		Name   string         `json:"name"`
		Strict bool           `json:"strict"`
		Schema jsontext.Value `json:"schema"`
	} `json:"json_schema"`
}

// openAIMessages writes the request's steps.
func (r Request) openAIMessages(d dialect) []Message {
	if r.OneMessage {
		return []Message{r.openAIMessage(d)}
	}
	return restoreReasoning(Messages(r.Steps), r.Reasoning)
}

func (openAI) encode(body map[string]any, request Request, d dialect) {
	messages := request.openAIMessages(d)
	if request.System != "" {
		messages = slices.Insert(messages, 0, Message{Role: roleSystem, Content: Content{Text: request.System}})
	}
	body["messages"] = messages
	if request.steersCacheIn(d) {
		body[cacheOptions] = explicit
	}
	if len(request.Tools) > 0 {
		tools := make([]openAITool, len(request.Tools))
		for i, tool := range request.Tools {
			tools[i] = openAITool{"function", tool}
		}
		body["tools"] = tools
	}
	if request.Logprobs && d.logprobs {
		body["logprobs"] = true
		if d.alternatives > 0 {
			body["top_logprobs"] = d.alternatives
		}
	}
	if !request.Schema.IsZero() && d.schema {
		format := responseFormat{Type: "json_schema"}
		format.Schema.Name, format.Schema.Strict, format.Schema.Schema = "reply", true, request.Schema.JSON()
		body["response_format"] = format
	}
}

type openAIReply struct {
	Model       string         `json:"model"`
	Choices     []openAIChoice `json:"choices"`
	Usage       *openAIUsage   `json:"usage"`
	ServiceTier string         `json:"service_tier,omitempty"`
}

type openAIChoice struct {
	Index        int           `json:"index"`
	Message      *Message      `json:"message"`
	FinishReason string        `json:"finish_reason"`
	Logprobs     *wireLogprobs `json:"logprobs,omitzero"`
}

type openAIUsage struct {
	Prompt        int64 `json:"prompt_tokens"`
	Completion    int64 `json:"completion_tokens"`
	Total         int64 `json:"total_tokens"`
	PromptDetails struct {
		Cached     int64 `json:"cached_tokens"`
		CacheWrite int64 `json:"cache_write_tokens"`
	} `json:"prompt_tokens_details,omitzero"`
	CompletionDetails struct {
		Reasoning int64 `json:"reasoning_tokens"`
	} `json:"completion_tokens_details,omitzero"`
}

func (u *openAIUsage) counts() tokenCounts {
	if u == nil {
		return tokenCounts{}
	}
	input := u.Prompt
	if input == 0 && u.Completion == 0 {
		input = u.Total // some embedding servers give nothing else
	}
	// Gemini and xAI bill thinking as output, but count it only in the total.
	output := max(u.Completion, u.Total-input)
	return tokenCounts{
		reported: input > 0, input: input, cached: u.PromptDetails.Cached, cacheWrite: u.PromptDetails.CacheWrite,
		output: output, reasoning: max(u.CompletionDetails.Reasoning, output-u.Completion),
	}
}

// skipLogprobs keeps logprobs of an odd shape from losing the answer.
var skipLogprobs = json.WithUnmarshalers(json.UnmarshalFromFunc(func(dec *jsontext.Decoder, _ *wireLogprobs) error {
	return dec.SkipValue()
}))

// abandoned are the finish reasons of a reply that the server gave up on: OpenRouter's, vLLM's and DeepSeek's.
var abandoned = []string{"error", "abort", "aborted", "insufficient_system_resource"}

func (openAI) decode(body []byte) (Reply, tokenCounts, error) {
	var wire openAIReply
	if json.Unmarshal(body, &wire, lenient) != nil {
		wire = openAIReply{}
		if err := json.Unmarshal(body, &wire, lenient, skipLogprobs); err != nil {
			return Reply{}, tokenCounts{}, err
		}
	}
	counts := wire.Usage.counts()
	counts.service = wire.ServiceTier
	if len(wire.Choices) == 0 {
		return Reply{}, counts, errors.New("it has no choices")
	}
	reply, err := wire.Choices[0].reply()
	reply.Build = wire.Model
	return reply, counts, err
}

func (choice openAIChoice) reply() (Reply, error) {
	filtered := strings.HasPrefix(choice.FinishReason, "content_filter")
	if slices.Contains(abandoned, choice.FinishReason) || choice.Message == nil && !filtered && choice.FinishReason != "length" {
		return Reply{}, errors.New("it has no finished message")
	}
	message := cmp.Or(choice.Message, &Message{})
	text, stop := cmp.Or(withoutThinking(message.Content.text()), message.Audio.Transcript), Done
	switch refusal := message.refusal(); {
	case refusal != "":
		text, stop = refusal, Refusal
	case filtered:
		text, stop = cmp.Or(text, "The provider's content filter withheld the reply."), Refusal
	case choice.FinishReason == "length", choice.FinishReason == "model_length":
		stop = Length
	}
	toolCalls := message.appendToolCalls(nil)
	if choice.FinishReason == "" && text == "" && len(toolCalls) == 0 {
		return Reply{}, errors.New("it has no finished message")
	}
	reply := newReply(text, toolCalls, stop)
	reply.Tokens, reply.Reasoning = readTokens(choice.Logprobs, text), reasoningOf(message)
	return reply, nil
}

// withoutThinking drops the reasoning that some servers leave before the answer.
func withoutThinking(text string) string {
	const opening, closing = "<think>", "</think>"
	if strings.HasPrefix(strings.TrimSpace(text), opening) {
		_, answer, _ := strings.Cut(text, closing) // there is no answer if the thought never ends
		return strings.TrimSpace(answer)
	}
	// Some chat templates put the opening tag in the prompt. A closing tag counts
	// only on a line of its own, since an answer may well quote one.
	if thought, answer, ok := strings.Cut(text, "\n"+closing+"\n"); ok && !strings.Contains(thought, opening) {
		return strings.TrimSpace(answer)
	}
	return text
}
