// Package relay makes the model calls of users' functions for them, so that they are
// paced, retried, priced and capped like assay's own.
//
// Hooks in the shims send each call to a listener on the loopback interface, as it is
// but for one header, which holds an [envelope]. The envelope has the token of an
// [Execution]. A token is random, reaches the child through its pipe and ends with the
// execution, so no other process can use the relay.
package relay

import (
	"io"
	"log"
	"net"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/assay-eval/assay/internal/model/call"
)

const (
	// envelopeHeader holds a request's envelope.
	envelopeHeader = "Assay-Relay"
	// signalHeader marks a reply that is a word to the hook, and not for the application.
	signalHeader = "Assay-Relay-Signal"
)

// The signals.
const (
	// signalDirect has the hook make the call as it would without assay. Nothing was sent.
	signalDirect = "direct"
	// signalTimeout has the hook fail as its client does when the application's timeout is reached.
	signalTimeout = "timeout"
)

// largestEnvelope has room for a long list of certificate authorities.
const largestEnvelope = 4 << 20

// envelope is what a hook says about a call.
type envelope struct {
	Token string `json:"token"`
	URL   string `json:"url"`
	// Host is the application's own Host header, if it may differ from the URL's.
	Host string `json:"host"`
	// Silence and Total are the application's timeouts in seconds, between two reads
	// and for the whole reply. Zero is none.
	Silence float64 `json:"silence"`
	Total   float64 `json:"total"`
	Route   route   `json:"route"`
	// Unfit says why the hook cannot hand this call over. The application makes it itself.
	Unfit string `json:"unfit"`
	// Call names the call, for a later envelope with Abort.
	Call int64 `json:"call"`
	// Abort is no call. It asks to be answered once the named call has had back the time
	// that it was kept waiting, for a client whose timeouts the hook cannot read.
	Abort bool `json:"abort"`
}

// executions holds each running *Execution by its token.
var executions sync.Map

// listen starts the one listener of this process, which lasts as long as it does.
var listen = sync.OnceValues(func() (port string, err error) {
	listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return "", err
	}
	server := &http.Server{
		Handler:           http.HandlerFunc(serve),
		MaxHeaderBytes:    largestEnvelope,
		ReadHeaderTimeout: 5 * time.Minute,
		ErrorLog:          log.New(io.Discard, "", 0),
	}
	go server.Serve(listener) //nolint:errcheck // a failure shows in the calls that follow
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port), nil
})

func serve(w http.ResponseWriter, r *http.Request) {
	var sent envelope
	if err := json.Unmarshal([]byte(r.Header.Get(envelopeHeader)), &sent); err != nil {
		http.Error(w, "this port serves only the functions under evaluation", http.StatusForbidden)
		return
	}
	found, _ := executions.Load(sent.Token)
	e, _ := found.(*Execution)
	if !e.admit() {
		_, _ = io.CopyN(io.Discard, r.Body, call.MaxReply) // a client that is still writing would miss the reply
		refuse(w, "the call belongs to no case that is running")
		return
	}
	defer e.serving.Done()
	if sent.Abort {
		e.clock.makeUp(r.Context(), e.ctx.Done(), sent.Call)
		return
	}
	e.handle(w, r, sent)
}

// refuse answers with 402, the one failing status that no provider's library tries again.
func refuse(w http.ResponseWriter, reason string) {
	type detail struct {
		Type    string `json:"type"`
		Code    int    `json:"code"`
		Message string `json:"message"`
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Should-Retry", "false")
	w.WriteHeader(http.StatusPaymentRequired)
	body := map[string]detail{"error": {"assay_relay", http.StatusPaymentRequired, "assay stopped this call: " + reason}}
	_ = json.MarshalWrite(w, body) // the caller may have gone
}

func signal(w http.ResponseWriter, word string) {
	w.Header().Set(signalHeader, word)
	w.WriteHeader(http.StatusNoContent)
}
