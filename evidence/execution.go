package evidence

import (
	"math"
	"time"
)

// Execution is one attempt at a case by the application.
type Execution struct {
	Trace Trace
	// Facts say how the trace was captured.
	Facts Facts
	// Relayed is what the application's own model calls added.
	Relayed Relayed
	// Repeat counts from 0.
	Repeat int
	// Latency is the time spent in the application, without waits for retries or
	// rate limits. It is negative when unknown, as in most recorded rows.
	Latency time.Duration
	Usage   Usage
	// Build is the model build that the replies named.
	Build string
	// Record holds a recorded row's columns that its item does not.
	Record map[string]Value
}

// NoLatency is the Latency of an execution that was not timed.
const NoLatency time.Duration = -1

// Microunits is money in millionths of a US dollar.
type Microunits int64

// Dollars converts an amount in dollars, to the nearest microunit.
func Dollars(usd float64) Microunits { return Microunits(math.Round(usd * 1e6)) }

// USD returns the amount in dollars, for display.
func (m Microunits) USD() float64 { return float64(m) / 1e6 }

// Usage is what some calls consumed.
type Usage struct {
	Calls int64 `json:"calls"`
	// Unmetered counts the calls whose cost is unknown. They are not free.
	Unmetered int64 `json:"unmetered_calls"`
	// InputTokens includes CachedTokens, and OutputTokens ReasoningTokens.
	InputTokens     int64      `json:"input_tokens"`
	CachedTokens    int64      `json:"cached_tokens"`
	OutputTokens    int64      `json:"output_tokens"`
	ReasoningTokens int64      `json:"reasoning_tokens"`
	Cost            Microunits `json:"cost_microunits"`
	// Saved is known only as the calls are made. It is added up for their run, and
	// is no part of an execution.
	Saved Savings `json:"-"`
}

// Savings are how much more some calls would have cost at their standard prices.
type Savings struct {
	// Cache is what the provider's prompt cache saved, less what writing to it cost.
	Cache Microunits
	// Batch is what a batch took off, and Tier what another service tier did. A
	// dearer tier makes Tier negative.
	Batch, Tier Microunits
}

// Plus returns the sum of two savings.
func (s Savings) Plus(t Savings) Savings {
	return Savings{s.Cache + t.Cache, s.Batch + t.Batch, s.Tier + t.Tier}
}

// Times returns a usage with each of its figures multiplied, and rounded.
func (u Usage) Times(factor float64) Usage {
	count := func(n int64) int64 { return int64(math.Round(float64(n) * factor)) }
	amount := func(m Microunits) Microunits { return Microunits(count(int64(m))) }
	return Usage{
		Calls: count(u.Calls), Unmetered: count(u.Unmetered), InputTokens: count(u.InputTokens), CachedTokens: count(u.CachedTokens),
		OutputTokens: count(u.OutputTokens), ReasoningTokens: count(u.ReasoningTokens), Cost: amount(u.Cost),
		Saved: Savings{amount(u.Saved.Cache), amount(u.Saved.Batch), amount(u.Saved.Tier)},
	}
}

// Plus returns the sum of two usages.
func (u Usage) Plus(v Usage) Usage {
	return Usage{
		Calls:           u.Calls + v.Calls,
		Unmetered:       u.Unmetered + v.Unmetered,
		InputTokens:     u.InputTokens + v.InputTokens,
		CachedTokens:    u.CachedTokens + v.CachedTokens,
		OutputTokens:    u.OutputTokens + v.OutputTokens,
		ReasoningTokens: u.ReasoningTokens + v.ReasoningTokens,
		Cost:            u.Cost + v.Cost,
		Saved:           u.Saved.Plus(v.Saved),
	}
}
