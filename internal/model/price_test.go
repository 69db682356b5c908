package model

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model/call"
)

func TestCost(t *testing.T) {
	for usage, want := range map[string]evidence.Usage{
		`{"prompt_tokens":100,"completion_tokens":0,"prompt_tokens_details":{"cached_tokens":80}}`:         {InputTokens: 100, CachedTokens: 80, Cost: 20*10 + 80, Saved: evidence.Savings{Cache: 80 * 9}},
		`{"prompt_tokens":1,"completion_tokens":50,"completion_tokens_details":{"reasoning_tokens":40}}`:   {InputTokens: 1, OutputTokens: 50, ReasoningTokens: 40, Cost: 10 + 5000},
		`{"prompt_tokens":1,"completion_tokens":10,"total_tokens":51}`:                                     {InputTokens: 1, OutputTokens: 50, ReasoningTokens: 40, Cost: 10 + 5000},
		`{"prompt_tokens":5,"completion_tokens":-9,"prompt_tokens_details":{"cached_tokens":99999999999}}`: {InputTokens: 5, CachedTokens: 5, Cost: 5, Saved: evidence.Savings{Cache: 45}},
		`{"prompt_tokens":0,"completion_tokens":0}`:                                                        {Unmetered: 1},
		`null`: {Unmetered: 1},
	} {
		p := always(t, 200, `{"choices":[{"message":{"content":"ok"}}],"usage":`+usage+`}`)
		want.Calls = 1
		if got := chat(t, open(t, p.url, "price: {input: 10, output: 100, cached_input: 1}", call.Options{}), ask("hi")).Usage; got != want {
			t.Errorf("%s gave %+v, want %+v", usage, got, want)
		}
	}
}

func TestWhatTheTablePrices(t *testing.T) {
	for record, priced := range map[string]bool{
		`model: gpt-4o-mini`:            true,
		`model: GPT-4o-mini-2024-07-18`: true,
		`model: gpt-4o-mini, base_url: "https://x.openai.azure.com/openai/v1"`:                                true,
		`model: claude-sonnet-4-5, provider: anthropic`:                                                       true,
		`model: models/gemini-2.5-flash, base_url: "https://generativelanguage.googleapis.com/v1beta/openai"`: true,
		`model: unheard-of`: false,
		`model: gpt-4o-mini, base_url: "http://localhost:8080/v1"`:             false,
		`model: gpt-4o-mini, base_url: "https://proxy.example/api.openai.com"`: false,
		`model: gpt-4o-mini, params: {service_tier: priority}`:                 false,
	} {
		usage := open(t, "", record, call.Options{}).Forecast(ask("hi"))
		if priced != (usage.Cost > 0) || priced != (usage.Unmetered == 0) {
			t.Errorf("%s: %+v", record, usage)
		}
	}
}

func TestLongPromptsPayTheHigherTier(t *testing.T) {
	price := &tariff{Tiers: []tier{{Input: 1, Output: 2}, {Above: 100, Input: 10, Output: 20}}}
	for input, want := range map[int64]evidence.Microunits{100: 102, 101: 1030} {
		if got := price.usage(tokenCounts{reported: true, input: input, output: 1}).Cost; got != want {
			t.Errorf("%d tokens cost %d, want %d", input, got, want)
		}
	}
}

func TestTableIsSound(t *testing.T) {
	if _, err := time.Parse(time.DateOnly, PriceDate()); err != nil {
		t.Error(err)
	}
	var compile func(nameRule)
	compile = func(rule nameRule) {
		if _, err := regexp.Compile(rule.Regex); err != nil {
			t.Error(err)
		}
		if rule.Not != nil {
			compile(*rule.Not)
		}
		for _, part := range slices.Concat(rule.Or, rule.And) {
			compile(part)
		}
	}
	for _, provider := range loadPrices().Providers {
		compile(nameRule{Regex: provider.Address})
		var models []listedModel
		mustDecode(provider.Models, &models)
		for _, model := range models {
			compile(model.Name)
			if model.Price != nil && (len(model.Price.Tiers) == 0 || model.Price.Tiers[0].Above != 0) {
				t.Errorf("%s: %+v has no base price", provider.ID, model.Name)
			}
		}
	}
}

func TestUnderACap(t *testing.T) {
	const priced = "price: {input: 1, output: 1}"
	capped := func(limit evidence.Microunits) call.Options { return call.Options{Ledger: call.NewLedger(limit)} }

	t.Run("an unpriced model is refused", func(t *testing.T) {
		p := always(t, 200, okReply)
		model := open(t, p.url, "", capped(1e6))
		wantError(t, model.Ready(), true, "price is unknown")
		if _, err := model.Chat(t.Context(), ask("hi")); err == nil || len(p.bodies) > 0 {
			t.Errorf("%d calls, %v", len(p.bodies), err)
		}
	})
	t.Run("every call has an output limit, which changes no ID", func(t *testing.T) {
		p := always(t, 200, okReply)
		model := open(t, p.url, priced, capped(1e6))
		if chat(t, model, ask("hi")); !strings.Contains(p.lastBody(), `"max_tokens":16000`) {
			t.Errorf("sent %s", p.lastBody())
		}
		if model.ID() != open(t, p.url, priced, call.Options{}).ID() || len(model.Settings(nil)) > 0 {
			t.Error("the cap changed the model's identity")
		}
	})
	t.Run("a reply that the cap cut short is paid for and not kept", func(t *testing.T) {
		p, options := always(t, 200, strings.Replace(okReply, `"stop"`, `"length"`, 1)), capped(1e6)
		_, err := open(t, p.url, priced, options).Chat(t.Context(), ask("hi"))
		wantError(t, err, false, "set max_tokens")
		if options.Ledger.Spent() != 12 {
			t.Errorf("spent %d", options.Ledger.Spent())
		}
	})
	t.Run("replies without counts still reach it", func(t *testing.T) {
		p := always(t, 200, `{"choices":[{"message":{"content":"ok"}}]}`)
		model := open(t, p.url, priced, capped(10000))
		chat(t, model, ask("hi"))
		chat(t, model, ask("hi"))
		if _, err := model.Chat(t.Context(), ask("hi")); !errors.Is(err, call.ErrBudget) {
			t.Errorf("the third call gave %v", err)
		}
		wantNote(t, model, "without token counts")
	})
}
