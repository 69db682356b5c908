package promptfoo

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"
)

// provider is an entry of a config's providers, with variables in place of its secrets.
type provider struct {
	at        *node
	id, label string
	config    *node
}

// shown is the ID without the arguments of a command, or the path of an address.
func (p provider) shown() string { return regexp.MustCompile(`^[^\s?]*`).FindString(p.id) }

// allows reports whether a list of prompts or providers names one that has these names. No list allows all.
func allows(list *node, names ...string) bool {
	return list == nil || slices.ContainsFunc(list.list(), func(wanted *node) bool {
		prefix, isPattern := strings.CutSuffix(wanted.String(), "*")
		return slices.ContainsFunc(names, func(name string) bool {
			return name == prefix || strings.HasPrefix(name, prefix+":") || isPattern && strings.HasPrefix(name, prefix)
		})
	})
}

// readProviders returns the provider that an entry describes, or those of the file that it names.
func (c *converter) readProviders(entry *node) (providers []provider, err error) {
	entries := []*node{entry}
	if isFileReference(entry) && isData(entry.text) {
		loaded, err := c.load(entry)
		if err != nil {
			return nil, err
		}
		entries = loaded.list()
	}
	for _, one := range entries {
		id := cmp.Or(one.get("id"), one)
		if one.is(kindObject) && len(one.keys) == 1 && one.items[0].is(kindObject) { // the ID is the key
			id, one = textNode(one.Place, one.keys[0]), one.items[0]
		}
		config, err := c.load(one.get("config"))
		if err != nil {
			return nil, err
		}
		if !id.is(kindText) {
			return nil, errors.New("it has no id")
		}
		p := provider{at: one, id: c.withVariables(id).text, label: one.get("label").String()}
		p.config = c.providerConfig(p.id, config)
		providers = append(providers, p)
	}
	return providers, nil
}

// providerConfig leaves a model's own apiKey for [converter.connect], which knows the variable for it.
func (c *converter) providerConfig(id string, config *node) *node {
	key := config.get("apiKey")
	family, _, _ := strings.Cut(id, ":")
	if _, isModel := services[family]; !isModel || key == nil || hasTags(key.String()) {
		return c.withVariables(config)
	}
	config = merged(config)
	config.set("apiKey", nil)
	config = c.withVariables(config)
	config.set("apiKey", key)
	return config
}
