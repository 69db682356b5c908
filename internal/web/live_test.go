package web_test

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
)

func TestLivePageSaysWhenItHasStoppedUpdating(t *testing.T) {
	t.Parallel()
	s := newSite(t, shopFiles(20))
	s.assay("eval", "--arm", "zebra-old")
	var failing atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if failing.Load() {
			http.Error(w, "bad gateway", http.StatusBadGateway)
			return
		}
		s.handler.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	s.url = server.URL
	b := newBrowser(s)
	b.expect("502")
	b.expect("ERR_CONNECTION_REFUSED")
	b.open("/runs")
	lacks(t, b.text("body"), "stopped updating")

	b.eval("getSelection().selectAllChildren(document.querySelector('h1'))")
	s.assay("eval", "--arm", "zebra-new")
	b.see("waits while you have something selected")
	lacks(t, b.text("main"), "zebra-new")

	failing.Store(true)
	b.eval("getSelection().removeAllRanges()")
	b.see("the server answers with error 502")
	failing.Store(false)
	b.see("zebra-new")
	lacks(t, b.text("body"), "stopped updating")

	server.Close()
	b.see("the server cannot be reached")
	holds(t, b.text(".behind"), "This page stopped updating at ")
	holds(t, b.text("main"), "zebra-new")
	b.shoot("live-stopped")
}
