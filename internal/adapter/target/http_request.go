package target

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/model/call"
	"github.com/assay-eval/assay/internal/text/secret"
	"github.com/assay-eval/assay/internal/text/tmpl"
	"github.com/assay-eval/assay/internal/text/yamlfile"
)

const (
	jsonType = "application/json"
	formType = "application/x-www-form-urlencoded"
)

// expander resolves the ${ENV} in some configuration, which may be a header's value.
type expander func(header, text string) (string, error)

func asWritten(_, text string) (string, error) { return text, nil }

func fromEnvironment(header, text string) (string, error) {
	if header != "" {
		return secret.ExpandHeader(header, text)
	}
	return secret.Expand(text)
}

// requestTemplate is a request, ready to fill.
type requestTemplate struct {
	method  string
	url     line
	headers map[string]line
	body    *tmpl.JSON
	// contentType is empty unless a header gives it.
	contentType string
	used        uses
}

var (
	httpToken = regexp.MustCompile("^[\\w!#$%&'*+.^`|~-]+$")
	// webAddress requires the host to be settled before any template, so that data cannot choose it.
	webAddress = regexp.MustCompile(`^((?i:https?)://|\$\{\w+\})([^/?{}\s]|\$\{\w+\})*([/?].*)?$`)
	jsonStart  = regexp.MustCompile(`^\s*(\{\s*"|\[\s*[{"])`)

	defaultBody, _ = evidence.ParseValue([]byte(`{"input":"{{input}}"}`))
)

func compileRequest(h *HTTP, expand expander) (*requestTemplate, error) {
	t := &requestTemplate{method: strings.ToUpper(h.Method), headers: map[string]line{}, used: uses{}}
	if t.method != "" && !httpToken.MatchString(t.method) {
		return nil, yamlfile.At(fmt.Errorf("%q is not a method: write one such as POST", h.Method), "method")
	}
	address, err := expand("", h.URL)
	if err == nil && !webAddress.MatchString(address) {
		err = errors.New("write an address that starts with http:// or https://, with any template after the host")
	}
	if err == nil {
		t.url, err = compileLine(address, t.used)
	}
	faults := []error{yamlfile.At(err, "url")}
	for _, name := range slices.Sorted(maps.Keys(h.Headers)) {
		faults = append(faults, yamlfile.At(t.addHeader(name, h.Headers[name], expand), "headers", name))
	}

	body := h.Body
	if body.IsZero() && !t.used["input"] && !t.used["messages"] && t.method != http.MethodGet {
		body = defaultBody
	}
	if body.IsZero() {
		t.method = cmp.Or(t.method, http.MethodGet)
	} else {
		t.method = cmp.Or(t.method, http.MethodPost)
		faults = append(faults, yamlfile.At(t.addBody(body, expand), "body"))
	}
	if err := errors.Join(faults...); err != nil {
		return nil, err
	}
	if len(t.used) == 0 {
		return nil, errors.New("the request is the same for every case: write {{input}} in the body or the url")
	}
	return t, nil
}

func (t *requestTemplate) addHeader(name, value string, expand expander) error {
	value, err := expand(name, value)
	if err != nil {
		return err
	}
	value = strings.TrimSpace(value)
	if !httpToken.MatchString(name) || strings.ContainsAny(value, "\r\n") {
		return errors.New("a header has a name without spaces or colons, and a value on one line")
	}
	name = http.CanonicalHeaderKey(name)
	if name == "Content-Type" {
		t.contentType = strings.ToLower(value)
	}
	t.headers[name], err = compileLine(value, t.used)
	return err
}

func (t *requestTemplate) addBody(body evidence.Value, expand expander) (err error) {
	// JSON written as one string is still filled by value, or a quote in the data would break it.
	if body.IsText() && jsonStart.MatchString(body.String()) {
		if body, err = evidence.ParseValue([]byte(body.String())); err != nil {
			return errors.New(`write the body as keys and values, with each template in quotes: {q: "{{input}}"}`)
		}
	}
	if _, isObject := body.Any().(map[string]any); !isObject && strings.HasPrefix(t.contentType, formType) {
		return errors.New(`write a form as keys and values: {q: "{{input}}"}`)
	}
	body, err = mapTexts(body, func(text string) (string, error) { return expand("", text) })
	if err != nil {
		return err
	}
	if t.body, err = tmpl.ParseJSON(body); err != nil {
		return err
	}
	return t.used.add(t.body.Variables())
}

// mapTexts changes each string among a value's members.
func mapTexts(value evidence.Value, change func(string) (string, error)) (evidence.Value, error) {
	var failure error
	encoded, err := json.Marshal(value.Any(), json.WithMarshalers(json.MarshalFunc(func(text string) ([]byte, error) {
		changed, err := change(text)
		failure = cmp.Or(failure, err)
		return evidence.Text(changed).JSON(), nil
	})))
	if err = cmp.Or(failure, err); err != nil {
		return evidence.Value{}, err
	}
	return evidence.ParseValue(encoded)
}

func (t *requestTemplate) fixedURL() bool { return len(t.url.templates) == 0 }

// fill sets the request's URL, headers and body.
func (t *requestTemplate) fill(request *call.Request, talk *conversation) (err error) {
	vars := talk.vars(t.used)
	if t.used["history"] {
		vars["history"] = asVariable(model.Messages(talk.history()))
	}
	if request.URL, err = t.url.render(vars, escapeForURL); err != nil {
		return err
	}
	request.Header = make(http.Header, len(t.headers)+1)
	for name, template := range t.headers {
		value, err := template.render(vars, escapeForHeader)
		if err != nil {
			return err
		}
		request.Header[name] = []string{value}
	}
	if t.body == nil {
		return nil
	}
	body, err := t.body.Render(vars)
	if err != nil {
		return err
	}
	contentType := jsonType
	switch {
	case strings.HasPrefix(t.contentType, formType):
		request.Body, err = encodeForm(body)
	case body.IsText() && !strings.Contains(t.contentType, "json"):
		request.Body, contentType = []byte(body.String()), "text/plain; charset=utf-8"
	default:
		request.Body = body.JSON()
	}
	if t.contentType == "" {
		request.Header.Set("Content-Type", contentType)
	}
	return err
}

func encodeForm(body evidence.Value) ([]byte, error) {
	var members map[string]evidence.Value
	err := json.Unmarshal(body.JSON(), &members)
	form := url.Values{}
	for name, value := range members {
		form.Set(name, value.String())
	}
	return []byte(form.Encode()), err
}

// line is a URL or a header: fixed text, with variables between that are escaped one by one.
type line struct {
	fixed     []string
	templates []*tmpl.Template
}

var templateTag = regexp.MustCompile(`\{\{+[^{}]*\}\}+`)

func compileLine(source string, used uses) (line, error) {
	if err := tmpl.RefuseJinja(source); err != nil {
		return line{}, err
	}
	l := line{fixed: templateTag.Split(source, -1)}
	if slices.ContainsFunc(l.fixed, func(text string) bool { return strings.Contains(text, "{{") }) {
		return line{}, errors.New("a template is not closed: write {{name}}")
	}
	for _, tag := range templateTag.FindAllString(source, -1) {
		template, err := used.parse(tag)
		if err != nil {
			return line{}, err
		}
		l.templates = append(l.templates, template)
	}
	return l, nil
}

func (l line) render(vars tmpl.Vars, escape func(string) string) (string, error) {
	var out strings.Builder
	out.WriteString(l.fixed[0])
	for i, template := range l.templates {
		text, err := template.Render(vars)
		if err != nil {
			return "", err
		}
		out.WriteString(escape(text))
		out.WriteString(l.fixed[i+1])
	}
	return out.String(), nil
}

// escapeForURL keeps text as one value, in a path or in a query.
func escapeForURL(text string) string {
	if text == "." || text == ".." {
		return strings.Repeat("%2E", len(text))
	}
	return strings.ReplaceAll(url.QueryEscape(text), "+", "%20")
}

// escapeForHeader turns what a header cannot hold, such as a line break, into a space.
func escapeForHeader(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}
