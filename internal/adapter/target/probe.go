package target

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"sync"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/subprocess"
	"github.com/assay-eval/assay/internal/model/call"
	"github.com/assay-eval/assay/internal/text/disk"
	"github.com/assay-eval/assay/internal/text/secret"
)

// ProbeSpec describes a request that reads or prepares an application's state.
type ProbeSpec struct {
	URL      string            `json:"url" jsonschema:"The address. It may hold ${ENV}, and templates after the host."`
	Method   string            `json:"method,omitempty" jsonschema:"The default is GET, or POST if there is a body."`
	Headers  map[string]string `json:"headers,omitempty" jsonschema:"Headers, which may hold ${ENV} and templates."`
	Body     evidence.Value    `json:"body,omitzero" jsonschema:"The body, whose strings are templates."`
	CABundle string            `json:"ca_bundle,omitempty" jsonschema:"A PEM file of certificate authorities to trust, as well as the system's."`
}

func (s ProbeSpec) compile(expand expander) (*requestTemplate, error) {
	h := &HTTP{URL: s.URL, Method: s.Method, Body: s.Body, Headers: map[string]string{"Assay-Namespace": "{{namespace}}"}}
	maps.Copy(h.Headers, s.Headers)
	if s.Body.IsZero() {
		h.Method = http.MethodGet // so that it gets no default body
	}
	template, err := compileRequest(h, expand)
	if err == nil && s.Body.IsZero() && s.Method != "" {
		h.Method = s.Method
		var withBody *requestTemplate
		if withBody, err = compileRequest(h, expand); err == nil {
			template.method = withBody.method
		}
	}
	return template, err
}

// Validate checks the request and its templates.
func (s ProbeSpec) Validate() error {
	_, err := s.compile(asWritten)
	return err
}

// Probe makes a request beside an execution's conversation, with the same
// template variables. It shares no cookies with it, and costs nothing.
type Probe struct {
	// ID covers the request, and Address is its method and URL without any secret.
	ID      evidence.ID
	Address string

	calls    *call.Client
	base     call.Request
	written  *requestTemplate
	template func() (*requestTemplate, error)
}

// NewProbe prepares a request. It opens no connection and needs no key.
func NewProbe(spec ProbeSpec, timeout time.Duration, env Env) (*Probe, error) {
	written, err := spec.compile(asWritten)
	address, urlErr := secret.Identity(spec.URL)
	body, bodyErr := secret.Identity(spec.Body.String())
	if err := cmp.Or(err, urlErr, bodyErr); err != nil {
		return nil, err
	}
	headers := headerIdentities(spec.Headers)
	p := &Probe{
		ID:       evidence.Hash("probe", []any{written.method, address, headers, body, env.Calls.RedactorID()}),
		Address:  written.method + " " + privateParts.ReplaceAllString(spec.URL, "$1"),
		calls:    env.Calls,
		written:  written,
		template: sync.OnceValues(func() (*requestTemplate, error) { return spec.compile(fromEnvironment) }),
	}
	p.base = call.Request{
		Name: p.Address, Method: written.method, Policy: call.Application, Redacted: true, Timeout: timeout,
		Usage: func(call.Response) evidence.Usage { return evidence.Usage{} },
	}
	if spec.CABundle != "" {
		p.base.CABundle = disk.Resolve(env.Dir, spec.CABundle)
	}
	return p, nil
}

// Ready reports a variable of the environment that is not set.
func (p *Probe) Ready() error {
	_, err := p.template()
	return err
}

// Check reports a template variable that a case has no value for.
func (p *Probe) Check(c evidence.Case) error { return p.written.fill(new(call.Request), opening(c)) }

// Call makes the request for an execution that began with input, after so many
// of the user's turns. Any status but 2xx is an error.
func (p *Probe) Call(ctx context.Context, setup evidence.Setup, input evidence.Value, turn int) ([]byte, error) {
	template, err := p.template()
	if err != nil {
		return nil, call.Failed(p.Address, err, true)
	}
	talk := newConversation(setup)
	talk.hear(evidence.Message{Content: input})
	talk.turn = turn
	outbound, err := talk.redacted(ctx, subprocess.NewArgumentRedactor(p.calls), template.used)
	if err != nil {
		return nil, err
	}
	request := p.base
	if err := template.fill(&request, outbound); err != nil {
		return nil, err
	}
	response, err := p.calls.Do(ctx, request)
	if err == nil && !response.OK() {
		err = outageIn(response).Mark(errors.New(response.Summary()))
	}
	return response.Body, err
}
