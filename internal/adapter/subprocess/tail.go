package subprocess

import (
	"strings"
	"sync"

	"github.com/assay-eval/assay/internal/text/secret"
)

const tailSize = 4 << 10

// tail keeps the end of what a process printed.
type tail struct {
	mu   sync.Mutex
	text []byte
}

// Write keeps more than is shown, so that a secret across the cut is still found whole.
func (t *tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, data[max(0, len(data)-4*tailSize):]...)
	if len(t.text) > 8*tailSize {
		t.text = append(t.text[:0], t.text[len(t.text)-4*tailSize:]...)
	}
	return len(data), nil
}

func (t *tail) reset() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = t.text[:0]
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := strings.TrimSpace(secret.ScrubMessage(string(t.text)))
	if len(text) > tailSize {
		text = "…" + text[len(text)-tailSize:]
	}
	return strings.ToValidUTF8(text, "")
}
