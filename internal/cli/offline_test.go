package cli_test

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

// Go's HTTP clients send whatever is bound for another machine through these proxies.
func TestAnOfflineProjectContactsNobody(t *testing.T) {
	proxy := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("assay asked for %s %s", r.Method, r.Host)
	}))
	defer proxy.Close()
	for name, value := range map[string]string{"HTTP_PROXY": proxy.URL, "HTTPS_PROXY": proxy.URL, "NO_PROXY": "", "no_proxy": ""} {
		t.Setenv(name, value)
	}
	c := judgedProject(t, 5, contractOf("metric: cost.max, at_most: $0.01, min_cases: 2"))
	for _, command := range []string{"validate", "eval", "leaderboard", "gate contract.yaml --arm app --out report.json", "verify report.json"} {
		c.run(0, "assay "+command)
	}
}
