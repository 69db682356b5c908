package store

import (
	"context"
	"database/sql"
	"sync"
)

// Write runs fn in a transaction and returns once it is durable. Concurrent
// writes share one commit. If a write in the group fails, the others run again,
// so fn must have no effect outside the transaction but setting variables.
//
// A write is never cancelled: it often holds a result that was paid for.
func (s *Store) Write(fn func(*Tx) error) error {
	done := make(chan error, 1)
	s.writer.queue <- write{fn, done}
	return <-done
}

// WriteBehind queues fn without waiting for it. It is for rows that can be
// computed again for free. [Store.Flush] reports a failure.
func (s *Store) WriteBehind(fn func(*Tx) error) {
	s.writer.queue <- write{fn: fn}
}

// Flush waits for the queued writes, and returns the first failure of a
// [Store.WriteBehind].
func (s *Store) Flush() error {
	if err := s.Write(func(*Tx) error { return nil }); err != nil {
		return err
	}
	return s.writer.takeFailure()
}

// maxGroup bounds both the queue and a commit, and so the memory they hold.
const maxGroup = 512

type write struct {
	fn   func(*Tx) error
	done chan<- error // nil when nobody waits
}

// writer is the one goroutine that writes.
type writer struct {
	backend backend
	queue   chan write
	stopped chan struct{}
	tx      *Tx // nil until the first write, and after a failure

	mu      sync.Mutex
	failure error
}

func startWriter(b backend) *writer {
	w := &writer{backend: b, queue: make(chan write, maxGroup), stopped: make(chan struct{})}
	go w.run()
	return w
}

func (w *writer) run() {
	defer close(w.stopped)
	defer w.disconnect()
	group := make([]write, 0, maxGroup)
	for first := range w.queue {
		group = append(group[:0], first)
		for len(group) < maxGroup && len(w.queue) > 0 {
			group = append(group, <-w.queue)
		}
		err := w.commit(group)
		for i, write := range group {
			if err != nil && len(group) > 1 {
				w.finish(write, w.commit(group[i:i+1]))
			} else {
				w.finish(write, err)
			}
		}
		clear(group)
	}
}

func (w *writer) finish(write write, err error) {
	if err != nil {
		err = w.backend.explain(err)
	}
	if write.done != nil {
		write.done <- err
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.failure == nil {
		w.failure = err
	}
}

func (w *writer) commit(group []write) error {
	server, onServer := w.backend.(*Server)
	writes := func(tx *Tx) error {
		clear(tx.changed) // of the last commit, and of the statements that began this one
		for _, write := range group {
			if err := write.fn(tx); err != nil {
				return err
			}
		}
		if err := tx.writeSpending(); err != nil {
			return err
		}
		return tx.advanceRevisions(onServer && server.commits.shared)
	}
	if onServer {
		return server.commits.commit(w.transact, writes)
	}
	return w.transact(writes)
}

func (w *writer) transact(writes func(*Tx) error) (err error) {
	if w.tx == nil {
		_, pool := w.backend.pools()
		conn, err := pool.Conn(context.Background())
		if err != nil {
			return err
		}
		w.tx = &Tx{conn: conn, statements: map[string]*sql.Stmt{}, spent: map[runStage]Spending{}, changed: map[scope]bool{}}
		if _, ok := w.backend.(*Server); ok {
			w.tx.pipeline = &pipeline{conn: conn}
		}
	}
	defer func() {
		if err != nil {
			_, _ = w.tx.conn.ExecContext(context.Background(), "ROLLBACK") // fails if the database has already rolled back
			w.disconnect()
		}
	}()
	if err := w.tx.Exec(w.backend.dialect().begin); err != nil {
		return err
	}
	if err := writes(w.tx); err != nil {
		return err
	}
	if err := w.tx.Exec("COMMIT"); err != nil {
		return err
	}
	return w.tx.pipeline.send()
}

func (w *writer) disconnect() {
	if w.tx == nil {
		return
	}
	for _, statement := range w.tx.statements {
		_ = statement.Close() // nothing is pending on it
	}
	_ = w.tx.conn.Close()
	w.tx = nil
}

func (w *writer) takeFailure() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	err := w.failure
	w.failure = nil
	return err
}

func (w *writer) stop() error {
	close(w.queue)
	<-w.stopped
	return w.takeFailure()
}
