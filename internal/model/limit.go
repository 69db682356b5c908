package model

import (
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model/call"
)

const (
	// defaultOutputLimit is sent where a limit is needed and none is configured. It
	// leaves room to think, and a reply of that length still needs no streaming.
	defaultOutputLimit = 16000
	// modestOutputLimit takes its place when the cap has no room for it. It is also
	// what IDs hold for Anthropic's default, whichever limit is sent.
	modestOutputLimit = 4096
)

// addedLimit is an output limit that assay chose, because Anthropic or the cap
// needs one. It must never shape a result. The zero value is none.
type addedLimit struct {
	tokens int64
	// thinking is Anthropic's thinking budget, which the limit must exceed.
	thinking int64
	// modelsOwn means that the model could not write more, so that a reply which
	// reaches the limit was not cut short by assay.
	modelsOwn bool
	// unsent means that the model's context window holds the reply below the limit,
	// which then serves only for the reservation.
	unsent bool
	// oneOff means that the limit was lowered for this call, and says nothing of others.
	oneOff bool
	// byBudget means that the cap had no room for a higher limit.
	byBudget bool
}

// addedLimit returns the limit for a call's first try.
func (m *Model) addedLimit(params map[string]evidence.Value) addedLimit {
	configured := m.configured(params)
	if outputLimit(configured) > 0 || m.spec.Provider != ProviderAnthropic && !m.calls.Capped() {
		return addedLimit{}
	}
	limit := addedLimit{thinking: m.thinkingBudget(configured)}
	limit.tokens = defaultOutputLimit + limit.thinking
	if most := m.mostOutput.Load(); most > 0 && most < limit.tokens {
		limit.tokens, limit.modelsOwn = most, true
	}
	return limit
}

func (m *Model) thinkingBudget(settings map[string]evidence.Value) int64 {
	var thinking struct {
		Budget int64 `json:"budget_tokens"`
	}
	if m.spec.Provider == ProviderAnthropic {
		_ = json.Unmarshal(settings["thinking"].JSON(), &thinking) // the provider reports a malformed one
	}
	return thinking.Budget
}

// modest returns a lower limit, for a call that the cap has refused.
func (l addedLimit) modest() (_ addedLimit, lowered bool) {
	tokens := modestOutputLimit + l.thinking
	return addedLimit{tokens: tokens, thinking: l.thinking, byBudget: true}, tokens < l.tokens
}

// windowPhrases say that a prompt and its output limit do not fit the context together.
var windowPhrases = []string{
	"context_length_exceeded", "context length", "context limit", "context window", "context size", "exceed_context_size",
	"available context", "+ `max_new_tokens`",
}

var (
	// windowSum is Anthropic's "188240 + 16000 > 200000".
	windowSum = regexp.MustCompile(`(\d+) \+ \d+ > (\d+)`)
	// loneNumber leaves out the numbers in a model's name.
	loneNumber = regexp.MustCompile("[ `\\[(](\\d{3,9})\\b")
)

// relieve returns the limit to try next, if the limit may be why a request was
// rejected. Each step lowers or drops it, so a series of them ends.
func (m *Model) relieve(l addedLimit, r *rejection) (_ addedLimit, changed bool) {
	if l.tokens == 0 || l.unsent || r.status == http.StatusTooManyRequests || r.outOfQuota() {
		return l, false
	}
	next := addedLimit{tokens: max(l.tokens/4, l.thinking+1), thinking: l.thinking, oneOff: true}
	switch {
	case r.mentions(windowPhrases...) && m.spec.Provider != ProviderAnthropic:
		l.unsent = true
		return l, true
	case r.mentions(windowPhrases...):
		if sum := windowSum.FindStringSubmatch(r.clues); sum != nil {
			input, _ := strconv.ParseInt(sum[1], 10, 64) // a number out of range leaves no room
			window, _ := strconv.ParseInt(sum[2], 10, 64)
			next.tokens, next.modelsOwn = window-input, true
		}
	case r.limitTooHigh():
		if most := r.largestBelow(l.tokens); most > 0 && !l.modelsOwn && !l.oneOff {
			next.tokens, next.modelsOwn, next.oneOff = most, true, false
		}
	case !mayBlameLimit(r.clues) && r.status != http.StatusRequestEntityTooLarge:
		return l, false
	}
	if next.tokens <= l.thinking || next.tokens >= l.tokens {
		return l, false
	}
	return next, true
}

// learnLimit keeps the model's most for later calls, once the server has accepted it.
func (m *Model) learnLimit(l addedLimit) {
	if l.modelsOwn && !l.oneOff {
		m.mostOutput.Store(l.tokens)
	}
}

// limitTooHigh reports whether the model cannot write as much as was allowed.
func (r *rejection) limitTooHigh() bool {
	return r.mentions(maxTokens, maxCompletionTokens, "max_new_tokens", "maxoutputtokens", "max_output_tokens", "output tokens", "maximum tokens") &&
		r.mentions("too large", "too high", "maximum", "at most", "less than", "range", "exceed", "<=", "greater than", "between")
}

// largestBelow returns the highest number in the message under a limit, or 0.
func (r *rejection) largestBelow(limit int64) (most int64) {
	const leastPlausible = 512 // which rules out an HTTP status
	for _, match := range loneNumber.FindAllStringSubmatch(r.message, -1) {
		n, _ := strconv.ParseInt(match[1], 10, 64) // it has at most nine digits
		if r.mentions(match[1] + " (exclusive)") {
			n--
		}
		if n >= leastPlausible && n < limit {
			most = max(most, n)
		}
	}
	return most
}

// mayBlameLimit reports whether a provider's message is about a length that the
// output limit counts towards.
func mayBlameLimit(message string) bool {
	r := rejection{clues: strings.ToLower(message)}
	return r.mentions(windowPhrases...) || r.mentions("tokens exceed the configured limit", "request too large", "input is too long")
}

// cutShort returns the error for a reply that an added limit ended.
func (m *Model) cutShort(l addedLimit, name string) error {
	if l.byBudget {
		return call.Failed(m.label, fmt.Errorf("%w: it left room for a reply of %d tokens, which was cut short; raise max_cost_usd to go on", call.ErrBudget, l.tokens), true)
	}
	reason := "apply under max_cost_usd"
	if m.spec.Provider == ProviderAnthropic {
		reason = "assay allows by default"
	}
	return call.Failed(m.label, fmt.Errorf("the reply was cut short at the %d tokens that %s; set %s in params to the limit that you want", l.tokens, reason, name), false)
}

// Identity returns the settings as they enter an ID. No limit that assay adds
// shapes a result, so a change of that limit changes no ID.
func (m *Model) Identity(params map[string]evidence.Value) map[string]evidence.Value {
	settings := m.withRequiredLimit(params)
	if m.spec.Provider != ProviderAnthropic {
		return settings
	}
	modest := modestOutputLimit + m.thinkingBudget(settings)
	switch {
	case outputLimit(m.configured(params)) == 0:
		settings[maxTokens] = number(modest)
	case outputLimit(params) == modest:
		// A limit of the user's does shape results, so it must not pass for the default.
		settings["configured limit"] = number(modest)
	}
	return settings
}

// OldLimit returns the output limit that the first release sent by default, and
// whose cuts it stored as results, or 0 if it sent none or the user's.
func (m *Model) OldLimit(params map[string]evidence.Value) int64 {
	configured := m.configured(params)
	if m.spec.Provider != ProviderAnthropic || outputLimit(configured) > 0 {
		return 0
	}
	return modestOutputLimit + m.thinkingBudget(configured)
}

// OldRefusal reports whether a refusal may have been caused by a limit that the
// first release added.
func (m *Model) OldRefusal(params map[string]evidence.Value, message string) bool {
	return outputLimit(m.configured(params)) == 0 && mayBlameLimit(message)
}
