package web_test

import (
	"bytes"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/project"
	"github.com/assay-eval/assay/internal/web"
)

func TestTokensOnSQLite(t *testing.T) {
	t.Parallel()
	testTokens(t, shopFiles(30))
}

func TestTokensOnPostgres(t *testing.T) {
	t.Parallel()
	address, name := testenv.Postgres(t)
	files := shopFiles(30)
	files[project.FileName] += "database: " + address + "\nname: " + name + "\n"
	testTokens(t, files)
}

func testTokens(t *testing.T, files map[string]string) {
	logFile, err := os.Create(filepath.Join(t.TempDir(), "log"))
	check(t, err)
	t.Cleanup(func() { check(t, logFile.Close()) })
	s := serve(t, testenv.WriteFiles(t, t.TempDir(), files), web.Options{Shared: true, Log: slog.New(slog.NewJSONHandler(logFile, nil))})
	s.assay("eval")
	viewer, labeller := strings.TrimSpace(s.assay("tokens", "create", "vi")), strings.TrimSpace(s.assay("tokens", "create", "lee", "--role", "labeller"))
	label := "/label/" + s.runID("zebra-old")
	expect := func(token, path string, form url.Values, want int) string {
		t.Helper()
		status, body, _ := s.send(path, form, "Authorization", "Bearer "+token, "Host", "assay.test")
		if status != want {
			t.Errorf("%s has status %d, want %d: %s", path, status, want, body)
		}
		return body
	}
	for _, token := range []string{"", "assay_WRONG"} {
		for _, path := range []string{"/", "/runs/zebra-old/cases", "/label", "/nowhere"} {
			lacks(t, expect(token, path, nil, http.StatusUnauthorized), "parcel", "correct", filepath.Base(s.dir))
		}
		expect(token, label+"/next", url.Values{}, http.StatusUnauthorized)
	}
	expect("", "/healthz", nil, http.StatusOK)
	for _, path := range []string{"/", "/runs", "/compare", "/leaderboard", "/judges", "/gates", "/runs/zebra-old/cases?q=sly&with=zebra-new"} {
		expect(viewer, path, nil, http.StatusOK)
	}
	lacks(t, expect(viewer, "/runs/zebra-old/cases/1?split=test", nil, http.StatusOK), `id="review"`, `"/label`)
	expect(viewer, label, nil, http.StatusForbidden)
	expect(viewer, label+"/next", url.Values{}, http.StatusForbidden)

	item := decode[drawn](t, expect(labeller, label+"/next", url.Values{}, http.StatusOK)).Items[0]
	expect(labeller, label+"/answer", url.Values{"token": {item.Token}, "outcome": {"fail"}}, http.StatusOK)
	holds(t, s.assay("labels", "agreement", "--json"), `"lee"`)
	holds(t, s.assay("splits", "log", "--json"), `"vi"`, `"lee"`)

	s.assay("tokens", "revoke", "lee")
	expect(labeller, "/", nil, http.StatusUnauthorized)
	holds(t, s.assay("tokens", "list"), "vi", "viewer", "lee", "revoked")

	written, err := filepath.Glob(filepath.Join(s.dir, ".assay", "assay.db*"))
	check(t, err)
	for _, name := range append(written, logFile.Name()) {
		content, err := os.ReadFile(name)
		check(t, err)
		if bytes.Contains(content, []byte(viewer)) || bytes.Contains(content, []byte(labeller)) {
			t.Errorf("%s holds a token", name)
		}
		if name == logFile.Name() {
			holds(t, string(content), `"path":"/leaderboard","status":200`, `"actor":"vi"`)
		}
	}
}

func TestSignInAndOut(t *testing.T) {
	t.Parallel()
	s := serve(t, testenv.WriteFiles(t, t.TempDir(), shopFiles(30)), web.Options{Shared: true})
	s.assay("eval")
	token := strings.TrimSpace(s.assay("tokens", "create", "lee", "--role", "labeller"))
	b := newBrowser(s)
	b.expect("401")
	b.open("/review/zebra-old")
	b.fill("[name=token]", "wrong"+kb.Enter)
	b.see("Not signed in")
	b.shoot("sign-in")
	b.eval("document.forms[0].reset()")
	b.leave(func() { b.fill("[name=token]", token+kb.Enter) })
	b.leave(func() { b.press("p") })
	holds(t, b.text("body"), "1 reviewed", "lee")
	for review, err := range s.store.AllReviews(t.Context()) {
		if check(t, err); review.Reviewer != "lee" {
			t.Errorf("the review is by %q", review.Reviewer)
		}
	}
	if cookies := b.eval("document.cookie"); cookies != "" {
		t.Errorf("scripts can read %s", cookies)
	}
	b.leave(func() { b.click("header button") })
	holds(t, b.text("h1"), "Sign in")

	for _, then := range []string{"//other.test/x", `/\other.test`, "https://other.test"} {
		if _, _, header := s.send("/sign-in", url.Values{"token": {token}, "then": {then}}); !strings.HasPrefix(header.Get("Location"), "/") || strings.HasPrefix(header.Get("Location"), "//") {
			t.Errorf("%s leads to %s", then, header.Get("Location"))
		}
	}
}
