package dataset

import (
	"context"

	"github.com/assay-eval/assay/internal/store"
)

// A batch is large enough to make its commit cheap, and small enough that a
// labeller's write does not wait long behind it. Each commit rewrites most of an
// index of hashes, so batches grow with what is stored, to keep the work linear.
const (
	batchRows  = 4000
	batchBytes = 6 << 20
	// A batch grows by those two for each growthRows that were written, to mostGrowth times.
	growthRows = 64_000
	mostGrowth = 8
	mostBytes  = 20 << 20
	// rowOverhead is about what a waiting item or execution takes besides its text.
	rowOverhead = 350
)

// batch writes rows in large transactions, one while the next is being read.
type batch[T any] struct {
	store *store.Store
	put   func(*store.Tx, []T) error
	// stored sees each row once it is committed, on the caller's goroutine.
	stored func(T)

	filling, writing []T
	bytes, sent      int
	written          chan error // nil when no write is under way
}

func newBatch[T any](s *store.Store, put func(*store.Tx, []T) error, stored func(T)) *batch[T] {
	return &batch[T]{store: s, put: put, stored: stored}
}

func (b *batch[T]) add(ctx context.Context, row T, size int) error {
	b.filling = append(b.filling, row)
	growth := min(1+b.sent/growthRows, mostGrowth)
	b.bytes += size
	if len(b.filling) < growth*batchRows && b.bytes < min(growth*batchBytes, mostBytes) {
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
	b.sent += len(rows)
	go func() { written <- b.store.Write(func(tx *store.Tx) error { return b.put(tx, rows) }) }()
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
	clear(b.writing)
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
