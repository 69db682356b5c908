package web_test

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/dev/testenv"
)

var emptyProject = map[string]string{
	"assay.yaml":  "datasets: {d: {path: cases.jsonl}}\n",
	"cases.jsonl": `{"input": "hello"}` + "\n",
}

func TestGuards(t *testing.T) {
	s := newSite(t, emptyProject)
	for name, c := range map[string]struct {
		form    url.Values
		headers []string
		want    int
	}{
		"own address":            {nil, nil, http.StatusOK},
		"localhost":              {nil, []string{"Host", "LOCALHOST:1"}, http.StatusOK},
		"IPv6 loopback":          {nil, []string{"Host", "[::1]:1"}, http.StatusOK},
		"another name":           {nil, []string{"Host", "localhost.other.test"}, http.StatusMisdirectedRequest},
		"a link from elsewhere":  {nil, []string{"Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "document"}, http.StatusOK},
		"embedded elsewhere":     {nil, []string{"Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "image"}, http.StatusForbidden},
		"a form elsewhere":       {url.Values{}, []string{"Origin", "http://other.test"}, http.StatusForbidden},
		"a form on another port": {url.Values{}, []string{"Sec-Fetch-Site", "same-site", "Sec-Fetch-Dest", "document"}, http.StatusForbidden},
		"compressed":             {url.Values{}, []string{"Content-Encoding", "gzip"}, http.StatusUnsupportedMediaType},
	} {
		status, _, header := s.send("/", c.form, c.headers...)
		if status != c.want {
			t.Errorf("%s: status %d, want %d", name, status, c.want)
		}
		holds(t, header.Get("Content-Security-Policy"), "default-src 'none'", "frame-ancestors 'none'")
	}
}

func TestLargeRequestIsRefusedUnread(t *testing.T) {
	request := httptest.NewRequest(http.MethodPost, "http://localhost/", strings.NewReader(""))
	request.ContentLength = 64<<20 + 1
	response := httptest.NewRecorder()
	newSite(t, emptyProject).handler.ServeHTTP(response, request)
	if response.Code != http.StatusRequestEntityTooLarge {
		t.Errorf("status %d", response.Code)
	}
	holds(t, response.Body.String(), "64 MiB")
}

func TestHealthAndMetrics(t *testing.T) {
	s := newSite(t, emptyProject)
	holds(t, s.get("/healthz"), "ok")
	s.send("/nowhere", nil)
	holds(t, s.get("/metrics"), "assay_ui_refused_requests_total 1\n", "assay_ui_failed_requests_total 0\n")
}

func TestEditedProjectIsPickedUp(t *testing.T) {
	s := newSite(t, emptyProject)
	b := newBrowser(s)
	b.open("/")
	b.shoot("empty")
	testenv.WriteFiles(t, s.dir, map[string]string{"assay.yaml": "datasetz: {}\n"})
	b.see("datasetz")
	testenv.WriteFiles(t, s.dir, emptyProject)
	b.until("!document.querySelector('[role=alert]')")
}
