package call

import (
	"context"
	"time"

	"github.com/assay-eval/assay/evidence"
)

// Forwarded is a model call that users' code has handed over to be made for it.
type Forwarded struct {
	// Host and Model say what is called. Model is "" if it is not known.
	Host, Model string
	// Input is an estimate of the request's tokens. OutputLimit is 0 if it sets none.
	Input, OutputLimit int64
	// Send makes one try.
	Send func(context.Context) Sent
	// Usage says what a reply that is not retried consumed.
	Usage func(Response) evidence.Usage
}

// Sent is what came of one try of a [Forwarded] call.
type Sent struct {
	Response Response
	// Err says why the try did not get through. It is then made again.
	Err error
	// Lost means that the server may have done, and billed, the work all the same.
	Lost bool
}

// Limiter returns the per-minute limits of a model that users' code names, and the
// name under which its calls share them. The zero Limit is none.
type Limiter func(model string) (name string, limit Limit)

// Forward is [Client.Do] for a call of users' code, given the context that a [Spender]
// handed that code. The usage goes to the spender. The waits go to no meter, since
// such calls may overlap.
func Forward(ctx context.Context, f Forwarded) (Response, error) {
	c := clientOf(ctx)
	request := Request{Name: f.name(), Redacted: true, Tokens: f.Input + f.OutputLimit, Usage: f.Usage, send: f.Send}
	if c.options.Limit != nil {
		if name, limit := c.options.Limit(f.Model); limit != (Limit{}) {
			request.Name, request.Limit = name, limit
		}
	}
	meter := new(Meter)
	metered := context.WithValue(ctx, meterKey{}, meter)
	defer func() { ChargeForwarded(ctx, meter.Usage()) }()
	if !c.Capped() {
		return c.Do(metered, request)
	}
	estimate, priced := c.price(f.Model, Tokens{Input: f.Input + f.Input/2, Output: f.OutputLimit})
	if !priced {
		request.unreserved = true // only the code's own report can say what it cost
		return c.Do(metered, request)
	}
	releaseTab(ctx)

	// No output limit may be added, so the dearest call so far stands in for one.
	calls := c.sharedSpender(request.Name)
	dearest, err := calls.enter(ctx, false)
	if err != nil {
		return Response{}, err
	}
	defer func() { calls.learn(meter.Usage()) }()
	request.Reserve = max(estimate, dearest)
	return c.Do(metered, request)
}

// Transient reports whether a provider's reply means that the call did not get through, and may yet.
func Transient(response Response) bool { return transient(Provider, response) }

// reserve sets aside what a try may cost.
func (c *Client) reserve(ctx context.Context, request *Request) (Settle, error) {
	if request.unreserved {
		return c.addToLedger, nil
	}
	return c.options.Ledger.Reserve(ctx, request.Reserve)
}

// addToLedger is the [Settle] of work that holds no reservation.
func (c *Client) addToLedger(_ context.Context, cost evidence.Microunits) error {
	c.options.Ledger.Add(cost)
	return nil
}

func (f Forwarded) name() string {
	if f.Model == "" {
		return f.Host
	}
	return Excerpt(f.Model) + " at " + f.Host
}

// sendForwarded is [Client.send] for a [Forwarded] call.
func sendForwarded(ctx context.Context, request *Request) attempt {
	start := time.Now()
	sent := request.send(ctx)
	return attempt{response: sent.Response, err: sent.Err, retry: sent.Err != nil, lost: sent.Lost, took: time.Since(start)}
}

func (c *Client) price(model string, tokens Tokens) (cost evidence.Microunits, known bool) {
	if model == "" || c.options.Price == nil {
		return 0, false
	}
	return c.options.Price(model, tokens)
}

// PriceForwarded returns the usage of a forwarded call, as that of the first of some
// names for its model that has a price. With none it is unmetered.
func PriceForwarded(ctx context.Context, tokens Tokens, names ...string) evidence.Usage {
	usage := evidence.Usage{Calls: 1, InputTokens: tokens.Input, CachedTokens: tokens.Cached, OutputTokens: tokens.Output, ReasoningTokens: tokens.Reasoning}
	c, named := clientOf(ctx), ""
	for _, name := range names {
		if cost, known := c.price(name, tokens); known {
			usage.Cost, usage.Saved = cost, c.savings(name, tokens, cost)
			return usage
		}
		if named == "" {
			named = name
		}
	}
	if named != "" {
		c.Note("The price of the model " + Excerpt(named) + " is unknown, so its calls are unmetered unless their caller reports a cost. " +
			"Add a record with that model and its price under models.")
	}
	usage.Unmetered = 1
	return usage
}

// savings returns how much more some tokens of a priced model would have cost on the
// standard tier, and with no cache.
func (c *Client) savings(model string, tokens Tokens, cost evidence.Microunits) evidence.Savings {
	tokens.Service = ""
	standard, _ := c.price(model, tokens)
	tokens.Cached, tokens.CacheWrite, tokens.LongCacheWrite = 0, 0, 0
	uncached, _ := c.price(model, tokens)
	return evidence.Savings{Cache: uncached - standard, Tier: standard - cost}
}

// Note is [Client.Note], given the context that a [Spender] handed to users' code.
func Note(ctx context.Context, text string) { clientOf(ctx).Note(text) }

// ChargeForwarded adds usage that was seen, and has been counted against the cap
// already, to the call of users' code that caused it.
func ChargeForwarded(ctx context.Context, usage evidence.Usage) {
	t, ok := ctx.Value(tabKey{}).(*tab)
	if !ok {
		Record(ctx, usage)
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.forwarded = t.forwarded.Plus(usage)
}

// ChargeReused adds the recorded usage of a call that was not made again to the call of
// users' code that asked for it. It counts against no cap.
func ChargeReused(ctx context.Context, usage evidence.Usage) {
	if t, ok := ctx.Value(tabKey{}).(*tab); ok {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.reused = t.reused.Plus(usage)
	}
}

// releaseTab gives back what a call of users' code has reserved as a whole. Its model
// calls reserve for themselves, and would otherwise wait for ever for that amount.
func releaseTab(ctx context.Context) {
	t, ok := ctx.Value(tabKey{}).(*tab)
	if !ok {
		return
	}
	t.release.Do(func() {
		c := t.spender.client
		c.settle(ctx, t.settle, 0)
		t.settle = c.addToLedger
	})
}

// withForwarded joins what users' code reported to what was seen of its calls. The
// report is taken to be of those same calls, so it adds only what it has beyond them.
func withForwarded(reported, seen evidence.Usage) evidence.Usage {
	joined := evidence.Usage{
		Calls:           max(reported.Calls, seen.Calls),
		Unmetered:       seen.Unmetered,
		InputTokens:     max(reported.InputTokens, seen.InputTokens),
		CachedTokens:    max(reported.CachedTokens, seen.CachedTokens),
		OutputTokens:    max(reported.OutputTokens, seen.OutputTokens),
		ReasoningTokens: max(reported.ReasoningTokens, seen.ReasoningTokens),
		Cost:            max(reported.Cost, seen.Cost),
	}
	reportedTokens, seenTokens := reported.InputTokens+reported.OutputTokens, seen.InputTokens+seen.OutputTokens
	coversAll := reportedTokens == 0 || reportedTokens >= seenTokens
	switch {
	case reported.Unmetered > 0 && reportedTokens > seenTokens:
		joined.Unmetered = max(joined.Unmetered, 1)
	case reported.Calls > 0 && reported.Unmetered == 0 && coversAll && reported.Cost >= seen.Cost:
		joined.Unmetered = 0
	}
	return joined
}

// sharedSpender returns the one spender of a model's forwarded calls.
func (c *Client) sharedSpender(name string) *Spender {
	spender, _ := c.forwarders.LoadOrStore(name, c.Spender(name))
	return spender.(*Spender)
}

// learn ends a call that the client has counted against the cap itself.
func (s *Spender) learn(usage evidence.Usage) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.leave()
	if usage.Cost > 0 || usage.InputTokens > 0 || usage.Unmetered > 0 {
		s.finished++
	}
	s.dearest = max(s.dearest, usage.Cost)
}
