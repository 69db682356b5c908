package model

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model/call"
	"github.com/assay-eval/assay/internal/model/outage"
)

// rejection is a provider's error reply.
type rejection struct {
	status         int
	message, param string
	// clues holds the message, codes and type, in lower case.
	clues   string
	details evidence.Value
	outage  outage.Finding
	refused bool
}

// wireError covers the error objects of OpenAI, Anthropic, Azure, Gemini and
// local servers. Codes are numbers on some of them.
type wireError struct {
	Error   evidence.Value `json:"error"`
	Message evidence.Value `json:"message"`
	Type    evidence.Value `json:"type"`
	Code    evidence.Value `json:"code"`
	Param   evidence.Value `json:"param"`
	Details evidence.Value `json:"details"`
}

func readRejection(response call.Response) *rejection {
	const longest = 64 << 10
	body := bytes.TrimSpace(response.Body[:min(len(response.Body), longest)])
	var wrapped []evidence.Value
	if json.Unmarshal(body, &wrapped, lenient) == nil && len(wrapped) > 0 {
		body = wrapped[0].JSON() // Gemini
	}
	// What does not decode stays empty, and the body itself serves as the message.
	var e wireError
	_ = json.Unmarshal(body, &e, lenient)
	if e.Error.IsText() {
		e.Message = e.Error
	} else if !e.Error.IsZero() {
		_ = json.Unmarshal(e.Error.JSON(), &e, lenient)
	}
	r := &rejection{status: response.Status, message: cmp.Or(e.Message.String(), string(body)), param: e.Param.String(), details: e.Details}
	if code, err := strconv.Atoi(e.Code.String()); err == nil && response.OK() {
		r.status = code // OpenRouter has sent its 200 by the time that a provider fails
	}
	said := string(body)
	if response.OK() {
		said = e.Error.String() // the rest may be the model's own words
	}
	r.outage, r.refused = outage.OfProvider(r.status, said), outage.Refused(r.status, said)
	r.clues = strings.ToLower(strings.Join([]string{r.message, r.param, e.Type.String(), e.Code.String(), e.Details.String()}, " "))
	return r
}

func (r *rejection) Error() string {
	return fmt.Sprintf("HTTP %d: %s", r.status, cmp.Or(call.Excerpt(r.message), http.StatusText(r.status)))
}

func (r *rejection) mentions(phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(r.clues, phrase) })
}

// outOfQuota is about billing, and unlike a rate limit it does not pass.
func (r *rejection) outOfQuota() bool { return r.outage.Kind == outage.NoCredit }

// refusesContent reports whether this one request was turned down for what it
// says or for its length.
func (r *rejection) refusesContent() bool { return r.refused }

var fileWords = regexp.MustCompile(`(\b|_)(pdfs?|files?|documents?|images?|attachments?|media|mime|multi-?modal|vision)(\b|_)|content[ _-]type|messages(\[\d+\]|\.\d+)\.content`)

// refusesFile reports whether a request was turned down for a file that it holds. Routers
// say so with a 404, and local servers with a 500.
func (r *rejection) refusesFile(request Request) bool {
	statuses := []int{http.StatusBadRequest, http.StatusUnsupportedMediaType, http.StatusUnprocessableEntity}
	unsupported := (r.status == http.StatusNotFound || r.status == http.StatusInternalServerError) && r.mentions("support")
	hasFile := slices.ContainsFunc(request.Steps, func(step evidence.Step) bool { return step.Attachment != nil })
	return hasFile && (slices.Contains(statuses, r.status) || unsupported) && fileWords.MatchString(r.clues)
}

// aboutRequest reports whether a request with fewer extras might be accepted.
func (r *rejection) aboutRequest() bool {
	statuses := []int{http.StatusBadRequest, http.StatusForbidden, http.StatusUnprocessableEntity}
	refusesLogprobs := r.status == http.StatusForbidden && r.mentions("logprob")
	return r.refusesExtra() || refusesLogprobs || slices.Contains(statuses, r.status) && !r.outage.Kind.StopsRun()
}

// refusesExtra covers the local servers that reject a parameter with a 5xx.
func (r *rejection) refusesExtra() bool {
	return r.status >= http.StatusInternalServerError && r.mentions("logprob", "response_format")
}

// needsNoRetry picks out the 5xxs that would only come again.
func needsNoRetry(response call.Response) bool { return readRejection(response).refusesExtra() }

// waitInBody reads Google's RetryInfo, which Gemini sends in place of Retry-After.
func waitInBody(response call.Response) (wait time.Duration, asked bool) {
	var details []struct {
		RetryDelay string `json:"retryDelay"`
	}
	_ = json.Unmarshal(readRejection(response).details.JSON(), &details, lenient) // other details ask for none
	for _, detail := range details {
		if wait, err := time.ParseDuration(detail.RetryDelay); err == nil && wait > 0 {
			return wait, true
		}
	}
	return 0, false
}

// explain turns a rejection into an error that says what to change.
func (m *Model) explain(r *rejection, settings map[string]evidence.Value) error {
	fatal := func(advice string) error { return call.Failed(m.label, fmt.Errorf("%s (%w)", advice, r), true) }
	switch {
	case r.outOfQuota():
		return fatal("the account's quota or credit is spent; add more, and run again to resume")
	case r.outage.Kind == outage.BadKey:
		return fatal("access was refused, so check the key in api_key_env and what it may use")
	case r.outage.Kind == outage.Denied:
		return m.calls.Rejected(m.label, fmt.Errorf("the request was denied; if all are, check what the key may use (%w)", r))
	case r.status == http.StatusNotFound, r.status == http.StatusMethodNotAllowed:
		return fatal("not found, so check model and base_url, which usually ends in /v1")
	}
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		if r.param == name || r.param == "" && slices.Contains(strings.FieldsFunc(r.clues, endsName), name) {
			return fatal(fmt.Sprintf("the parameter %s was refused; change it, or leave it out with `params: {%[1]s: null}`", name))
		}
	}
	return m.calls.Rejected(m.label, r)
}

func endsName(r rune) bool { return r != '_' && (r < 'a' || r > 'z') }

// isFinal reports whether the same request would be turned down again.
func (r *rejection) isFinal() bool { return r.refused || r.outage.Kind.StopsRun() }

// unreadable explains a 2xx reply that is not an answer. It is never taken for
// an empty one. A nil cause gives nil.
func unreadable(response call.Response, cause error) error {
	if cause == nil {
		return nil
	}
	if !jsontext.Value(response.Body).IsValid(lenient) {
		return fmt.Errorf("the reply is not JSON, so check provider and base_url (%s)", response.Summary())
	}
	if mismatch, ok := errors.AsType[*json.SemanticError](cause); ok {
		cause = fmt.Errorf("the value at %q has the wrong type", mismatch.JSONPointer)
	}
	rejected := readRejection(response)
	return rejected.outage.Mark(fmt.Errorf("the reply cannot be read, as %w (%w)", cause, rejected))
}
