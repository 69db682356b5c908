package testenv

import (
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"
)

// ModelServer is an OpenAI-compatible server on loopback that counts its calls.
type ModelServer struct {
	// URL is the base_url of a model record.
	URL string

	mu      sync.Mutex
	answers map[ModelCall]int
	// open counts the connections, and closed is told when one ends.
	open   int
	closed *sync.Cond
}

// ModelCall is one request: the model's name and all the messages' text.
type ModelCall struct{ Model, Prompt string }

// NewModelServer starts a server that answers by reply. With a status other than
// 200, the text is the whole body. Each answer uses 100 tokens in and 10 out.
func NewModelServer(tb testing.TB, reply func(ModelCall) (status int, text string)) *ModelServer {
	s := &ModelServer{answers: map[ModelCall]int{}}
	s.closed = sync.NewCond(&s.mu)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Model    string `json:"model"`
			Messages []struct {
				Content string `json:"content"`
			} `json:"messages"`
		}
		if err := json.UnmarshalRead(r.Body, &request); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		var prompt []string
		for _, message := range request.Messages {
			prompt = append(prompt, message.Content)
		}
		call := ModelCall{request.Model, strings.Join(prompt, "\n")}
		status, text := reply(call)
		if status != http.StatusOK {
			w.Header().Set("Retry-After-Ms", "1")
			http.Error(w, text, status)
			return
		}
		s.mu.Lock()
		s.answers[call]++
		s.mu.Unlock()
		content, _ := json.Marshal(text) // a string always encodes
		_, _ = w.Write([]byte(`{"choices":[{"finish_reason":"stop","message":{"role":"assistant","content":` + string(content) +
			`}}],"usage":{"prompt_tokens":100,"completion_tokens":10}}`))
	}))
	server.Config.ConnState = s.countConnection
	server.Start()
	tb.Cleanup(server.Close)
	s.URL = server.URL + "/v1"
	return s
}

// Answers returns how many times each request was answered with a 200.
func (s *ModelServer) Answers() map[ModelCall]int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.answers)
}

// Calls returns how many calls to a model were answered with a 200.
func (s *ModelServer) Calls(model string) (calls int) {
	for call, n := range s.Answers() {
		if call.Model == model {
			calls += n
		}
	}
	return calls
}

func (s *ModelServer) countConnection(_ net.Conn, state http.ConnState) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch state {
	case http.StateNew:
		s.open++
	case http.StateClosed:
		s.open--
		s.closed.Broadcast()
	}
}

// AwaitHangUps returns once every connection has ended. After a client is killed,
// that is when the last of its calls has been counted.
func (s *ModelServer) AwaitHangUps() {
	// Connections are accepted in order, so once this one is, so are the client's.
	probe := http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	response, err := probe.Get(s.URL)
	if err != nil {
		panic(err)
	}
	response.Body.Close()
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.open > 0 {
		s.closed.Wait()
	}
}
