package model

import (
	"strings"
	"testing"

	"github.com/assay-eval/assay/internal/model/call"
)

func TestID(t *testing.T) {
	t.Setenv("BASE_URL", "http://localhost:1/v1")
	id := func(record string) string {
		return open(t, "http://localhost:1/v1", record, call.Options{}).ID().String()
	}
	const pinned = "sha256:bf57467a407314b0446015b58e6da25d09df05f36eb9955c39d09b08d45ddffc"
	if got := id(""); got != pinned {
		t.Errorf("the recipe has changed, which orphans stored results: %s", got)
	}
	for record, same := range map[string]bool{
		`api_key_env: UNSET_KEY, timeout: 1s, price: {input: 1, output: 1}, requests_per_minute: 1, aliases: [x]`: true,
		`base_url: "${BASE_URL}"`:            true,
		`base_url: "http://localhost:1/v1/"`: true,
		`base_url: "http://localhost:2/v1"`:  false,
		`model: m2`:                          false,
		`provider: anthropic`:                false,
		`params: {temperature: 0}`:           false,
		`version: "2"`:                       false,
		`deployment: {digest: abc}`:          false,
		`headers: {X-Variant: b}`:            false,
	} {
		if (id(record) == pinned) != same {
			t.Errorf("%s: same ID should be %t", record, same)
		}
	}
}

func TestReadyNamesTheMissingKey(t *testing.T) {
	t.Setenv("ANTHROPIC_API_KEY", "")
	wantError(t, open(t, "", "provider: anthropic", call.Options{}).Ready(), true, "ANTHROPIC_API_KEY is not set")
}

func TestValidate(t *testing.T) {
	const valid = "provider: openai, model: m, "
	for record, want := range map[string]string{
		`provider: opnai, model: m`:                       `did you mean "openai"`,
		`provider: openai`:                                "model",
		valid + `base_url: "localhost:8080"`:              "full address",
		valid + `base_url: "http://h/v1?key=sk-abc"`:      "environment variable",
		valid + `api_key_env: sk-abc`:                     "only the name",
		valid + `headers: {Authorization: Bearer sk-abc}`: "environment variable",
		valid + `price: {input: 1}`:                       "both input and output",
		valid + `price: {input: -1, output: 1}`:           "from 0",
		valid + `params: {stream: true}`:                  "read whole",
		valid + `params: {n: 3}`:                          "repeats",
		valid + `params: {max_tokens: many}`:              "whole number",
		valid + `top_logprobs: 21`:                        "0 to 20",
		valid + `script: [{reply: a}]`:                    "only provider fake",
		`provider: fake, script: [{verdict: PASSABLE}]`:   "not PASS, FAIL or UNKNOWN",
		`provider: fake, script: [{regex: "("}]`:          "missing closing",
	} {
		err := parseSpec(t, record).Validate()
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "sk-abc") {
			t.Errorf("%s: %v, want %q", record, err, want)
		}
	}
}
