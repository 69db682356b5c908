package model

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
)

// responsesReply is a reply of OpenAI's Responses API.
type responsesReply struct {
	ID          string          `json:"id"`
	Model       string          `json:"model"`
	Status      string          `json:"status"`
	Output      []responsesItem `json:"output"`
	Usage       *responsesUsage `json:"usage"`
	ServiceTier string          `json:"service_tier"`
	Error       field           `json:"error"`
	Incomplete  struct {
		Reason string `json:"reason"`
	} `json:"incomplete_details"`
}

// responsesItem is one item of a reply's output.
type responsesItem struct {
	Type, ID string
	// Content is that of a message.
	Content []responsesContent
	// raw is the whole item.
	raw field
}

type responsesContent struct {
	Type     string `json:"type"`
	Text     string `json:"text"`
	Refusal  string `json:"refusal"`
	Logprobs field  `json:"logprobs"`
}

// UnmarshalJSONFrom implements [json.UnmarshalerFrom].
func (item *responsesItem) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if err := item.raw.UnmarshalJSONFrom(dec); err != nil {
		return err
	}
	var members struct {
		Type    string `json:"type"`
		ID      string `json:"id"`
		Content field  `json:"content"`
	}
	if err := json.Unmarshal(item.raw, &members, lenient); err != nil {
		return err
	}
	item.Type, item.ID = members.Type, members.ID
	if item.Type != "message" || members.Content == nil {
		return nil
	}
	return json.Unmarshal(members.Content, &item.Content, lenient)
}

// toolSteps returns the call or the result that the item records, or both.
func (item responsesItem) toolSteps() []evidence.Step {
	if item.Type == "message" || item.Type == "reasoning" {
		return nil
	}
	block := item.raw.block()
	if steps := block.ToolSteps(); steps != nil {
		return steps
	}
	// Each tool that OpenAI adds names its items in this way.
	if name, ok := strings.CutSuffix(item.Type, "_call_output"); ok {
		return []evidence.Step{block.result(name)}
	}
	if name, ok := strings.CutSuffix(item.Type, "_call"); ok {
		return []evidence.Step{block.call(name)}
	}
	return nil
}

type responsesUsage struct {
	Input        int64 `json:"input_tokens"`
	Output       int64 `json:"output_tokens"`
	InputDetails struct {
		Cached     int64 `json:"cached_tokens"`
		CacheWrite int64 `json:"cache_write_tokens"`
	} `json:"input_tokens_details,omitzero"`
	OutputDetails struct {
		Reasoning int64 `json:"reasoning_tokens"`
	} `json:"output_tokens_details,omitzero"`
}

func (u *responsesUsage) counts() tokenCounts {
	if u == nil {
		return tokenCounts{}
	}
	return tokenCounts{
		reported: u.Input > 0, input: u.Input, cached: u.InputDetails.Cached, cacheWrite: u.InputDetails.CacheWrite,
		output: u.Output, reasoning: u.OutputDetails.Reasoning,
	}
}

// read returns what the reply says, its tool calls with any results that the
// provider gave them, and [Done], [Length] or [Refusal].
func (r responsesReply) read() (text string, steps []evidence.Step, stop StopReason) {
	var said, refused strings.Builder
	for _, item := range r.Output {
		steps = append(steps, item.toolSteps()...)
		for _, content := range item.Content {
			said.WriteString(content.Text)
			refused.WriteString(content.Refusal)
		}
	}
	switch {
	case refused.Len() > 0:
		return refused.String(), steps, Refusal
	case r.Incomplete.Reason == "content_filter":
		return cmp.Or(said.String(), "The provider's content filter withheld the reply."), steps, Refusal
	case r.Status == "incomplete":
		return said.String(), steps, Length
	}
	return said.String(), steps, Done
}
