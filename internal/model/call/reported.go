package call

import (
	"cmp"
	"context"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
)

// Tokens are the counts that a call is priced by. Input includes Cached and
// CacheWrite, and Output includes Reasoning.
type Tokens struct {
	Input, Cached, CacheWrite int64
	Output, Reasoning         int64
	// LongCacheWrite is the part of CacheWrite that is kept for an hour.
	LongCacheWrite int64
	// Service is the tier that the reply named, and Region where it says that it was made.
	Service, Region string
}

// Pricer returns what some tokens of a model cost, if its price is known.
type Pricer func(model string, tokens Tokens) (cost evidence.Microunits, known bool)

// Reported is what users' code says that it used, in assay's words, OpenAI's or
// Anthropic's.
type Reported struct {
	Model            evidence.Value `json:"model"`
	InputTokens      float64        `json:"input_tokens"`
	PromptTokens     float64        `json:"prompt_tokens"`
	OutputTokens     float64        `json:"output_tokens"`
	CompletionTokens float64        `json:"completion_tokens"`
	CachedTokens     float64        `json:"cached_tokens"`
	ReasoningTokens  float64        `json:"reasoning_tokens"`
	CostUSD          *float64       `json:"cost_usd"`

	// Anthropic leaves these two out of its input_tokens.
	CacheRead  float64 `json:"cache_read_input_tokens"`
	CacheWrite float64 `json:"cache_creation_input_tokens"`

	InputDetails      tokenDetails `json:"input_tokens_details"`
	PromptDetails     tokenDetails `json:"prompt_tokens_details"`
	OutputDetails     tokenDetails `json:"output_tokens_details"`
	CompletionDetails tokenDetails `json:"completion_tokens_details"`
}

type tokenDetails struct {
	Cached     float64 `json:"cached_tokens"`
	CacheWrite float64 `json:"cache_write_tokens"`
	Reasoning  float64 `json:"reasoning_tokens"`
}

// No report can earn money or make a sum overflow.
const (
	mostTokens  = 1 << 32
	mostCostUSD = 1e6
)

func (r Reported) tokens() Tokens {
	count := func(n float64) int64 { return int64(min(max(n, 0), mostTokens)) }
	input := r.InputTokens + r.CacheRead + r.CacheWrite
	if r.PromptTokens > 0 { // proxies add Anthropic's counts to OpenAI's, which already hold them
		input = max(r.InputTokens, r.PromptTokens)
	}
	return Tokens{
		Input:      count(input),
		Cached:     count(max(r.CachedTokens, r.CacheRead, r.InputDetails.Cached, r.PromptDetails.Cached)),
		CacheWrite: count(max(r.CacheWrite, r.InputDetails.CacheWrite, r.PromptDetails.CacheWrite)),
		Output:     count(max(r.OutputTokens, r.CompletionTokens)),
		Reasoning:  count(max(r.ReasoningTokens, r.OutputDetails.Reasoning, r.CompletionDetails.Reasoning)),
	}
}

// Usage returns one call's usage. Without a cost in the report, its tokens are
// priced as those of its model, and failing that the call is unmetered.
func (c *Client) Usage(r Reported) evidence.Usage {
	tokens := r.tokens()
	usage := evidence.Usage{Calls: 1, InputTokens: tokens.Input, CachedTokens: tokens.Cached, OutputTokens: tokens.Output, ReasoningTokens: tokens.Reasoning}
	known := r.CostUSD != nil && *r.CostUSD >= 0
	switch {
	case known:
		usage.Cost = evidence.Dollars(min(*r.CostUSD, mostCostUSD))
	case r.Model.IsText() && r.Model.String() != "" && tokens.Input+tokens.Output > 0 && c.options.Price != nil:
		usage.Cost, known = c.options.Price(r.Model.String(), tokens)
		if !known {
			c.Note("The price of the reported model " + Excerpt(r.Model.String()) + " is unknown, so its calls are unmetered. " +
				"Add a record with that model and its price under models.")
		} else {
			usage.Saved = c.savings(r.Model.String(), tokens, usage.Cost)
		}
	}
	if !known {
		usage.Unmetered = 1
	}
	return usage
}

// ChargeResult charges the usage in what a function returned, if there is any.
// The model may be named in the usage or beside it.
func ChargeResult(ctx context.Context, result evidence.Value) {
	var fields struct {
		Usage *Reported      `json:"usage"`
		Model evidence.Value `json:"model"`
	}
	if result.IsZero() || result.IsText() || json.Unmarshal(result.JSON(), &fields) != nil || fields.Usage == nil {
		return
	}
	fields.Usage.Model = cmp.Or(fields.Usage.Model, fields.Model)
	ChargeReported(ctx, *fields.Usage)
}

// ChargeReported charges one call by its report.
func ChargeReported(ctx context.Context, r Reported) { Charge(ctx, clientOf(ctx).Usage(r)) }

// ChargeModel charges what Go code reports. Tokens without a cost are priced as
// the model's, which may be "", and are otherwise unmetered.
func ChargeModel(ctx context.Context, model string, usage evidence.Usage) {
	reported := Reported{
		Model: evidence.Text(model), InputTokens: float64(usage.InputTokens), CachedTokens: float64(usage.CachedTokens),
		OutputTokens: float64(usage.OutputTokens), ReasoningTokens: float64(usage.ReasoningTokens),
	}
	if usage.Cost != 0 || usage.InputTokens+usage.OutputTokens == 0 {
		reported.CostUSD = new(usage.Cost.USD())
	}
	priced := clientOf(ctx).Usage(reported)
	priced.Unmetered = max(priced.Unmetered*max(usage.Calls, 1), usage.Unmetered)
	priced.Calls = max(usage.Calls, priced.Unmetered)
	if priced != (evidence.Usage{}) {
		Charge(ctx, priced)
	}
}

// clientOf returns the client behind a context that a [Spender] handed out, or
// one that knows no price.
func clientOf(ctx context.Context) *Client {
	if t, ok := ctx.Value(tabKey{}).(*tab); ok {
		return t.spender.client
	}
	return New(Options{})
}
