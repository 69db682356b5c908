package web_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/web"
)

func TestKey(t *testing.T) {
	t.Parallel()
	const key = "THEKEY"
	s := serve(t, testenv.WriteFiles(t, t.TempDir(), shopFiles(10)), web.Options{Key: key})
	s.assay("eval")
	for _, path := range []string{"/", "/?key=", "/?key=WRONG", "/runs/zebra-old/cases", "/attachments/00", "/nowhere"} {
		status, body, header := s.send(path, nil, "Authorization", "Bearer WRONG")
		if status != http.StatusUnauthorized || header.Get("Set-Cookie") != "" {
			t.Errorf("%s has status %d without the key", path, status)
		}
		lacks(t, body, "parcel", "correct", key)
	}
	if status, _, _ := s.send("/label/"+s.runID("zebra-old")+"/next", url.Values{}); status != http.StatusUnauthorized {
		t.Errorf("an action has status %d without the key", status)
	}
	_, body, _ := s.send("/runs/zebra-old/cases", nil, "Authorization", "Bearer "+key)
	holds(t, body, "parcel")
	lacks(t, s.get("/runs/zebra-old/cases/1?key="+key), key)
	holds(t, s.get("/healthz"), "ok")

	b := newBrowser(s)
	b.expect("401")
	b.open("/runs/zebra-old")
	holds(t, b.text("h1"), "Open the link with the key")
	b.shoot("needs-key")
	// As the command does, reach the link from a file.
	link := web.KeyedLink(strings.TrimPrefix(s.url, "http://"), key)
	b.base = "file://" + testenv.WriteFiles(t, t.TempDir(), map[string]string{"open.html": `<a href="` + link + `">Open</a>`})
	b.open("/open.html")
	b.follow("Open")
	lacks(t, b.eval("location.href + document.cookie + document.documentElement.outerHTML"), key)
	b.base = s.url
	b.open("/runs/zebra-old")
	holds(t, b.text("h1"), "zebra-old")
}
