package web_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/assay-eval/assay/internal/web"
)

// hand works a browser as a person does. Its events carry the times at which a person
// would make them, so a test neither waits for those nor depends on the machine's speed.
type hand struct {
	*browser
	at time.Time
}

// after returns the time of an event that follows the last.
func (h *hand) after(pause time.Duration) input.TimeSinceEpoch {
	if h.at.IsZero() {
		h.at = time.Now()
	}
	h.at = h.at.Add(pause)
	return input.TimeSinceEpoch(float64(h.at.UnixMilli()) / 1000)
}

func (h *hand) sendKey(events ...*input.DispatchKeyEventParams) {
	h.tb.Helper()
	for _, event := range events {
		event.Timestamp = h.after(40 * time.Millisecond)
		_, err := chromedp.Call(h.ctx, input.DispatchKeyEvent, *event)
		check(h.tb, err)
	}
}

// write types keys in one go, after a pause for thought.
func (h *hand) write(keys string) {
	h.tb.Helper()
	h.after(time.Second)
	for _, key := range keys {
		h.sendKey(keyEvents(key)...)
	}
}

// hold keeps a key down until it has repeated a dozen times.
func (h *hand) hold(key rune) {
	h.tb.Helper()
	h.after(time.Second)
	events := keyEvents(key)
	for range 13 {
		h.sendKey(events[0])
		events[0].AutoRepeat = new(true)
	}
	h.sendKey(events[1:]...)
}

// clicks presses the mouse on one spot, once for each count. A double click counts 1 and 2, and a double tap 1 and 1.
func (h *hand) clicks(selector string, counts ...int64) {
	h.tb.Helper()
	h.after(time.Second)
	spot := decode[[2]float64](h.tb, h.eval(fmt.Sprintf(
		"JSON.stringify(((r) => [r.x + r.width / 2, r.y + r.height / 2])(document.querySelector(%q).getBoundingClientRect()))", selector)))
	for _, count := range counts {
		for _, kind := range []input.DispatchMouseEventType{input.DispatchMouseEventTypeMousePressed, input.DispatchMouseEventTypeMouseReleased} {
			_, err := chromedp.Call(h.ctx, input.DispatchMouseEvent, input.DispatchMouseEventParams{
				Type: kind, X: spot[0], Y: spot[1], Button: input.MouseButtonLeft, ClickCount: count, Timestamp: h.after(60 * time.Millisecond),
			})
			check(h.tb, err)
		}
	}
}

// inOtherTab does something in a new tab, and comes back.
func (h *hand) inOtherTab(do func(*hand)) {
	h.tb.Helper()
	ctx, closeTab := chromedp.NewContext(h.ctx)
	defer closeTab()
	check(h.tb, chromedp.Do(ctx, chromedp.EmulateViewport(1440, 900)))
	do(&hand{browser: &browser{tb: h.tb, ctx: ctx, base: h.base}})
	_, err := chromedp.Call(h.ctx, page.BringToFront, cdp.Empty{})
	check(h.tb, err)
}

// unreliable stands at one address in front of servers that die, hang and are started again.
type unreliable struct {
	site    *site
	options web.Options
	// server is nil while there is none.
	server atomic.Pointer[web.Server]
	// dying has the server die once it has stored an answer, and before it says so.
	dying atomic.Bool
	// refusing has answers fail, while pages are served.
	refusing atomic.Bool
	// hang is held while requests are to go unanswered.
	hang sync.RWMutex
}

// makeUnreliable changes the site's address, so call it before [newBrowser].
func makeUnreliable(s *site, options web.Options) *unreliable {
	u := &unreliable{site: s, options: options}
	u.server.Store(s.handler)
	front := httptest.NewServer(u)
	s.tb.Cleanup(front.Close)
	s.url = front.URL
	return u
}

func (u *unreliable) restart() {
	u.dying.Store(false)
	u.server.Store(serve(u.site.tb, u.site.dir, u.options).handler)
}

func (u *unreliable) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	u.hang.RLock()
	server := u.server.Load()
	u.hang.RUnlock()
	if server == nil {
		panic(http.ErrAbortHandler)
	}
	if u.refusing.Load() && strings.HasSuffix(r.URL.Path, "/answer") {
		http.Error(w, "the disk is full", http.StatusServiceUnavailable)
		return
	}
	if u.dying.Load() && strings.HasSuffix(r.URL.Path, "/answer") {
		server.ServeHTTP(httptest.NewRecorder(), r)
		u.server.Store(nil)
		panic(http.ErrAbortHandler)
	}
	server.ServeHTTP(w, r)
}
