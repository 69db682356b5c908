package secret_test

import (
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/text/secret"
)

func readVariables(t *testing.T, content string) secret.Variables {
	t.Helper()
	dir := testenv.WriteFiles(t, t.TempDir(), map[string]string{".env": content})
	return testenv.Must(secret.ReadFile(filepath.Join(dir, ".env")))
}

func TestADotenvFileIsReadAsPeopleWriteIt(t *testing.T) {
	t.Setenv("DOT_SET", "outer")
	const content = `DOT_A=first
# DOT_OFF=1
export DOT_A = a b # why
DOT_EMPTY= # none
DOT_HASH=a#b
DOT_SINGLE='${DOT_A} \n'
DOT_DOUBLE="${DOT_A}\n#
two" # why
DOT_SET=inner
DOT_USES=${DOT_SET}/${DOT_ABSENT}/${DOT_ABSENT:-c}`
	want := secret.Variables{
		"DOT_A": "a b", "DOT_EMPTY": "", "DOT_HASH": "a#b", "DOT_SINGLE": `${DOT_A} \n`, "DOT_DOUBLE": "a b\n#\ntwo",
		"DOT_SET": "inner", "DOT_USES": "outer/${DOT_ABSENT}/c",
	}
	for _, saved := range []string{content, strings.ReplaceAll(content, "\n", "\r"), "\ufeff" + strings.ReplaceAll(content, "\n", "\r\n") + "\r\n"} {
		if got := readVariables(t, saved); !maps.Equal(got, want) {
			t.Errorf("got %q", got)
		}
	}
}

func TestOnlyTheSettingsOfADotenvFileChangeItsIdentity(t *testing.T) {
	const content = "APP_API_KEY=k3y-0ne-91xQ\nMAX_TOKENS=100\nAPP_DB=postgres://app:pa55-0ne-77@db/orders\nSORT_KEY=date\n"
	id := readVariables(t, content).Identity()
	for old, counts := range map[string]bool{"k3y": false, "pa55": false, "100": true, "orders": true, "date": true} {
		if changed := readVariables(t, strings.Replace(content, old, old+"9", 1)).Identity() != id; changed != counts {
			t.Errorf("changing %s changed the identity: %v", old, changed)
		}
	}
}

func TestAProjectIsNeverGivenAnotherProjectsValue(t *testing.T) {
	for _, value := range []string{"one", "two"} {
		secret.UseProject(testenv.WriteFiles(t, t.TempDir(), map[string]string{".env": "DOT_TWICE=" + value}))
	}
	if value, err := secret.Get("DOT_TWICE"); err == nil || !strings.Contains(err.Error(), "differ") {
		t.Errorf("got %q, %v", value, err)
	}
}
