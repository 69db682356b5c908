package model

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
)

// geminiExchange reads calls in Gemini's own format, whose keys may be in camel case or not.
type geminiExchange struct{}

type geminiContent struct {
	Parts field `json:"parts"`
}

type geminiRequest struct {
	Contents []geminiContent `json:"contents"`
	// Each member of a tool says what kind it is.
	Tools  []map[string]field `json:"tools"`
	Config struct {
		Limit      float64 `json:"maxOutputTokens"`
		Candidates float64 `json:"candidateCount"`
	} `json:"generationConfig"`
	CachedContent string `json:"cachedContent"`
	ServiceTier   string `json:"serviceTier"`
}

func (geminiExchange) readAsked(asked *Asked, body []byte) error {
	var wire geminiRequest
	if err := json.Unmarshal(body, &wire, anyCase); err != nil {
		return err
	}
	if wire.Contents == nil {
		return errNoMessages
	}
	asked.OutputLimit, asked.ServiceTier = limitOfAll(wire.Config.Limit, wire.Config.Candidates), strings.ToLower(wire.ServiceTier)
	asked.Stateful = wire.CachedContent != ""
	for _, tool := range wire.Tools {
		for _, kind := range slices.Sorted(maps.Keys(tool)) {
			asked.offerToGemini(kind, tool[kind])
		}
	}
	var steps []evidence.Step
	for _, content := range wire.Contents {
		steps = append(steps, toolParts(content.Parts)...)
	}
	asked.Results = pairResults(steps)
	return nil
}

func (a *Asked) offerToGemini(kind string, tool field) {
	kind = separators.Replace(strings.ToLower(kind))
	switch {
	case tool == nil:
	case kind == "functiondeclarations":
		for _, declared := range tool.list() {
			a.Tools = append(a.Tools, declared.block().members.Name.text())
		}
	case kind == "codeexecution":
		a.HostedTools = append(a.HostedTools, "code_execution")
	default:
		// A reply does not show a search as a call, so it is not among the tools offered.
		a.Stateful = true
	}
}

type geminiReply struct {
	Model      string `json:"modelVersion"`
	Candidates []struct {
		Index        int           `json:"index"`
		Content      geminiContent `json:"content"`
		FinishReason string        `json:"finishReason"`
		Grounding    struct {
			Queries []string `json:"webSearchQueries"`
		} `json:"groundingMetadata"`
	} `json:"candidates"`
	Feedback struct {
		BlockReason string `json:"blockReason"`
	} `json:"promptFeedback"`
	Usage *geminiUsage `json:"usageMetadata"`
}

// geminiUsage counts thoughts apart from the output, and what its tools read apart from the prompt.
type geminiUsage struct {
	Prompt      int64  `json:"promptTokenCount"`
	ToolPrompt  int64  `json:"toolUsePromptTokenCount"`
	Cached      int64  `json:"cachedContentTokenCount"`
	Output      int64  `json:"candidatesTokenCount"`
	Thoughts    int64  `json:"thoughtsTokenCount"`
	ServiceTier string `json:"serviceTier"`
}

func (u *geminiUsage) counts() tokenCounts {
	return tokenCounts{reported: u.Prompt > 0, input: u.Prompt + u.ToolPrompt, cached: u.Cached, output: u.Output + u.Thoughts, reasoning: u.Thoughts}
}

func (g geminiExchange) readWhole(e *Exchange, body []byte) error {
	if err := g.readStream(e, []field{body}, false); err != nil {
		return err
	}
	if e.Unfinished && e.Text == "" && e.Steps == nil {
		return errors.New("it has no candidates")
	}
	e.Unfinished = false
	return nil
}

func (geminiExchange) readStream(e *Exchange, events []field, _ bool) error {
	var text strings.Builder
	var reason string
	for _, event := range events {
		var wire geminiReply
		if err := json.Unmarshal(event, &wire, anyCase); err != nil {
			return err
		}
		e.Build = cmp.Or(wire.Model, e.Build)
		if wire.Usage != nil && wire.Usage.Prompt > 0 {
			e.setCounts(wire.Usage.counts())
			e.ServiceTier = strings.ToLower(wire.Usage.ServiceTier)
		}
		if wire.Feedback.BlockReason != "" {
			reason = "safety"
		}
		for i, candidate := range wire.Candidates {
			if i > 0 || candidate.Index > 0 {
				e.Unread = e.Unread || toolParts(candidate.Content.Parts) != nil
				continue
			}
			reason = cmp.Or(candidate.FinishReason, reason)
			e.Hosted = e.Hosted || len(candidate.Grounding.Queries) > 0
			e.readGeminiParts(candidate.Content.Parts, &text)
		}
	}
	e.Text, e.Stop, e.Unfinished = text.String(), Done, e.Unfinished || reason == ""
	if reason == "MAX_TOKENS" {
		e.Stop = Length
	} else if StopOf(reason) == Refusal {
		e.Stop = Refusal
	}
	return nil
}

func (e *Exchange) readGeminiParts(parts field, text *strings.Builder) {
	for _, part := range parts.list() {
		block := part.block()
		if block.IsSilent() {
			continue
		}
		text.WriteString(block.members.Text.text())
		for _, step := range block.ToolSteps() {
			if step.Name == "" { // Vertex can spread a call's arguments over later parts
				e.Unread = true
				continue
			}
			e.Steps = append(e.Steps, step)
		}
		e.Hosted = e.Hosted || block.members.ExecutableCode != nil
	}
}
