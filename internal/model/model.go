package model

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model/call"
	"github.com/assay-eval/assay/internal/text/disk"
	"github.com/assay-eval/assay/internal/text/secret"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// Models holds a project's models. It is safe for concurrent use.
type Models struct {
	specs map[string]Spec
	dir   string
	calls *call.Client

	mu     sync.Mutex
	opened map[string]*Model
	// reported holds the *tariff of each model name that users' code has given.
	reported sync.Map
}

// NewModels returns the models of a project in dir. It reads no secret.
func NewModels(specs map[string]Spec, dir string, calls *call.Client) *Models {
	return &Models{specs: specs, dir: dir, calls: calls, opened: map[string]*Model{}}
}

// Get returns the model of a record, the same one each time. It needs no key.
func (ms *Models) Get(name string) (*Model, error) {
	ms.mu.Lock()
	defer ms.mu.Unlock()
	if model := ms.opened[name]; model != nil {
		return model, nil
	}
	spec, ok := ms.specs[name]
	if !ok {
		return nil, fmt.Errorf("there is no model %q%s: add it under models", name, yamlfile.Nearest(name, slices.Sorted(maps.Keys(ms.specs))))
	}
	model := &Model{name: name, label: fmt.Sprintf("model %q", name), spec: spec, dir: ms.dir, calls: ms.calls, format: openAI{}}
	if spec.Provider == ProviderAnthropic {
		model.format = anthropic{}
	}
	err := spec.Validate()
	if err == nil {
		model.id, err = spec.identity()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", model.label, err)
	}
	model.connection, model.tariff = sync.OnceValues(model.connect), sync.OnceValue(model.findTariff)
	model.dialect.Store(&dialect{logprobs: spec.topLogprobs() > 0, alternatives: spec.topLogprobs(), schema: true})
	ms.opened[name] = model
	return model, nil
}

// Model calls one model. It is safe for concurrent use.
type Model struct {
	name, label string
	spec        Spec
	id          evidence.ID
	dir         string
	calls       *call.Client
	format      wireFormat

	connection func() (*connection, error)
	// tariff returns nil if the price is unknown.
	tariff  func() *tariff
	dialect atomic.Pointer[dialect]
	// mostOutput is the highest output limit that the model takes, once it has said so.
	mostOutput atomic.Int64
	// uncounted is the most input tokens that a call has had beyond its reservation.
	uncounted atomic.Int64
}

// ID covers whatever in the record can change a reply. It leaves out the
// record's name, keys, timeouts, limits, prices and aliases.
func (m *Model) ID() evidence.ID { return m.id }

// Name returns the name of the record.
func (m *Model) Name() string { return m.name }

// Spec returns the record as written.
func (m *Model) Spec() Spec { return m.spec }

func (s Spec) identity() (evidence.ID, error) {
	covered := Spec{
		Provider: s.Provider, API: s.API, Params: s.Params, TopLogprobs: s.TopLogprobs, Deployment: s.Deployment, Script: s.Script,
		Headers: map[string]string{},
	}
	var faults [3]error
	covered.Model, faults[0] = secret.Identity(s.Model)
	covered.BaseURL, faults[1] = secret.Identity(strings.TrimRight(s.BaseURL, "/"))
	covered.Version, faults[2] = secret.Identity(s.Version)
	for name, value := range s.Headers {
		covered.Headers[http.CanonicalHeaderKey(name)] = secret.HeaderIdentity(name, value)
	}
	return evidence.Hash("model", covered), errors.Join(faults[:]...)
}

// Ready reports, without a call, what would stop every call: a key that is not
// set, or an unknown price under a spending cap.
func (m *Model) Ready() error {
	if _, err := m.connection(); err != nil {
		return call.Failed(m.label, err, true)
	}
	return m.checkPriced(nil)
}

func (m *Model) checkPriced(params map[string]evidence.Value) error {
	if m.calls.Capped() && m.tariffFor(params) == nil {
		return call.Failed(m.label, errors.New("its price is unknown, so max_cost_usd cannot hold it; add `price: {input: ..., output: ...}` "+
			"to its record, in dollars a million tokens (0 for a model that costs nothing)"), true)
	}
	return nil
}

// connection is the part of a record that needs its secrets.
type connection struct {
	model string
	// chat and embed lack only their bodies and costs.
	chat, embed call.Request
	// responsesURL takes the place of chat's for the Responses API.
	responsesURL string
	// limitName is the name under which the host takes an output limit.
	limitName string
}

func (m *Model) connect() (*connection, error) {
	base, model, err := m.locate()
	if err != nil {
		return nil, err
	}
	header, err := m.header(base)
	if err != nil {
		return nil, err
	}
	request := call.Request{
		Name: m.label, Header: header, Redacted: true, Timeout: time.Duration(m.spec.Timeout), CABundle: m.spec.CABundle,
		Limit: call.Limit{RequestsPerMinute: m.spec.RequestsPerMinute, TokensPerMinute: m.spec.TokensPerMinute},
		Final: needsNoRetry, Wait: waitInBody,
	}
	if request.CABundle != "" {
		request.CABundle = disk.Resolve(m.dir, request.CABundle)
	}
	if m.spec.Provider == ProviderFake {
		if request.Transport, err = NewFake(m.spec.Script); err != nil {
			return nil, err
		}
	}
	c := &connection{model: model, chat: request, embed: request, limitName: maxTokens}
	c.chat.URL, c.embed.URL = m.format.chatURL(*base), endpointURL(*base, "embeddings")
	c.responsesURL = responses{}.chatURL(*base)
	if base.Hostname() == openAIHost || isAzure(base) || isBedrock(base) && m.spec.Provider == ProviderOpenAI {
		c.limitName = maxCompletionTokens
	}
	return c, nil
}

// locate returns the API's address and the model's name there.
func (m *Model) locate() (base *url.URL, model string, err error) {
	if model, err = secret.Expand(cmp.Or(m.spec.Model, ProviderFake)); err != nil {
		return nil, "", err
	}
	if m.spec.Provider == ProviderFake {
		return &url.URL{Scheme: "http", Host: "fake.invalid"}, model, nil
	}
	address, err := secret.Expand(cmp.Or(m.spec.BaseURL, "https://"+m.format.home().host+"/v1"))
	if err == nil {
		base, err = parseBaseURL(address)
	}
	if err != nil {
		return nil, "", fmt.Errorf("base_url: %w", err)
	}
	return base, model, nil
}

func (m *Model) header(base *url.URL) (http.Header, error) {
	header := http.Header{"Content-Type": {"application/json"}, "User-Agent": {"assay"}}
	variable, key := m.spec.APIKeyEnv, ""
	// The provider's usual variable is never sent to any other host.
	switch home := m.format.home(); {
	case variable != "" || m.spec.setsKeyHeader():
	case base.Host == home.host:
		variable = home.keyVariable
	case isBedrock(base):
		variable = bedrockKeyVariable
	}
	if variable != "" && m.spec.Provider != ProviderFake {
		var err error
		if key, err = secret.Get(variable); err != nil {
			return nil, err
		}
	}
	m.format.authorize(header, base, key)
	for name, text := range m.spec.Headers {
		value, err := secret.ExpandHeader(name, text)
		if err != nil {
			return nil, fmt.Errorf("header %s: %w", name, err)
		}
		header.Set(name, value)
	}
	return header, nil
}

func (s Spec) setsKeyHeader() bool {
	for name := range s.Headers {
		if strings.EqualFold(name, "Authorization") || strings.EqualFold(name, "X-Api-Key") {
			return true
		}
	}
	return false
}

// endpointURL adds a path to a base address and keeps its query. People often
// paste a whole endpoint as the base, so a known one is taken off first.
func endpointURL(base url.URL, path string) string {
	base.Path, base.RawPath = strings.TrimRight(base.Path, "/"), ""
	for _, endpoint := range []string{"/chat/completions", "/responses", "/embeddings", "/messages"} {
		base.Path = strings.TrimSuffix(base.Path, endpoint)
	}
	base.Path += "/" + path
	return base.String()
}
