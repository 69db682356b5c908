package store

import (
	"context"
	"errors"
)

func liveLock(run string) string { return "live-" + run }

// MarkLive has [Store.IsLive] report the named run until release is called or the process dies.
func (s *Store) MarkLive(ctx context.Context, run string) (release func(), err error) {
	release, err = s.Lock(ctx, liveLock(run))
	if errors.Is(err, ErrLocked) { // it is marked already
		return func() {}, nil
	}
	return release, err
}

// IsLive tells a run that was open because a process was working on it from one that was cut short.
func (s *Store) IsLive(ctx context.Context, run Run) (bool, error) {
	release, err := s.Lock(ctx, liveLock(run.Name))
	if errors.Is(err, ErrLocked) {
		return true, nil
	}
	if err != nil {
		return false, err
	}
	release()
	// It may have come to its end since the caller read it.
	now, err := s.Run(ctx, run.Name)
	return now.State != run.State, err
}
