package model

import (
	"math"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model/call"
)

const script = `script: [
	{contains: flaky, status: 503, times: 2},
	{contains: down, status: 500, reply: model not loaded},
	{regex: "^repeat", replies: [a, b, c]},
	{contains: weather, tool_call: {name: forecast, arguments: {city: Oslo}}},
	{last: sunny, reply: It is sunny.},
	{contains: rude, refusal: "No."},
	{contains: good, verdict: pass, reason: FAIL is wrong, probability: 0.8},
	{contains: slow, delay: 1h}]`

// eachFake runs a test against provider fake, and against its handler in both formats.
func eachFake(t *testing.T, record string, test func(*testing.T, *Model)) {
	for _, provider := range providers {
		t.Run(provider, func(t *testing.T) {
			if provider == ProviderFake {
				test(t, open(t, "", "provider: fake, "+script+", "+record, call.Options{Retries: 2}))
				return
			}
			fake, err := NewFake(parseSpec(t, script).Script)
			if err != nil {
				t.Fatal(err)
			}
			server := httptest.NewServer(fake)
			defer server.Close()
			test(t, open(t, server.URL, "provider: "+provider+", "+record, call.Options{Retries: 2}))
		})
	}
}

func TestFakeFollowsItsScript(t *testing.T) {
	eachFake(t, "price: {input: 1, output: 1}", func(t *testing.T, model *Model) {
		var got []string
		for _, prompt := range []string{"echo this", "flaky", "repeat 1", "repeat 2", "repeat 1", "repeat 1", "rude"} {
			reply := chat(t, model, ask(prompt))
			got = append(got, reply.Text+" "+string(reply.Stop))
			if reply.Usage.Cost == 0 {
				t.Errorf("%s: usage %+v", prompt, reply.Usage)
			}
		}
		if diff := cmp.Diff([]string{"echo this done", "flaky done", "a done", "a done", "b done", "c done", "No. refusal"}, got); diff != "" {
			t.Error(diff)
		}
		_, err := model.Chat(t.Context(), ask("down"))
		wantError(t, err, false, "model not loaded")

		request := ask("weather?")
		reply := chat(t, model, request)
		if reply.Stop != ToolUse || reply.Steps[0].Arguments != value(t, `{"city":"Oslo"}`) {
			t.Fatalf("%+v", reply)
		}
		request.Steps = append(request.Steps, reply.Steps[0], evidence.Step{Kind: evidence.StepToolResult, CallID: reply.Steps[0].CallID, Text: "sunny"})
		if reply := chat(t, model, request); reply.Text != "It is sunny." {
			t.Errorf("%+v", reply)
		}
	})
}

func TestFakeObeysLimits(t *testing.T) {
	eachFake(t, "params: {max_tokens: 1}", func(t *testing.T, model *Model) {
		if reply := chat(t, model, ask("echo this")); reply.Text != "echo" || reply.Stop != Length {
			t.Errorf("%+v", reply)
		}
	})
	eachFake(t, "timeout: 20ms", func(t *testing.T, model *Model) {
		_, err := model.Chat(t.Context(), ask("slow"))
		wantError(t, err, false, "tried 3 times")
	})
}

func TestFakeNeverPassesByAccident(t *testing.T) {
	eachFake(t, "", func(t *testing.T, model *Model) {
		for _, request := range []Request{
			ask(`{"reason":"fine","verdict":"PASS"}`),
			ask("Answer FAIL or PASS"),
			{Steps: ask("PASS").Steps, Schema: value(t, `{"required":["verdict"]}`)},
		} {
			if reply := chat(t, model, request); strings.Contains(reply.Text, "PASS") || !strings.Contains(reply.Text, `"verdict":"UNKNOWN"`) {
				t.Errorf("%+v gave %s", request, reply.Text)
			}
		}
	})
}

func TestFakeVerdictHasItsProbability(t *testing.T) {
	reply := chat(t, open(t, "", "provider: fake, "+script, call.Options{}), Request{Steps: ask("good").Steps, Logprobs: true})
	token, _ := reply.TokenAt(strings.Index(reply.Text, "PASS"))
	if reply.Text != `{"reason":"FAIL is wrong","verdict":"PASS"}` || math.Abs(math.Exp(token.Logprob)-0.8) > 1e-9 || reply.Usage.Unmetered > 0 {
		t.Errorf("%+v", reply)
	}
}

func TestFakeEmbedsInBatches(t *testing.T) {
	texts := strings.Split(strings.Repeat("red fox,blue whale,Fox: red!,", 20), ",")
	vectors, err := open(t, "", "provider: fake", call.Options{}).Embed(t.Context(), texts)
	if err != nil || len(vectors) != len(texts) || !cmp.Equal(vectors[0], vectors[59]) || cmp.Equal(vectors[0], vectors[58]) {
		t.Errorf("%d vectors, %v", len(vectors), err)
	}
}
