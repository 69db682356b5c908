package subprocess

import (
	"context"
	"errors"
	"sync"
	"time"
)

const (
	// A call shorter than quickCall gains nothing from more processes.
	quickCall = time.Millisecond
	// patience is how long callers wait without a quick call before the pool grows.
	patience = 25 * time.Millisecond
	// growth is how many processes may be starting for each one that is running.
	// Growing in steps keeps one hiccup from starting them all.
	growth = 3
)

var errClosed = errors.New("the pool is closed")

// slots decides how many processes a pool has, and hands them out.
type slots struct {
	// free holds idle processes. A nil one is the right to start a process.
	free   chan *process
	closed chan struct{}

	mu        sync.Mutex
	opened    int
	starting  int
	lastQuick time.Time
	// busy is the time that all calls have taken.
	busy time.Duration
}

func newSlots(size, opened int) *slots {
	s := &slots{free: make(chan *process, size), closed: make(chan struct{}), opened: opened}
	for range opened {
		s.free <- nil
	}
	return s
}

// acquire returns an idle process, or nil for the caller to start one. Either
// way, the caller must release the slot.
func (s *slots) acquire(ctx context.Context) (*process, error) {
	ticker := time.NewTicker(patience)
	defer ticker.Stop()
	for {
		select {
		case p := <-s.free:
			return p, nil
		case <-s.closed:
			return nil, errClosed
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-ticker.C:
			s.grow()
		}
	}
}

func (s *slots) grow() {
	s.mu.Lock()
	defer s.mu.Unlock()
	running := s.opened - s.starting - len(s.free)
	if len(s.free) == 0 && s.opened < cap(s.free) && s.starting < growth*running && time.Since(s.lastQuick) >= patience {
		s.opened++
		s.free <- nil
	}
}

// warming counts a process as starting until the function returned is first called.
func (s *slots) warming() (warm func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.starting++
	return sync.OnceFunc(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.starting--
		if s.opened == 1 {
			s.lastQuick = time.Now() // nothing has yet had the chance to be quick
		}
	})
}

// observe notes how long a call took.
func (s *slots) observe(took time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.busy += took
	if took < quickCall {
		s.lastQuick = time.Now()
	}
}

// waitedLong reports whether the calls have taken long enough for their cost to matter.
func (s *slots) waitedLong() bool {
	const long = 10 * time.Second
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.busy >= long
}

// eachIdle visits the processes that have no call.
func (s *slots) eachIdle(visit func(*process)) {
	var idle []*process
	for range len(s.free) {
		select {
		case p := <-s.free:
			idle = append(idle, p)
		default: // a caller has taken it
		}
	}
	for _, p := range idle {
		if p != nil {
			visit(p)
		}
		s.release(p)
	}
}

// release gives a slot back, with its process if that is fit for another call.
func (s *slots) release(p *process) {
	s.mu.Lock()
	select {
	case <-s.closed:
	default:
		s.free <- p
		p = nil
	}
	s.mu.Unlock()
	if p != nil {
		p.stop(exitGrace)
	}
}

// close stops the idle processes. A busy one is stopped when it is released.
func (s *slots) close() {
	s.mu.Lock()
	close(s.closed)
	s.mu.Unlock()
	var stopping sync.WaitGroup
	defer stopping.Wait()
	for {
		select {
		case p := <-s.free:
			if p != nil {
				stopping.Go(func() { p.stop(exitGrace) })
			}
		default:
			return
		}
	}
}
