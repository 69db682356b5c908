package secret

import (
	"context"
	"slices"
	"sync"
)

// Watch notes which secrets were scrubbed from the replies of some calls. Only that
// tells a placeholder from an answer that says ${NAME} of its own accord. The zero
// Watch is ready for steps that came from no call.
type Watch struct {
	mu           sync.Mutex
	placeholders []string
}

type watchKey struct{}

// WithWatch returns a context in which [ScrubReply] reports to a new Watch.
func WithWatch(ctx context.Context) (context.Context, *Watch) {
	w := new(Watch)
	return context.WithValue(ctx, watchKey{}, w), w
}

// note does nothing on a nil Watch.
func (w *Watch) note(placeholder string) {
	if w == nil {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if !slices.Contains(w.placeholders, placeholder) {
		w.placeholders = append(w.placeholders, placeholder)
	}
}

// ScrubReply is [ScrubBytes] for what a call returned. It reports to the context's Watch, if any.
func ScrubReply(ctx context.Context, data []byte) []byte {
	w, _ := ctx.Value(watchKey{}).(*Watch)
	return scrubBytes(data, w)
}
