package model

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/dev/testenv"
	"github.com/assay-eval/assay/internal/model/call"
)

func TestOnlySuggestedModelsAreNamed(t *testing.T) {
	named := regexp.MustCompile(`(?i)\bmodel["']?\s*[:=]\s*["']?(?:\w+\.)*((?:gpt|claude|gemini)-[\w.-]*\w)`)
	root, seen := os.DirFS(testenv.Root(t)), 0
	for _, top := range []string{"README.md", "docs", "examples", "internal/project/scaffold"} {
		err := fs.WalkDir(root, top, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !slices.Contains([]string{".md", ".yaml", ".py", ".js", ".mjs", ".ts"}, filepath.Ext(path)) {
				return err
			}
			content, err := fs.ReadFile(root, path)
			for _, match := range named.FindAllStringSubmatch(string(content), -1) {
				seen++
				if !slices.Contains(Suggested, match[1]) {
					t.Errorf("%s names %s, which is not among %v", path, match[1], Suggested)
				}
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if seen == 0 {
		t.Error("no model is named anywhere")
	}
	for _, name := range Suggested {
		if makersTariff(name) == nil {
			t.Errorf("%s has no listed price", name)
		}
	}
}

func TestSamplingIsLeftOutOfARecordThatCannotTakeIt(t *testing.T) {
	p := always(t, 200, `{"content":[{"type":"text","text":"ok"}]}`)
	for name, sent := range map[string]bool{
		"claude-sonnet-5-5": false, "anthropic.claude-haiku-5-5": false, "claude-opus-4-7": false,
		"claude-sonnet-4-6": true, "claude-3-5-haiku-20241022": true,
	} {
		model := open(t, p.url, "provider: anthropic, params: {temperature: 0}, model: "+name, call.Options{})
		chat(t, model, ask("hi"))
		if _, shown := model.Settings(nil)["temperature"]; strings.Contains(p.lastBody(), "temperature") != sent || shown != sent {
			t.Errorf("%s was sent %s", name, p.lastBody())
		}
		if !sent {
			wantNote(t, model, "takes no temperature")
		}
		compared := ask("hi")
		compared.Params = map[string]evidence.Value{"temperature": value(t, "0.7")}
		chat(t, model, compared)
		if !strings.Contains(p.lastBody(), `"temperature":0.7`) {
			t.Errorf("an arm's own temperature was hidden from %s", name)
		}
	}
}

func TestBedrockTakesABearerKey(t *testing.T) {
	t.Setenv(bedrockKeyVariable, "bedrock-key-1234")
	const mantle = "https://bedrock-mantle.eu-west-1.api.aws"
	for _, c := range []struct{ provider, base, address, authorization string }{
		{ProviderAnthropic, mantle + "/anthropic", mantle + "/anthropic/v1/messages", "Bearer bedrock-key-1234"},
		{ProviderOpenAI, mantle + "/openai/v1", mantle + "/openai/v1/chat/completions", "Bearer bedrock-key-1234"},
		{ProviderOpenAI, mantle + ".example.com/v1", mantle + ".example.com/v1/chat/completions", ""},
	} {
		conn, err := open(t, c.base, "provider: "+c.provider, call.Options{}).connection()
		if err != nil {
			t.Fatal(err)
		}
		if header := conn.chat.Header; conn.chat.URL != c.address || header.Get("Authorization") != c.authorization || header.Get("X-Api-Key") != "" {
			t.Errorf("%+v: got %s with %v", c, conn.chat.URL, header)
		}
	}
}
