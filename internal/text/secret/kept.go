package secret

import "context"

// ScrubToKeep is [ScrubReply] for a reply that is stored now and read later. It also
// returns the placeholders that it put in, for [Recall].
func ScrubToKeep(data []byte) (scrubbed []byte, placeholders []string) {
	var w Watch
	scrubbed = scrubBytes(data, &w)
	return scrubbed, w.placeholders
}

// Recall tells the context's Watch, if any, what [ScrubToKeep] took out of a reply.
func Recall(ctx context.Context, placeholders []string) {
	w, _ := ctx.Value(watchKey{}).(*Watch)
	for _, placeholder := range placeholders {
		w.note(placeholder)
	}
}
