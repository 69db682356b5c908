package billing

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// request has the fields of all three formats.
type request struct {
	Model        string         `json:"model"`
	Tools        jsontext.Value `json:"tools"`
	System       content        `json:"system"`
	Instructions content        `json:"instructions"`
	Messages     []message      `json:"messages"`
	Input        input          `json:"input"`
	ServiceTier  string         `json:"service_tier"`

	// A reply's schema is part of the prompt.
	ResponseFormat jsontext.Value `json:"response_format"`
	OutputConfig   struct {
		Format jsontext.Value `json:"format"`
	} `json:"output_config"`
	Text struct {
		Format jsontext.Value `json:"format"`
	} `json:"text"`

	CacheControl *cacheControl `json:"cache_control"`
	CacheOptions struct {
		Mode string `json:"mode"`
	} `json:"prompt_cache_options"`
}

type message struct {
	Role    string  `json:"role"`
	Content content `json:"content"`
}

type block struct {
	Text         string        `json:"text"`
	CacheControl *cacheControl `json:"cache_control"`
	Breakpoint   *struct{}     `json:"prompt_cache_breakpoint"`
}

type cacheControl struct {
	TTL string `json:"ttl"`
}

// content is text, or a list of blocks.
type content []block

// UnmarshalJSONFrom implements [json.UnmarshalerFrom].
func (c *content) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '"' {
		return json.UnmarshalDecode(dec, (*[]block)(c))
	}
	*c = content{{}}
	return json.UnmarshalDecode(dec, &(*c)[0].Text)
}

// input is a user's text, or a list of messages.
type input []message

// UnmarshalJSONFrom implements [json.UnmarshalerFrom].
func (i *input) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '"' {
		return json.UnmarshalDecode(dec, (*[]message)(i))
	}
	*i = input{{Role: "user"}}
	return json.UnmarshalDecode(dec, &(*i)[0].Content)
}

func (r request) prompt() prompt {
	p := prompt{model: r.Model, explicit: r.CacheOptions.Mode == "explicit"}
	var text strings.Builder
	text.Write(slices.Concat(r.Tools, r.ResponseFormat, r.OutputConfig.Format, r.Text.Format))
	for _, m := range slices.Concat([]message{{"system", r.System}, {"system", r.Instructions}}, r.Messages, r.Input) {
		if len(m.Content) > 0 {
			text.WriteString("\n" + m.Role + ":\n")
		}
		for _, b := range m.Content {
			text.WriteString(b.Text)
			p.ends = append(p.ends, text.Len())
			if b.CacheControl != nil {
				p.controls = append(p.controls, mark{text.Len(), b.CacheControl.TTL == "1h"})
			}
			if b.Breakpoint != nil {
				p.breakpoints = append(p.breakpoints, mark{end: text.Len()})
			}
		}
	}
	if r.CacheControl != nil && len(p.ends) > 0 {
		p.controls = append(p.controls, mark{text.Len(), r.CacheControl.TTL == "1h"})
	}
	p.text = text.String()
	return p
}

// answer is a reply before it has a format. Its input includes what was read and written.
type answer struct {
	model, tier, text                            string
	input, read, written, writtenForLong, output int64
}

// formatOf returns the writer of replies at a path, or nil.
func formatOf(path string) func(answer) []byte {
	switch {
	case strings.HasSuffix(path, "/chat/completions"):
		return answer.chat
	case strings.HasSuffix(path, "/responses"):
		return answer.responses
	case strings.HasSuffix(path, "/messages"):
		return answer.messages
	}
	return nil
}

func quoted(text string) []byte {
	encoded, _ := jsontext.AppendQuote(nil, text) // it replaces invalid UTF-8
	return encoded
}

// openAITier is the tier as OpenAI's replies name it. Those of a batch do not say so.
func (a answer) openAITier() string { return cmp.Or(strings.TrimPrefix(a.tier, "batch"), "default") }

func (a answer) chat() []byte {
	return fmt.Appendf(nil, `{"id":"chatcmpl-1","object":"chat.completion","created":1,"model":%s,"service_tier":%q,`+
		`"choices":[{"index":0,"finish_reason":"stop","message":{"role":"assistant","content":%s}}],`+
		`"usage":{"prompt_tokens":%d,"completion_tokens":%d,"total_tokens":%d,"prompt_tokens_details":{"cached_tokens":%d,"cache_write_tokens":%d}}}`,
		quoted(a.model), a.openAITier(), quoted(a.text), a.input, a.output, a.input+a.output, a.read, a.written)
}

func (a answer) responses() []byte {
	return fmt.Appendf(nil, `{"id":"resp_1","object":"response","created_at":1,"status":"completed","model":%s,"service_tier":%q,`+
		`"output":[{"type":"message","id":"msg_1","role":"assistant","status":"completed","content":[{"type":"output_text","text":%s,"annotations":[]}]}],`+
		`"usage":{"input_tokens":%d,"output_tokens":%d,"total_tokens":%d,"input_tokens_details":{"cached_tokens":%d,"cache_write_tokens":%d},`+
		`"output_tokens_details":{"reasoning_tokens":0}}}`,
		quoted(a.model), a.openAITier(), quoted(a.text), a.input, a.output, a.input+a.output, a.read, a.written)
}

func (a answer) messages() []byte {
	return fmt.Appendf(nil, `{"id":"msg_1","type":"message","role":"assistant","model":%s,"stop_reason":"end_turn","content":[{"type":"text","text":%s}],`+
		`"usage":{"input_tokens":%d,"output_tokens":%d,"cache_read_input_tokens":%d,"cache_creation_input_tokens":%d,"service_tier":%q,`+
		`"cache_creation":{"ephemeral_5m_input_tokens":%d,"ephemeral_1h_input_tokens":%d}}}`,
		quoted(a.model), quoted(a.text), a.input-a.read-a.written, a.output, a.read, a.written,
		strings.Replace(a.tier, "default", "standard", 1), a.written-a.writtenForLong, a.writtenForLong)
}
