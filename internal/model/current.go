package model

import "regexp"

// Suggested are the models that the manual and a new project name. A test holds
// them to this list, and the list to the price table.
var Suggested = []string{"gpt-6-luna", "claude-haiku-5-5", "claude-sonnet-5-5", "gemini-3.5-flash-lite"}

// What differs between providers' families of models, by their names.
var (
	// sinceGPT56 matches GPT-5.6 and later, under any reseller's prefix. Left to
	// themselves, they write every prompt to the cache at a surcharge. They take tools
	// in a chat only when they do not reason.
	sinceGPT56 = regexp.MustCompile(`(?i)\bgpt-(5[.-][6-9]|[6-9])\b`)
	// onlyInResponses matches the models that OpenAI does not offer in a chat.
	onlyInResponses = regexp.MustCompile(`^(gpt-[\d.]+(-\w+)?-(pro|codex|healthcare)|o\d(-mini)?-(pro|deep-research)|gpt-daybreak)\b`)
	// withoutSampling matches the Claude models that refuse [samplingParams].
	withoutSampling = regexp.MustCompile(`(?i)\bclaude-([a-z]+-[5-9]|opus-4[.-][7-9])\b`)
)

var samplingParams = []string{"temperature", "top_p", "top_k"}
