package relay

import (
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/text/secret"
)

// Paths matches the paths of the POSTs that hooks hand over. Python, JavaScript and Go
// read it alike. Other services have some of these paths too, so the body decides.
const Paths = `(/(completions|responses|messages|embeddings|rerank|images/generations|audio/speech|api/(chat|generate|embed)|v2/chat)` +
	`|/model/.+/(converse|invoke)[a-z-]*|(:|%3A)(\w*[gG]enerateContent|\w*[eE]mbedContents?|\w*[rR]awPredict))/?$`

var (
	// certainPath matches what only a model's API has.
	certainPath = regexp.MustCompile(`(/chat/completions|/deployments/.+/embeddings|/model/.+/(converse|invoke)[a-z-]*|:\w*(Content|Contents|Predict))/?$`)
	// likelyPath serves when the body was not seen.
	likelyPath = regexp.MustCompile(`/v1/(completions|responses|messages|embeddings)/?$`)
	// toollessPath matches the calls in which a model cannot ask for a tool.
	toollessPath = regexp.MustCompile(`(?i)(embed\w*|rerank|images/generations|audio/speech)/?$`)
)

// request is a model call as the application made it.
type request struct {
	url *url.URL
	// header holds the application's headers, with its keys.
	header http.Header
	body   []byte
	// asked is what could be read of the body. It has no Format unless all of it was.
	asked model.Asked
}

// readRequest reports false for a request that is not for a model. Such a one may act
// on the world, so it must never be tried twice.
func readRequest(address *url.URL, header http.Header, body []byte) (_ request, isForModel bool) {
	r := request{url: address, header: header, body: body}
	if asked, err := model.ReadAsked(address, body); err == nil {
		r.asked = asked
	} else {
		var named struct {
			Model string `json:"model"`
		}
		_ = json.Unmarshal(body, &named) // any other body names no model
		r.asked = model.Asked{Model: named.Model, InputTokens: int64(len(body) / 4)}
	}
	return r, r.asked.Model != "" || certainPath.MatchString(address.Path) || len(body) == 0 && likelyPath.MatchString(address.Path)
}

func (r request) isRead() bool { return r.asked.Format != "" }

func (r request) mayCallTools() bool { return r.isRead() || !toollessPath.MatchString(r.url.Path) }

// hopHeaders belong to one connection, and are not passed on.
var hopHeaders = []string{
	"Connection", "Keep-Alive", "Proxy-Connection", "Proxy-Authorization", "Te", "Trailer", "Transfer-Encoding", "Upgrade",
	"Expect", "Content-Length", envelopeHeader, signalHeader,
}

func dropHopHeaders(header http.Header) {
	for _, name := range hopHeaders {
		delete(header, name)
	}
}

// mostKeys bounds the cost of scrubbing for an application that makes a key for each call.
const mostKeys = 64

var learnt struct {
	sync.Mutex
	keys []string
}

// learnKeys has the request's keys scrubbed from all that is stored or shown, wherever
// the application got them.
func (r request) learnKeys() {
	scheme, token, hasScheme := strings.Cut(r.header.Get("Authorization"), " ")
	if !hasScheme {
		token = scheme
	}
	keys := [...]string{token, r.header.Get("X-Api-Key"), r.header.Get("Api-Key"), r.header.Get("X-Goog-Api-Key"), r.url.Query().Get("key")}
	learnt.Lock()
	defer learnt.Unlock()
	for _, key := range keys {
		if key != "" && len(learnt.keys) < mostKeys && !slices.Contains(learnt.keys, key) {
			learnt.keys = append(learnt.keys, key)
			secret.Learn("a relayed API_KEY", key)
		}
	}
}
