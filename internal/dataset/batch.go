package dataset

import (
	"context"

	"github.com/assay-eval/assay/internal/store"
)

// A batch is large enough to make its commit cheap, and small enough that a
// labeller's write does not wait long behind it.
const (
	batchRows  = 4000
	batchBytes = 6 << 20
)

// batch writes rows in large transactions, one while the next is being read.
type batch[T any] struct {
	store *store.Store
	put   func(*store.Tx, *T) error
	// stored sees each row once it is committed, on the caller's goroutine.
	stored func(T)

	filling, writing []T
	bytes            int
	written          chan error // nil when no write is under way
}

func newBatch[T any](s *store.Store, put func(*store.Tx, *T) error, stored func(T)) *batch[T] {
	return &batch[T]{store: s, put: put, stored: stored}
}

func (b *batch[T]) add(ctx context.Context, row T, size int) error {
	b.filling = append(b.filling, row)
	if b.bytes += size; len(b.filling) < batchRows && b.bytes < batchBytes {
		return nil
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return b.send()
}

func (b *batch[T]) send() error {
	if err := b.wait(); err != nil {
		return err
	}
	rows, written := b.filling, make(chan error, 1)
	b.filling, b.writing, b.bytes, b.written = b.writing[:0], rows, 0, written
	go func() {
		written <- b.store.Write(func(tx *store.Tx) error {
			for i := range rows {
				if err := b.put(tx, &rows[i]); err != nil {
					return err
				}
			}
			return nil
		})
	}()
	return nil
}

func (b *batch[T]) wait() error {
	if b.written == nil {
		return nil
	}
	err := <-b.written
	b.written = nil
	if err != nil {
		return err
	}
	for _, row := range b.writing {
		b.stored(row)
	}
	return nil
}

// finish writes the last rows.
func (b *batch[T]) finish() error {
	if err := b.send(); err != nil {
		return err
	}
	return b.wait()
}

// abandon waits out a write under way, after a failure that has its own error.
func (b *batch[T]) abandon() { _ = b.wait() }
