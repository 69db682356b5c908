package call_test

import (
	"errors"
	"net/http"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/assay-eval/assay/internal/model/call"
	"github.com/assay-eval/assay/internal/model/outage"
)

func TestAPerMinuteQuotaIsWaitedOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		var used [60]atomic.Int64
		request := server(func() (int, http.Header) {
			if used[int(time.Since(start).Minutes())].Add(1) > 100 {
				return http.StatusTooManyRequests, nil
			}
			time.Sleep(time.Millisecond)
			return http.StatusOK, nil
		}).request()
		counts := hammer(t.Context(), call.New(call.Options{Concurrency: 16, Retries: 4}), request, 16, 20)
		if counts["reply"] != 320 || time.Since(start) > 4*time.Minute {
			t.Errorf("%v in %s", counts, time.Since(start))
		}
	})
}

func TestARateLimitThatLastsStopsTheRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		var calls atomic.Int64
		request := server(func() (int, http.Header) {
			if calls.Add(1) > 10 {
				return http.StatusTooManyRequests, nil
			}
			return http.StatusOK, nil
		}).request()
		counts := hammer(t.Context(), call.New(call.Options{Concurrency: 16, Retries: 4}), request, 16, 1000)
		if counts["fatal"] != 16 || time.Since(start) > 2*time.Minute {
			t.Errorf("%v in %s", counts, time.Since(start))
		}
	})
}

func TestARetryIsNotStarvedByLaterCalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var busy atomic.Int64
		request := server(func() (int, http.Header) {
			defer busy.Add(-1)
			if busy.Add(1) > 1 {
				return http.StatusTooManyRequests, http.Header{"Retry-After": {"10"}}
			}
			time.Sleep(time.Second)
			return http.StatusOK, nil
		}).request()
		// Each caller has more work than a call will wait for.
		if counts := hammer(t.Context(), call.New(call.Options{Concurrency: 2, Retries: 4}), request, 2, 1000); counts["reply"] != 2000 {
			t.Error(counts)
		}
	})
}

func TestPersist(t *testing.T) {
	for _, c := range []struct {
		kind       outage.Kind
		repeatable bool
		want       string
		tries      int
	}{
		{outage.None, true, "untyped", 1},
		{outage.Unavailable, true, "error", 3},
		{outage.Unavailable, false, "error", 1},
		{outage.BadKey, true, "fatal", 1},
		{outage.NoCredit, false, "fatal", 1},
		{outage.Denied, true, "error", 1},
	} {
		tries := 0
		err := newClient(t, call.Options{Retries: 2}).Persist(t.Context(), "f", func() (bool, error) {
			tries++
			return c.repeatable, outage.Finding{Kind: c.kind}.Mark(errors.New("no"))
		})
		if class(err) != c.want || tries != c.tries {
			t.Errorf("%+v: %s after %d tries", c, class(err), tries)
		}
	}
}

func TestARateLimitHoldsBackLaterWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, start := call.New(call.Options{Retries: 1}), time.Now()
		limited := outage.Finding{Kind: outage.RateLimit, Wait: 20 * time.Second}.Mark(errors.New("no"))
		for _, result := range []error{nil, limited, nil} {
			if err := client.Persist(t.Context(), "f", func() (bool, error) { return false, result }); (err == nil) != (result == nil) {
				t.Errorf("%v became %v", result, err)
			}
		}
		if waited := time.Since(start); waited < 20*time.Second || waited > 25*time.Second {
			t.Errorf("waited %s", waited)
		}
	})
}
