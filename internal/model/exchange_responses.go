package model

import (
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
)

// responsesExchange reads calls to OpenAI's Responses API.
type responsesExchange struct{}

type askedResponse struct {
	Model       string        `json:"model"`
	Input       field         `json:"input"`
	Tools       []offeredTool `json:"tools"`
	Stream      bool          `json:"stream"`
	Limit       float64       `json:"max_output_tokens"`
	ServiceTier string        `json:"service_tier"`

	Previous     string `json:"previous_response_id"`
	Conversation field  `json:"conversation"`
	Prompt       field  `json:"prompt"`
	Background   bool   `json:"background"`
}

// askedItem is what tells the members of a request's input apart.
type askedItem struct {
	Type      string `json:"type"`
	Role      string `json:"role"`
	ID        string `json:"id"`
	Encrypted field  `json:"encrypted_content"`
}

func (responsesExchange) readAsked(asked *Asked, body []byte) error {
	var wire askedResponse
	if err := json.Unmarshal(body, &wire, lenient); err != nil {
		return err
	}
	asked.Stateful = wire.Previous != "" || wire.Conversation != nil || wire.Prompt != nil || wire.Background
	if wire.Model == "" && wire.Prompt == nil || wire.Input == nil && !asked.Stateful {
		return errNoMessages
	}
	asked.Model, asked.ServiceTier, asked.Continues = wire.Model, wire.ServiceTier, wire.Previous
	asked.Stream, asked.OutputLimit = wire.Stream, limitOfAll(wire.Limit, 1)
	asked.offer(wire.Tools)
	var steps []evidence.Step
	for _, raw := range wire.Input.list() {
		var item askedItem
		if err := json.Unmarshal(raw, &item, lenient); err != nil {
			return err
		}
		switch {
		case item.Role != "":
		case item.Type == "item_reference", item.Type == "", item.Type == "reasoning" && item.Encrypted == nil:
			if item.ID != "" {
				asked.Refers = append(asked.Refers, item.ID)
			}
		default:
			steps = append(steps, responsesItem{Type: item.Type, raw: raw}.toolSteps()...)
		}
	}
	asked.Results = pairResults(steps)
	return nil
}

func (responsesExchange) readWhole(e *Exchange, body []byte) error {
	var wire responsesReply
	if err := json.Unmarshal(body, &wire, lenient); err != nil {
		return err
	}
	if wire.Output == nil && wire.Status == "" {
		return errors.New("it has no output")
	}
	e.readResponse(wire)
	return nil
}

// ownItems are the types of the items that ask the application to act.
var ownItems = []string{"function_call", "custom_tool_call", "computer_call", "local_shell_call", "apply_patch_call"}

func (e *Exchange) readResponse(wire responsesReply) {
	e.Build, e.ServiceTier = wire.Model, wire.ServiceTier
	e.setCounts(wire.Usage.counts())
	e.Text, e.Steps, e.Stop = wire.read()
	e.IDs = []string{wire.ID}
	for _, item := range wire.Output {
		e.IDs = append(e.IDs, item.ID)
		e.Hosted = e.Hosted || strings.HasSuffix(item.Type, "_call") && !slices.Contains(ownItems, item.Type)
	}
	e.IDs = slices.DeleteFunc(e.IDs, func(id string) bool { return id == "" })
	switch wire.Status {
	case "failed", "cancelled":
		if e.Fault == "" {
			e.setFault(firstOf(wire.Error, field("the response "+wire.Status)), slices.Concat([]byte(`{"error":`), firstOf(wire.Error, field("null")), []byte("}")))
		}
	case "queued", "in_progress":
		// The application fetches the rest of a reply made in the background.
		e.Unread = true
	}
}

func (responsesExchange) readStream(e *Exchange, events []field, _ bool) error {
	var wire responsesReply
	var done []responsesItem
	ended := false
	for _, data := range events {
		var event struct {
			Type     string `json:"type"`
			Response field  `json:"response"`
			Item     field  `json:"item"`
		}
		err := json.Unmarshal(data, &event, lenient)
		switch event.Type {
		case "response.output_item.done":
			done = append(done, responsesItem{})
			err = json.Unmarshal(event.Item, &done[len(done)-1], lenient)
		case "response.completed", "response.incomplete", "response.failed":
			err, ended = json.Unmarshal(event.Response, &wire, lenient), true
			wire.Status = strings.TrimPrefix(event.Type, "response.")
		}
		if err != nil {
			return err
		}
	}
	if len(wire.Output) == 0 { // some servers do not repeat the items at the end
		wire.Output = done
	}
	e.Unfinished = e.Unfinished || !ended
	e.readResponse(wire)
	return nil
}
