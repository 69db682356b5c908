package llm

import "net/url"

// listedTariff returns nil if the model is not listed.
func listedTariff(*url.URL, string) *tariff { return nil }
