package judge

import (
	"context"
	"slices"
	"sync"

	"github.com/assay-eval/assay/evidence"
)

// mostCachePoints is how many a provider takes in one request.
const mostCachePoints = 4

// siblings is what the model calls about one trace know of each other.
type siblings struct {
	// planned returns the calls that the trace is likely to need.
	planned func() []*modelCall

	mu sync.Mutex
	// failures holds why a request got no verdict, and forecast the requests that were counted.
	failures map[evidence.ID]error
	forecast []*modelCall
}

type siblingsKey struct{}

// WithSiblings returns the context in which to judge one trace on several criteria,
// one after another. A request that failed is then not sent again, and a prefix is
// marked for the provider's cache only if another call will read it.
//
// To learn that, judgeAll may be called once, with a context in which judges pay for
// nothing. It must ask each of the criteria, and can drop the answers. Cache says
// what has been paid for already.
func WithSiblings(ctx context.Context, cache Cache, judgeAll func(context.Context)) context.Context {
	planned := sync.OnceValue(func() []*modelCall {
		r := &rehearsal{Cache: cache}
		judgeAll(WithCache(ctx, r))
		return r.calls
	})
	return context.WithValue(ctx, siblingsKey{}, &siblings{planned: planned})
}

// siblingsIn returns those of the context, or else of a call that is alone.
func siblingsIn(ctx context.Context) *siblings {
	if s, ok := ctx.Value(siblingsKey{}).(*siblings); ok {
		return s
	}
	return &siblings{planned: func() []*modelCall { return nil }}
}

// rehearsal is a cache that notes the model calls which it lacks, and makes none.
type rehearsal struct {
	Cache
	calls []*modelCall
}

// Through answers with a sure PASS, so that only the calls which usually follow are
// noted: all the parts of "all", and the first of "any" and of a cascade.
func (r *rehearsal) Through(ctx context.Context, lookup Lookup, _ func(context.Context) ([]evidence.Verdict, error)) (evidence.Verdict, error) {
	if lookup.call != nil && !r.Has(ctx, lookup) {
		r.calls = append(r.calls, lookup.call)
	}
	return evidence.Verdict{Outcome: evidence.Pass, Probability: new(1.0)}, nil
}

// cachePoints returns the last part that a call shares with each of its siblings. One
// reader repays a write, which costs a quarter more and saves nine tenths.
func (s *siblings) cachePoints(c *modelCall) (points []int) {
	for _, other := range s.planned() {
		if last := c.sharedParts(other) - 1; other.key != c.key && last >= 0 && c.request.MayBeCached(last) {
			points = append(points, last)
		}
	}
	slices.Sort(points)
	points = slices.Compact(points)
	return points[:min(len(points), mostCachePoints)]
}

// unlessFailed sends a request, or returns the error that it met before.
func (s *siblings) unlessFailed(key evidence.ID, send func() ([]evidence.Verdict, error)) ([]evidence.Verdict, error) {
	s.mu.Lock()
	err := s.failures[key]
	s.mu.Unlock()
	if err != nil {
		return nil, err
	}
	verdicts, err := send()
	if err != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.failures == nil {
			s.failures = map[evidence.ID]error{}
		}
		s.failures[key] = err
	}
	return verdicts, err
}

// countForecast counts a request, and reports whether it had not been. Shared is how
// many of its first parts a request that was counted before has sent.
func (s *siblings) countForecast(c *modelCall) (shared int, first bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, earlier := range s.forecast {
		if earlier.key == c.key {
			return 0, false
		}
		shared = max(shared, c.sharedParts(earlier))
	}
	s.forecast = append(s.forecast, c)
	return shared, true
}
