package model

import (
	"bytes"
	"compress/zlib"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	gocmp "github.com/google/go-cmp/cmp"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model/call"
)

// limitIn returns the output limit of a request, or 0.
func limitIn(body string) int64 {
	var sent struct {
		Limit int64 `json:"max_tokens"`
	}
	_ = json.Unmarshal([]byte(body), &sent) // a body without one gives 0
	return sent.Limit
}

// needing answers with a reply of so many tokens, or as many as the request allows.
func needing(provider string, tokens int64, body string) string {
	limit := limitIn(body)
	cut := limit > 0 && limit < tokens
	if cut {
		tokens = limit
	}
	if provider == ProviderAnthropic {
		return fmt.Sprintf(`{"content":[{"type":"text","text":"ok"}],"stop_reason":%q,"usage":{"input_tokens":10,"output_tokens":%d}}`,
			map[bool]string{false: "end_turn", true: "max_tokens"}[cut], tokens)
	}
	return fmt.Sprintf(`{"choices":[{"message":{"content":"ok"},"finish_reason":%q}],"usage":{"prompt_tokens":10,"completion_tokens":%d}}`,
		map[bool]string{false: "stop", true: "length"}[cut], tokens)
}

func TestAnAddedLimitNeverShapesAReply(t *testing.T) {
	const (
		claudeMost   = "max_tokens: 16000 > 8192, which is the maximum allowed number of output tokens for claude-3-5-haiku-20241022"
		claudeWindow = "input length and `max_tokens` exceed context limit: 197000 + 16000 > 200000, decrease input length or `max_tokens`"
		window       = "This model's maximum context length is 8192 tokens. However, you requested 20500 tokens."
	)
	for name, c := range map[string]struct {
		provider, params, rejection string
		// takes is the highest limit that the server accepts, or -1 if the prompt is too long by itself.
		takes, needs int64
		sent         []int64
		// stop is "" for an error.
		stop StopReason
	}{
		"room to think":          {ProviderAnthropic, "", "", 1e6, 6000, []int64{16000}, Done},
		"cut by the default":     {ProviderAnthropic, "", "", 1e6, 20000, []int64{16000}, ""},
		"cut by the cap's":       {ProviderOpenAI, "", "", 1e6, 20000, []int64{16000}, ""},
		"cut by the user's":      {ProviderAnthropic, "max_tokens: 50", "", 1e6, 6000, []int64{50}, Length},
		"a model that has less":  {ProviderAnthropic, "", claudeMost, 8192, 6000, []int64{16000, 8192}, Done},
		"cut by the model's":     {ProviderAnthropic, "", claudeMost, 8192, 9000, []int64{16000, 8192}, Length},
		"OpenAI's most":          {ProviderOpenAI, "", "max_tokens is too large: 16000. This model supports at most 4096 completion tokens", 4096, 10, []int64{16000, 4096}, Done},
		"a range":                {ProviderOpenAI, "", "Invalid max_tokens value, the valid range of max_tokens is [1, 8192]", 8192, 10, []int64{16000, 8192}, Done},
		"an open range":          {ProviderOpenAI, "", "maxOutputTokens: the supported range is from 1 (inclusive) to 8193 (exclusive)", 8192, 10, []int64{16000, 8192}, Done},
		"an unstated most":       {ProviderOpenAI, "", "max_tokens is too large", 8192, 6000, []int64{16000, 4000}, ""},
		"a misleading number":    {ProviderOpenAI, "", "max_tokens is too large: 8192 in all, and 600 are used", 7592, 3000, []int64{16000, 8192, 2048}, ""},
		"what the window leaves": {ProviderAnthropic, "", claudeWindow, 3000, 2900, []int64{16000, 3000}, Done},
		"a small window":         {ProviderOpenAI, "", window, 3600, 3500, []int64{16000, 0}, Done},
		"too long in any case":   {ProviderOpenAI, "", window, -1, 10, []int64{16000, 0}, Refusal},
		"too long by itself":     {ProviderAnthropic, "", "prompt is too long: 210000 tokens > 200000 maximum", -1, 10, []int64{16000}, Refusal},
		"too long with the user": {ProviderOpenAI, "max_tokens: 5000", window, 3600, 10, []int64{5000}, Refusal},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProvider(t, func(body string) (int, string) {
				if limitIn(body) > c.takes {
					return 400, fmt.Sprintf(`{"error":{"message":%q}}`, c.rejection)
				}
				return 200, needing(c.provider, c.needs, body)
			})
			record := fmt.Sprintf("provider: %s, price: {input: 1, output: 1}, params: {%s}", c.provider, c.params)
			reply, err := open(t, p.url, record, call.Options{Ledger: call.NewLedger(1e6)}).Chat(t.Context(), ask("hi"))
			if c.stop == "" {
				wantError(t, err, false, "cut short")
			} else if err != nil || reply.Stop != c.stop {
				t.Errorf("stopped with %q and %v, want %q", reply.Stop, err, c.stop)
			}
			var sent []int64
			for _, body := range p.bodies {
				sent = append(sent, limitIn(body))
			}
			if diff := gocmp.Diff(c.sent, sent); diff != "" {
				t.Errorf("limits sent (-want +got)\n%s", diff)
			}
		})
	}
}

func TestAModelsMostIsLearntOnce(t *testing.T) {
	p := newProvider(t, func(body string) (int, string) {
		if limitIn(body) > 8192 {
			return 400, `{"error":{"message":"max_tokens: 16000 > 8192, which is the maximum allowed number of output tokens"}}`
		}
		return 200, needing(ProviderAnthropic, 5, body)
	})
	model := open(t, p.url, "provider: anthropic", call.Options{})
	chat(t, model, ask("hi"))
	if chat(t, model, ask("hi")); len(p.bodies) != 3 {
		t.Errorf("%d requests for two replies, want 3", len(p.bodies))
	}
}

func TestASmallCapLowersTheLimitAndStopsAtACut(t *testing.T) {
	needs := int64(5)
	p := newProvider(t, func(body string) (int, string) { return 200, needing(ProviderOpenAI, needs, body) })
	model := open(t, p.url, "price: {input: 1, output: 1}", call.Options{Ledger: call.NewLedger(10000)})
	if chat(t, model, ask("hi")); limitIn(p.lastBody()) != 4096 {
		t.Errorf("sent %s", p.lastBody())
	}
	needs = 6000
	if _, err := model.Chat(t.Context(), ask("hi")); !errors.Is(err, call.ErrBudget) {
		t.Errorf("got %v, want the cap's error", err)
	}
}

func TestTheDefaultLimitKeepsItsID(t *testing.T) {
	model := open(t, "http://localhost", "provider: anthropic", call.Options{})
	byDefault := string(evidence.Canonical(model.Identity(nil)))
	if byDefault != `{"max_tokens":4096}` {
		t.Errorf("the default enters IDs as %s", byDefault)
	}
	if own := model.Identity(map[string]evidence.Value{maxTokens: number(4096)}); string(evidence.Canonical(own)) == byDefault {
		t.Error("a limit of the user's has the ID of the default")
	}
}

func compressed(text string) string {
	var packed bytes.Buffer
	w := zlib.NewWriter(&packed)
	_, _ = w.Write([]byte(text)) // a buffer takes everything
	_ = w.Close()
	return "<< /Type /ObjStm /Filter /FlateDecode >>\nstream\r\n" + packed.String() + "\nendstream\n"
}

func TestPDFPages(t *testing.T) {
	const page = "<< /Type /Page /Parent 2 0 R >>\n"
	for name, c := range map[string]struct {
		content string
		want    int64
	}{
		"plain":          {"<</Type/Pages/Kids[]/Count 3>>" + strings.Repeat(page, 3), 3},
		"object streams": {compressed(strings.Repeat(page, 40)) + compressed(strings.Repeat("<</Type/Page>>", 2)) + page, 43},
		"only a count":   {"<< /Type /Pages /Count 12 >>", 12},
		"unreadable":     {strings.Repeat("x", 10*bytesPerPage), 11},
		"absurd":         {"<< /Type /Pages /Count 99999999999999999999999 >>", mostPages},
	} {
		if got := pdfPages([]byte(c.content)); got != c.want {
			t.Errorf("%s: %d pages, want %d", name, got, c.want)
		}
	}
}

func FuzzPDFPages(f *testing.F) {
	f.Add([]byte(compressed("<</Type/Page>>") + "/ObjStm stream"))
	f.Fuzz(func(t *testing.T, content []byte) {
		if pages := pdfPages(content); pages < 1 || pages > mostPages {
			t.Errorf("%d pages", pages)
		}
	})
}

func TestAPDFIsReservedByItsPages(t *testing.T) {
	p := always(t, 200, okReply)
	request := ask("hi")
	request.Steps = append(request.Steps, evidence.Step{
		Kind: evidence.StepAttachment, Attachment: newFile("a.pdf", "application/pdf", bytes.Repeat([]byte("<</Type/Page>>"), 100)),
	})
	model := open(t, p.url, "price: {input: 1, output: 0}", call.Options{Ledger: call.NewLedger(200_000)})
	if _, err := model.Chat(t.Context(), request); !errors.Is(err, call.ErrBudget) || len(p.bodies) > 0 {
		t.Errorf("%d calls, %v", len(p.bodies), err)
	}
}

func TestReportedModelsArePriced(t *testing.T) {
	models := NewModels(map[string]Spec{
		"ours":  parseSpec(t, "provider: openai, model: tuned, aliases: [tuned-2], base_url: 'http://localhost/v1', price: {input: 3, output: 0}"),
		"local": parseSpec(t, "provider: openai, model: gpt-4o, base_url: 'http://localhost/v1'"),
	}, ".", call.New(call.Options{}))
	for model, want := range map[string]evidence.Microunits{
		"tuned": 3000, "tuned-2": 3000, "ours": 3000, "claude-sonnet-5-5": 2000, "anthropic/claude-sonnet-5-5": 2000, "openai:gpt-6-luna": 100,
		"gpt-4o": 0, "no-such-model": 0,
	} {
		if cost, known := models.Price(model, call.Tokens{Input: 1000}); cost != want || known != (want > 0) {
			t.Errorf("%s costs %d (known: %t), want %d", model, cost, known, want)
		}
	}
}
