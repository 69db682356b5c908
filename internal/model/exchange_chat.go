package model

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
)

// chatExchange reads calls in OpenAI's chat format.
type chatExchange struct{}

type chatRequest struct {
	Model    string `json:"model"`
	Messages []struct {
		Role         string     `json:"role"`
		Name         string     `json:"name"`
		Content      field      `json:"content"`
		ToolCalls    []ToolCall `json:"tool_calls"`
		FunctionCall *Function  `json:"function_call"`
		ToolCallID   string     `json:"tool_call_id"`
		// Audio names an earlier spoken reply.
		Audio field `json:"audio"`
	} `json:"messages"`
	Tools         []offeredTool `json:"tools"`
	Functions     []offeredTool `json:"functions"`
	Stream        bool          `json:"stream"`
	StreamOptions struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options"`
	MaxTokens           float64 `json:"max_tokens"`
	MaxCompletionTokens float64 `json:"max_completion_tokens"`
	N                   float64 `json:"n"`
	ServiceTier         string  `json:"service_tier"`

	// These turn on a search by OpenAI, xAI, Azure and OpenRouter.
	WebSearchOptions field `json:"web_search_options"`
	SearchParameters field `json:"search_parameters"`
	DataSources      field `json:"data_sources"`
	Plugins          field `json:"plugins"`
}

// searchingModels are parts of the names of models that search the web unasked.
var searchingModels = []string{"-search-", ":online", "sonar", "groq/compound", "deep-research"}

func (chatExchange) readAsked(asked *Asked, body []byte) error {
	var wire chatRequest
	if err := json.Unmarshal(body, &wire, lenient); err != nil {
		return err
	}
	if wire.Messages == nil {
		return errNoMessages
	}
	asked.Model, asked.ServiceTier = cmp.Or(wire.Model, asked.Model), wire.ServiceTier
	asked.Stream, asked.StreamsUsage = wire.Stream, wire.StreamOptions.IncludeUsage
	asked.OutputLimit = limitOfAll(cmp.Or(wire.MaxCompletionTokens, wire.MaxTokens), wire.N)
	asked.offer(slices.Concat(wire.Tools, wire.Functions))
	searches := slices.ContainsFunc(searchingModels, func(part string) bool { return strings.Contains(asked.Model, part) })
	// A reply does not show such a search as a call, so it is not among the tools offered.
	asked.Stateful = searches || firstOf(wire.WebSearchOptions, wire.SearchParameters, wire.DataSources, wire.Plugins) != nil
	var steps []evidence.Step
	for _, message := range wire.Messages {
		asked.Stateful = asked.Stateful || message.Audio != nil
		steps = (&Message{ToolCalls: message.ToolCalls, FunctionCall: message.FunctionCall}).appendToolCalls(steps)
		if KindOfRole(message.Role) == evidence.StepToolResult {
			steps = append(steps, evidence.Step{Kind: evidence.StepToolResult, Name: message.Name, CallID: message.ToolCallID, Text: ResultText(message.Content.text())})
		}
	}
	asked.Results = pairResults(steps)
	return nil
}

func (chatExchange) readWhole(e *Exchange, body []byte) error {
	var wire openAIReply
	if err := json.Unmarshal(body, &wire, lenient, skipLogprobs); err != nil {
		return err
	}
	return e.readChat(wire)
}

func (e *Exchange) readChat(wire openAIReply) error {
	e.Build, e.ServiceTier = wire.Model, wire.ServiceTier
	e.setCounts(wire.Usage.counts())
	if len(wire.Choices) == 0 {
		return errors.New("it has no choices")
	}
	if reason := wire.Choices[0].FinishReason; slices.Contains(abandoned, reason) {
		e.Fault = cmp.Or(e.Fault, "the provider gave up on the reply: "+reason)
		return nil
	}
	reply, err := wire.Choices[0].reply()
	e.Text, e.Stop = reply.Text, reply.Stop
	e.Steps = slices.DeleteFunc(reply.Steps, func(step evidence.Step) bool { return !isToolCall(step) })
	for _, other := range wire.Choices[1:] {
		// Nothing shows which of several answers the application acts on.
		e.Unread = e.Unread || other.Message != nil && other.Message.appendToolCalls(nil) != nil
	}
	return err
}

type chatChunk struct {
	Model       string       `json:"model"`
	ServiceTier string       `json:"service_tier"`
	Usage       *openAIUsage `json:"usage"`
	Choices     []struct {
		Index        int       `json:"index"`
		FinishReason string    `json:"finish_reason"`
		Delta        chatDelta `json:"delta"`
	} `json:"choices"`
}

type chatDelta struct {
	Content   Content `json:"content"`
	Refusal   string  `json:"refusal"`
	ToolCalls []struct {
		Index int `json:"index"`
		ToolCall
	} `json:"tool_calls"`
	FunctionCall *Function `json:"function_call"`
}

// streamedChoice gathers the pieces of one answer.
type streamedChoice struct {
	text, refusal strings.Builder
	calls         []*streamedCall
	byIndex       map[int]*streamedCall
	finishReason  string
}

type streamedCall struct {
	id, name  string
	arguments strings.Builder
}

func (c *streamedChoice) add(delta chatDelta) {
	c.text.WriteString(delta.Content.text())
	c.refusal.WriteString(delta.Refusal)
	if delta.FunctionCall != nil {
		c.addToCall(0, ToolCall{Function: *delta.FunctionCall})
	}
	for _, piece := range delta.ToolCalls {
		c.addToCall(piece.Index, piece.ToolCall)
	}
}

func (c *streamedChoice) addToCall(index int, piece ToolCall) {
	name, current := cmp.Or(piece.Function.Name, piece.Custom.Name), c.byIndex[index]
	// Some servers give every call the same index. A name then starts the next call, unless it repeats the ID too.
	startsAnother := current != nil && name != "" && current.name != "" && (piece.ID != current.id || piece.ID == "" && current.arguments.Len() > 0)
	if current == nil || startsAnother {
		current = new(streamedCall)
		c.calls, c.byIndex[index] = append(c.calls, current), current
	}
	current.id, current.name = cmp.Or(current.id, piece.ID), cmp.Or(current.name, name)
	current.arguments.WriteString(cmp.Or(piece.Function.Arguments, piece.Custom.Input).String())
}

func (c *streamedChoice) whole() openAIChoice {
	message := &Message{Content: Content{Text: c.text.String()}, Refusal: c.refusal.String()}
	for _, made := range c.calls {
		message.ToolCalls = append(message.ToolCalls, newToolCall(made.id, made.name, evidence.Text(made.arguments.String())))
	}
	return openAIChoice{Message: message, FinishReason: cmp.Or(c.finishReason, "stop")}
}

func (chatExchange) readStream(e *Exchange, events []field, closed bool) error {
	var wire openAIReply
	first := &streamedChoice{byIndex: map[int]*streamedCall{}}
	for _, event := range events {
		var chunk chatChunk
		if err := json.Unmarshal(event, &chunk, lenient); err != nil {
			return err
		}
		wire.Model, wire.ServiceTier, wire.Usage = cmp.Or(chunk.Model, wire.Model), cmp.Or(chunk.ServiceTier, wire.ServiceTier), cmp.Or(chunk.Usage, wire.Usage)
		for _, choice := range chunk.Choices {
			if choice.Index != 0 {
				e.Unread = e.Unread || len(choice.Delta.ToolCalls) > 0 || choice.Delta.FunctionCall != nil
				continue
			}
			first.add(choice.Delta)
			first.finishReason = cmp.Or(choice.FinishReason, first.finishReason)
		}
	}
	e.Unfinished = e.Unfinished || first.finishReason == "" && !closed
	wire.Choices = []openAIChoice{first.whole()}
	return e.readChat(wire)
}
