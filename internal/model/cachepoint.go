package model

import (
	"slices"
	"strings"

	"github.com/assay-eval/assay/evidence"
)

const (
	// leastCached is the shortest prefix, in tokens, that any provider caches.
	leastCached = 512

	cacheControl = "cache_control"
	cacheOptions = "prompt_cache_options"
)

// These literals are valid.
var (
	ephemeral, _ = evidence.ParseValue([]byte(`{"type":"ephemeral"}`))
	explicit, _  = evidence.ParseValue([]byte(`{"mode":"explicit"}`))
)

// TakesCachePoints reports whether the provider caches only where a request tells it
// to. It is false if the parameters hold the user's own settings for the cache.
func (m *Model) TakesCachePoints(params map[string]evidence.Value) bool {
	if m.dialect.Load().refusesCachePoints || m.configures(params, cacheControl) || m.configures(params, cacheOptions) {
		return false
	}
	if m.spec.Provider == ProviderAnthropic {
		return true
	}
	conn, err := m.connection()
	if err != nil || m.spec.Provider == ProviderFake {
		return false
	}
	price := m.spec.Price
	return sinceGPT56.MatchString(conn.model) || price != nil && price.CacheWrite != nil && *price.CacheWrite > *price.Input
}

// MayBeCached reports whether the request is long enough, up to and with one of its
// steps, for a provider to cache it.
func (r Request) MayBeCached(step int) bool {
	r.Steps = r.Steps[:step+1]
	return r.estimateTokens() >= leastCached
}

// Joined returns the request without cache points, and with the neighbouring texts
// of a single message made one.
func (r Request) Joined() Request {
	if !r.OneMessage {
		return r
	}
	var steps []evidence.Step
	for rest := r.Steps; len(rest) > 0; {
		var texts []string
		for len(rest) > 0 && rest[0].Kind == evidence.StepUser {
			texts, rest = append(texts, rest[0].Text), rest[1:]
		}
		if texts == nil {
			steps, rest = append(steps, rest[0]), rest[1:]
		} else {
			steps = append(steps, evidence.Step{Kind: evidence.StepUser, Text: strings.Join(texts, "")})
		}
	}
	r.Steps, r.CachePoints = steps, nil
	return r
}

// settleCaching leaves a request its cache points only if the provider takes them.
func (m *Model) settleCaching(request Request) Request {
	request.steersCache = request.OneMessage && m.TakesCachePoints(request.Params)
	if request.steersCache {
		return request
	}
	return request.Joined()
}

// steersCacheIn reports whether the request tells a server what to cache.
func (r Request) steersCacheIn(d dialect) bool { return r.steersCache && !d.refusesCachePoints }

// soleContent writes the steps of a single message, each as one part.
func (r Request) soleContent(file func(*evidence.Attachment) Part) Content {
	parts := make([]Part, len(r.Steps))
	for i, step := range r.Steps {
		parts[i] = Part{Type: partText, Text: step.Text}
		if step.Attachment != nil {
			parts[i] = file(step.Attachment)
		}
	}
	return Content{Parts: parts}
}

// endsPrefix reports whether a step is to carry a cache point.
func (r Request) endsPrefix(step int, d dialect) bool {
	return r.steersCacheIn(d) && slices.Contains(r.CachePoints, step)
}

// openAIMessage writes a request that is a single message.
func (r Request) openAIMessage(d dialect) Message {
	if len(r.Steps) == 1 && r.Steps[0].Attachment == nil && !r.endsPrefix(0, d) {
		return Message{Role: roleUser, Content: Content{Text: r.Steps[0].Text}}
	}
	content := r.soleContent(openAIFile)
	for i := range content.Parts {
		if r.endsPrefix(i, d) {
			content.Parts[i].CacheBreakpoint = explicit
		}
	}
	return Message{Role: roleUser, Content: content}
}

// anthropicMessage writes a request that is a single message.
func (r Request) anthropicMessage(d dialect) Message {
	content := r.soleContent(anthropicFile)
	for i := range content.Parts {
		if r.endsPrefix(i, d) {
			content.Parts[i].CacheControl = ephemeral
		}
	}
	// The API refuses an empty block, which a redactor may leave.
	content.Parts = slices.DeleteFunc(content.Parts, func(part Part) bool { return part.Type == partText && part.Text == "" })
	return Message{Role: roleUser, Content: content}
}
