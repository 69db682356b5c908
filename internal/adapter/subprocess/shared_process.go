package subprocess

import (
	"bufio"
	"errors"
	"slices"
	"time"

	"github.com/assay-eval/assay/evidence"
)

// sharedProcess is a process that has many calls at once. The lock of its [sharing] guards it.
type sharedProcess struct {
	proc  *process
	born  time.Time
	calls map[int64]*sharedCall
	// unbegun is the call that it was sent and has not yet begun, or 0.
	unbegun int64
	// hung is true once a call has run out of time.
	hung    bool
	replied bool
	// retired is true once it takes no more calls, and ending once it has been told to end.
	retired, ending bool
	// abandoned is true if it may still be at work on a call that was cancelled.
	abandoned bool
}

func (p *sharedProcess) admit(c *sharedCall) {
	if len(p.calls) == 0 {
		p.proc.printed.reset()
	}
	for _, other := range p.calls {
		other.overlapped, c.overlapped = true, true
	}
	c.process, p.calls[c.id], p.unbegun = p, c, c.id
	close(c.admitted)
}

func (p *sharedProcess) settle(c *sharedCall, r response, err error) {
	delete(p.calls, c.id)
	c.response, c.err = r, err
	close(c.done)
}

// take hands out an answer. If the call seems to have used no model, another's worker may
// have called one for it, which shows only when that other ends. The answer waits for that.
func (p *sharedProcess) take(c *sharedCall, r response) {
	c.response, c.answered = r, true
	if !c.relayed.HasCalls() {
		for _, other := range p.calls {
			if other.relayed.HasCalls() {
				c.awaits = append(c.awaits, other)
			}
		}
	}
	for _, held := range p.calls {
		if held.answered && !slices.ContainsFunc(held.awaits, func(other *sharedCall) bool { return !other.answered }) {
			p.settle(held, held.response, nil)
		}
	}
}

// isWarming reports whether the process may be held up by what libraries import on their first use.
func (p *sharedProcess) isWarming() bool {
	const longestWarmUp = 3 * time.Second
	return !p.replied && time.Since(p.born) < longestWarmUp
}

// endIfDone ends a retired process that has no call left to wait for.
func (p *sharedProcess) endIfDone() {
	if !p.retired || p.ending {
		return
	}
	for _, c := range p.calls {
		if !c.overdue && !c.answered {
			return
		}
	}
	p.ending = true
	grace := exitGrace
	if p.abandoned || p.hung {
		grace = 0
	}
	go p.proc.stop(grace)
}

// listen hands out a process's replies until it ends, and then settles the calls that are left.
func (s *sharing) listen(p *sharedProcess) {
	last, interfered := p.proc.receive(func(r response) bool {
		if r.Unshareable == "" {
			s.hear(p, r)
		}
		return r.Unshareable != ""
	})
	tooLarge := errors.Is(p.proc.lines.Err(), bufio.ErrTooLong)

	s.mu.Lock()
	expected := p.ending
	p.ending = true
	s.retire(p)
	if interfered {
		s.stop(last.Unshareable)
	}
	s.mu.Unlock()
	if interfered || tooLarge {
		p.proc.stop(0)
	} else {
		p.proc.stop(exitGrace)
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	died := !expected && !interfered && !p.hung
	disturbed := false
	for _, c := range p.calls {
		if died && !tooLarge && !c.overlapped && !p.abandoned && p.proc.ending != "" {
			p.settle(c, response{}, p.proc.death(0)) // it was alone
			continue
		}
		disturbed = true
		s.events.Disturbed++
		p.settle(c, response{}, &evidence.ApparatusError{Err: ErrDisturbed})
	}
	switch {
	case !died || !disturbed:
	case tooLarge:
		s.lose(errTooLarge.Traceback)
	default:
		s.lose(p.proc.death(0).Cause)
	}
	s.dispatch()
}

// hear takes the news that a call has begun, or its reply.
func (s *sharing) hear(p *sharedProcess, r response) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if *r.ID == p.unbegun {
		p.unbegun = 0
	}
	if c := p.calls[*r.ID]; c != nil && r.isAnswer() && !c.overdue {
		p.take(c, r)
		p.endIfDone()
		if !p.replied {
			p.replied = true
			s.backlog.clear()
		}
	}
	s.dispatch()
}
