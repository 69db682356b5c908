package relay

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"
)

// route is how the application's own client would reach a server.
type route struct {
	// Proxy is a URL, or "" for none. assay's own environment has no say.
	Proxy string `json:"proxy"`
	// ProxyAuthorization is the header for the proxy, if its URL holds no password.
	ProxyAuthorization string `json:"proxy_authorization"`
	// Insecure means that the application checks no certificate.
	Insecure bool `json:"insecure"`
	// Trust names a set of authorities, or is "" for the system's.
	Trust string `json:"trust"`
	// Authorities is that set in PEM. A hook sends it until one call has been answered.
	Authorities string `json:"authorities"`
	// System adds the system's authorities to the set.
	System bool `json:"system"`
}

const (
	connectTimeout = 30 * time.Second
	// idleConnections is above any useful concurrency, so that no call need connect anew.
	idleConnections = 1024
)

var errClientCertificate = errors.New("the server asks for a client certificate")

var (
	// transports holds an *http.Transport for each route, without its Authorities.
	transports sync.Map
	// trusted holds the PEM of each set of authorities by its name.
	trusted sync.Map
)

// remember keeps the route's authorities for the calls that only name them.
func (r route) remember() {
	if r.Authorities != "" {
		trusted.Store(r.Trust, r.Authorities)
	}
}

func (r route) transport() (*http.Transport, error) {
	r.Authorities = ""
	if found, ok := transports.Load(r); ok {
		return found.(*http.Transport), nil
	}
	roots, err := r.roots()
	if err != nil {
		return nil, err
	}
	transport := &http.Transport{
		DialContext: (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSClientConfig: &tls.Config{
			RootCAs:              roots,
			InsecureSkipVerify:   r.Insecure, //nolint:gosec // the application's own choice
			MinVersion:           tls.VersionTLS12,
			GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return nil, errClientCertificate },
		},
		TLSHandshakeTimeout: connectTimeout,
		ForceAttemptHTTP2:   true,
		DisableCompression:  true, // the application's Accept-Encoding stands
		MaxIdleConnsPerHost: idleConnections,
		IdleConnTimeout:     30 * time.Second,
		WriteBufferSize:     16 << 10,
	}
	if r.Proxy != "" {
		proxy, err := url.Parse(r.Proxy)
		if err != nil || proxy.Scheme != "http" && proxy.Scheme != "https" {
			return nil, errors.New("its proxy is not an HTTP proxy")
		}
		transport.Proxy = http.ProxyURL(proxy)
	}
	if r.ProxyAuthorization != "" {
		transport.ProxyConnectHeader = http.Header{"Proxy-Authorization": {r.ProxyAuthorization}}
	}
	found, _ := transports.LoadOrStore(r, transport)
	return found.(*http.Transport), nil
}

// roots returns nil for the system's authorities.
func (r route) roots() (roots *x509.CertPool, _ error) {
	if r.Trust == "" {
		return roots, nil
	}
	if r.System {
		roots, _ = x509.SystemCertPool() // without them, a handshake fails and the call is handed back
	}
	roots = cmp.Or(roots, x509.NewCertPool())
	found, _ := trusted.Load(r.Trust)
	if pem, _ := found.(string); !roots.AppendCertsFromPEM([]byte(pem)) {
		return nil, errors.New("its certificate authorities cannot be read")
	}
	return roots, nil
}

// isHandshakeRefusal reports whether the two ends could not agree on TLS. Nothing was
// sent, and the application's own client may have what it takes.
func isHandshakeRefusal(err error) bool {
	if alert, ok := errors.AsType[*net.OpError](err); ok && alert.Op == "remote error" {
		return true
	}
	return errors.Is(err, errClientCertificate) ||
		errors.As(err, new(*tls.CertificateVerificationError)) ||
		errors.As(err, new(tls.RecordHeaderError))
}
