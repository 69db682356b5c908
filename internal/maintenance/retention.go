package maintenance

import (
	"context"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/assay-eval/assay/internal/store"
)

var (
	retentionSpan = regexp.MustCompile(`^(\d{1,5}) ?(d|days?|w|weeks?|mo|months?|y|years?)$`)
	retentionDate = regexp.MustCompile(`^(?:until )?(\d{4}-\d\d-\d\d)$`)
)

// expiry reads a retention: a span such as "90 days", or a last day such as
// "until 2030-01-31". It returns when data that was stored at a given time
// expires, or nil for words that only people can read.
func expiry(retention string) func(stored time.Time) time.Time {
	retention = strings.ToLower(strings.TrimSpace(retention))
	if match := retentionDate.FindStringSubmatch(retention); match != nil {
		if last, err := time.Parse(time.DateOnly, match[1]); err == nil {
			return func(time.Time) time.Time { return last.AddDate(0, 0, 1) }
		}
	}
	match := retentionSpan.FindStringSubmatch(retention)
	if match == nil {
		return nil
	}
	n, _ := strconv.Atoi(match[1]) // at most five digits
	span := map[byte][3]int{'y': {n, 0, 0}, 'm': {0, n, 0}, 'w': {0, 0, 7 * n}, 'd': {0, 0, n}}[match[2][0]]
	return func(stored time.Time) time.Time { return stored.AddDate(span[0], span[1], span[2]) }
}

// addExpired adds a dataset's cases that are past its retention, which counts
// from the first run whose dataset held them.
func (s caseSet) addExpired(ctx context.Context, st *store.Store, dataset, retention string, now time.Time) error {
	expires := expiry(retention)
	if expires == nil {
		return nil
	}
	return s.addRun(ctx, st, func(run store.Run) bool {
		return run.Manifest.Dataset == dataset && !now.Before(expires(run.Created))
	})
}
