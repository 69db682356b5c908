package model

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/model/call"
)

// Limit is the [call.Limiter] for a model that users' code calls: the limits of the
// first record that has some, and has that model or alias.
func (ms *Models) Limit(model string) (name string, limit call.Limit) {
	same := func(name string) bool { return strings.EqualFold(name, model) }
	for _, record := range slices.Sorted(maps.Keys(ms.specs)) {
		spec := ms.specs[record]
		limit = call.Limit{RequestsPerMinute: spec.RequestsPerMinute, TokensPerMinute: spec.TokensPerMinute}
		if limit != (call.Limit{}) && (same(spec.Model) || slices.ContainsFunc(spec.Aliases, same)) {
			return fmt.Sprintf("model %q", record), limit
		}
	}
	return "", call.Limit{}
}
