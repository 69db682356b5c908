package model

import (
	"cmp"
	"slices"

	"github.com/assay-eval/assay/evidence"
)

// The service tiers whose price is a known multiple of the standard one.
const (
	serviceFlex     = "flex"
	serviceBatch    = "batch"
	servicePriority = "priority"
)

// standardServices are providers' names for the tier that list prices are for.
var standardServices = []string{"", "auto", "default", "standard", "standard_only", "on_demand"}

// serviceFactors multiply a seller's standard prices. An address that is not
// listed, such as a proxy's, is taken to sell as OpenAI does.
var serviceFactors = map[string]map[string]float64{
	"":          {serviceFlex: 0.5, serviceBatch: 0.5, servicePriority: 2},
	"openai":    {serviceFlex: 0.5, serviceBatch: 0.5, servicePriority: 2},
	"azure":     {serviceFlex: 0.5, serviceBatch: 0.5, servicePriority: 2},
	"google":    {serviceFlex: 0.5, serviceBatch: 0.5, servicePriority: 1.8},
	"aws":       {serviceFlex: 0.5, serviceBatch: 0.5, servicePriority: 1.75},
	"anthropic": {serviceBatch: 0.5},
}

// usOnlyFactor is what Anthropic adds for keeping inference in the United States.
const usOnlyFactor = 1.1

// factor returns what a tier multiplies the standard prices by. A record's own
// price stands as written for a tier that is not known.
func (t *tariff) factor(service string) (factor float64, known bool) {
	if slices.Contains(standardServices, service) {
		return 1, true
	}
	factor, known = serviceFactors[t.seller][service]
	if known && service == servicePriority && !t.own && (t.seller == "openai" || t.seller == "azure") {
		known = sinceGPT56.MatchString(t.model) // each earlier model has a factor of its own
	}
	if !known {
		return 1, t.own
	}
	return factor, true
}

// requestedService returns the tier that a call asks for, under the name that a reply would give it.
func (m *Model) requestedService(params map[string]evidence.Value) string {
	tier := m.param(params, "service_tier").String()
	switch {
	case m.spec.Provider == ProviderAnthropic:
		return anthropicService(tier, m.param(params, "speed").String())
	case tier == "fast":
		return servicePriority
	}
	return tier
}

// billedService returns the tier to price a call by. The reply has the last word,
// since a provider may serve a call on another tier than was asked for. If it
// names none, a record's own price stands as written.
func (t *tariff) billedService(named, requested string) string {
	if t != nil && t.own {
		return named
	}
	return cmp.Or(named, requested)
}

// noteService says when a record's own price was not taken as written.
func (m *Model) noteService(price *tariff, service string) {
	if price == nil || !price.own || service == serviceBatch {
		return
	}
	if factor, _ := price.factor(service); factor != 1 {
		m.calls.Note(m.label + " answered on the " + service + " tier. Its price was taken as the standard one, and adjusted for that tier.")
	}
}
