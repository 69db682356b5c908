//go:build unix

package history

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
)

// An input begins with its kind.
const (
	plainCase = "plain"
	// longCase needs longTokens of output from a model.
	longCase = "long"
	// crashCase is answered, and the application then fails. A model refuses it.
	crashCase = "crash"
	// brokenCase makes the application fail at once, always in the same way.
	brokenCase = "broken"

	longTokens = 6000

	loweredTimeout = 400 * time.Millisecond
)

// A mark names a request. Every sound answer holds its request's mark, so the
// store shows which answers it has kept.
type mark string

var markPattern = regexp.MustCompile(`mark[0-9a-f]{16}`)

// markOf also returns a number that is as good as random, and fixed by the parts.
func markOf(parts ...any) (mark, byte) {
	sum := sha256.Sum256(fmt.Appendf(nil, "%#v", parts))
	return mark(fmt.Sprintf("mark%x", sum[:8])), sum[8]
}

// outage is a way in which calls fail for a while.
type outage string

const (
	rateLimit  outage = "429"
	overload   outage = "503"
	overloaded outage = "529"
	badKey     outage = "401"
	forbidden  outage = "403"
	hangUp     outage = "a lost connection"
	cutShort   outage = "a reply cut short"
	emptyReply outage = "a judge's empty reply"
	// stall never answers a call to the HTTP service.
	stall outage = "a stalled service"
)

var outages = []outage{rateLimit, overload, overloaded, badKey, forbidden, hangUp, cutShort, emptyReply}

// trouble is what goes wrong during one eval, from the call numbered first.
type trouble struct {
	first int
	// outage lasts for some calls.
	outage outage
	calls  int
	// then runs before the first of them is answered.
	then func()
}

// provider serves the models and the HTTP service.
type provider struct {
	// slow has the service take longer than loweredTimeout. While that timeout applies,
	// tooSlow has it never answer, so that no reply races with a timer.
	slow, tooSlow atomic.Bool

	mu      sync.Mutex
	trouble trouble
	calls   int
	// answered counts the sound answers to each request.
	answered map[mark]int
	requests map[mark]string
}

// begin starts counting afresh, with new trouble.
func (p *provider) begin(t trouble) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.trouble, p.calls, p.answered = t, 0, map[mark]int{}
}

// end returns the sound answers since begin.
func (p *provider) end() map[mark]int {
	p.mu.Lock()
	defer p.mu.Unlock()
	answered := p.answered
	p.trouble, p.answered = trouble{}, map[mark]int{}
	return answered
}

func (p *provider) request(m mark) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.requests[m]
}

// arrive counts a call, and returns the outage that it meets, if any.
func (p *provider) arrive() outage {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.calls++
	t := p.trouble
	if p.calls == t.first && t.then != nil {
		t.then()
	}
	if p.calls >= t.first && p.calls < t.first+t.calls {
		return t.outage
	}
	return ""
}

func (p *provider) noteAnswer(m mark, request string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.answered[m]++
	p.requests[m] = request
}

type request struct {
	// Text is what the HTTP service is sent. The rest is a chat request.
	Text     string `json:"text"`
	Model    string `json:"model"`
	Messages []struct {
		Content string `json:"content"`
	} `json:"messages"`
	MaxTokens           int `json:"max_tokens"`
	MaxCompletionTokens int `json:"max_completion_tokens"`
}

func (r request) prompt() string {
	var prompt strings.Builder
	for _, message := range r.Messages {
		prompt.WriteString(message.Content)
	}
	return prompt.String()
}

func (r request) toJudge() bool { return strings.HasPrefix(r.Model, "grader") }

// ServeHTTP implements [http.Handler].
func (p *provider) ServeHTTP(w http.ResponseWriter, raw *http.Request) {
	var r request
	if err := json.UnmarshalRead(raw.Body, &r); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	switch o := p.arrive(); {
	case (o == stall || p.tooSlow.Load()) && r.Text != "":
		<-raw.Context().Done()
	case o == emptyReply && r.toJudge():
		writeChat(w, "", "stop", 0)
	case o != "" && o != stall && o != emptyReply:
		o.write(w)
	case r.Text != "":
		p.serveService(w, r)
	case r.toJudge():
		p.serveJudge(w, r)
	default:
		p.serveModel(w, r)
	}
}

func (o outage) write(w http.ResponseWriter) {
	statuses := map[outage]int{rateLimit: 429, overload: 503, overloaded: 529, badKey: 401, forbidden: 403}
	messages := map[outage]string{
		rateLimit: "Rate limit reached", overload: "Service unavailable", overloaded: "Overloaded",
		badKey: "Incorrect API key provided", forbidden: "Invalid API key",
	}
	switch o {
	case cutShort:
		w.Header().Set("Content-Length", "500")
		fmt.Fprint(w, `{"answer": "yes", "choices": [`)
		_ = http.NewResponseController(w).Flush() // the connection is dropped either way
		panic(http.ErrAbortHandler)
	case hangUp:
		panic(http.ErrAbortHandler)
	default:
		w.Header().Set("Retry-After-Ms", "1")
		w.WriteHeader(statuses[o])
		fmt.Fprintf(w, `{"error": {"message": %q}, "request_id": "req_%p"}`, messages[o], w)
	}
}

func answerOf(m mark, luck byte) string { return []string{"yes ", "no "}[luck%2] + string(m) }

func (p *provider) serveService(w http.ResponseWriter, r request) {
	if strings.Contains(r.Text, brokenCase) {
		http.Error(w, "no such table", http.StatusInternalServerError)
		return
	}
	// The answer is counted first, so that one which outlasts a killed eval is not put down to the next.
	m, luck := markOf(r.Text)
	p.noteAnswer(m, r.Text)
	if p.slow.Load() {
		time.Sleep(loweredTimeout + time.Millisecond) // it stands for slow work, and waits for nothing
	}
	if strings.Contains(r.Text, crashCase) {
		http.Error(w, "cannot use "+string(m), http.StatusInternalServerError)
		return
	}
	fmt.Fprintf(w, `{"answer": %q}`, answerOf(m, luck))
}

func (p *provider) serveModel(w http.ResponseWriter, r request) {
	prompt, limit := r.prompt(), cmp.Or(r.MaxTokens, r.MaxCompletionTokens)
	usersLimit := 0
	if limit == tightTokens || limit == ampleTokens {
		usersLimit = limit
	}
	m, luck := markOf(prompt, usersLimit)
	text, finish, tokens := answerOf(m, luck), "stop", 10
	switch {
	case strings.HasPrefix(prompt, modelArm) && strings.Contains(prompt, crashCase):
		finish = "content_filter"
	case strings.Contains(prompt, longCase) && limit > 0 && limit < longTokens:
		text, finish, tokens = "cut "+string(m), "length", limit
	case strings.Contains(prompt, longCase):
		tokens = longTokens
	}
	// An answer that was cut at a limit of assay's own is not a sound one.
	if finish != "length" || usersLimit > 0 {
		p.noteAnswer(m, fmt.Sprintf("%s, limit %d", prompt, usersLimit))
	}
	writeChat(w, text, finish, tokens)
}

func (p *provider) serveJudge(w http.ResponseWriter, r request) {
	m, luck := markOf(r.Model, r.prompt())
	p.noteAnswer(m, fmt.Sprintf("%s on %s", r.Model, markPattern.FindString(r.prompt())))
	verdict := []string{"PASS", "PASS", "PASS", "FAIL", "FAIL", "UNKNOWN"}[luck%6]
	writeChat(w, fmt.Sprintf(`{"reason": %q, "verdict": %q}`, m, verdict), "stop", 10)
}

func writeChat(w http.ResponseWriter, text, finish string, tokens int) {
	fmt.Fprintf(w, `{"choices": [{"finish_reason": %q, "message": {"role": "assistant", "content": %q}}],
		"usage": {"prompt_tokens": 100, "completion_tokens": %d}}`, finish, text, tokens)
}
