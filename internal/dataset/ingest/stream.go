package ingest

import (
	"errors"
	"iter"
)

var errStopped = errors.New("the reader has had enough")

// stream yields what read emits, and then its error. Emit fails once the caller
// has had enough, and read must return that failure, wrapped or not.
func stream[T any](read func(emit func(T) error) error) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		err := read(func(value T) error {
			if !yield(value, nil) {
				return errStopped
			}
			return nil
		})
		if err != nil && !errors.Is(err, errStopped) {
			yield(*new(T), err)
		}
	}
}
