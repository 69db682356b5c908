package model

import (
	"cmp"
	"encoding/base64"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
)

// anthropic is the messages format.
type anthropic struct{}

func (anthropic) home() home { return home{"api.anthropic.com", "ANTHROPIC_API_KEY"} }

// chatURL takes a base with or without /v1, since Anthropic's own libraries leave it off.
func (anthropic) chatURL(base url.URL) string {
	base.Path = strings.TrimSuffix(strings.TrimSuffix(strings.TrimRight(base.Path, "/"), "/messages"), "/v1")
	return endpointURL(base, "v1/messages")
}

func (anthropic) authorize(header http.Header, base *url.URL, key string) {
	// The later version refuses temperature even for the models that have one.
	header.Set("Anthropic-Version", "2023-06-01")
	switch {
	case key == "":
	case isBedrock(base):
		header.Set("Authorization", "Bearer "+key)
	default:
		header.Set("X-Api-Key", key)
	}
}

type anthropicTool struct {
	Name        string         `json:"name"`
	Description string         `json:"description,omitempty"`
	InputSchema evidence.Value `json:"input_schema"`
}

type outputFormat struct {
	Type   string         `json:"type"`
	Schema evidence.Value `json:"schema"`
}

// These literals are valid.
var (
	noParameters, _ = evidence.ParseValue([]byte(`{"type":"object","properties":{}}`))
	noArguments, _  = evidence.ParseValue([]byte(`{}`))
)

func (anthropic) encode(body map[string]any, request Request, d dialect) {
	system, messages := request.System, []Message(nil)
	if request.OneMessage {
		messages = []Message{request.anthropicMessage(d)}
	} else {
		system, messages = anthropicMessages(request)
	}
	body["messages"] = restoreReasoning(messages, request.Reasoning)
	if system != "" {
		body["system"] = system
	}
	if len(request.Tools) > 0 {
		tools := make([]anthropicTool, len(request.Tools))
		for i, tool := range request.Tools {
			tools[i] = anthropicTool{tool.Name, tool.Description, cmp.Or(tool.Parameters, noParameters)}
		}
		body["tools"] = tools
	}
	if !request.Schema.IsZero() && d.schema {
		config := map[string]any{"format": outputFormat{"json_schema", request.Schema}}
		if configured, ok := body["output_config"].(evidence.Value); ok {
			members, _ := configured.Any().(map[string]any)
			maps.Copy(config, members)
		}
		body["output_config"] = config
	}
}

// anthropicMessages lifts out the system text, and joins neighbouring steps of
// one side into a message.
func anthropicMessages(request Request) (system string, messages []Message) {
	system = request.System
	var ids callIDs
	for _, step := range request.Steps {
		role, part := roleUser, Part{Type: partText, Text: step.Text}
		switch step.Kind {
		case evidence.StepSystem:
			system = strings.TrimPrefix(system+"\n\n"+step.Text, "\n\n")
			continue
		case evidence.StepRetrieval, evidence.StepError:
			continue
		case evidence.StepUser:
		case evidence.StepAssistant:
			role = roleAssistant
		case evidence.StepToolCall:
			role, part = roleAssistant, Part{Type: partToolUse, ID: ids.call(step), Name: step.Name, Input: noArguments}
			if !step.Arguments.IsText() && strings.HasPrefix(step.Arguments.String(), "{") {
				part.Input = step.Arguments
			}
		case evidence.StepToolResult:
			part = Part{Type: partToolResult, ToolUseID: ids.result(step), Content: &Content{Text: step.Text}}
		case evidence.StepAttachment:
			part = anthropicFile(step.Attachment)
		}
		if part.Type == partText && part.Text == "" {
			continue // the API refuses an empty block
		}
		if len(messages) == 0 || messages[len(messages)-1].Role != role {
			messages = append(messages, Message{Role: role})
		}
		content := &messages[len(messages)-1].Content
		content.Parts = append(content.Parts, part)
	}
	return system, messages
}

func anthropicFile(file *evidence.Attachment) Part {
	if part, ok := fileAsText(file); ok {
		return part
	}
	if file.MediaType == linkType {
		return Part{Type: partImage, Source: &Source{Type: "url", URL: string(file.Content)}}
	}
	source := &Source{Type: "base64", MediaType: file.MediaType, Data: base64.StdEncoding.EncodeToString(file.Content)}
	if isImage(file) {
		return Part{Type: partImage, Source: source}
	}
	return Part{Type: partDocument, Source: source}
}

type anthropicReply struct {
	Type        string          `json:"type"`
	Role        string          `json:"role"`
	Model       string          `json:"model"`
	Content     []Part          `json:"content"`
	StopReason  string          `json:"stop_reason"`
	Usage       *anthropicUsage `json:"usage"`
	StopDetails struct {
		Explanation string `json:"explanation"`
	} `json:"stop_details,omitzero"`
}

type anthropicUsage struct {
	// Input leaves out the tokens read from and written to the cache.
	Input         int64 `json:"input_tokens"`
	CacheRead     int64 `json:"cache_read_input_tokens"`
	CacheWrite    int64 `json:"cache_creation_input_tokens"`
	Output        int64 `json:"output_tokens"`
	OutputDetails struct {
		Thinking int64 `json:"thinking_tokens"`
	} `json:"output_tokens_details,omitzero"`
	CacheWrites struct {
		ForAnHour int64 `json:"ephemeral_1h_input_tokens"`
	} `json:"cache_creation,omitzero"`
	ServiceTier string `json:"service_tier,omitempty"`
	Speed       string `json:"speed,omitempty"`
	Region      string `json:"inference_geo,omitempty"`
}

// anthropicService returns the speed if that is out of the ordinary, and else the tier.
// Anthropic's priority tier is capacity that was bought beforehand, with no price of its own.
func anthropicService(tier, speed string) string {
	switch {
	case speed != "" && speed != "standard":
		return speed
	case tier == servicePriority:
		return "standard"
	}
	return tier
}

func (u *anthropicUsage) counts() tokenCounts {
	if u == nil {
		return tokenCounts{}
	}
	input := u.Input + u.CacheRead + u.CacheWrite
	return tokenCounts{
		reported: input > 0, input: input, cached: u.CacheRead, cacheWrite: u.CacheWrite, longWrite: u.CacheWrites.ForAnHour,
		output: u.Output, reasoning: u.OutputDetails.Thinking, service: anthropicService(u.ServiceTier, u.Speed), region: u.Region,
	}
}

func (anthropic) decode(body []byte) (Reply, tokenCounts, error) {
	var wire anthropicReply
	if err := json.Unmarshal(body, &wire, lenient); err != nil {
		return Reply{}, tokenCounts{}, err
	}
	if wire.Content == nil || len(wire.Content) == 0 && wire.StopReason == "" {
		return Reply{}, wire.Usage.counts(), errors.New("it has no content")
	}
	var text strings.Builder
	var toolCalls []evidence.Step
	var thinking []Part
	for _, part := range wire.Content {
		switch part.Type {
		case "thinking", "redacted_thinking":
			thinking = append(thinking, part)
		case partText:
			text.WriteString(part.Text) // citations split one passage into several blocks
		case partToolUse:
			toolCalls = append(toolCalls, part.toolCall())
		}
	}
	answer, stop := text.String(), anthropicStop(wire.StopReason)
	switch wire.StopReason {
	case "refusal":
		answer = cmp.Or(answer, wire.StopDetails.Explanation, "The model declined to answer.")
	case "schema_enforcement_failed":
		return Reply{}, wire.Usage.counts(), errors.New("the provider failed to enforce its schema")
	}
	reply := newReply(answer, toolCalls, stop)
	reply.Build, reply.ModelsLimit = wire.Model, stop == Length && wire.StopReason != "max_tokens"
	if len(toolCalls) > 0 {
		reply.Reasoning = make([]Reasoning, len(toolCalls))
		reply.Reasoning[0].blocks = thinking
	}
	return reply, wire.Usage.counts(), nil
}

func anthropicStop(reason string) StopReason {
	switch reason {
	case "refusal":
		return Refusal
	case "max_tokens", "model_context_window_exceeded", "pause_turn":
		return Length
	}
	return Done
}
