// Package batchmock serves OpenAI's and Anthropic's batch APIs around any handler
// of their chat calls, for tests and benchmarks.
package batchmock

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Server answers the batch APIs under /v1, and passes any other request to its chat
// handler. Half of a batch is done when it is made, and the rest when it ends. Results
// come in reverse order. Set the fields before the first request.
type Server struct {
	// Looks is how often a batch is shown as under way before it ends.
	Looks int
	// Expires, if set, picks out the requests that a batch does not get to.
	Expires func(body []byte) bool
	// MostQueued, if set, fails an OpenAI batch that takes the requests under way past it.
	MostQueued int
	// Tick is how far the server's clock jumps at each request.
	Tick time.Duration

	chat http.Handler
	mux  *http.ServeMux

	mu      sync.Mutex
	ahead   time.Duration
	serial  int
	files   map[string]file
	batches []*batch
	sent    map[string]int
}

// batch is a batch of either provider.
type batch struct {
	id       string
	created  time.Time
	endpoint string
	header   http.Header
	requests []*request
	looks    int

	ended, cancelled, overflowed, deleted bool
	// These are OpenAI's.
	inputFile, outputFile, errorFile string
	metadata                         map[string]string
}

// request is one call of a batch. Its status is 0 unless it was answered.
type request struct {
	id          string
	body, reply jsontext.Value
	tried       bool
	status      int
}

// New returns a server around a handler of /v1/chat/completions, /v1/responses and /v1/messages.
func New(chat http.Handler) *Server {
	s := &Server{chat: chat, mux: http.NewServeMux(), files: map[string]file{}, sent: map[string]int{}}
	s.routeOpenAI()
	s.routeAnthropic()
	s.mux.Handle("/", chat)
	return s
}

// ServeHTTP implements [http.Handler].
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.mux.ServeHTTP(w, r) }

type inBatchKey struct{}

// InBatch tells the chat handler whether a request is part of a batch, and so costs half.
func InBatch(r *http.Request) bool { return r.Context().Value(inBatchKey{}) != nil }

// Submitted returns how many requests batches have accepted, and how many of those were distinct.
func (s *Server) Submitted() (requests, distinct int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, n := range s.sent {
		requests += n
	}
	return requests, len(s.sent)
}

// Batches returns how many batches were ever made.
func (s *Server) Batches() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.batches)
}

// Kept counts the files, and Anthropic's batches, that have not been deleted.
func (s *Server) Kept() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	kept := len(s.files)
	for _, b := range s.batches {
		if b.endpoint == messagesPath && !b.deleted {
			kept++
		}
	}
	return kept
}

// SetLooks changes [Server.Looks] while the server is in use.
func (s *Server) SetLooks(looks int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.Looks = looks
}

// route serves a pattern under the lock. A reply of bytes is sent as it is, and any other as JSON.
func (s *Server) route(pattern string, serve func(*http.Request) (status int, reply any)) {
	s.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.ahead += s.Tick
		status, reply := serve(r)
		w.Header().Set("Date", s.now().UTC().Format(http.TimeFormat))
		s.mu.Unlock()
		body, raw := reply.([]byte)
		if !raw {
			w.Header().Set("Content-Type", "application/json")
			body = encode(reply)
		}
		w.WriteHeader(status)
		_, _ = w.Write(body) // the client may have gone
	})
}

func (s *Server) now() time.Time { return time.Now().Add(s.ahead) }

func (s *Server) newID(prefix string) string {
	s.serial++
	return prefix + strconv.Itoa(s.serial)
}

type object = map[string]any

func encode(value any) []byte {
	data, _ := json.Marshal(value, jsontext.AllowInvalidUTF8(true)) // it holds only what encodes
	return data
}

func refuse(status int, format string, args ...any) (int, any) {
	return status, object{"type": "error", "error": object{"type": "invalid_request_error", "message": fmt.Sprintf(format, args...)}}
}

var customID = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

// checkRequests refuses what both providers do.
func checkRequests(requests []*request, most int) error {
	if len(requests) == 0 || len(requests) > most {
		return fmt.Errorf("a batch holds from 1 to %d requests", most)
	}
	seen := map[string]bool{}
	for _, r := range requests {
		if seen[r.id] || !customID.MatchString(r.id) {
			return fmt.Errorf("custom_id %q is malformed or repeated", r.id)
		}
		seen[r.id] = true
	}
	return nil
}

func (s *Server) start(b *batch, r *http.Request) {
	b.created, b.header = s.now(), r.Header.Clone()
	s.batches = append(s.batches, b)
	if b.overflowed {
		b.ended = true
		return
	}
	for _, request := range b.requests {
		s.sent[string(request.body)]++
	}
	s.answer(b, b.requests[:len(b.requests)/2])
}

func (s *Server) answer(b *batch, requests []*request) {
	ctx := context.WithValue(context.Background(), inBatchKey{}, true)
	for _, r := range requests {
		if r.tried {
			continue
		}
		r.tried = true
		if s.Expires != nil && s.Expires(r.body) {
			continue
		}
		call, reply := httptest.NewRequestWithContext(ctx, http.MethodPost, b.endpoint, bytes.NewReader(r.body)), httptest.NewRecorder()
		call.Header = b.header
		s.chat.ServeHTTP(reply, call)
		r.status, r.reply = reply.Code, reply.Body.Bytes()
		if !r.reply.IsValid(jsontext.AllowInvalidUTF8(true)) {
			_, fault := refuse(r.status, "%s", r.reply)
			r.reply = encode(fault)
		}
	}
}

// look counts one showing of a batch, which may end it.
func (s *Server) look(b *batch) {
	b.looks++
	if b.ended || b.looks <= s.Looks && !b.cancelled {
		return
	}
	if !b.cancelled {
		s.answer(b, b.requests)
	}
	b.ended = true
	if b.endpoint != messagesPath {
		s.writeResults(b)
	}
}

// routeBatch serves a pattern that names a batch.
func (s *Server) routeBatch(pattern string, serve func(*batch, *http.Request) (int, any)) {
	s.route(pattern, func(r *http.Request) (int, any) {
		i := slices.IndexFunc(s.batches, func(b *batch) bool { return b.id == r.PathValue("id") && !b.deleted })
		if i < 0 {
			return refuse(http.StatusNotFound, "no such batch")
		}
		return serve(s.batches[i], r)
	})
}

// list returns a page of one provider's batches, newest first. Pages are short, so that clients must turn them.
func (s *Server) list(anthropic bool, after string, show func(*batch) object) (int, any) {
	const pageSize = 3
	page, more, last := []object{}, false, ""
	for _, b := range slices.Backward(s.batches) {
		switch {
		case after != "":
			if b.id == after {
				after = ""
			}
		case b.deleted, anthropic != (b.endpoint == messagesPath):
		case len(page) == pageSize:
			more = true
		default:
			s.look(b)
			page, last = append(page, show(b)), b.id
		}
	}
	return http.StatusOK, object{"object": "list", "data": page, "has_more": more, "last_id": last}
}

// count returns how many requests were answered well, and how many with an error.
func (b *batch) count() (succeeded, errored int) {
	for _, r := range b.requests {
		if r.status == http.StatusOK {
			succeeded++
		} else if r.status != 0 {
			errored++
		}
	}
	return succeeded, errored
}
