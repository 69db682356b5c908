package web_test

import (
	"fmt"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/assay-eval/assay/internal/report/cases"
	"github.com/assay-eval/assay/internal/web"
)

// largeShop stores 100,000 traces: two arms on 50,000 cases, or on
// $ASSAY_BENCH_CASES. Sixty are labelled and one is reviewed.
func largeShop(b *testing.B) (s *site, trace string) {
	list, err := strconv.Atoi(os.Getenv("ASSAY_BENCH_CASES"))
	if err != nil {
		list = 50_000
	}
	s = newShopOfThree(b, list)
	path := "/label/" + s.runID("zebra-old")
	for range 12 {
		for _, item := range decode[drawn](b, s.act(path+"/next"+allThree, url.Values{})).Items {
			_, outcome := truth(item.HTML)
			s.act(path+"/answer"+allThree, url.Values{"token": {item.Token}, "outcome": {outcome.String()}})
		}
	}
	trace = decode[cases.CaseList](b, s.assay("show", "zebra-old", "--json", "--limit", "1")).Cases[0].TraceID.Short()
	s.assay("review", "add", "zebra-old", trace, "pass")
	return s, trace
}

// BenchmarkPages times each page over HTTP. The metric first-ms is its first
// view by a server that has just started.
func BenchmarkPages(b *testing.B) {
	s, trace := largeShop(b)
	for _, path := range []string{
		"/", "/runs", "/runs/zebra-old", "/runs/zebra-old?split=dev", "/runs/zebra-old/cases?state=failed&page=200",
		"/runs/zebra-old/cases?with=zebra-new&state=different&diff=on", "/runs/zebra-old/cases?q=parcel+4242", "/runs/zebra-old/cases?q=depot",
		"/runs/zebra-old/cases/9000", "/runs/zebra-old/traces/" + trace, "/compare", "/leaderboard", "/judges", "/judges/correct",
		"/review/zebra-old", "/label/" + s.runID("zebra-old") + allThree,
	} {
		b.Run(strings.ReplaceAll(path, "/", " "), func(b *testing.B) {
			fresh, start := serve(b, s.dir, web.Options{}), time.Now()
			fresh.get(path)
			first := time.Since(start)
			for b.Loop() {
				fresh.get(path)
			}
			b.ReportMetric(float64(first.Milliseconds()), "first-ms")
		})
	}
}

// BenchmarkKeyPress labels three criteria in Chromium at five answers a second, and
// times each key press up to the frame that shows the next question.
func BenchmarkKeyPress(b *testing.B) {
	s, _ := largeShop(b)
	browser := newBrowser(s)
	browser.open("/label/" + s.runID("zebra-old") + allThree)
	browser.eval(`(() => {
		window.delays = [];
		const item = document.querySelector("#item");
		addEventListener("keydown", (event) => {
			const before = item.dataset.token;
			const look = () => item.dataset.token && item.dataset.token !== before
				? setTimeout(() => delays.push(performance.now() - event.timeStamp)) : requestAnimationFrame(look);
			requestAnimationFrame(look);
		}, true);
	})()`)
	for b.Loop() {
		browser.shownAnswer()
		browser.press("p")
		time.Sleep(200 * time.Millisecond)
	}
	browser.until(fmt.Sprint("delays.length === ", b.N))
	delays := slices.Sorted(slices.Values(decode[[]float64](b, browser.eval("JSON.stringify(delays)"))))
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(delays[len(delays)/2], "median-ms")
	b.ReportMetric(delays[len(delays)*95/100], "p95-ms")
}

// BenchmarkReading times what the server does for one trace that is labelled on three
// criteria: three answers, each on disk before the next, and a request for more items.
func BenchmarkReading(b *testing.B) {
	s, _ := largeShop(b)
	path := "/label/" + s.runID("zebra-old")
	var waits []time.Duration
	for b.Loop() {
		start := time.Now()
		for _, token := range decode[drawn](b, s.act(path+"/next"+allThree, url.Values{})).Items[0].Tokens {
			if token != "" {
				s.act(path+"/answer"+allThree, url.Values{"token": {token}, "outcome": {"pass"}})
			}
		}
		waits = append(waits, time.Since(start))
	}
	slices.Sort(waits)
	b.ReportMetric(waits[len(waits)/2].Seconds()*1000, "median-ms")
	b.ReportMetric(waits[len(waits)*95/100].Seconds()*1000, "p95-ms")
}
