package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// patience is how long work waits for a server that has gone away.
const patience = 10 * time.Minute

// outage is the time that the server has been out of reach, for all goroutines.
type outage struct {
	since atomic.Pointer[time.Time]
	warn  func(message string)
}

// Persist calls try until it ends in anything but a lost connection. Try must be
// safe to repeat even if it took effect.
func (s *Server) Persist(ctx context.Context, try func() error) error {
	for {
		if err := try(); !s.waitOut(ctx, err) {
			return err
		}
	}
}

// Lost reports whether an error is a lost connection that is still worth outwaiting.
func (s *Server) Lost(err error) bool {
	since := s.outage.since.Load()
	return disconnected(err) && (since == nil || time.Since(*since) <= patience)
}

// waitOut notes how a use of the server ended. If that is worth trying again, it
// pauses and returns true. A nil Server never waits.
func (s *Server) waitOut(ctx context.Context, err error) bool {
	if s == nil {
		return false
	}
	if !disconnected(err) {
		if err == nil {
			s.outage.since.Store(nil)
		}
		return false
	}
	now := time.Now()
	if s.outage.since.CompareAndSwap(nil, &now) && s.outage.warn != nil {
		s.outage.warn(fmt.Sprintf("Lost the connection to %s. Trying again for up to %.0f minutes.", s, patience.Minutes()))
	}
	if !s.Lost(err) {
		return false
	}
	select {
	case <-ctx.Done():
		return false
	case <-time.After(200 * time.Millisecond):
		return true
	}
}

// disconnected reports whether another connection, perhaps later, could succeed.
func disconnected(err error) bool {
	if err == nil {
		return false
	}
	if code := sqlState(err); code != "" {
		// A connection's failure, a shutdown or start-up, no free connection, an idle transaction.
		return strings.HasPrefix(code, "08") || strings.HasPrefix(code, "57P") || code == "53300" || code == "25P03"
	}
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	_, network := errors.AsType[*net.OpError](err)
	return connecting || network || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, pgconn.ErrConnClosed) ||
		errors.Is(err, driver.ErrBadConn) || errors.Is(err, sql.ErrConnDone)
}
