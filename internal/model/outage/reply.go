package outage

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// statusOverloaded is Anthropic's status for an overload.
const statusOverloaded = 529

// edgeStatuses are those with which Cloudflare says that it could not reach a server.
// Its 524 is left out, as that is the server's own timeout.
var edgeStatuses = []int{520, 521, 522, 523, 525, 526, 530}

// longestText is how much of a body or a message is read.
const longestText = 64 << 10

// clues is a text in lower case.
type clues string

func cluesIn(text string) clues { return clues(strings.ToLower(text[:min(len(text), longestText)])) }

func (c clues) mention(phrases []string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(string(c), phrase) })
}

// What providers write in their errors.
var (
	creditPhrases = []string{
		"insufficient_quota", "credit_balance_exhausted", "credit balance is too low", "spend_limit_exceeded", "usage_limit_exceeded",
		"spend_limit_reached", "billing_error", "billing_required", "billing_unavailable", "billing_hard_limit", "billing_not_active",
		"specified api usage limits", "prepayment credits are depleted", "spending cap",
		// Gemini words a rate limit like a spent quota. Only a daily one, or one of nothing, will not pass.
		"requestsperday", "tokensperday", "permodelperday", "limit: 0,", "limit: 0\n", `limit: 0\n`,
	}
	keyPhrases = []string{
		"api key not valid", "api_key_invalid", "invalid_api_key", "incorrect api key", "invalid x-api-key", "api key expired",
		"unrecognizedclientexception", "expiredtokenexception", "invalidsignatureexception", "security token included in the request is",
	}
	ratePhrases = []string{
		"rate_limit_error", "rate_limit_exceeded", "resource_exhausted", "throttlingexception", "rate limit reached for",
		// OpenRouter's 402 for too much in flight.
		"in_flight_budget",
	}
	overloadPhrases = []string{
		"overloaded_error", "model is overloaded", "server_is_overloaded", "modelnotreadyexception", "serviceunavailableexception",
		"the server had an error while processing your request",
	}
	refusalPhrases = []string{
		"content_filter", "content_policy_violation", "content filtering", "invalid_prompt", "cyber_policy", "misalignment_policy_violation",
		"flagged_input", "input was flagged", "requires moderation", "prohibited_content", "content violates", "data_inspection_failed",
		"context_length_exceeded", "input is too long", "exceed context limit", "maximum context limit", "longer than the model's context length",
		"tokens exceed the configured limit", "maximum context length", "prompt is too long", "exceed_context_size",
		"exceeds the available context", "exceeds the maximum number of tokens",
	}
	// A provider's 403 with one of these is about the account, and not about one input.
	accountPhrases = []string{
		"permission_error", "permission_denied", "accessdenied", "not have access", "n't have access", "not authorized",
		"country", "region", "model_not_found", "key limit exceeded",
	}
)

// Wordings that mean an outage only beside a failing status, or in a stream's error.
var (
	keyWording = regexp.MustCompile(`(invalid|incorrect|wrong|bad|missing|expired|revoked|unknown|no)[ _-](\w+[ _-]){0,2}(key|apikey|token|credentials?)\b|` +
		`(key|token|credentials?)[ _-](\w+[ _-]){0,2}(invalid|incorrect|expired|revoked|missing|required|not valid|disabled)|` +
		`not authenticated|unauthenticated|authentication[ _](failed|required|error)|could not validate credentials`)
	rateWording     = regexp.MustCompile(`rate[ _-]?limit|too many (concurrent )?requests|throttl`)
	overloadWording = regexp.MustCompile(`\boverloaded\b`)
	creditWording   = regexp.MustCompile(`(insufficient|not enough|out of|no|more)[ _](api[ _])?credits\b|credits[ _](\w+[ _])?(exhausted|depleted)|\bquota\b`)
	// rateReport and overloadReport need no status, so they leave out an overloaded lift and a limit on interest rates.
	rateReport = regexp.MustCompile(`rate[ _-]?limit(ed|ing|s?[ _-]?(exceeded|reached|hit|error))|(hit|exceeded|reached) (\w+ )?rate[ _-]?limit|` +
		`too[ _]many[ _](concurrent )?requests|(request|call)s? (\w+ ){0,2}throttled|(^|"|: )(rate[ _-]?limit|throttled)[.!]?("|$)`)
	overloadReport = regexp.MustCompile(`\b(model|llm|server|service|api|provider|upstream|backend)s?[ _](\w+ ){0,2}overloaded\b|` +
		`(^|"|: )overloaded([.!,"]|$)`)
	minuteWording = regexp.MustCompile(`per[ _-]?min|\b[rt]pm\b|resource[ _]exhausted`)
	// modelWording matches the names of providers and their clients, and the paths of their APIs.
	modelWording = regexp.MustCompile(`openai|anthropic|litellm|openrouter|gemini|genai|generativelanguage|aiplatform|vertex_?ai|bedrock|` +
		`\b(mistralai|groq|ollama|cohere)\b|ai_apicallerror|ai_retryerror|modelhttperror|\bapi call error|error code: \d{3} - |` +
		`/chat/completions|/v1/(messages|responses|completions|embeddings)\b|generatecontent|"(server_error|api_error)"|` +
		`the (converse|invokemodel)\w* operation`)
)

// Refused reports whether a provider turned down this one request, for what it says
// or for its length. That is behaviour, and other requests may go through.
func Refused(status int, body string) bool {
	text := cluesIn(body)
	if status == http.StatusRequestEntityTooLarge {
		return text.named() == None // Groq gives this status to a request above the account's rate limit
	}
	return status != http.StatusTooManyRequests && text.mention(refusalPhrases)
}

// OfProvider judges a failed reply of a model's API, where every 5xx is an outage.
// The status is 0 if it is not known.
func OfProvider(status int, body string) Finding {
	return Finding{Kind: providerKind(status, body), Status: status, Model: true, PerMinute: cluesIn(body).perMinute()}
}

func providerKind(status int, body string) Kind {
	text := cluesIn(body)
	if Refused(status, body) {
		return None
	}
	if kind := text.named(); kind != None {
		return kind
	}
	switch {
	case status == http.StatusPaymentRequired:
		return NoCredit
	case status == http.StatusForbidden && text.mention(accountPhrases):
		return BadKey
	case status >= http.StatusInternalServerError, status == http.StatusRequestTimeout, status == http.StatusConflict:
		return Unavailable
	}
	kind := commonKind(status, text)
	if kind == None && status == http.StatusForbidden {
		return Denied
	}
	return kind
}

// OfApplication judges a failed reply of any other service. Its own 500 or 504 is
// behaviour, unless the body passes on the outage of its provider.
func OfApplication(status int, body string) Finding {
	if Refused(status, body) {
		return Finding{Status: status}
	}
	passedOn := ofStack(body)
	kind := commonKind(status, cluesIn(body))
	if passedOn.Found() && passedOn.Model || kind == None && passedOn.Kind == RateLimit {
		return passedOn
	}
	if status >= http.StatusInternalServerError && kind == None && sdkSentence.MatchString(body) {
		return Finding{Kind: NoConnection, Status: status, Model: true}
	}
	return Finding{Kind: kind, Status: status, PerMinute: passedOn.PerMinute, said: cluesIn(body)}
}

func (c clues) perMinute() bool { return minuteWording.MatchString(string(c)) }

// named returns the outage that a provider's own code or sentence names.
func (c clues) named() Kind {
	switch {
	case c.mention(creditPhrases):
		return NoCredit
	case c.mention(keyPhrases):
		return BadKey
	case c.mention([]string{"request too large for"}) && c.perMinute():
		return Denied
	case c.mention(ratePhrases):
		return RateLimit
	case c.mention(overloadPhrases):
		return Unavailable
	}
	return None
}

// commonKind reads the statuses that mean the same on every server.
func commonKind(status int, text clues) Kind {
	if slices.Contains(edgeStatuses, status) {
		return Unavailable
	}
	switch status {
	case http.StatusPaymentRequired:
		if creditWording.MatchString(string(text)) {
			return NoCredit
		}
	case http.StatusTooManyRequests:
		return RateLimit
	case http.StatusBadGateway, http.StatusServiceUnavailable, statusOverloaded:
		return Unavailable
	case http.StatusUnauthorized, http.StatusProxyAuthRequired:
		return BadKey
	case http.StatusForbidden:
		if rateWording.MatchString(string(text)) {
			return RateLimit
		}
		if keyWording.MatchString(string(text)) {
			return BadKey
		}
	}
	return None
}
