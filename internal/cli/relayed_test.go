package cli_test

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/assay-eval/assay/internal/dev/testenv"
)

// TestRelayedCalls runs the scripts in testdata/relayed, whose applications call $MODEL.
func TestRelayedCalls(t *testing.T) { testscript.Run(t, withModel(scriptParams(t))) }

func TestRelayedCallsOnPostgres(t *testing.T) {
	testenv.Postgres(t)
	params := withModel(postgresParams(t))
	params.Dir, params.Files = "", []string{"testdata/relayed/reuse.txtar"}
	testscript.Run(t, params)
}

type modelKey struct{}

// withModel adds two commands. asked N checks how many calls the model has had since
// the last such check, and amnesia has it forget the responses that it gave.
func withModel(params testscript.Params) testscript.Params {
	setup := params.Setup
	params.Dir = "testdata/relayed"
	params.Setup = func(env *testscript.Env) error {
		m := &echoModel{}
		server := httptest.NewServer(m)
		env.Defer(server.Close)
		env.Values[modelKey{}] = m
		env.Setenv("MODEL", server.URL+"/v1")
		return setup(env)
	}
	params.Cmds["asked"] = func(ts *testscript.TestScript, _ bool, args []string) {
		m := ts.Value(modelKey{}).(*echoModel)
		m.mu.Lock()
		defer m.mu.Unlock()
		if got := strconv.Itoa(m.calls); got != args[0] {
			ts.Fatalf("the model had %s calls, want %s", got, args[0])
		}
		m.calls = 0
	}
	params.Cmds["amnesia"] = func(ts *testscript.TestScript, _ bool, _ []string) { ts.Value(modelKey{}).(*echoModel).kept.Clear() }
	return params
}

// echoModel calls the tools that follow "use" in the last message, or else repeats that
// message with RANDOM replaced. It turns down "invalid". Each call costs 1,000 tokens each way.
type echoModel struct {
	mu    sync.Mutex
	calls int
	// kept has the IDs of its responses and their items.
	kept sync.Map
}

func (m *echoModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	type message struct {
		ID      string `json:"id"`
		Content string `json:"content"`
	}
	var request struct {
		Messages []message `json:"messages"`
		Input    []message `json:"input"`
		Previous string    `json:"previous_response_id"`
		Stream   bool      `json:"stream"`
	}
	err := json.UnmarshalRead(r.Body, &request)
	m.mu.Lock()
	m.calls++
	m.mu.Unlock()
	messages, id := slices.Concat(request.Messages, request.Input), rand.Text()
	said := strings.ReplaceAll(messages[len(messages)-1].Content, "RANDOM", id)
	referred := request.Previous + messages[0].ID
	if _, kept := m.kept.Load(referred); err != nil || said == "invalid" || referred != "" && !kept {
		http.Error(w, `{"error": {"message": "That cannot be done."}}`, http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	const usage = `"usage":{"prompt_tokens":1000,"completion_tokens":1000,"input_tokens":1000,"output_tokens":1000}`
	switch tools, uses := strings.CutPrefix(said, "use "); {
	case request.Input != nil:
		m.kept.Store(id, true)
		fmt.Fprintf(w, `{"id":%q,"status":"completed","output":[{"type":"message","content":[{"text":%q}]}],%s}`, id, said, usage)
	case request.Stream:
		w.Header().Set("Content-Type", "text/event-stream")
		for _, letter := range said {
			fmt.Fprintf(w, "data: {\"choices\":[{\"delta\":{\"content\":\"%c\"}}]}\n\n", letter)
		}
		fmt.Fprintf(w, "data: {\"choices\":[],%s}\n\ndata: [DONE]\n\n", usage)
	case uses:
		var calls []string
		for tool := range strings.FieldsSeq(tools) {
			calls = append(calls, fmt.Sprintf(`{"id":%q,"function":{"name":%q,"arguments":"{}"}}`, rand.Text(), tool))
		}
		fmt.Fprintf(w, `{"choices":[{"message":{"role":"assistant","tool_calls":[%s]}}],%s}`, strings.Join(calls, ","), usage)
	default:
		fmt.Fprintf(w, `{"choices":[{"message":{"role":"assistant","content":%q}}],%s}`, said, usage)
	}
}
