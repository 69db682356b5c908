package model

import (
	"cmp"
	"errors"
	"math"
	"slices"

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
}

// sane keeps each part within its whole, so that no reply can earn money or overflow.
func (c tokenCounts) sane() tokenCounts {
	const most = 1 << 32
	within := func(n, whole int64) int64 { return min(max(n, 0), whole) }
	c.input, c.output = within(c.input, most), within(c.output, most)
	c.cached, c.reasoning = within(c.cached, c.input), within(c.reasoning, c.output)
	c.cacheWrite = within(c.cacheWrite, c.input-c.cached)
	return c
}

// tariff is a model's prices. A nil tariff is an unknown price.
type tariff struct {
	// Tiers are in rising order of Above, the first from 0.
	Tiers []tier `json:"tiers"`
	// PerCall is a fee in microunits.
	PerCall float64 `json:"per_call"`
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
		float64(c.cacheWrite)**cmp.Or(rates.CacheWrite, &rates.Input) +
		float64(c.output-c.reasoning)*rates.Output +
		float64(c.reasoning)**cmp.Or(rates.Reasoning, &rates.Output)
}

// usage returns what one call consumed, to the nearest microunit. A call that
// costs anything costs at least one.
func (t *tariff) usage(c tokenCounts) evidence.Usage {
	c = c.sane()
	usage := evidence.Usage{Calls: 1, InputTokens: c.input, CachedTokens: c.cached, OutputTokens: c.output, ReasoningTokens: c.reasoning}
	if t == nil || !c.reported && t.most(1, 1) > 0 {
		usage.Unmetered = 1
	} else if cost := t.cost(c); cost > 0 {
		usage.Cost = evidence.Microunits(max(math.Round(cost), 1))
	}
	return usage
}

// most returns the amount to reserve for a call. The input is an estimate, so it
// is raised by half.
func (t *tariff) most(input, outputLimit int64) evidence.Microunits {
	if t == nil {
		return 0
	}
	return evidence.Microunits(math.Ceil(t.cost(tokenCounts{input: input + input/2, output: outputLimit}.sane())))
}

func (m *Model) findTariff() *tariff {
	if p := m.spec.Price; p != nil {
		return &tariff{Tiers: []tier{{Input: *p.Input, Output: *p.Output, CachedInput: p.CachedInput, CacheWrite: p.CacheWrite}}}
	}
	if m.spec.Provider == ProviderFake {
		return &tariff{Tiers: []tier{{}}}
	}
	base, model, err := m.locate()
	if err != nil {
		return nil
	}
	return listedTariff(base, model)
}

// tariffFor returns the prices of a call. The built-in table holds those of the
// standard service only.
func (m *Model) tariffFor(params map[string]evidence.Value) *tariff {
	for _, name := range []string{"service_tier", "speed"} {
		service, overridden := params[name]
		if !overridden {
			service = m.spec.Params[name]
		}
		if m.spec.Price == nil && !slices.Contains([]string{"", "auto", "default", "standard", "standard_only"}, service.String()) {
			return nil
		}
	}
	return m.tariff()
}
