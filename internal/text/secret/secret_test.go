package secret_test

import (
	"encoding/base64"
	"html"
	"net/url"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"pgregory.net/rapid"

	"github.com/assay-eval/assay/internal/text/secret"
)

func TestIdentity(t *testing.T) {
	t.Setenv("GIT_SHA", "0a1b2c3d4e")
	t.Setenv("BASE_URL", "http://localhost:8080/v1")
	t.Setenv("APP_KEY", "sk-identity-1")
	t.Setenv("K", "sk-identity-2")
	for text, want := range map[string]string{
		"${GIT_SHA}":                 "0a1b2c3d4e",
		"${BASE_URL}/ask":            "http://localhost:8080/v1/ask",
		"${APP_KEY} ${UNSET_TOKEN}":  "${APP_KEY} ${UNSET_TOKEN}",
		"Bearer ${K}":                "Bearer ${K}",
		"http://h/ask?api_key=${K}":  "http://h/ask?api_key=${K}",
		"http://me:${GIT_SHA}@h/ask": "http://me:${GIT_SHA}@h/ask",
		`{"password":"${K}"}`:        `{"password":"${K}"}`,
		"$5 and ${not a name}":       "$5 and ${not a name}",
	} {
		if got, err := secret.Identity(text); got != want || err != nil {
			t.Errorf("Identity(%q) = %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestIdentityShowsAChangeAndNotTheValue(t *testing.T) {
	for variable, values := range map[string][2]string{
		"TENANT":       {"first-tenant", "second-tenant"},
		"DATABASE_URL": {"postgres://me:first@h/db", "postgres://me:second@h/db"},
	} {
		var forms [2]string
		for i, value := range values {
			t.Setenv(variable, value)
			forms[i], _ = secret.Identity("${" + variable + "}")
		}
		if forms[0] == forms[1] || strings.Contains(forms[0], "first") {
			t.Errorf("%s gave %q", variable, forms)
		}
	}
}

func TestUnsetVersionIsAnError(t *testing.T) {
	for _, text := range []string{"${UNSET_SHA}", "${UNSET_THING}"} {
		if _, err := secret.Identity(text); err == nil || !strings.Contains(err.Error(), "export UNSET_") {
			t.Errorf("Identity(%q): %v", text, err)
		}
	}
}

func TestHeadersResolveNothing(t *testing.T) {
	t.Setenv("ODD_VERSION", "sk-in-a-header-7")
	if got := secret.HeaderIdentity("X-Custom", "${ODD_VERSION}"); strings.Contains(got, "sk-") {
		t.Errorf("HeaderIdentity = %q", got)
	}
	if got := secret.HeaderIdentity("X-Api-Key", "${ODD_VERSION}"); got != "${ODD_VERSION}" {
		t.Errorf("a new key would change the identity %q", got)
	}
	if _, err := secret.ExpandHeader("X-Custom", "${ODD_VERSION}"); err != nil {
		t.Fatal(err)
	}
	if got := secret.Scrub("saw sk-in-a-header-7"); got != "saw ${ODD_VERSION}" {
		t.Errorf("Scrub = %q", got)
	}
}

func TestExpandsOnce(t *testing.T) {
	t.Setenv("OUTER_TAG", "${INNER_TAG}")
	t.Setenv("INNER_TAG", "wrong")
	if got, _ := secret.Expand("${OUTER_TAG}"); got != "${INNER_TAG}" {
		t.Errorf("Expand = %q", got)
	}
}

func TestOrdinaryValuesNeverMangleOutput(t *testing.T) {
	const output = "1 token sent to production in en-US on 2024-06-01 by ollama, commit 0a1b2c3d4e"
	for _, value := range []string{"en", "1", "en-US", "production", "2024-06-01"} {
		t.Setenv("SETTING", value)
		if _, err := secret.ExpandHeader("X-Setting", "${SETTING}"); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("GIT_SHA", "0a1b2c3d4e")
	t.Setenv("LOCAL_KEY", "ollama")
	if _, err := secret.Expand("${GIT_SHA} ${LOCAL_KEY}"); err != nil {
		t.Fatal(err)
	}
	if got := secret.Scrub(output); got != output {
		t.Errorf("Scrub = %q", got)
	}
	if got := secret.ScrubMessage("bad key ollama"); got != "bad key ${LOCAL_KEY}" {
		t.Errorf("ScrubMessage = %q", got)
	}
}

func TestPartsOfAValueAreScrubbed(t *testing.T) {
	t.Setenv("APP_AUTH", "Bearer inner-token-1")
	t.Setenv("APP_URL", "https://me:inner-pass-2@h/ask?key=inner-key-3&lang=english-text")
	if _, err := secret.Expand("${APP_AUTH} ${APP_URL}"); err != nil {
		t.Fatal(err)
	}
	got := secret.Scrub("inner-token-1 inner-pass-2 inner-key-3 english-text")
	if want := "${APP_AUTH} ${APP_URL} ${APP_URL} english-text"; got != want {
		t.Errorf("Scrub = %q, want %q", got, want)
	}
}

func TestEveryEscapingIsScrubbed(t *testing.T) {
	quote := func(s string) string {
		quoted, _ := json.Marshal(s, jsontext.EscapeForHTML(true))
		return string(quoted[1 : len(quoted)-1])
	}
	escapings := []func(string) string{
		func(s string) string { return s },
		quote, url.QueryEscape, url.PathEscape, html.EscapeString,
		func(s string) string { return quote(quote(s)) },
		func(s string) string { return url.QueryEscape(url.PathEscape(s)) },
		func(s string) string { return strings.NewReplacer("/", `\/`, "+", `\u002B`).Replace(quote(s)) },
	}
	rapid.Check(t, func(rt *rapid.T) {
		value := "zq" + rapid.StringMatching(`[a-zA-Z0-9/+=&<"\\ é😀-]{7,20}`).Draw(rt, "value") + "qz"
		t.Setenv("ESCAPED_KEY", value)
		if _, err := secret.Get("ESCAPED_KEY"); err != nil {
			rt.Fatal(err)
		}
		for _, escape := range escapings {
			text := "[" + escape(value) + "]"
			if got := secret.Scrub(text); got != "[${ESCAPED_KEY}]" || string(secret.ScrubBytes([]byte(text))) != got {
				rt.Fatalf("Scrub(%q) = %q", text, got)
			}
		}
	})
}

func TestShortCredentialsAreScrubbedWhereTheyAreGivenAway(t *testing.T) {
	t.Setenv("WORD_KEY", "hunter")
	t.Setenv("TINY_KEY", "zq7x")
	t.Setenv("NULL_KEY", "null")
	if _, err := secret.Expand("${WORD_KEY} ${TINY_KEY} ${NULL_KEY}"); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		"you sent Bearer hunter": "you sent Bearer ${WORD_KEY}",
		`{"x-api-key":"hunter"}`: `{"x-api-key":"${WORD_KEY}"}`,
		"?token=hunter&a=1":      "?token=${WORD_KEY}&a=1",
		`k=zq7x, "a\nzq7x"`:      `k=${TINY_KEY}, "a\n${TINY_KEY}"`,
		"a hunter, key: hunters": "a hunter, key: hunters",
		`{"token":null} aazq7xb`: `{"token":null} aazq7xb`,
	} {
		if got, bytes := secret.Scrub(text), secret.ScrubBytes([]byte(text)); got != want || string(bytes) != want {
			t.Errorf("%s became %s and %s, want %s", text, got, bytes, want)
		}
	}
}

func TestAShortKeyThatIsNoWordIsReplacedEverywhere(t *testing.T) {
	for _, value := range []string{"xKqPzLmw", "p@ss!wrd", "tr$ub#r"} {
		t.Setenv("SHORT_KEY", value)
		if _, err := secret.Get("SHORT_KEY"); err != nil {
			t.Fatal(err)
		}
		if got := secret.Scrub("you sent " + value + " to me"); got != "you sent ${SHORT_KEY} to me" {
			t.Errorf("Scrub = %q", got)
		}
	}
}

func TestAPasswordIsReplacedAsBasicAuthenticationEncodesIt(t *testing.T) {
	t.Setenv("PW", "first-pass-1")
	t.Setenv("APP_URL", "https://me:second%2Fpass-2@h/ask")
	for text, want := range map[string][2]string{
		"https://me:${PW}@h/ask": {"me:first-pass-1", "${PW}"},
		"${APP_URL}":             {"me:second/pass-2", "${APP_URL}"},
	} {
		if _, err := secret.Expand(text); err != nil {
			t.Fatal(err)
		}
		if got := secret.Scrub("Basic " + base64.StdEncoding.EncodeToString([]byte(want[0]))); got != "Basic "+want[1] {
			t.Errorf("%s: Scrub = %q", text, got)
		}
	}
}
