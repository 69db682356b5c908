package model

import (
	"cmp"
	"errors"
	"math"

	"github.com/assay-eval/assay/evidence"
)

// Price is in dollars a million tokens, which is also microunits a token.
type Price struct {
	Input       *float64 `json:"input" typed:"dollars" jsonschema:"Dollars a million input tokens"`
	Output      *float64 `json:"output" typed:"dollars" jsonschema:"Dollars a million output tokens, reasoning included"`
	CachedInput *float64 `json:"cached_input,omitzero" typed:"dollars" jsonschema:"Dollars a million input tokens read from the provider's cache; the input price by default"`
	CacheWrite  *float64 `json:"cache_write,omitzero" typed:"dollars" jsonschema:"Dollars a million input tokens written to the provider's cache; the input price by default"`
}

func (p *Price) validate() error {
	if p == nil {
		return nil
	}
	if p.Input == nil || p.Output == nil {
		return errors.New("give both input and output, in dollars a million tokens; write 0 for one that costs nothing")
	}
	for _, rate := range []*float64{p.Input, p.Output, p.CachedInput, p.CacheWrite} {
		if rate != nil && !(*rate >= 0 && *rate <= 1e6) {
			return errors.New("write each price in dollars a million tokens, from 0 to 1000000")
		}
	}
	return nil
}

// tokenCounts is what a provider reported. The input includes the cached and
// cache-written tokens, and the output the reasoning.
type tokenCounts struct {
	reported                  bool
	input, cached, cacheWrite int64
	output, reasoning         int64
	// longWrite is the part of cacheWrite that is kept for an hour.
	longWrite int64
	// service is the tier that the call was served on, and region where.
	service, region string
}

// sane keeps each part within its whole, so that no reply can earn money or overflow.
func (c tokenCounts) sane() tokenCounts {
	const most = 1 << 32
	within := func(n, whole int64) int64 { return min(max(n, 0), whole) }
	c.input, c.output = within(c.input, most), within(c.output, most)
	c.cached, c.reasoning = within(c.cached, c.input), within(c.reasoning, c.output)
	c.cacheWrite = within(c.cacheWrite, c.input-c.cached)
	c.longWrite = within(c.longWrite, c.cacheWrite)
	return c
}

// tariff is a model's prices. A nil tariff is an unknown price.
type tariff struct {
	// Tiers are in rising order of Above, the first from 0.
	Tiers []tier `json:"tiers"`
	// PerCall is a fee in microunits.
	PerCall float64 `json:"per_call"`

	// seller is the listed provider, if any, and model the name that was looked up.
	seller, model string
	// own is set for a record's own price.
	own bool
}

// tier prices every token of a call whose input is above some length.
type tier struct {
	Above       int64    `json:"above"`
	Input       float64  `json:"input"`
	Output      float64  `json:"output"`
	CachedInput *float64 `json:"cached_input"`
	CacheWrite  *float64 `json:"cache_write"`
	Reasoning   *float64 `json:"reasoning"`
}

// longWriteFactor multiplies the input price of what Anthropic caches for an hour.
const longWriteFactor = 2

// cost returns the price on the standard tier.
func (t *tariff) cost(c tokenCounts) float64 {
	rates := t.Tiers[0]
	for _, higher := range t.Tiers[1:] {
		if c.input > higher.Above {
			rates = higher
		}
	}
	return t.PerCall +
		float64(c.input-c.cached-c.cacheWrite)*rates.Input +
		float64(c.cached)**cmp.Or(rates.CachedInput, &rates.Input) +
		float64(c.cacheWrite-c.longWrite)**cmp.Or(rates.CacheWrite, &rates.Input) +
		float64(c.longWrite)*max(longWriteFactor*rates.Input, *cmp.Or(rates.CacheWrite, &rates.Input)) +
		float64(c.output-c.reasoning)*rates.Output +
		float64(c.reasoning)**cmp.Or(rates.Reasoning, &rates.Output)
}

// usage returns what one call consumed, to the nearest microunit. A call that
// costs anything costs at least one.
func (t *tariff) usage(c tokenCounts) evidence.Usage {
	c = c.sane()
	usage := evidence.Usage{Calls: 1, InputTokens: c.input, CachedTokens: c.cached, OutputTokens: c.output, ReasoningTokens: c.reasoning}
	if t == nil {
		usage.Unmetered = 1
		return usage
	}
	factor, known := t.factor(c.service)
	if !known || !c.reported && t.most(1, 1) > 0 {
		usage.Unmetered = 1
		return usage
	}
	regional := 1.0
	if c.region == "us" {
		regional = usOnlyFactor
	}
	uncached := c
	uncached.cached, uncached.cacheWrite, uncached.longWrite = 0, 0, 0
	cost := t.cost(c) * regional
	usage.Cost, usage.Saved.Cache = microunits(cost*factor), microunits(t.cost(uncached)*regional)-microunits(cost)
	if c.service == serviceBatch {
		usage.Saved.Batch = microunits(cost) - usage.Cost
	} else {
		usage.Saved.Tier = microunits(cost) - usage.Cost
	}
	return usage
}

// microunits rounds a half to even, since every other cost in a batch ends in one.
func microunits(cost float64) evidence.Microunits {
	if cost <= 0 {
		return 0
	}
	return evidence.Microunits(max(math.RoundToEven(cost), 1))
}

// most returns the amount to reserve for a call. The input is an estimate, so it
// is raised by half.
func (t *tariff) most(input, outputLimit int64) evidence.Microunits {
	if t == nil {
		return 0
	}
	return evidence.Microunits(math.Ceil(t.cost(tokenCounts{input: input + input/2, output: outputLimit}.sane())))
}

// mostOn is [tariff.most] for a call that asks for a tier. One that asks for a
// cheaper tier may still be served on the standard one.
func (t *tariff) mostOn(service string, input, outputLimit int64) evidence.Microunits {
	if t == nil {
		return 0
	}
	factor, _ := t.factor(service)
	return evidence.Microunits(math.Ceil(float64(t.most(input, outputLimit)) * max(factor, 1)))
}

func (m *Model) findTariff() *tariff {
	base, model, err := m.locate()
	switch p := m.spec.Price; {
	case p != nil:
		own := &tariff{own: true, Tiers: []tier{{Input: *p.Input, Output: *p.Output, CachedInput: p.CachedInput, CacheWrite: p.CacheWrite}}}
		if err == nil {
			own.seller = sellerAt(base).ID
		}
		return own
	case m.spec.Provider == ProviderFake:
		return &tariff{own: true, Tiers: []tier{{}}}
	case err != nil:
		return nil
	}
	return listedTariff(base, model)
}

// tariffFor returns the prices of a call, or nil if it asks for a tier whose price is unknown.
func (m *Model) tariffFor(params map[string]evidence.Value) *tariff {
	price := m.tariff()
	if price == nil {
		return nil
	}
	if _, known := price.factor(m.requestedService(params)); !known {
		return nil
	}
	return price
}
