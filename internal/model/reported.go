package model

import (
	"maps"
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model/call"
)

// makers are the listed providers that sell models of their own, by the prefix
// that libraries put before a model's name.
var makers = []struct{ prefix, id string }{
	{"openai", "openai"}, {"anthropic", "anthropic"}, {"gemini", "google"}, {"xai", "x-ai"}, {"mistral", "mistral"}, {"deepseek", "deepseek"},
}

// Price is the [call.Pricer] for a model that users' code names. The project's
// own records come first, by model, alias or name, and then the maker's list price.
func (ms *Models) Price(model string, tokens call.Tokens) (cost evidence.Microunits, known bool) {
	found, ok := ms.reported.Load(model)
	if !ok {
		found, _ = ms.reported.LoadOrStore(model, ms.reportedTariff(model))
	}
	usage := found.(*tariff).usage(tokenCounts{
		reported: true, input: tokens.Input, cached: tokens.Cached, cacheWrite: tokens.CacheWrite, output: tokens.Output, reasoning: tokens.Reasoning,
		longWrite: tokens.LongCacheWrite, service: tokens.Service, region: tokens.Region,
	})
	return usage.Cost, usage.Unmetered == 0
}

func (ms *Models) reportedTariff(model string) *tariff {
	same := func(name string) bool { return strings.EqualFold(name, model) }
	var records []string
	for _, name := range slices.Sorted(maps.Keys(ms.specs)) {
		if spec := ms.specs[name]; same(spec.Model) || slices.ContainsFunc(spec.Aliases, same) {
			records = append(records, name)
		}
	}
	for _, name := range append(records, model) {
		if record, err := ms.Get(name); err == nil && record.tariffFor(nil) != nil {
			return record.tariffFor(nil)
		}
	}
	if len(records) > 0 {
		return nil // the project serves it somewhere that has no list price
	}
	return makersTariff(strings.ToLower(model))
}

// makersTariff takes a name as it is, or after a provider as in openai/gpt-5.
func makersTariff(model string) *tariff {
	seller, rest, _ := strings.Cut(strings.Replace(model, ":", "/", 1), "/")
	for _, maker := range makers {
		if seller == maker.prefix {
			seller = maker.id
		}
	}
	if price := sellersTariff(seller, rest); price != nil {
		return price
	}
	for _, maker := range makers {
		if price := sellersTariff(maker.id, model); price != nil {
			return price
		}
	}
	return nil
}
