package web_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/cli"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/internal/web"
)

// site is a project whose pages are served on loopback, to the user "ada".
type site struct {
	tb       testing.TB
	dir, url string
	store    *store.Store
	handler  *web.Server
}

// newSite writes a project's files and serves it.
func newSite(tb testing.TB, files map[string]string) *site {
	tb.Helper()
	return serve(tb, testenv.WriteFiles(tb, tb.TempDir(), files), web.Options{Actor: "ada"})
}

func serve(tb testing.TB, dir string, options web.Options) *site {
	tb.Helper()
	options.App = app.New(app.Options{Dir: dir, KeepResults: true})
	tb.Cleanup(func() { check(tb, options.App.Close()) })
	handler := testenv.Must(web.New(tb.Context(), options))
	server := httptest.NewServer(handler)
	tb.Cleanup(server.Close)
	st := testenv.Must(store.Open(tb.Context(), testenv.Must(options.App.Project()).Location()))
	tb.Cleanup(func() { check(tb, st.Close()) })
	return &site{tb, dir, server.URL, st, handler}
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// assay runs a command in the project and returns its output. It may exit 0 or 1.
func (s *site) assay(args ...string) string {
	s.tb.Helper()
	code, stdout, stderr := runAssay(s.dir, args...)
	if code > 1 {
		s.tb.Fatalf("assay %s exits %d: %s", strings.Join(args, " "), code, stderr)
	}
	return stdout
}

func runAssay(dir string, args ...string) (code int, stdout, stderr string) {
	var out, errs bytes.Buffer
	code = cli.Main(append([]string{"-C", dir}, args...), strings.NewReader(""), &out, &errs)
	return code, out.String(), errs.String()
}

// send makes a request, with a form if there is one and with pairs of header
// names and values. It follows no redirect.
func (s *site) send(path string, form url.Values, headers ...string) (status int, body string, header http.Header) {
	s.tb.Helper()
	method := http.MethodGet
	if form != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(s.tb.Context(), method, s.url+path, strings.NewReader(form.Encode()))
	check(s.tb, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultTransport.RoundTrip(request)
	check(s.tb, err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	check(s.tb, err)
	return response.StatusCode, string(content), response.Header
}

// get returns a page, which must be there.
func (s *site) get(path string) string {
	s.tb.Helper()
	status, body, _ := s.send(path, nil)
	if status != http.StatusOK {
		s.tb.Fatalf("%s has status %d: %s", path, status, body)
	}
	return body
}

// holds fails the test unless the text has each of the parts.
func holds(tb testing.TB, text string, parts ...string) {
	tb.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			tb.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// lacks fails the test if the text has any of the parts.
func lacks(tb testing.TB, text string, parts ...string) {
	tb.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			tb.Errorf("%q is in:\n%s", part, text)
		}
	}
}
