package web

import (
	"net"
	"net/http"
	"strings"

	"github.com/assay-eval/assay/internal/model/call"
)

// maxRequest bounds the body of a request.
const maxRequest = 64 << 20

// contentPolicy lets a page use this site's own files and nothing else, so that
// markup which slipped into one could neither run nor load anything.
const contentPolicy = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self' data:; media-src 'self'; " +
	"connect-src 'self'; form-action 'self'; base-uri 'none'"

var crossOrigin = http.NewCrossOriginProtection()

// ServeHTTP implements [http.Handler].
func (s *Server) ServeHTTP(raw http.ResponseWriter, r *http.Request) {
	w, done := s.watch(raw, r)
	defer done()
	header := w.Header()
	header.Set("Content-Security-Policy", contentPolicy+"; frame-ancestors 'none'")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")
	if status, reason := s.refusal(r); status != 0 {
		noteError(w, reason)
		http.Error(w, reason, status)
		return
	}
	r.Body = http.MaxBytesReader(raw, r.Body, maxRequest)
	s.mux.ServeHTTP(w, r)
}

// refusal returns the status and reason for turning a request away, or 0.
func (s *Server) refusal(r *http.Request) (int, string) {
	site := r.Header.Get("Sec-Fetch-Site")
	embedded := (site == "cross-site" || site == "same-site") && r.Header.Get("Sec-Fetch-Dest") != "document"
	switch {
	// Another name for this machine is how a hostile site would reach it.
	case !s.options.Shared && !IsLoopback(r.Host):
		return http.StatusMisdirectedRequest, "This server answers only to localhost. To serve other names, start it with --shared."
	case embedded || crossOrigin.Check(r) != nil:
		return http.StatusForbidden, "Requests from other sites are refused."
	case r.ContentLength > maxRequest:
		return http.StatusRequestEntityTooLarge, "A request may hold at most 64 MiB."
	case r.Header.Get("Content-Encoding") != "":
		return http.StatusUnsupportedMediaType, "Compressed requests are not read."
	}
	return 0, ""
}

// IsLoopback reports whether an address, with or without a port, can only mean this machine.
func IsLoopback(address string) bool {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		host = strings.Trim(address, "[]")
	}
	return call.IsLoopback(host)
}
