package cli

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/assay-eval/assay/internal/app"
	"github.com/assay-eval/assay/internal/view"
)

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// drawProgress draws a bar on a terminal. In a log it writes a line now and then.
func (a *program) drawProgress(current func() app.Progress) (stop func()) {
	draw, erase, interval := a.progressLines(), func() {}, 15*time.Second
	if isTerminal(a.stderr) {
		draw, erase = a.progressBar()
		interval = 150 * time.Millisecond
	}
	if a.caller != nil {
		draw, interval = a.caller.progressEvents()
	}
	done := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		defer erase()
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		for {
			select {
			case <-done:
				return
			case <-ticker.C:
				draw(current())
			}
		}
	})
	return func() {
		close(done)
		drawing.Wait()
	}
}

// progressLines repeats no line while a batch is awaited, since that may take a day.
func (a *program) progressLines() (draw func(app.Progress)) {
	var last app.Progress
	return func(p app.Progress) {
		if p.Total > 0 && (p.Batched == 0 || p != last) {
			fmt.Fprintln(a.stderr, progressLine(p))
		}
		last = p
	}
}

func (a *program) progressBar() (draw func(app.Progress), erase func()) {
	var bar *progressbar.ProgressBar
	// A bar that cannot be drawn is no reason to stop paid work.
	draw = func(p app.Progress) {
		if p.Total == 0 {
			return
		}
		if bar == nil {
			bar = progressbar.NewOptions64(p.Total, progressbar.OptionSetWriter(a.stderr), progressbar.OptionSetWidth(24),
				progressbar.OptionShowCount(), progressbar.OptionSetPredictTime(true), progressbar.OptionShowDescriptionAtLineEnd())
		}
		bar.Describe(tally(p))
		_ = bar.Set64(min(p.Done, p.Total-1))
	}
	erase = func() {
		if bar != nil {
			_ = bar.Clear()
		}
	}
	return draw, erase
}

func progressLine(p app.Progress) string {
	return fmt.Sprintf("%d of %d done, %s", p.Done, p.Total, tally(p))
}

func tally(p app.Progress) string {
	text := view.Money(p.SpentUSD) + " spent"
	if p.Batched > 0 {
		text += fmt.Sprintf(", batches: %d of %d calls answered", p.Answered, p.Batched)
	}
	if p.Errors > 0 {
		text += fmt.Sprintf(", errors: %d", p.Errors)
	}
	return text
}
