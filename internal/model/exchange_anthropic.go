package model

import (
	"cmp"
	"errors"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
)

// anthropicExchange reads calls in Anthropic's messages format.
type anthropicExchange struct{}

type askedMessage struct {
	Model    string `json:"model"`
	Messages []struct {
		Content field `json:"content"`
	} `json:"messages"`
	Tools       []offeredTool `json:"tools"`
	Stream      bool          `json:"stream"`
	MaxTokens   float64       `json:"max_tokens"`
	ServiceTier string        `json:"service_tier"`
	Speed       string        `json:"speed"`
	Container   field         `json:"container"`
	MCPServers  []field       `json:"mcp_servers"`
}

func (anthropicExchange) readAsked(asked *Asked, body []byte) error {
	var wire askedMessage
	if err := json.Unmarshal(body, &wire, lenient); err != nil {
		return err
	}
	asked.Model = cmp.Or(wire.Model, asked.Model)
	if wire.Messages == nil || asked.Model == "" { // many an API has a path that ends in messages
		return errNoMessages
	}
	asked.Stream, asked.OutputLimit = asked.Stream || wire.Stream, limitOfAll(wire.MaxTokens, 1)
	asked.ServiceTier = anthropicService(wire.ServiceTier, wire.Speed)
	asked.Stateful = wire.Container != nil || len(wire.MCPServers) > 0
	asked.offer(wire.Tools)
	var steps []evidence.Step
	for _, message := range wire.Messages {
		steps = append(steps, toolParts(message.Content)...)
	}
	asked.Results = pairResults(steps)
	return nil
}

// relayedMessage is a reply whose blocks may be those of any of Anthropic's tools.
type relayedMessage struct {
	Model      string  `json:"model"`
	Content    []field `json:"content"`
	StopReason string  `json:"stop_reason"`
	Usage      field   `json:"usage"`
}

type relayedUsage struct{ anthropicUsage }

// update lays later counts over earlier ones. A stream gives null for those that stand.
func (u *relayedUsage) update(raw field) error {
	if raw == nil {
		return nil
	}
	var later relayedUsage
	err := json.Unmarshal(raw, &later, lenient)
	u.Input, u.Output = cmp.Or(later.Input, u.Input), cmp.Or(later.Output, u.Output)
	u.CacheRead, u.CacheWrite = cmp.Or(later.CacheRead, u.CacheRead), cmp.Or(later.CacheWrite, u.CacheWrite)
	u.OutputDetails = cmp.Or(later.OutputDetails, u.OutputDetails)
	u.ServiceTier, u.Speed = cmp.Or(later.ServiceTier, u.ServiceTier), cmp.Or(later.Speed, u.Speed)
	u.CacheWrites, u.Region = cmp.Or(later.CacheWrites, u.CacheWrites), cmp.Or(later.Region, u.Region)
	return err
}

// messageBlock is a block, with what a stream has added to it.
type messageBlock struct {
	start       *Block
	text, input strings.Builder
}

func (anthropicExchange) readWhole(e *Exchange, body []byte) error {
	var wire relayedMessage
	if err := json.Unmarshal(body, &wire, lenient); err != nil {
		return err
	}
	if wire.Content == nil {
		return errors.New("it has no content")
	}
	var usage relayedUsage
	err := usage.update(wire.Usage)
	e.readMessage(wire, startBlocks(wire.Content), usage)
	return err
}

func startBlocks(content []field) []*messageBlock {
	blocks := make([]*messageBlock, len(content))
	for i, part := range content {
		blocks[i] = &messageBlock{start: part.block()}
	}
	return blocks
}

func (e *Exchange) readMessage(wire relayedMessage, blocks []*messageBlock, usage relayedUsage) {
	e.Build, e.ServiceTier, e.Stop = wire.Model, anthropicService(usage.ServiceTier, usage.Speed), anthropicStop(wire.StopReason)
	e.setCounts(usage.counts())
	var text strings.Builder
	for _, block := range blocks {
		kind, steps := block.start.Type(), block.start.ToolSteps()
		if kind == partText {
			text.WriteString(block.start.members.Text.text() + block.text.String())
		}
		if len(steps) > 0 && block.input.Len() > 0 {
			steps[0].Arguments = textArguments(block.input.String())
		}
		e.Steps = append(e.Steps, steps...)
		e.Hosted = e.Hosted || len(steps) > 0 && kind != partToolUse
	}
	e.Text = text.String()
}

type messageEvent struct {
	Type    string         `json:"type"`
	Message relayedMessage `json:"message"`
	Index   int            `json:"index"`
	Block   field          `json:"content_block"`
	Usage   field          `json:"usage"`
	Delta   struct {
		Text        string `json:"text"`
		PartialJSON string `json:"partial_json"`
		StopReason  string `json:"stop_reason"`
	} `json:"delta"`
}

func (anthropicExchange) readStream(e *Exchange, events []field, _ bool) error {
	if e.Fault != "" {
		events = events[:len(events)-1]
	}
	var wire relayedMessage
	var usage relayedUsage
	var blocks []*messageBlock
	byIndex := map[int]*messageBlock{}
	for _, data := range events {
		var event messageEvent
		if err := json.Unmarshal(data, &event, lenient); err != nil {
			return err
		}
		switch event.Type {
		case "message_start":
			wire, blocks = event.Message, startBlocks(event.Message.Content)
		case "content_block_start":
			byIndex[event.Index] = &messageBlock{start: event.Block.block()}
			blocks = append(blocks, byIndex[event.Index])
		case "content_block_delta":
			if block := byIndex[event.Index]; block != nil {
				block.text.WriteString(event.Delta.Text)
				block.input.WriteString(event.Delta.PartialJSON)
			}
		case "message_delta":
			wire.StopReason = cmp.Or(event.Delta.StopReason, wire.StopReason)
		}
		if err := usage.update(firstOf(event.Usage, event.Message.Usage)); err != nil {
			return err
		}
	}
	e.readMessage(wire, blocks, usage)
	if wire.StopReason == "" {
		e.Unfinished, e.Metered = true, false // the output is counted at the end
	}
	return nil
}
