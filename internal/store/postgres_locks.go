package store

import (
	"context"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
)

// advisoryLocks are a process's named locks. One connection holds them all, so
// they end with the process, and they are taken again if it has to reconnect.
type advisoryLocks struct {
	server *Server

	mu    sync.Mutex
	conn  *pgx.Conn
	held  map[string]bool
	watch *time.Timer
}

func (l *advisoryLocks) take(ctx context.Context, name string) (release func(), err error) {
	// The short wait outlasts a reader that only looks whether the lock is held.
	for range 4 {
		var taken bool
		err := l.server.Persist(ctx, func() (err error) {
			taken, err = l.try(name)
			return err
		})
		if err != nil {
			return nil, l.server.explain(err)
		}
		if taken {
			return sync.OnceFunc(func() { l.release(name) }), nil
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(25 * time.Millisecond):
		}
	}
	return nil, ErrLocked
}

// try takes no context, because cancelling a query would close the connection.
func (l *advisoryLocks) try(name string) (taken bool, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.held[name] {
		return false, nil
	}
	if err := l.connect(); err != nil {
		return false, err
	}
	err = l.conn.QueryRow(context.Background(), `
		SELECT CASE WHEN EXISTS (SELECT FROM live_holds WHERE name = $1) THEN false ELSE pg_try_advisory_lock($2) END`,
		name, l.server.key(name)).Scan(&taken)
	if taken {
		l.held[name] = true
	}
	return taken, err
}

func (l *advisoryLocks) release(name string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.held, name)
	_, _ = l.conn.Exec(context.Background(), `SELECT pg_advisory_unlock($1)`, l.server.key(name)) // a lost connection holds nothing
}

func (l *advisoryLocks) connect() error {
	if l.conn != nil && !l.conn.IsClosed() {
		return nil
	}
	ctx := context.Background()
	conn, err := pgx.ConnectConfig(ctx, l.server.Config)
	if err != nil {
		return err
	}
	if l.conn == nil {
		l.held, l.watch = map[string]bool{}, time.AfterFunc(time.Second, l.check)
	}
	l.conn = conn
	// If another process was quicker, both go on: each result is still stored once.
	for name := range l.held {
		if _, err := conn.Exec(ctx, `SELECT pg_try_advisory_lock($1)`, l.server.key(name)); err != nil {
			return err
		}
	}
	return nil
}

// check notices a lost connection while no lock is being taken or released.
func (l *advisoryLocks) check() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.watch == nil {
		return
	}
	if len(l.held) > 0 && l.conn.Ping(context.Background()) != nil {
		_ = l.connect() // or at the next check
	}
	l.watch.Reset(time.Second)
}

func (l *advisoryLocks) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.watch != nil {
		l.watch.Stop()
		l.watch = nil
		_ = l.conn.Close(context.Background()) // the locks end either way
	}
}

// Hold keeps named locks taken after their process has gone, for work that
// others carry on, until [Server.Unhold].
func (s *Server) Hold(ctx context.Context, tx pgx.Tx, holder string, names []string) error {
	_, err := tx.Exec(ctx, `INSERT INTO live_holds (name, holder) SELECT DISTINCT unnest($1::text[]), $2::text`, names, holder)
	return err
}

// Unhold frees the locks of a holder.
func (s *Server) Unhold(ctx context.Context, tx pgx.Tx, holder string) error {
	_, err := tx.Exec(ctx, `DELETE FROM live_holds WHERE holder = $1`, holder)
	return err
}
