package traces

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
)

// largest bounds a count or an amount, so that sums stay within 64 bits.
const largest = 1e9

// Count returns a reported number of tokens, or 0 if it cannot be one.
func Count(n float64) int64 {
	if n >= 0 && n <= largest {
		return int64(n)
	}
	return 0
}

// Priced makes tokens one call at a reported cost in dollars. With no cost the
// call is unmetered, not free; with no tokens either, nothing was reported.
func Priced(tokens evidence.Usage, usd *float64) evidence.Usage {
	switch {
	case usd != nil && *usd >= 0 && *usd <= largest:
		tokens.Calls, tokens.Cost = 1, evidence.Dollars(*usd)
	case tokens != evidence.Usage{}:
		tokens.Calls, tokens.Unmetered = 1, 1
	}
	return tokens
}

// Details are Langfuse's amounts by name, of tokens or of dollars, in its API and
// in its SDKs' spans. A name that holds "input" or "output" adds to that side, and
// none overlaps another. The SDKs also pass on OpenAI's usage as it is, where a
// nested amount is part of the one beside it.
type Details map[string]evidence.Value

func amount(v evidence.Value) (n float64) {
	_ = json.Unmarshal([]byte(v.String()), &n) // anything else counts as none
	return n
}

// Tokens returns the counts, as no call.
func (d Details) Tokens() (u evidence.Usage) {
	for name, value := range d {
		n := Count(amount(value))
		switch {
		case strings.HasSuffix(name, "_details"):
			var parts Details
			_ = json.Unmarshal(value.JSON(), &parts) // anything else has none
			u.CachedTokens += Count(amount(parts["cached_tokens"]))
			u.ReasoningTokens += Count(amount(parts["reasoning_tokens"]))
		case strings.Contains(name, "input"), name == "prompt_tokens":
			u.InputTokens += n
		case strings.Contains(name, "output"), name == "completion_tokens":
			u.OutputTokens += n
		}
		if strings.Contains(name, "cache_read") || strings.Contains(name, "cached") {
			u.CachedTokens += n
		} else if strings.Contains(name, "reasoning") {
			u.ReasoningTokens += n
		}
	}
	return u
}

// Cost returns the total, or else the sum, or nil if there are no amounts.
func (d Details) Cost() *float64 {
	if len(d) == 0 {
		return nil
	}
	var sum evidence.Microunits // unlike floats, these add up alike in any order
	for _, value := range d {
		sum += evidence.Dollars(min(max(amount(value), 0), largest))
	}
	return new(cmp.Or(amount(d["total"]), sum.USD()))
}
