package model

import (
	"context"
	"sync"
)

// ExchangeLog gathers the model calls that an application makes under one context.
// It is safe for concurrent use.
type ExchangeLog struct {
	mu        sync.Mutex
	exchanges []Exchange
}

type exchangeLogKey struct{}

// WithExchangeLog starts a log. It takes the place of any outer one.
func WithExchangeLog(ctx context.Context) (context.Context, *ExchangeLog) {
	log := new(ExchangeLog)
	return context.WithValue(ctx, exchangeLogKey{}, log), log
}

// RecordExchange adds a call to the context's log, if it has one.
func RecordExchange(ctx context.Context, e Exchange) {
	if log, ok := ctx.Value(exchangeLogKey{}).(*ExchangeLog); ok {
		log.mu.Lock()
		defer log.mu.Unlock()
		log.exchanges = append(log.exchanges, e)
	}
}

// ForgetExchanges empties the context's log, before the application is called again from the start.
func ForgetExchanges(ctx context.Context) {
	if log, ok := ctx.Value(exchangeLogKey{}).(*ExchangeLog); ok {
		log.Take()
	}
}

// Take empties the log and returns the calls, in the order in which they ended.
func (l *ExchangeLog) Take() []Exchange {
	l.mu.Lock()
	defer l.mu.Unlock()
	taken := l.exchanges
	l.exchanges = nil
	return taken
}
