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
		Saved:           Savings{u.Saved.Cache + v.Saved.Cache, u.Saved.Batch + v.Saved.Batch, u.Saved.Tier + v.Saved.Tier},
	}
}
