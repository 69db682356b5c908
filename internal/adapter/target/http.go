package target

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"sync"
	"sync/atomic"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/subprocess"
	"github.com/assay-eval/assay/internal/model/call"
	"github.com/assay-eval/assay/internal/model/outage"
	"github.com/assay-eval/assay/internal/text/disk"
	"github.com/assay-eval/assay/internal/text/secret"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

// HTTP describes a service: how to ask it, and where its reply holds the answer.
type HTTP struct {
	URL     string            `json:"url" jsonschema:"The address. It may hold ${ENV}, and templates after the host."`
	Method  string            `json:"method,omitempty" jsonschema:"The default is POST, or GET if there is no body."`
	Headers map[string]string `json:"headers,omitempty" jsonschema:"Headers, which may hold ${ENV} and templates."`
	Body    evidence.Value    `json:"body,omitzero" jsonschema:"The body, whose strings are templates. If nothing else holds a template, the default is {input: \"{{input}}\"}."`
	Paths
	Event    string            `json:"event,omitempty" jsonschema:"In a stream of server-sent events, the type of those that carry the answer. The default is all."`
	Timeout  yamlfile.Duration `json:"timeout,omitzero" jsonschema:"The longest that one reply may take. The default is the arm's timeout, or 5m."`
	CABundle string            `json:"ca_bundle,omitempty" jsonschema:"A PEM file of certificate authorities to trust, as well as the system's."`
}

// compile checks the description, leaving each ${ENV} as it is written.
func (h *HTTP) compile() (*requestTemplate, error) {
	template, err := compileRequest(h, asWritten)
	_, pathsErr := h.Paths.compile()
	if h.Timeout < 0 {
		err = errors.Join(err, yamlfile.At(errors.New("the timeout must be positive"), "timeout"))
	}
	return template, errors.Join(err, pathsErr)
}

// service is an HTTP target.
type service struct {
	calls   *call.Client
	spender *call.Spender
	// base holds what every request shares.
	base call.Request
	// template reads the environment when it is first asked for.
	template func() (*requestTemplate, error)
	reader   *replyReader
	// answered is set by the first reply with a 2xx status.
	answered atomic.Bool
}

// privateParts matches the user and the query of an address, which may hold a key.
var privateParts = regexp.MustCompile(`(://)[^/]*@|\?.*`)

func newService(spec Spec, env Env) (*Adapter, error) {
	h := spec.HTTP
	written, err := h.compile()
	if err != nil {
		return nil, yamlfile.At(err, "http")
	}
	revision, err := spec.Revision(env.Dir)
	if err != nil {
		return nil, err
	}
	address, urlErr := secret.Identity(h.URL)
	body, bodyErr := secret.Identity(h.Body.String())
	if err := errors.Join(yamlfile.At(urlErr, "http", "url"), yamlfile.At(bodyErr, "http", "body")); err != nil {
		return nil, err
	}
	headers := headerIdentities(h.Headers)
	shown := privateParts.ReplaceAllString(address, "$1")

	s := &service{
		calls:    env.Calls,
		spender:  env.Calls.Spender(shown),
		base:     call.Request{Name: shown, Method: written.method, Policy: call.Application, Redacted: true, Timeout: spec.TimeLimit()},
		template: sync.OnceValues(func() (*requestTemplate, error) { return compileRequest(h, fromEnvironment) }),
		reader:   &replyReader{name: shown, event: h.Event, note: env.Calls.Note, price: env.Calls.Usage},
	}
	if s.reader.paths, err = h.Paths.compile(); err != nil {
		return nil, yamlfile.At(err, "http")
	}
	if h.UsagePath != "" {
		s.base.Usage = s.reader.usage
	}
	if h.Timeout > 0 {
		s.base.Timeout = time.Duration(h.Timeout)
	}
	if h.CABundle != "" {
		s.base.CABundle = disk.Resolve(env.Dir, h.CABundle)
	}
	return &Adapter{
		Target: s,
		Behaviour: evidence.Hash("behaviour", struct {
			Kind     string              `json:"kind"`
			Method   string              `json:"method"`
			URL      string              `json:"url"`
			Headers  map[string]string   `json:"headers,omitempty"`
			Body     string              `json:"body,omitempty"`
			Paths    Paths               `json:"paths"`
			Event    string              `json:"event,omitempty"`
			Revision subprocess.Revision `json:"revision,omitzero"`
			Redactor evidence.ID         `json:"redactor,omitzero"`
		}{"http", written.method, address, headers, body, h.Paths, h.Event, revision, env.Calls.RedactorID()}),
		Versioned: !revision.IsZero(),
		Code:      revision.Code(),
		Sheet:     evidence.TargetSheet{Adapter: "http", Address: shown, Version: revision.String()},
		Check:     func(c evidence.Case) error { return written.fill(new(call.Request), opening(c)) },
	}, nil
}

func (s *service) ready() error {
	_, err := s.template()
	return yamlfile.At(err, "http")
}

// Open implements [evidence.Target].
func (s *service) Open(_ context.Context, setup evidence.Setup) (evidence.Session, error) {
	template, err := s.template()
	if err != nil {
		return nil, call.Failed(s.base.Name, err, true)
	}
	cookies, err := cookiejar.New(nil)
	if err != nil {
		return nil, setupError(err, true)
	}
	return &serviceSession{service: s, template: template, talk: newConversation(setup), cookies: cookies}, nil
}

type serviceSession struct {
	service  *service
	template *requestTemplate
	talk     conversation
	cookies  *cookiejar.Jar
}

// Send implements [evidence.Session].
func (s *serviceSession) Send(ctx context.Context, message evidence.Message) ([]evidence.Step, error) {
	s.talk.hear(message)
	outbound, err := s.talk.redacted(ctx, subprocess.NewArgumentRedactor(s.service.calls), s.template.used)
	if err != nil {
		return nil, err
	}
	request := s.service.base
	if err := s.template.fill(&request, outbound); err != nil {
		return nil, call.Failed(request.Name, err, false)
	}
	request.Final = func(response call.Response) bool { return outageIn(response).InjectedBy(s.talk.setup.Fixtures) }
	response, err := s.exchange(ctx, request)
	switch {
	case err != nil && response.OK() && isStreamed(response):
		return s.service.reader.broken(response, outbound, err)
	case err != nil:
		return nil, err
	case !response.OK():
		return nil, s.service.rejected(response, s.template.fixedURL())
	}
	s.service.answered.Store(true)
	steps, err := s.service.reader.steps(response, outbound)
	s.talk.record(steps)
	if err == nil {
		s.talk.reported = s.service.reader.reported(response)
	}
	return steps, err
}

// exchange makes a call with this session's cookies, and keeps those that it is given.
func (s *serviceSession) exchange(ctx context.Context, request call.Request) (call.Response, error) {
	address, err := url.Parse(request.URL)
	if err != nil {
		return call.Response{}, call.Failed(request.Name, errors.Unwrap(err), false)
	}
	for _, cookie := range s.cookies.Cookies(address) {
		(&http.Request{Header: request.Header}).AddCookie(cookie)
	}
	response, err := s.service.spender.Do(ctx, request)
	s.cookies.SetCookies(address, (&http.Response{Header: response.Header}).Cookies())
	return response, err
}

// Close implements [evidence.Session].
func (*serviceSession) Close() error { return nil }

// rejected returns the error for a status other than 2xx. That is the
// application's behaviour, unless it shows an outage or that no request can reach it.
func (s *service) rejected(response call.Response, fixedURL bool) error {
	status := evidence.Crashed
	switch response.Status {
	case http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusUnsupportedMediaType:
		if !s.answered.Load() && (fixedURL || response.Status != http.StatusNotFound) {
			return call.Failed(s.base.Name, fmt.Errorf("check the url, the method (%s) and the body: %s", s.base.Method, response.Summary()), true)
		}
	case http.StatusGatewayTimeout:
		status = evidence.TimedOut
	}
	return outageIn(response).Mark(&evidence.Failure{Status: status, Message: response.Summary()})
}

func outageIn(response call.Response) outage.Finding {
	return outage.OfApplication(response.Status, string(response.Body))
}

// headerIdentities returns headers as they enter an ID: by canonical name, with no secret.
func headerIdentities(written map[string]string) map[string]string {
	headers := map[string]string{}
	for name, value := range written {
		headers[http.CanonicalHeaderKey(name)] = secret.HeaderIdentity(name, value)
	}
	return headers
}
