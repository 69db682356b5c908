package judge

import (
	"context"

	"github.com/assay-eval/assay/evidence"
)

// Cache remembers the verdicts that were paid for.
type Cache interface {
	// Through returns the verdict that a lookup wants. If it has none, it calls judge,
	// which returns a verdict for each of the keys, and keeps those that it lacked.
	Through(ctx context.Context, lookup Lookup, judge func(context.Context) ([]evidence.Verdict, error)) (evidence.Verdict, error)
	Has(ctx context.Context, lookup Lookup) bool
}

// Lookup names a verdict in a [Cache]. A model's is kept under the request that it
// answers, and any other under its [evidence.VerdictKey].
type Lookup struct {
	// Keys are those of all the verdicts that one call gives, and Wanted is an index of them.
	Keys   []evidence.ID
	Wanted int
	// Questions has the question and guidance for each key, if criteria are asked together.
	Questions []evidence.Criterion
	// Former, if set, returns the key under which the first release kept the verdict.
	Former func() evidence.ID

	// outdated, if set, picks out the verdicts that must be asked for again.
	outdated func(evidence.Verdict) bool
	// call is nil unless the judge is a model.
	call *modelCall
}

// Key returns the key of the verdict that is wanted.
func (l Lookup) Key() evidence.ID { return l.Keys[l.Wanted] }

// Unsound reports whether a verdict was stored under a fault of an earlier release,
// and so must not be served.
func (l Lookup) Unsound(verdict evidence.Verdict) bool {
	return l.outdated != nil && l.outdated(verdict) || WasEmpty(verdict)
}

type cacheKey struct{}

// WithCache returns a context in which every model, function and registered
// judge goes through cache, however deeply it is nested.
func WithCache(ctx context.Context, cache Cache) context.Context {
	return context.WithValue(ctx, cacheKey{}, cache)
}

func cacheIn(ctx context.Context) Cache {
	if cache, ok := ctx.Value(cacheKey{}).(Cache); ok {
		return cache
	}
	return noCache{}
}

// noCache keeps nothing.
type noCache struct{}

// Through implements [Cache].
func (noCache) Through(ctx context.Context, lookup Lookup, judge func(context.Context) ([]evidence.Verdict, error)) (evidence.Verdict, error) {
	verdicts, err := judge(ctx)
	if err != nil {
		return evidence.Verdict{}, err
	}
	return verdicts[lookup.Wanted], nil
}

// Has implements [Cache].
func (noCache) Has(context.Context, Lookup) bool { return false }
