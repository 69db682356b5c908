package cli_test

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/assay-eval/assay/internal/dev/testenv"
)

const relayedRoles = `
const ask = async (role) => {
  const body = JSON.stringify({ model: "own", messages: [{ role: "user", content: role }] });
  const reply = await fetch("%s/" + role + "/chat/completions", { method: "POST", body });
  return reply.ok ? (await reply.json()).choices[0].message.content : "FAIL";
};
export const target = () => ask("target");
export const judge = () => ask("judge");
export const participant = async ({ messages }) => (messages.length < 3 ? ask("participant") : null);
`

// Each function turns a failed call into FAIL, so only the relay can tell an outage.
func TestTargetsJudgesAndParticipantsAreRelayed(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "node")
	var down atomic.Value
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == down.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"choices":[{"message":{"content":"PASS"},"finish_reason":"stop"}],"usage":{"prompt_tokens":100,"completion_tokens":10}}`)
	}))
	defer provider.Close()
	p := &libraryProject{t: t, dir: testenv.WriteFiles(t, t.TempDir(), map[string]string{
		"app.mjs":     fmt.Sprintf(relayedRoles, provider.URL),
		"cases.jsonl": `{"input": "Hello", "participant": {"goal": "Chat"}}`,
		"assay.yaml": fmt.Sprintf(`
datasets: {chats: {path: cases.jsonl, kind: agent}}
models: {own: {provider: openai, model: own, base_url: %q, price: {input: 1, output: 10}}}
environments: {desk: {participant: {javascript: "app.mjs:participant"}}}
arms: {bot: {javascript: "app.mjs:target", environment: desk}}
criteria: {good: {question: "Is it good?", judge: {javascript: "app.mjs:judge"}}}
run: {retries: 0}`, provider.URL),
	})}

	// The target takes two turns, and the participant and the judge each make one call.
	// The participant's last turn makes none and reports nothing, so it is unmetered.
	if run := p.evaluate(0); run.Spent != 0.0008 || run.Usage.Unmetered > 1 {
		t.Errorf("got %+v, want four calls at $0.0002", run)
	}
	for _, role := range []string{"target", "judge", "participant"} {
		down.Store("/" + role + "/chat/completions")
		if report := p.run(2, "eval", "--fresh"); !bytes.Contains(report, []byte("503")) {
			t.Errorf("with the model of the %s down:\n%s", role, report)
		}
	}
}
