package web

import (
	"slices"
	"sync"

	"github.com/assay-eval/assay/internal/label"
	"github.com/assay-eval/assay/internal/review"
)

// queues keeps those last used, since opening one goes through a whole run.
type queues struct {
	labels  recent[*label.Queue]
	reviews recent[*review.Queue]
}

// recent keeps a few values by comparable keys.
type recent[T any] struct {
	mu     sync.Mutex
	keys   []any
	values []T
}

// get returns the value kept under a key, or else makes and keeps it.
func (r *recent[T]) get(key any, open func() (T, error)) (value T, err error) {
	const most = 8
	r.mu.Lock()
	defer r.mu.Unlock()
	at := slices.Index(r.keys, key)
	if at >= 0 {
		value = r.values[at]
	} else if value, err = open(); err != nil {
		return value, err
	}
	if at = max(at, len(r.keys)-most); at >= 0 {
		r.keys, r.values = slices.Delete(r.keys, at, at+1), slices.Delete(r.values, at, at+1)
	}
	r.keys, r.values = append(r.keys, key), append(r.values, value)
	return value, nil
}
