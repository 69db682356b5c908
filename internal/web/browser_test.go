package web_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/assay-eval/assay/internal/dev/testenv"
)

// browser is Chromium on a site. The test fails if a page logs an error or asks
// for anything from elsewhere.
type browser struct {
	tb   testing.TB
	ctx  context.Context
	base string

	mu                 sync.Mutex
	problems, expected []string
}

func newBrowser(s *site) *browser {
	testenv.Long(s.tb)
	return startBrowser(s)
}

// startBrowser is [newBrowser] for a test that must also run under the race detector.
func startBrowser(s *site) *browser {
	tb := s.tb
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testenv.Program(tb, "chromium")), chromedp.DisableGPU)
	for _, flag := range []string{"disable-quic", "disable-background-networking", "disable-component-update", "disable-sync"} {
		options = append(options, chromedp.Flag(flag, true))
	}
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, stop := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, cancel := chromedp.NewContext(ctx)
	b := &browser{tb: tb, ctx: ctx, base: s.url}
	var listeners sync.WaitGroup
	tb.Cleanup(func() {
		cancel()
		stop()
		listeners.Wait()
		for _, problem := range b.problems {
			if !slices.ContainsFunc(b.expected, func(part string) bool { return strings.Contains(problem, part) }) {
				tb.Errorf("in the browser: %s", problem)
			}
		}
	})
	check(tb, chromedp.Do(ctx, chromedp.EmulateViewport(1440, 900)))
	own := []string{s.url, "data:", "file:"}
	messages, requests := chromedp.Console(ctx), chromedp.Events(ctx, network.RequestWillBeSent)
	listeners.Go(func() {
		for m, err := range messages {
			if err == nil && (m.IsException() || m.Type == chromedp.ConsoleError) {
				b.report(m.String() + " at " + m.URL)
			}
		}
	})
	listeners.Go(func() {
		for sent, err := range requests {
			if err == nil && !slices.ContainsFunc(own, func(prefix string) bool { return strings.HasPrefix(sent.Request.URL, prefix) }) {
				b.report("a request for " + sent.Request.URL)
			}
		}
	})
	return b
}

func (b *browser) report(problem string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.problems = append(b.problems, problem)
}

// expect allows console errors that hold a text, such as "422" for a refused form.
func (b *browser) expect(part string) { b.expected = append(b.expected, part) }

const patience = 30 * time.Second

func (b *browser) do(actions ...chromedp.Action[chromedp.Void]) {
	b.tb.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	check(b.tb, chromedp.Do(ctx, actions...))
}

func (b *browser) open(path string) { b.tb.Helper(); b.do(chromedp.Navigate(b.base + path)) }

// press types keys wherever the focus is. As on a keyboard, and unlike
// [chromedp.KeyEvent], a key that the page handles types no character.
func (b *browser) press(keys string) {
	b.tb.Helper()
	for _, key := range keys {
		for _, event := range keyEvents(key) {
			_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, *event)
			check(b.tb, err)
		}
	}
}

// keyEvents returns a key's going down, with its character, and its coming up.
func keyEvents(key rune) []*input.DispatchKeyEventParams {
	events := kb.Encode(key)
	if len(events) == 3 {
		events[0].Text, events[0].UnmodifiedText = events[1].Text, events[1].UnmodifiedText
		events = slices.Delete(events, 1, 2)
	}
	return events
}

func (b *browser) click(selector string) {
	b.tb.Helper()
	b.do(chromedp.Click(chromedp.CSS(selector)))
}

func (b *browser) fill(selector, text string) {
	b.tb.Helper()
	b.do(chromedp.SendKeys(chromedp.CSS(selector), text))
}

// leave does something that leads to another page, and waits until that has loaded.
func (b *browser) leave(act func()) {
	b.tb.Helper()
	b.eval("window.left = true")
	act()
	b.until("!window.left && document.readyState === 'complete'")
}

// follow clicks the first link with the given text.
func (b *browser) follow(text string) {
	b.tb.Helper()
	b.leave(func() {
		b.eval(fmt.Sprintf("[...document.links].find((a) => a.textContent.trim() === %q).click()", text))
	})
}

// eval returns the value of an expression, as text.
func (b *browser) eval(expression string) string {
	b.tb.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	value, err := chromedp.Run(ctx, chromedp.Evaluate[string]("Promise.resolve("+expression+").then(String)", chromedp.EvalAwaitPromise))
	check(b.tb, err)
	return value
}

// text returns what the first match of a selector shows.
func (b *browser) text(selector string) string {
	b.tb.Helper()
	return b.eval(fmt.Sprintf("document.querySelector(%q).innerText", selector))
}

// until waits for a condition, across changes of page.
func (b *browser) until(condition string) {
	b.tb.Helper()
	for start := time.Now(); time.Since(start) < patience; time.Sleep(10 * time.Millisecond) {
		if met, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("Boolean("+condition+")")); err == nil && met {
			return
		}
	}
	b.tb.Fatalf("never true: %s\nThe page shows:\n%s", condition, b.text("body"))
}

// see waits until the page shows a text.
func (b *browser) see(text string) {
	b.tb.Helper()
	b.until(fmt.Sprintf("document.readyState === 'complete' && document.body.innerText.includes(%q)", text))
}

// shoot checks that the page fits a phone, a narrow window and a wide one. If
// $ASSAY_SCREENSHOTS names a folder, it saves each there, light and dark.
func (b *browser) shoot(name string) {
	b.tb.Helper()
	folder := os.Getenv("ASSAY_SCREENSHOTS")
	for _, width := range []int64{390, 800, 1440} {
		b.do(chromedp.EmulateViewport(width, 900))
		if b.eval("document.documentElement.scrollWidth > innerWidth") == "true" {
			b.tb.Errorf("%s is too wide for %d pixels", name, width)
		}
		if folder == "" {
			continue
		}
		check(b.tb, os.MkdirAll(folder, 0o750))
		for _, scheme := range []string{"dark", "light"} {
			_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
				Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
			check(b.tb, err)
			picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
			check(b.tb, err)
			check(b.tb, os.WriteFile(filepath.Join(folder, fmt.Sprintf("%s-%d-%s.png", name, width, scheme)), picture, 0o600))
		}
	}
}
