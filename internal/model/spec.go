// Package model talks to language models: the OpenAI-compatible and Anthropic wire
// formats, their prices, and a scripted fake. Every call goes through
// [call.Client].
package model

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/secret"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// The providers that a model record can name.
const (
	ProviderOpenAI    = "openai"
	ProviderAnthropic = "anthropic"
	ProviderFake      = "fake"
)

// Spec is a model record.
type Spec struct {
	Provider  string                    `json:"provider" typed:"word" jsonschema:"openai (any compatible server), anthropic, or fake (offline and scripted)"`
	Model     string                    `json:"model,omitempty" jsonschema:"The provider's name for the model"`
	API       string                    `json:"api,omitempty" typed:"word" jsonschema:"For provider openai: chat or responses; by default chat, unless the model or its tools need responses"`
	BaseURL   string                    `json:"base_url,omitempty" jsonschema:"Address of the API, such as http://localhost:8080/v1; the provider's own by default"`
	APIKeyEnv string                    `json:"api_key_env,omitempty" jsonschema:"Name of the environment variable that holds the key; local servers need none"`
	Headers   map[string]string         `json:"headers,omitempty" jsonschema:"Further HTTP headers; write secrets as ${NAME}"`
	CABundle  string                    `json:"ca_bundle,omitempty" jsonschema:"PEM file of further certificate authorities to trust"`
	Timeout   yamlfile.Duration         `json:"timeout,omitzero" jsonschema:"Longest wait for one reply; 10m by default"`
	Params    map[string]evidence.Value `json:"params,omitempty" jsonschema:"Parameters sent with every chat call, such as temperature; null leaves one out"`
	Price     *Price                    `json:"price,omitempty" jsonschema:"Dollars a million tokens; overrides the built-in table"`

	RequestsPerMinute int64  `json:"requests_per_minute,omitzero" jsonschema:"Most requests to send in a minute"`
	TokensPerMinute   int64  `json:"tokens_per_minute,omitzero" jsonschema:"Most tokens to ask for in a minute, input and output together"`
	TopLogprobs       *int   `json:"top_logprobs,omitzero" jsonschema:"Alternatives a judge asks for at each token, up to 20; 5 by default, and 0 asks for no logprobs"`
	Version           string `json:"version,omitempty" jsonschema:"Change this when the model changes behind its name, so that old results are not reused"`

	Aliases    []string    `json:"aliases,omitempty" jsonschema:"Other names of this model, for the deploy sheet"`
	Deployment *Deployment `json:"deployment,omitempty" jsonschema:"How the model is served, for the deploy sheet"`

	Script []Rule `json:"script,omitempty" jsonschema:"For provider fake: rules, of which the first that matches answers"`
}

// Deployment says exactly what serves a model.
type Deployment struct {
	Tag      string                    `json:"tag,omitempty" jsonschema:"The exact tag to pull, with its quantisation"`
	Digest   string                    `json:"digest,omitempty" jsonschema:"Digest of the weights"`
	Server   string                    `json:"server,omitempty" jsonschema:"The serving software and its version"`
	Settings map[string]evidence.Value `json:"settings,omitempty" jsonschema:"The server's settings, such as its context length"`
}

var (
	providers    = []string{ProviderOpenAI, ProviderAnthropic, ProviderFake}
	variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
	headerName   = regexp.MustCompile("^[A-Za-z0-9!#$%&'*+.^_`|~-]+$")
)

const (
	defaultTopLogprobs = 5
	mostTopLogprobs    = 20
)

// Validate reports every fault in the record. It does no I/O.
func (s Spec) Validate() error {
	var faults []error
	refuse := func(bad bool, key, message string) {
		if bad {
			faults = append(faults, yamlfile.At(errors.New(message), key))
		}
	}
	refuse(!slices.Contains(providers, s.Provider), "provider", fmt.Sprintf(
		"%q is not a provider%s: write openai for any compatible server, anthropic or fake", s.Provider, yamlfile.Nearest(s.Provider, providers)))
	refuse(s.Model == "" && s.Provider != ProviderFake, "model", "give the provider's name for the model")
	refuse(s.API != "" && s.API != APIChat && s.API != APIResponses, "api", "write chat or responses")
	refuse(s.API != "" && s.Provider != ProviderOpenAI, "api", "only provider openai has a choice of API: remove it")
	// The value is not quoted, since it may be the key itself.
	refuse(s.APIKeyEnv != "" && !variableName.MatchString(s.APIKeyEnv), "api_key_env", "write only the name of an environment variable, such as MY_KEY")
	refuse(s.Timeout < 0, "timeout", "must not be negative")
	refuse(s.RequestsPerMinute < 0, "requests_per_minute", "must not be negative")
	refuse(s.TokensPerMinute < 0, "tokens_per_minute", "must not be negative")
	refuse(s.topLogprobs() < 0 || s.topLogprobs() > mostTopLogprobs, "top_logprobs", "write a number from 0 to 20")
	refuse(len(s.Script) > 0 && s.Provider != ProviderFake, "script", "only provider fake takes a script")
	if s.BaseURL != "" && !strings.Contains(s.BaseURL, "${") {
		faults = append(faults, yamlfile.At(checkWrittenURL(s.BaseURL), "base_url"))
	}
	for _, name := range slices.Sorted(maps.Keys(s.Headers)) {
		refuse(!headerName.MatchString(name), "headers", fmt.Sprintf("%q is not a header name: use letters, digits and hyphens", name))
		faults = append(faults, yamlfile.At(secret.CheckHeader(name, s.Headers[name]), "headers", name))
	}
	for i, rule := range s.Script {
		faults = append(faults, yamlfile.At(rule.validate(), "script", strconv.Itoa(i)))
	}
	return errors.Join(append(faults, yamlfile.At(ValidateParams(s.Params), "params"), yamlfile.At(s.Price.validate(), "price"))...)
}

func (s Spec) topLogprobs() int {
	if s.TopLogprobs == nil {
		return defaultTopLogprobs
	}
	return *s.TopLogprobs
}

func parseBaseURL(text string) (*url.URL, error) {
	address, err := url.Parse(text)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, errors.New("write a full address, such as http://localhost:8080/v1")
	}
	return address, nil
}

func checkWrittenURL(text string) error {
	address, err := parseBaseURL(text)
	if err != nil {
		return err
	}
	if _, ok := address.User.Password(); ok {
		return errors.New("keep the password out of the file: put it in an environment variable and write ${ITS_NAME}")
	}
	for name, values := range address.Query() {
		if err := secret.CheckHeader(name, values[0]); err != nil {
			return err
		}
	}
	return nil
}
