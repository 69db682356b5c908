package call

import (
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"

	"github.com/assay-eval/assay/internal/model/outage"
)

// longestRetryAfter is the longest wait that a server may ask for. Past it the
// run stops, where it would otherwise seem to hang.
const longestRetryAfter = 2 * time.Minute

// A rate limit is waited out for these multiples of [Options.Backoff], whatever the
// number of retries: by default 65 seconds with no answer to any call, which is
// more than a per-minute quota lasts, and 10 minutes for one call among answers.
const (
	quotaBackoffs = 130
	turnBackoffs  = 1200
)

// outage judges a reply with a failing status.
func (p Policy) outage(response Response) outage.Finding {
	switch {
	case response.Status < http.StatusBadRequest:
		return outage.Finding{}
	case p == Application:
		return outage.OfApplication(response.Status, string(response.Body))
	}
	return outage.OfProvider(response.Status, string(response.Body))
}

// transient reports whether a reply means that the call did not get through, and
// may be sent again. An application that only passes on its provider's outage may
// have acted first, so its own status must say that it turned the call away.
func transient(policy Policy, response Response) bool {
	found := policy.outage(response)
	if policy == Application {
		byStatus := outage.OfApplication(response.Status, "")
		return found.Kind.Passes() && (byStatus.Found() || response.Status == http.StatusForbidden)
	}
	return found.Kind.Passes() || response.Status >= http.StatusBadRequest && response.Header.Get("X-Should-Retry") == "true"
}

// tries counts the tries of one call.
type tries struct {
	made int
	// limitedSince is when the call first met a rate limit.
	limitedSince time.Time
}

// another counts a failed try, and reports whether the call gets one more.
func (c *Client) another(t *tries, to *endpoint, found outage.Finding) bool {
	t.made++
	if found.Kind == outage.RateLimit && t.limitedSince.IsZero() {
		t.limitedSince = time.Now()
	}
	return t.made <= c.options.Retries ||
		c.waitsOut(to, found) && time.Since(t.limitedSince) < turnBackoffs*c.options.Backoff
}

// waitsOut reports whether an outage is a rate limit that may yet pass by itself.
func (c *Client) waitsOut(to *endpoint, found outage.Finding) bool {
	if found.Kind != outage.RateLimit || c.options.Retries == 0 {
		return false
	}
	limitedFor, answered := to.limited()
	return (answered || found.PerMinute) && limitedFor < quotaBackoffs*c.options.Backoff
}

// retryAfter reads the wait that a server asks for: retry-after-ms, or else
// Retry-After as seconds or a date.
func retryAfter(header http.Header, now time.Time) (wait time.Duration, asked bool) {
	if wait, ok := parseWait(header.Get("Retry-After-Ms"), time.Millisecond); ok {
		return wait, true
	}
	text := header.Get("Retry-After")
	if wait, ok := parseWait(text, time.Second); ok {
		return wait, true
	}
	until, err := http.ParseTime(text)
	if err != nil {
		return 0, false
	}
	if serverNow, err := http.ParseTime(header.Get("Date")); err == nil {
		now = serverNow // the two clocks may differ
	}
	return max(until.Sub(now), 0), true
}

func parseWait(text string, unit time.Duration) (time.Duration, bool) {
	const year = 365 * 24 * time.Hour // keeps an absurd number from overflowing
	number, err := strconv.ParseFloat(text, 64)
	return time.Duration(min(number*float64(unit), float64(year))), err == nil && number >= 0
}

// backoff returns the wait after a number of failed tries. Jitter only ever
// lengthens a wait that the server asked for.
func (c *Client) backoff(tries int, wait time.Duration, asked bool) time.Duration {
	if asked && tries > c.options.Retries {
		wait = max(wait, c.options.Backoff) // tries that are not counted must not spin
	}
	if asked {
		return wait + rand.N(wait/4+1)
	}
	full := c.options.Backoff << min(tries-1, 4)
	return full - rand.N(full/2+1)
}
