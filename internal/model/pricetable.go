package model

import (
	_ "embed"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

//go:generate python3 generate_prices.py
//go:embed prices.json
var pricesJSON []byte

type priceTable struct {
	Date      string           `json:"date"`
	Providers []listedProvider `json:"providers"`
}

type listedProvider struct {
	ID string `json:"id"`
	// Address is a pattern for the start of the provider's URLs.
	Address string `json:"address"`
	// Fallbacks are the providers whose models this one resells at their prices.
	Fallbacks []string `json:"fallbacks"`
	// Models is a list of listedModel, decoded only for a provider that is used.
	Models jsontext.Value `json:"models"`
}

type listedModel struct {
	Name  nameRule `json:"name"`
	Price *tariff  `json:"price"`
}

var loadPrices = sync.OnceValue(func() (table priceTable) {
	mustDecode(pricesJSON, &table)
	return table
})

func mustDecode(data []byte, into any) {
	if err := json.Unmarshal(data, into); err != nil {
		panic("llm: the embedded price table is damaged: " + err.Error())
	}
}

// PriceDate returns the day on which the built-in prices were taken, as YYYY-MM-DD.
func PriceDate() string { return loadPrices().Date }

// sellerAt returns the listed provider at an address, or else the zero value.
func sellerAt(base *url.URL) listedProvider {
	if base.Scheme != "https" {
		return listedProvider{} // no hosted service, so the table need not be read
	}
	address, all := "https://"+strings.ToLower(base.Host)+base.Path, loadPrices().Providers
	i := slices.IndexFunc(all, func(p listedProvider) bool {
		return p.ID == "aws" && isBedrock(base) || regexp.MustCompile("^(?:"+p.Address+")").MatchString(address)
	})
	if i < 0 {
		return listedProvider{}
	}
	return all[i]
}

// listedTariff returns nil if the model is not listed. The address picks the
// provider, so a local server is never priced as a hosted model of the same name.
func listedTariff(base *url.URL, model string) *tariff {
	seller := sellerAt(base)
	if seller.ID == "" {
		return nil
	}
	model = strings.TrimPrefix(strings.ToLower(model), "models/") // Gemini takes its names either way
	for _, id := range append([]string{seller.ID}, seller.Fallbacks...) {
		if listed := sellersModel(id, model); listed != nil {
			return listed.Price
		}
	}
	return nil
}

// sellersTariff returns a listed provider's price for a model, or nil.
func sellersTariff(id, model string) *tariff {
	if listed := sellersModel(id, model); listed != nil {
		return listed.Price
	}
	return nil
}

func sellersModel(id, model string) *listedModel {
	all := loadPrices().Providers
	seller := slices.IndexFunc(all, func(p listedProvider) bool { return p.ID == id })
	if seller < 0 {
		return nil
	}
	var models []listedModel
	mustDecode(all[seller].Models, &models)
	i := slices.IndexFunc(models, func(m listedModel) bool { return m.Name.matches(model) })
	if i < 0 {
		return nil
	}
	if price := models[i].Price; price != nil {
		price.seller, price.model = id, model
	}
	return &models[i]
}

// nameRule matches names in lower case. One of its fields is set.
type nameRule struct {
	Equals     string     `json:"equals"`
	StartsWith string     `json:"starts_with"`
	EndsWith   string     `json:"ends_with"`
	Contains   string     `json:"contains"`
	Regex      string     `json:"regex"`
	Or         []nameRule `json:"or"`
	And        []nameRule `json:"and"`
	Not        *nameRule  `json:"not"`
}

func (r nameRule) matches(name string) bool {
	switch {
	case r.StartsWith != "":
		return strings.HasPrefix(name, r.StartsWith)
	case r.EndsWith != "":
		return strings.HasSuffix(name, r.EndsWith)
	case r.Contains != "":
		return strings.Contains(name, r.Contains)
	case r.Regex != "":
		return regexp.MustCompile(r.Regex).MatchString(name)
	case r.Or != nil:
		return slices.ContainsFunc(r.Or, func(part nameRule) bool { return part.matches(name) })
	case r.And != nil:
		return !slices.ContainsFunc(r.And, func(part nameRule) bool { return !part.matches(name) })
	case r.Not != nil:
		return !r.Not.matches(name)
	}
	return name == r.Equals
}
