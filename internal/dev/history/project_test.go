//go:build unix

package history

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

// The kinds of arm. Each arm is named for its kind.
const (
	modelArm      = "model"
	httpArm       = "http"
	pythonArm     = "python"
	javascriptArm = "javascript"
)

// The values of max_tokens that a user writes. Only the first is too small for a long answer.
const (
	tightTokens = 40
	ampleTokens = 50_000
)

// project is all that the user has written. Each number stands for one of a few
// versions of a text, so that an edit often returns to an earlier one.
type project struct {
	provider, database, name string
	// interpreters holds the path of each language's program.
	interpreters map[string]string

	arms []string
	// references holds each case's reference, by its input.
	references map[string]string

	prompt, service, code, helper, tone int
	question, grader, check             int
	repeats, maxTokens                  int

	// slowService has the HTTP service take longer than a lowered timeout allows.
	slowService, loweredTimeout bool

	// reusesCalls has the JavaScript function's model calls answered from the store.
	reusesCalls bool

	// tightTimeout and brokenDataset are set for one eval, and then taken back.
	tightTimeout, brokenDataset bool
}

func newProject(random *rand.Rand, arms []string) project {
	p := project{arms: arms, references: map[string]string{}, repeats: 1}
	for len(p.references) < 5 {
		p.addCase(random)
	}
	return p
}

// addCase may pick an input that is there already, and then corrects its reference.
func (p *project) addCase(random *rand.Rand) {
	kinds := []string{plainCase, plainCase, plainCase, plainCase, longCase, crashCase}
	input := fmt.Sprintf("%s-%d", pick(random, kinds), random.IntN(2))
	if random.IntN(2) == 0 {
		input = fmt.Sprintf("%s-%d", plainCase, random.IntN(8))
	}
	p.references[input] = pick(random, []string{"yes", "no"})
}

// edit makes one change and says what it was.
func (p *project) edit(random *rand.Rand) string {
	numbers := map[string]*int{
		"prompt": &p.prompt, "service": &p.service, "code": &p.code, "helper": &p.helper,
		"question": &p.question, "grader": &p.grader, "check": &p.check, "tone": &p.tone,
	}
	what := pick(random, append(slices.Sorted(maps.Keys(numbers)), "add a case", "drop a case", "repeats", "max_tokens"))
	if p.slowService && random.IntN(2) == 0 {
		what = "timeout"
	}
	switch what {
	case "timeout":
		p.loweredTimeout = !p.loweredTimeout
	case "add a case":
		p.addCase(random)
	case "drop a case":
		if len(p.references) > 3 {
			delete(p.references, pick(random, slices.Sorted(maps.Keys(p.references))))
		}
	case "repeats":
		p.repeats = 3 - p.repeats
	case "max_tokens":
		p.maxTokens = pick(random, []int{0, tightTokens, ampleTokens})
	default:
		*numbers[what] = 1 - *numbers[what]
	}
	return what
}

func pick[T any](random *rand.Rand, among []T) T { return among[random.IntN(len(among))] }

// files returns the project's files by name.
func (p *project) files() map[string]string {
	var cases, broken strings.Builder
	for _, input := range slices.Sorted(maps.Keys(p.references)) {
		fmt.Fprintf(&cases, `{"id": %q, "input": %[1]q, "reference": %q}`+"\n", input, p.references[input])
	}
	for i := range 6 {
		fmt.Fprintf(&broken, `{"input": "%s-%d", "reference": "no"}`+"\n", brokenCase, i)
	}
	return map[string]string{
		"assay.yaml":   p.config(),
		"cases.jsonl":  cases.String(),
		"broken.jsonl": broken.String(),
		"prompt.txt":   fmt.Sprintf("model prompt%d {{input}}", p.prompt),
		"app.py":       fmt.Sprintf(pythonApp, p.provider, p.code),
		"app.mjs":      fmt.Sprintf(javascriptApp, p.provider, p.code),
		"tone.txt":     fmt.Sprint("tone", p.tone),
		"helper.py":    fmt.Sprintf("STYLE = 'helper%d'\n", p.helper),
		"helper.mjs":   fmt.Sprintf("export const style = 'helper%d';\n", p.helper),
	}
}

func (p *project) config() string {
	timeout, params := "60s", "{}"
	if p.loweredTimeout {
		timeout = loweredTimeout.String()
	}
	if p.tightTimeout {
		timeout = "30ms"
	}
	if p.maxTokens > 0 {
		params = fmt.Sprintf("{max_tokens: %d}", p.maxTokens)
	}
	arms := map[string]string{
		modelArm: fmt.Sprintf("{model: app, prompt_file: prompt.txt, params: %s}", params),
		httpArm: fmt.Sprintf(`{version: v%d, http: {url: "%s/service", body: {text: "http service%[1]d {{input}}"}, answer_path: $.answer, timeout: %[3]s}}`,
			p.service, p.provider, timeout),
		pythonArm:     fmt.Sprintf(`{python: "app.py:answer", sources: [app.py], interpreter: %q}`, p.interpreters[pythonArm]),
		javascriptArm: fmt.Sprintf(`{javascript: "app.mjs:answer", sources: [app.mjs], reuse_calls: %t}`, p.reusesCalls),
	}
	var config strings.Builder
	if p.database != "" {
		fmt.Fprintf(&config, "name: %s\ndatabase: %q\n", p.name, p.database)
	}
	config.WriteString("datasets:\n  cases: {path: cases.jsonl}\n")
	if p.brokenDataset {
		config.WriteString("  broken: {path: broken.jsonl}\n")
	}
	config.WriteString("arms:\n")
	for _, arm := range p.arms {
		fmt.Fprintf(&config, "  %s: %s\n", arm, arms[arm])
	}
	fmt.Fprintf(&config, `models:
  app: {provider: openai, model: app, base_url: "%[1]s/v1", price: {input: 1, output: 1}}
  grader: {provider: openai, model: grader%[2]d, base_url: "%[1]s/v1", price: {input: 1, output: 1}}
criteria:
  good: {question: "Is it good, by standard %[3]d?", judge: {model: grader}}
  exact: {judge: {contains: %[4]q}}
run: {concurrency: 3, retries: 1, repeats: %[5]d}
`, p.provider, p.grader, p.question, []string{"{{reference}}", "yes"}[p.check], p.repeats)
	return config.String()
}

// The applications let their HTTP client's exceptions through, as most do. The
// helper and the tone's file are not listed in sources.
const (
	pythonApp = `import json
import urllib.request

import helper


def answer(text):
    if text.startswith("broken"):
        raise KeyError("no such table")
    with open("tone.txt") as file:
        tone = file.read()
    body = {"model": "app", "messages": [{"role": "user", "content": f"python code%[2]d {helper.STYLE} {tone} {text}"}]}
    request = urllib.request.Request("%[1]s/v1/chat/completions", json.dumps(body).encode())
    with urllib.request.urlopen(request) as response:
        reply = json.load(response)["choices"][0]["message"]["content"]
    if text.startswith("crash"):
        raise ValueError("cannot use " + reply)
    return reply
`
	javascriptApp = `import { readFileSync } from "node:fs";
import { style } from "./helper.mjs";

export async function answer(text) {
  if (text.startsWith("broken")) throw new TypeError("no such table");
  const body = { model: "app", messages: [{ role: "user", content: "javascript code%[2]d " + style + " " + readFileSync("tone.txt") + " " + text }] };
  const response = await fetch("%[1]s/v1/chat/completions", { method: "POST", body: JSON.stringify(body) });
  if (!response.ok) throw Object.assign(new Error(response.status + " " + await response.text()), { status: response.status });
  const reply = (await response.json()).choices[0].message.content;
  if (text.startsWith("crash")) throw new RangeError("cannot use " + reply);
  return reply;
}
`
)
