package call

import (
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"
)

// longestRetryAfter is the longest wait that a server may ask for. Past it the
// run stops, where it would otherwise seem to hang.
const longestRetryAfter = 2 * time.Minute

// transient reports whether a reply means that the call did not get through.
func transient(policy Policy, response Response) bool {
	switch status := response.Status; {
	case status < http.StatusBadRequest:
		return false
	case status == http.StatusTooManyRequests, status == http.StatusBadGateway, status == http.StatusServiceUnavailable:
		return true
	case policy == Application:
		return false
	default:
		return status >= http.StatusInternalServerError || status == http.StatusRequestTimeout ||
			status == http.StatusConflict || response.Header.Get("X-Should-Retry") == "true"
	}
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
	if asked {
		return wait + rand.N(wait/4+1)
	}
	full := c.options.Backoff << min(tries-1, 4)
	return full - rand.N(full/2+1)
}
