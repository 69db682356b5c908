package secret_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/text/secret"
)

// Made-up keys are joined here so that scanners of repositories pass them over.
var (
	openAIKey = "sk-" + "proj-Zq7Lm2Vb9Xc4Rt6Yw1Nk8Hd3"
	gitHubKey = "ghp" + "_" + strings.Repeat("aB3dE6", 6)
)

func TestSecretsThatNoConfigurationNames(t *testing.T) {
	root := t.TempDir()
	testenv.WriteFile(t, root, ".env", "ABOVE_TOKEN=above-0001-value\n")
	testenv.WriteFile(t, root, "p/.env", "\uFEFF# a comment\r\nexport A_API_KEY = \"dot-0002-value\"\r\nnot a line\r\n"+
		"B_SECRET='dot 0003 value'\r\nC_PASSWORD=dot#0004 # the old one\r\nDB_PASSWORD=walrus\r\nPG_PASSWORD=postgres\r\nMEMORY_KEY=chat_history\r\nPASSWORD_SUBJECT=Reset your password\r\nSORT_KEY=customer_number\r\n")
	testenv.WriteFile(t, root, "p/.env.local", "KEYS=Aa11Bb22Cc33Dd,Ee44Ff55Gg66Hh\n")
	testenv.WriteFile(t, root, "p/.env.example", "A_API_KEY=put-the-key-here\n")
	testenv.WriteFile(t, root, "p/backend/.env", "CONN=host=h password=conn-0005 dbname=shop\n")
	for variable, value := range map[string]string{
		"PGPASSWORD": "pg-0006", "MY_DB": "postgres://u:p%40ss-0007@h/shop", "SLACK_HOOK": "https://h/x/Tk0008Tk0008Tk",
		"ODD": gitHubKey + "x", "DOCS_PAGE": "https://h/0123456789abcdef0123", "TOKEN_LIMIT": "100000", "AUTH_MODE": "oauth2-pkce",
		"TOKENIZER": "cl100k_base", "SECRET_NAME": "prod/shop/main", "APP_CREDENTIALS": "/etc/shop/account0123456789.json",
	} {
		t.Setenv(variable, value)
	}
	secret.Discover(filepath.Join(root, "p"))

	for text, want := range map[string]string{
		"above-0001-value dot-0002-value dot 0003 value dot#0004": "${ABOVE_TOKEN} ${A_API_KEY} ${B_SECRET} ${C_PASSWORD}",
		"Ee44Ff55Gg66Hh conn-0005 pg-0006":                        "${KEYS} ${CONN} ${PGPASSWORD}",
		"p@ss-0007 p%40ss-0007 Tk0008Tk0008Tk " + gitHubKey + "x": "${MY_DB} ${MY_DB} ${SLACK_HOOK} ${ODD}",
		"password=walrus": "password=${DB_PASSWORD}",
	} {
		if got := secret.Scrub(text); got != want {
			t.Errorf("Scrub(%q) = %q, want %q", text, got, want)
		}
	}
	const ordinary = "Reset your password: postgres. A walrus sorts chat_history by customer_number; put-the-key-here 100000 oauth2-pkce cl100k_base prod/shop/main /etc/shop/account0123456789.json"
	if got := secret.ScrubMessage(ordinary); got != ordinary {
		t.Errorf("ScrubMessage = %q", got)
	}
	const link = "see https://h/0123456789abcdef0123"
	if secret.Scrub(link) != link || secret.ScrubMessage(link) == link {
		t.Errorf("the link became %q in an answer and %q in a message", secret.Scrub(link), secret.ScrubMessage(link))
	}

	same := func(text string) string { return text }
	if got, whole := secret.Restore("a ${A_API_KEY}", same); got != "a dot-0002-value" || !whole {
		t.Errorf("Restore = %q, %v", got, whole)
	}
	for _, text := range []string{"${MY_DB}", "${SECRET}", "${TOKENIZER}"} {
		if got, whole := secret.Restore(text, same); got != text || whole {
			t.Errorf("Restore(%q) = %q, %v", text, got, whole)
		}
	}
}

func TestShapes(t *testing.T) {
	pem := "-----BEGIN PRIVATE" + " KEY-----\\n"
	for _, c := range []struct{ text, answer, message string }{
		{"key " + openAIKey + ".", "key ${SECRET}.", "key ${SECRET}."},
		{`"a\n` + gitHubKey + `"`, `"a\n${SECRET}"`, `"a\n${SECRET}"`},
		{pem + strings.Repeat("Ab1+", 16) + `\nAb==\n-----END`, pem + `${SECRET}\n-----END`, pem + `${SECRET}\n-----END`},
		{"redis://:Zx81Qw72Er63@h", "redis://:${SECRET}@h", "redis://:${SECRET}@h"},
		{"mysql://root:password123@h/db", "", "mysql://root:${SECRET}@h/db"},
		{"401 for https://h/?lang=en&key=a1b2c3d4e5", "", "401 for https://h/?lang=en&key=${SECRET}"},
		{"sk-learn-is-a-library-for-python3, task-9876543210abcdef01234, sk-xxxxxxxxxxxxxxxxxxxxxx1", "", ""},
		{"AKIAIOSFODNN7" + "EXAMPLE at http://h:8080/@me?key=customer_name", "", ""},
	} {
		for name, pair := range map[string][2]string{"answer": {secret.Scrub(c.text), c.answer}, "message": {secret.ScrubMessage(c.text), c.message}} {
			if got, want := pair[0], pair[1]; got != want && (want != "" || got != c.text) {
				t.Errorf("the %s %q became %q", name, c.text, got)
			}
		}
	}
}

func TestShown(t *testing.T) {
	for text, want := range map[string]string{
		"http://h:1/hook/Ab12Cd34Ef56":                                "http://h:1/hook/${SECRET}",
		"https://h/webhook/0f8fad5b-d9cb-469f-a165-70867728950e/chat": "https://h/webhook/${SECRET}/chat",
		"./app --db postgres://u:pw@h/x --api-key Ab12Cd34Ef56":       "./app --db postgres://u:${SECRET}@h/x --api-key ${SECRET}",
		"https://h/v1/chat/{{input}}":                                 "",
		"https://h/webhook/customer-support":                          "",
		"https://h/openai/deployments/gpt4omini20240718/chat":         "",
		"0123456789abcdef0123456789abcdef01234567":                    "",
	} {
		if got := secret.Shown(text); got != want && (want != "" || got != text) {
			t.Errorf("Shown(%q) = %q", text, got)
		}
	}
}

func TestATokenInAPathLeavesTheIdentityAlone(t *testing.T) {
	t.Setenv("AGENT_URL", "https://h/run/Pa7hTok3nPa7hTok3n")
	if got, err := secret.Identity("${AGENT_URL}"); got != "https://h/run/Pa7hTok3nPa7hTok3n" || err != nil {
		t.Errorf("Identity = %q, %v", got, err)
	}
	if _, err := secret.Expand("${AGENT_URL}"); err != nil {
		t.Fatal(err)
	}
	if got := secret.Scrub("no route /run/Pa7hTok3nPa7hTok3n"); got != "no route /run/${AGENT_URL}" {
		t.Errorf("Scrub = %q", got)
	}
}
