package model

import (
	"bytes"
	"cmp"
	"context"
	"hash/fnv"
	"io"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model/call"
)

// ServeHTTP implements [http.Handler].
func (f *Fake) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	status, body := f.serve(r)
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body) // a caller that has gone needs no reply
}

// RoundTrip implements [http.RoundTripper], so that provider fake takes the same
// path as a real one without a socket.
func (f *Fake) RoundTrip(r *http.Request) (*http.Response, error) {
	status, body := f.serve(r)
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	return &http.Response{StatusCode: status, ContentLength: int64(len(body)), Body: io.NopCloser(bytes.NewReader(body)), Request: r}, nil
}

// fakeRequest covers the requests of all three endpoints.
type fakeRequest struct {
	Model               string         `json:"model"`
	System              Content        `json:"system"`
	Messages            []Message      `json:"messages"`
	MaxTokens           int            `json:"max_tokens"`
	MaxCompletionTokens int            `json:"max_completion_tokens"`
	Logprobs            bool           `json:"logprobs"`
	ResponseFormat      jsontext.Value `json:"response_format"`
	OutputConfig        jsontext.Value `json:"output_config"`
	Input               []string       `json:"input"`
}

func (f *Fake) serve(r *http.Request) (status int, body []byte) {
	var request fakeRequest
	var reply any
	switch err := json.UnmarshalRead(io.LimitReader(r.Body, 2*call.MaxReply), &request, lenient); {
	case err != nil:
		status, reply = fakeError(http.StatusBadRequest, err.Error())
	case strings.HasSuffix(r.URL.Path, "/embeddings"):
		status, reply = http.StatusOK, fakeEmbeddings(request.Input)
	case strings.HasSuffix(r.URL.Path, "/chat/completions"):
		status, reply = f.chat(r.Context(), request, fakeAnswer.openAI)
	case strings.HasSuffix(r.URL.Path, "/messages"):
		status, reply = f.chat(r.Context(), request, fakeAnswer.anthropic)
	default:
		status, reply = fakeError(http.StatusNotFound, "The fake model serves /chat/completions, /messages and /embeddings.")
	}
	body, _ = json.Marshal(reply, lenient) // these types all have a JSON form
	return status, body
}

func fakeError(status int, message string) (int, any) {
	return status, map[string]any{"type": "error", "error": map[string]string{"type": "fake_error", "message": message}}
}

// fakeAnswer is a reply before it has a wire format.
type fakeAnswer struct {
	request       fakeRequest
	rule          Rule
	text, callID  string
	cut           bool
	input, output int64
}

func fakeTokens(text string) int64 { return int64(len(text)+bytesPerToken-1) / bytesPerToken }

func (f *Fake) chat(ctx context.Context, request fakeRequest, format func(fakeAnswer) any) (int, any) {
	steps, err := request.System.steps(evidence.Step{Kind: evidence.StepSystem})
	for i := 0; i < len(request.Messages) && err == nil; i++ {
		var said []evidence.Step
		said, err = (&recordedMessage{Message: request.Messages[i]}).steps()
		steps = append(steps, said...)
	}
	if err != nil {
		return fakeError(http.StatusBadRequest, err.Error())
	}
	c := newConversation(steps, string(request.ResponseFormat)+string(request.OutputConfig))
	a := fakeAnswer{request: request, input: max(fakeTokens(c.prompt), 1), callID: "call_" + strconv.Itoa(len(steps))}
	a.rule, a.text = f.answer(c)
	if a.rule.Delay > 0 {
		select {
		case <-time.After(time.Duration(a.rule.Delay)):
		case <-ctx.Done():
		}
	}
	if a.rule.Status != 0 {
		return fakeError(a.rule.Status, a.text)
	}
	if limit := max(request.MaxTokens, request.MaxCompletionTokens); limit > 0 && fakeTokens(a.text) > int64(limit) {
		a.text, a.cut = strings.ToValidUTF8(a.text[:limit*bytesPerToken], ""), true
	}
	a.output = max(fakeTokens(a.text), 1)
	return http.StatusOK, format(a)
}

func (a fakeAnswer) openAI() any {
	choice := openAIChoice{Message: &Message{Role: roleAssistant, Content: Content{Text: a.text}}, FinishReason: "stop"}
	switch tool := a.rule.ToolCall; {
	case a.cut:
		choice.FinishReason = "length"
	case a.rule.Refusal != "":
		choice.Message = &Message{Role: roleAssistant, Refusal: a.text}
	case tool != nil:
		choice.Message.ToolCalls, choice.FinishReason = []ToolCall{newToolCall(a.callID, tool.Name, tool.Arguments)}, "tool_calls"
	}
	if a.request.Logprobs && a.rule.Probability != nil {
		choice.Logprobs = fakeLogprobs(a.text, *a.rule.Probability)
	}
	usage := &openAIUsage{Prompt: a.input, Completion: a.output, Total: a.input + a.output}
	return struct {
		// Other clients require these, and assay does not read them.
		ID      string `json:"id"`
		Object  string `json:"object"`
		Created int64  `json:"created"`
		openAIReply
	}{"chatcmpl-fake", "chat.completion", time.Now().Unix(), openAIReply{Model: a.request.Model, Choices: []openAIChoice{choice}, Usage: usage}}
}

func (a fakeAnswer) anthropic() any {
	reply := anthropicReply{
		Type: "message", Role: roleAssistant, Model: a.request.Model, StopReason: "end_turn",
		Usage: &anthropicUsage{Input: a.input, Output: a.output},
	}
	if a.text != "" {
		reply.Content = []Part{{Type: partText, Text: a.text}}
	}
	switch tool := a.rule.ToolCall; {
	case a.cut:
		reply.StopReason = "max_tokens"
	case a.rule.Refusal != "":
		reply.StopReason = "refusal"
	case tool != nil:
		reply.Content = append(reply.Content, Part{Type: partToolUse, ID: a.callID, Name: tool.Name, Input: cmp.Or(tool.Arguments, noArguments)})
		reply.StopReason = "tool_use"
	}
	return struct {
		ID string `json:"id"`
		anthropicReply
	}{"msg_fake", reply}
}

// fakeLogprobs makes the last PASS or FAIL a token of its own, with the other as its rival.
func fakeLogprobs(text string, pass float64) *wireLogprobs {
	const impossible = -9999
	at := max(strings.LastIndex(text, "PASS"), strings.LastIndex(text, "FAIL"))
	if at < 0 {
		return nil
	}
	rivals := []wireAlternative{{"PASS", new(max(math.Log(pass), impossible))}, {"FAIL", new(max(math.Log(1-pass), impossible))}}
	verdict := rivals[0]
	if text[at] == 'F' {
		verdict = rivals[1]
	}
	none := jsontext.Value("[]")
	top, _ := json.Marshal(rivals) // the numbers are finite
	return &wireLogprobs{Content: []wireToken{
		{Token: text[:at], Logprob: new(0.0), Top: none},
		{Token: verdict.Token, Logprob: verdict.Logprob, Top: top},
		{Token: text[at+len(verdict.Token):], Logprob: new(0.0), Top: none},
	}}
}

// fakeEmbeddings counts words into hashed buckets, so texts that share words are near.
func fakeEmbeddings(texts []string) embedReply {
	const dimensions = 256
	reply := embedReply{Usage: &openAIUsage{Prompt: estimateTexts(texts), Total: estimateTexts(texts)}}
	for i, text := range texts {
		vector := make([]float32, dimensions)
		for _, word := range strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
			hash := fnv.New32a()
			hash.Write([]byte(word))
			vector[hash.Sum32()%dimensions]++
		}
		reply.Data = append(reply.Data, embedding{i, vector})
	}
	return reply
}
