package outage

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Exception holds the facts about something that a function threw.
type Exception struct {
	// Classes names its class and then the bases, in Python with their modules.
	Classes []string `json:"classes"`
	Message string   `json:"message"`
	// Code is a system's or a service's code, such as ECONNRESET.
	Code string `json:"code"`
	// Status, URL, Body and RetryAfter describe the HTTP exchange that it carries.
	Status     int    `json:"status"`
	URL        string `json:"url"`
	Body       string `json:"body"`
	RetryAfter string `json:"retry_after"`
	// Origin is the module or package in which it was raised.
	Origin string `json:"origin"`
	// Own is true if the project's code raised it, and not a library.
	Own bool `json:"own"`
	// Accidental is true if it is known that no raise statement threw it.
	Accidental bool `json:"accidental"`
	// Members are the failures of separate tasks, if it is a group.
	Members []Exception `json:"members"`
	// Causes are the exceptions that it wraps.
	Causes []Exception `json:"causes"`
	// During are the failures that were at hand when it was raised: an exception
	// being handled, or a reply with a failing status.
	During []Exception `json:"during"`
}

var (
	// sdkClass matches the names that the providers' generated SDKs share, in every language.
	sdkClass = regexp.MustCompile(`\b(API(Status|Connection|Timeout|ConnectionTimeout|Call)Error|RateLimitError|OverloadedError)\b`)
	// clientModule matches the packages that make HTTP calls.
	clientModule = regexp.MustCompile(`^(httpx2?|httpcore2?|requests|urllib3?|http\.client|aiohttp|botocore|socket|ssl|google\.(api_core|auth)|` +
		`axios|undici|node-fetch|node:internal/deps/undici)\b`)
	connectionClass = regexp.MustCompile(`(Connect(ion|or)?(Closed|Reset|Refused|Aborted|Timeout)?Error|Timeout(Error|Exception)?|NetworkError|` +
		`(Read|Write|Proxy|RemoteProtocol|ChunkedEncoding|ClientPayload|ServerDisconnected|ResponseStreaming)Error|` +
		`RemoteDisconnected|IncompleteRead|gaierror|SSLEOFError)$`)
	connectionCode = regexp.MustCompile(`\b(ECONN(REFUSED|RESET|ABORTED)|ETIMEDOUT|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH|ENETDOWN|ERR_NETWORK|` +
		`UND_ERR_(SOCKET|(CONNECT|HEADERS|BODY)_TIMEOUT))\b`)
	keyClass = regexp.MustCompile(`(AuthenticationError|NoCredentialsError|DefaultCredentialsError|RefreshError|LoadAPIKeyError)$`)
	// missingKey matches what the SDKs say when they are given no key at all.
	missingKey = regexp.MustCompile(`api_key client option must be set|could not resolve authentication method|missing credentials\. please pass|` +
		`_api_key environment variable is missing|api key is missing\. pass it|no api key was provided|missing key inputs argument`)
	// mistakeClass matches the exceptions of a mistake in code, which wrap nothing on purpose.
	mistakeClass = regexp.MustCompile(`^(builtins\.|json\.decoder\.)?(Key|Index|Type|Attribute|Name|UnboundLocal|ZeroDivision|Assertion|` +
		`Reference|Range|Syntax|Import|ModuleNotFound|FileNotFound|Recursion|NotImplemented|JSONDecode)Error$`)
	// misreading matches the mistakes that come of taking an error's body for an answer.
	misreading = regexp.MustCompile(`\b(Key|Index|Assertion|JSONDecode)Error\b|'NoneType' object|indices must be|` +
		`Cannot (read propert|destructure)|is not iterable|JSON`)
)

// OfException judges what a function threw, by the first outage in its chain of causes.
func OfException(e Exception) Finding {
	if len(e.Members) > 0 {
		return ofGroup(e.Members)
	}
	found := e.itself()
	if found.Found() {
		return found
	}
	if found.Model && found.Status >= http.StatusBadRequest {
		return Finding{} // the provider answered, whatever came before
	}
	for _, cause := range e.Causes {
		if found := OfException(cause); found.Found() {
			found.Model = found.Model || e.fromModel()
			return found
		}
	}
	for _, earlier := range e.During {
		if found := OfException(earlier); found.Found() && e.followsFrom(earlier, found) {
			return found
		}
	}
	return Finding{}
}

// ofGroup finds an outage only if every task met one. Any other failure would have come without it.
func ofGroup(members []Exception) (found Finding) {
	for _, member := range slices.Backward(members) {
		found = OfException(member)
		if !found.Found() {
			return Finding{}
		}
	}
	return found
}

// followsFrom reports whether the exception only passes on an outage that was at hand.
// A mistake in the code that handles an outage is still a mistake.
func (e Exception) followsFrom(earlier Exception, found Finding) bool {
	if !e.is(mistakeClass) && (!e.Own || !e.Accidental) {
		return true
	}
	isReply := len(earlier.Classes) == 0
	return isReply && (found.Model || found.Kind == RateLimit) && misreading.MatchString(e.Message)
}

func (e Exception) is(class *regexp.Regexp) bool {
	return slices.ContainsFunc(e.Classes, class.MatchString)
}

// fromModel reports whether the exception belongs to a model's SDK, or names a model's API.
func (e Exception) fromModel() bool {
	names := strings.Join(e.Classes, " ") + " " + e.URL
	if e.Status != 0 {
		names += " " + e.Message
	}
	return e.is(sdkClass) && (e.Status != 0 || !e.Own) || modelWording.MatchString(strings.ToLower(names))
}

// itself judges an exception without its causes.
func (e Exception) itself() Finding {
	if e.Own && e.Status == 0 && e.is(mistakeClass) {
		return Finding{} // its message quotes a name or a value, such as openai.RateLimitError
	}
	text := strings.Join([]string{e.Message, e.Code, e.Body}, "\n")
	model, client := e.fromModel(), e.is(clientModule) || !e.Own && clientModule.MatchString(e.Origin)
	var found Finding
	switch {
	case e.Status >= http.StatusBadRequest && model:
		found = OfProvider(e.Status, text)
	case e.Status >= http.StatusBadRequest:
		found = ofReply(e.Status, text)
	case connectionCode.MatchString(e.Code), (model || client) && e.is(connectionClass):
		found = Finding{Kind: NoConnection, Model: model}
	case (model || client) && e.is(keyClass):
		found = Finding{Kind: BadKey, Model: model}
	default:
		found = ofText(text, model)
	}
	found.Own = e.Own && !found.Model && !e.Accidental && len(e.Causes)+len(e.During) == 0
	found.said = cluesIn(e.URL + "\n" + text)
	fromCall := found.Model || client || connectionCode.MatchString(e.Code) || e.Status != 0 && !e.Own
	if !fromCall && found.Kind != RateLimit {
		return Finding{} // the application's own 401 or 503, or text that it quotes
	}
	if wait, err := time.ParseDuration(cmp.Or(e.RetryAfter, "0") + "s"); err == nil {
		found.Wait = max(wait, 0)
	}
	return found
}
