package call

import (
	"context"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/text/secret"
)

// MaxReply is the size in bytes past which a reply is refused.
const MaxReply = 32 << 20

// DefaultTimeout bounds one try of a request that sets no Timeout. Reasoning
// models can think for minutes.
const DefaultTimeout = 10 * time.Minute

// Policy says which failures are the apparatus's, and so are retried.
type Policy int

const (
	// Provider is for a model's API: no connection, a timeout, 408, 409, 429 and
	// every 5xx are retried, unless x-should-retry says otherwise.
	Provider Policy = iota
	// Application is for the system under test: no connection, 429, 502, 503 and
	// 529 are retried. Its other statuses come back as a [Response], and a timeout or
	// a reply that breaks off as an [evidence.Failure] with what had arrived.
	Application
)

// Request is one call. [Client.Do] changes nothing that it points to, so Header
// may be shared.
type Request struct {
	// Name says what is called, as in `model "small"`. It leads error messages,
	// and requests with one name share limits. The default is the URL's host.
	Name string
	// Method is POST by default.
	Method string
	URL    string
	Header http.Header
	// Body is redacted: each string and number if it is JSON, and else as a whole.
	// User text in URL or Header must be passed through [Client.Redact] first.
	Body []byte
	// Redacted says that the user text in Body has been through [Client.Redact].
	Redacted bool
	Policy   Policy
	// Timeout bounds each try, to the end of the reply.
	Timeout time.Duration
	// CABundle is the path of a PEM file of authorities to trust, as well as the system's.
	CABundle string
	// Transport, if set, takes the place of the network.
	Transport http.RoundTripper

	Limit Limit
	// Tokens is what the request counts against Limit.TokensPerMinute.
	Tokens int64
	// Reserve is the most that the call should cost. It is held against the cap
	// during each try, and charged if the real cost stays unknown.
	Reserve evidence.Microunits
	// Usage says what a reply that is not retried consumed. Without it the reply
	// is one unmetered call.
	Usage func(Response) evidence.Usage
	// Check sees a 2xx reply after Usage. Its error makes the try a failure, which
	// is retried.
	Check func(Response) error
	// Final sees a reply with a failing status. If it returns true, the reply goes
	// to the caller, and is neither retried nor taken for a bad key.
	Final func(Response) bool
	// Wait reads the wait that a reply asks for in its body, if its headers ask for none.
	Wait func(Response) (wait time.Duration, asked bool)

	// send, if set, makes each try of a forwarded call.
	send func(context.Context) Sent
	// unreserved means that the caller holds a reservation which covers the call.
	unreserved bool
}

// Response is a reply, with secrets scrubbed from its body and headers.
type Response struct {
	Status int
	Header http.Header
	Body   []byte
	// FirstByte is the time from sending the request to the start of the body.
	FirstByte time.Duration
}

// OK reports whether the status is 2xx.
func (r Response) OK() bool { return r.Status >= 200 && r.Status < 300 }

// Summary returns the status and the start of the body on one line, for a message.
func (r Response) Summary() string {
	status := strings.TrimSpace("HTTP " + strconv.Itoa(r.Status) + " " + http.StatusText(r.Status))
	if excerpt := Excerpt(string(r.Body[:min(len(r.Body), 4096)])); excerpt != "" {
		return status + ": " + excerpt
	}
	return status
}

// Excerpt shortens a server's text to one printable line without secrets.
func Excerpt(text string) string {
	const longest = 400
	words := strings.FieldsFunc(secret.ScrubMessage(text), func(r rune) bool { return r == ' ' || !strconv.IsPrint(r) })
	line := strings.Join(words, " ")
	if len(line) > longest {
		line = line[:longest] + "..."
	}
	return strings.ToValidUTF8(line, "")
}
