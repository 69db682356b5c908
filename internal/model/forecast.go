package model

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/assay-eval/assay/evidence"
)

// Outlook is what a forecast goes by beside the request. The zero value knows of no earlier call.
type Outlook struct {
	// InputRatio is the tokens that the provider counted for each that assay
	// estimated, and Output those of a mean reply. Each is 0 if unknown.
	InputRatio, Output float64
	// Cached is the share of a request that the provider's cache is expected to serve,
	// where the request itself does not say what it shares.
	Cached float64
	// Missed is the share of a request that stayed outside the cache even when it followed its siblings.
	Missed float64
	// Batch prices a call as part of a batch, if the model takes batches.
	Batch bool
}

type outlookKey struct{}

// WithOutlook returns a context in which judges forecast by an outlook.
func WithOutlook(ctx context.Context, outlook Outlook) context.Context {
	return context.WithValue(ctx, outlookKey{}, outlook)
}

// OutlookIn returns the outlook of a context, or else the zero value.
func OutlookIn(ctx context.Context) Outlook {
	outlook, _ := ctx.Value(outlookKey{}).(Outlook)
	return outlook
}

const (
	// typicalOutput is the length in tokens assumed of a reply that is not yet written.
	typicalOutput = 256
	// LeastCachedUnasked is the shortest prefix, in tokens, that providers cache by
	// themselves. They do so in steps.
	LeastCachedUnasked, cacheStep = 1024, 128
)

// Forecast estimates what a request would consume, without a call or a key.
func (m *Model) Forecast(request Request) evidence.Usage {
	return m.ForecastTokens(Outlook{}, request.Params, request.estimateTokens())
}

// ForecastTokens is [Model.Forecast] for a request whose input has been estimated.
func (m *Model) ForecastTokens(outlook Outlook, params map[string]evidence.Value, input int64) evidence.Usage {
	counts := tokenCounts{input: outlook.counted(input)}
	counts.cached = int64(outlook.Cached * float64(counts.input))
	if m.spec.Provider == ProviderOpenAI && m.TakesCachePoints(params) && counts.input >= LeastCachedUnasked {
		counts.cacheWrite = counts.input - counts.cached
	}
	return m.expected(outlook, params, counts)
}

// ForecastShared is [Model.Forecast] for a request whose first steps, so many of
// them, an earlier request has sent.
func (m *Model) ForecastShared(outlook Outlook, request Request, shared int) evidence.Usage {
	if !request.OneMessage {
		return m.ForecastTokens(outlook, request.Params, request.estimateTokens())
	}
	upTo := func(steps int) int64 {
		if steps == 0 {
			return 0
		}
		start := request
		start.Steps = request.Steps[:steps]
		return outlook.counted(start.Joined().estimateTokens())
	}
	counts := tokenCounts{input: upTo(len(request.Steps))}
	read, marked := upTo(shared), int64(0)
	switch {
	case !m.TakesCachePoints(request.Params):
		read -= read % cacheStep
		if read < LeastCachedUnasked {
			read = 0
		}
	case len(request.CachePoints) > 0:
		marked = upTo(slices.Max(request.CachePoints) + 1)
		if m.spec.Provider == ProviderOpenAI && marked < LeastCachedUnasked {
			marked = 0
		}
		read = min(read, marked)
	default:
		read = 0
	}
	counts.cached = min(read, int64((1-outlook.Missed)*float64(counts.input)))
	counts.cacheWrite = max(marked-read, 0)
	return m.expected(outlook, request.Params, counts)
}

func (o Outlook) counted(estimated int64) int64 {
	return int64(math.Round(float64(estimated) * cmp.Or(o.InputRatio, 1)))
}

// expected prices some input with the reply that is likely to follow.
func (m *Model) expected(outlook Outlook, params map[string]evidence.Value, counts tokenCounts) evidence.Usage {
	counts.reported, counts.service = true, m.requestedService(params)
	counts.output = int64(math.Round(cmp.Or(outlook.Output, typicalOutput)))
	if limit := outputLimit(m.Settings(params)); limit > 0 {
		counts.output = min(counts.output, limit)
	}
	if outlook.Batch && m.BatchObstacle(params) == "" {
		counts.service, counts.cached, counts.cacheWrite = serviceBatch, 0, 0
	}
	return m.tariffFor(params).usage(counts)
}
