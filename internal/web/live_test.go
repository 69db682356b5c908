package web_test

import (
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
)

func TestLivePageSaysWhenItHasStoppedUpdating(t *testing.T) {
	t.Parallel()
	s := newSite(t, shopFiles(20))
	s.assay("eval", "--arm", "zebra-old")
	var failing atomic.Bool
	var answering sync.RWMutex
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answering.RLock()
		defer answering.RUnlock()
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

	func() {
		answering.Lock()
		defer answering.Unlock()
		// The page waits ten seconds before it says so, and the test does not.
		b.eval("(later => { window.setTimeout = (f, ms, ...rest) => later(f, ms === 10000 ? 200 : ms, ...rest); return true; })(setTimeout)")
		b.see("the server is slow to answer")
	}()
	b.until("!document.querySelector('.behind')")

	server.Close()
	b.see("the server cannot be reached")
	holds(t, b.text(".behind"), "This page stopped updating at ")
	holds(t, b.text("main"), "zebra-new")
	b.shoot("live-stopped")
}
