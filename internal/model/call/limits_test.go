package call_test

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model/call"
)

// server answers in place of the network, so that tests can run on a fake clock.
type server func() (status int, header http.Header)

func (s server) RoundTrip(*http.Request) (*http.Response, error) {
	status, header := s()
	return &http.Response{StatusCode: status, Header: header, Body: http.NoBody}, nil
}

func (s server) request() call.Request { return call.Request{URL: "http://test.invalid", Transport: s} }

func TestRetryAfterInEveryForm(t *testing.T) {
	const then = "Mon, 02 Jan 2006 15:04:05 GMT"
	for _, c := range []struct {
		header      http.Header
		least, most time.Duration
	}{
		{http.Header{"Retry-After": {"8"}}, 8 * time.Second, 10 * time.Second},
		{http.Header{"Retry-After": {"1.6"}}, 1600 * time.Millisecond, 2 * time.Second},
		{http.Header{"Retry-After": {"60"}, "Retry-After-Ms": {"40"}}, 40 * time.Millisecond, 50 * time.Millisecond},
		{http.Header{"Retry-After": {"Sat, 01 Jan 2000 00:00:20 GMT"}}, 20 * time.Second, 25 * time.Second},
		{http.Header{"Retry-After": {strings.Replace(then, ":05", ":09", 1)}, "Date": {then}}, 4 * time.Second, 5 * time.Second},
		{http.Header{"Retry-After": {"NaN"}}, 250 * time.Millisecond, 500 * time.Millisecond},
		{http.Header{"Retry-After": {"-1"}}, 250 * time.Millisecond, 500 * time.Millisecond},
		{nil, 250 * time.Millisecond, 500 * time.Millisecond},
	} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			limited := server(func() (int, http.Header) { return http.StatusTooManyRequests, c.header })
			_, err := call.New(call.Options{Retries: 1}).Do(t.Context(), limited.request())
			if waited := time.Since(start); waited < c.least || waited > c.most || class(err) != "error" {
				t.Errorf("%v: waited %s, %v", c.header, waited, err)
			}
		})
	}
}

func TestBackoffDoublesToACeiling(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var times []time.Time
		down := server(func() (int, http.Header) {
			times = append(times, time.Now())
			return http.StatusBadGateway, nil
		})
		if _, err := call.New(call.Options{Retries: 7}).Do(t.Context(), down.request()); err == nil {
			t.Fatal("no error")
		}
		for i, full := range []float64{0.5, 1, 2, 4, 8, 8, 8} {
			if waited := times[i+1].Sub(times[i]).Seconds(); waited < full/2 || waited > full {
				t.Errorf("wait %d was %gs", i+1, waited)
			}
		}
	})
}

func TestPerMinuteLimits(t *testing.T) {
	for limit, want := range map[call.Limit]time.Duration{
		{RequestsPerMinute: 30}:                        18 * time.Second,
		{RequestsPerMinute: 30, TokensPerMinute: 6000}: 90 * time.Second,
		{TokensPerMinute: 500}:                         18 * time.Minute,
	} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			request := server(func() (int, http.Header) { return http.StatusOK, nil }).request()
			request.Limit, request.Tokens = limit, 1000
			counts := hammer(t.Context(), call.New(call.Options{}), request, 5, 2)
			if took := time.Since(start); took != want || counts["reply"] != 10 {
				t.Errorf("%+v: %v in %s, want %s", limit, counts, took, want)
			}
		})
	}
}

func TestConcurrencyBacksOffAndRecovers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var capacity, busy, refused, peak atomic.Int64
		request := server(func() (int, http.Header) {
			defer busy.Add(-1)
			now := busy.Add(1)
			if now > capacity.Load() {
				refused.Add(1)
				return http.StatusTooManyRequests, nil
			}
			if now == 32 {
				peak.Store(now)
			}
			time.Sleep(time.Second)
			return http.StatusOK, nil
		}).request()
		client := call.New(call.Options{Concurrency: 32, Retries: 8})

		capacity.Store(4)
		// Without backing off, nearly every call would be refused at least once.
		if counts := hammer(t.Context(), client, request, 32, 10); counts["reply"] != 320 || refused.Load() > 120 {
			t.Errorf("%v with %d refusals", counts, refused.Load())
		}
		capacity.Store(100)
		if hammer(t.Context(), client, request, 32, 30); peak.Load() != 32 {
			t.Error("concurrency did not recover")
		}
	})
}

func TestBudget(t *testing.T) {
	for name, c := range map[string]struct {
		reserve, cost evidence.Microunits
		least, most   evidence.Microunits
	}{
		// Only three reservations fit at once, so the other callers must wait, not fail.
		"calls cost less than reserved": {reserve: 300, cost: 10, least: 710, most: 710},
		"calls cost more than reserved": {reserve: 50, cost: 100, least: 1000, most: 1000 + 8*100},
	} {
		synctest.Test(t, func(t *testing.T) {
			request := server(func() (int, http.Header) {
				time.Sleep(time.Second)
				return http.StatusOK, nil
			}).request()
			request.Reserve = c.reserve
			request.Usage = func(call.Response) evidence.Usage { return evidence.Usage{Calls: 1, Cost: c.cost} }
			ledger := call.NewLedger(1000)
			client := call.New(call.Options{Ledger: ledger})
			hammer(t.Context(), client, request, 8, 100)
			if spent := ledger.Spent(); spent < c.least || spent > c.most {
				t.Errorf("%s: spent %d", name, spent)
			}
			if _, err := client.Do(t.Context(), request); !errors.Is(err, call.ErrBudget) || class(err) != "fatal" {
				t.Errorf("%s: %v", name, err)
			}
		})
	}
}

func TestReportedSpendCountsAgainstTheCap(t *testing.T) {
	client := call.New(call.Options{Ledger: call.NewLedger(100)})
	ctx, meter := call.WithMeter(t.Context())
	var classes []string
	spender := client.Spender("app")
	for range 3 {
		classes = append(classes, class(spender.Spend(ctx, evidence.Usage{}, func(ctx context.Context) error {
			call.Charge(ctx, evidence.Usage{Cost: 40})
			return nil
		})))
	}
	if diff := cmp.Diff([]string{"reply", "reply", "fatal"}, classes); diff != "" || meter.Usage().Cost != 80 {
		t.Errorf("cost %d\n%s", meter.Usage().Cost, diff)
	}
}
