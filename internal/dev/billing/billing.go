// Package billing is a model provider on loopback that keeps a bill as real ones
// do, prompt cache included. It shares no code with assay's own pricing, so each
// checks the other.
//
// A token is four bytes. A million cost $1 in and $4 out, and a tenth of the input
// price when they are read from the cache. A batch and the flex tier cost half.
package billing

import (
	"fmt"
	"io"
	"math"
	"net/http"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/internal/dev/batchmock"
)

// The prices, in dollars a million tokens.
const (
	inputPrice     = 1.0
	outputPrice    = 4.0
	readPrice      = 0.1
	writePrice     = 1.25
	longWritePrice = 2.0

	bytesPerToken = 4
)

// tierFactors multiply the whole price of a call.
var tierFactors = map[string]float64{"default": 1, "flex": 0.5, "batch": 0.5, "priority": 2}

// Call is what a request asks, whatever its format.
type Call struct {
	Model string
	// Prompt is the text of every message, each after a line with its role.
	Prompt string
}

// Bill is what the answered calls have used.
type Bill struct {
	Calls int64
	// Input includes the tokens that were read from the cache or written to it.
	Input, CacheRead, CacheWritten, Output int64
	USD                                    float64
}

// Matches reports whether an amount is the bill's, given that it is a sum of
// calls that were each rounded to a millionth of a dollar.
func (b Bill) Matches(usd float64) bool { return math.Abs(usd-b.USD) <= 0.501e-6*float64(b.Calls) }

// Mock serves OpenAI's chat and Responses formats and Anthropic's messages. It is
// safe for concurrent use.
type Mock struct {
	// Delay is how long an answer takes. Until then its prompt is not in the cache.
	Delay time.Duration

	rule  Rule
	reply func(Call) string

	mu     sync.Mutex
	cached map[prefix]bool
	bill   Bill
}

// New returns a provider with an empty cache, whose model says what reply returns.
func New(rule Rule, reply func(Call) string) *Mock {
	return &Mock{rule: rule, reply: reply, cached: map[prefix]bool{}}
}

// Bill returns the bill so far.
func (m *Mock) Bill() Bill {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.bill
}

// ServeHTTP implements [http.Handler].
func (m *Mock) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // the caller has gone
	}
	status, reply := m.answer(r.URL.Path, body, batchmock.InBatch(r))
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(reply) // a caller that has gone is billed all the same
}

// WithBatches returns the provider with both batch APIs beside it, under /v1.
func (m *Mock) WithBatches() http.Handler { return batchmock.New(m) }

// Batched answers one request of a batch, given the path that it would otherwise
// be sent to. A batch promises no order, so nothing is ever found in the cache,
// but what the request asks to have written is paid for.
func (m *Mock) Batched(path string, body []byte) (status int, reply []byte) {
	return m.answer(path, body, true)
}

func (m *Mock) answer(path string, body []byte, batched bool) (status int, reply []byte) {
	write := formatOf(path)
	if write == nil {
		return refuse(http.StatusNotFound, fmt.Errorf("there is no model at %s", path))
	}
	var asked request
	if err := json.Unmarshal(body, &asked); err != nil {
		return refuse(http.StatusBadRequest, err)
	}
	p := asked.prompt()
	lookups, writes, err := m.rule.plan(p)
	if err != nil {
		return refuse(http.StatusBadRequest, err)
	}
	a := answer{model: asked.Model, tier: "default", input: tokens(len(p.text))}
	if batched {
		a.tier, lookups = "batch", nil
	} else if tierFactors[asked.ServiceTier] > 0 {
		a.tier = asked.ServiceTier
	}
	a.read = m.longestCached(p, lookups)
	if m.rule != Prefix {
		a.written, a.writtenForLong = paidWrites(writes, a.read)
	}
	a.text = m.reply(Call{asked.Model, p.text})
	a.output = tokens(len(a.text))
	if !batched {
		time.Sleep(m.Delay)
		m.keep(p, writes)
	}
	m.charge(a)
	return http.StatusOK, write(a)
}

func refuse(status int, err error) (int, []byte) {
	return status, fmt.Appendf(nil, `{"type":"error","error":{"type":"invalid_request_error","message":%s}}`, quoted(err.Error()))
}

func tokens(bytes int) int64 { return int64(bytes+bytesPerToken-1) / bytesPerToken }

func (m *Mock) charge(a answer) {
	cost := float64(a.input-a.read-a.written)*inputPrice + float64(a.read)*readPrice + float64(a.output)*outputPrice +
		float64(a.written-a.writtenForLong)*writePrice + float64(a.writtenForLong)*longWritePrice
	m.mu.Lock()
	defer m.mu.Unlock()
	m.bill.Calls++
	m.bill.Input += a.input
	m.bill.CacheRead += a.read
	m.bill.CacheWritten += a.written
	m.bill.Output += a.output
	m.bill.USD += cost * tierFactors[a.tier] / 1e6
}
