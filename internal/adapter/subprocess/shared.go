package subprocess

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/relay"
	"github.com/assay-eval/assay/internal/model/call"
)

// mostLost is how many shared processes may die or hang before a pool stops sharing. Each
// loss has its calls paid for twice, and gives a failure that comes and goes a second chance.
const mostLost = 3

// ErrDisturbed means that something went wrong in the process of a target's call, which held
// other calls or work that they had left, and nobody can say through whose fault. The call is
// over, and may have acted. Its execution must start again, with a context from [Alone].
var ErrDisturbed = errors.New("the process that this case shared with others failed")

// errNotShared means that a call was not made, since the pool no longer shares.
var errNotShared = errors.New("the pool has stopped sharing")

type aloneKey struct{}

// Alone gives each call that is made under the context a new process to itself.
func Alone(ctx context.Context) context.Context { return context.WithValue(ctx, aloneKey{}, true) }

func isAlone(ctx context.Context) bool { return ctx.Value(aloneKey{}) != nil }

// sharing runs a pool's calls side by side in as few processes as it can.
//
// A process is sent a call only when it has begun the one before. So calls wait here, where
// that is not their latency, and a queue that lasts shows that the process is blocked or busy.
type sharing struct {
	// launch starts a process. The first has no use for a template.
	launch func(ctx context.Context, first bool) (*process, error)
	// places holds a token for each call under way.
	places chan struct{}
	// lifetime ends when the pool is closed.
	lifetime context.Context
	end      context.CancelFunc

	mu sync.Mutex
	// processes holds those that take calls.
	processes []*sharedProcess
	queue     []*sharedCall
	// starting and launched count the processes that are on their way, and all so far.
	starting, launched int
	// backlog measures the queue since it was last empty, or the processes changed.
	backlog backlog
	events  SharingEvents
}

// SharingEvents is what went wrong in a pool's shared processes.
type SharingEvents struct {
	// Lost counts the processes that died or hung, and LastLoss says how the latest did.
	Lost     int
	LastLoss string
	// Disturbed counts the calls whose results were not taken.
	Disturbed int
	// Stopped says why the sharing ended, or is "".
	Stopped string
	// Grown is the most processes that ran at once, if one was not enough.
	Grown int
}

// sharedCall is a call from when it joins the queue until it has an outcome.
type sharedCall struct {
	id      int64
	relayed *relay.Execution
	// admitted is closed when process or err is set.
	admitted chan struct{}
	process  *sharedProcess
	// done is closed when response or err is set, if it was admitted to a process.
	done     chan struct{}
	response response
	err      error
	// overlapped is true if another call was in the process at some time during this one.
	overlapped bool
	// answered is true once response is set. It is handed out when the calls in awaits have answered too.
	answered bool
	awaits   []*sharedCall
	// overdue is true if it ran out of time. No answer is then taken.
	overdue bool
}

func newSharing(size int, launch func(context.Context, bool) (*process, error)) *sharing {
	s := &sharing{launch: launch, places: make(chan struct{}, size)}
	s.lifetime, s.end = context.WithCancel(context.Background())
	return s
}

// ask makes one call.
func (s *sharing) ask(ctx context.Context, id int64, line []byte, limit time.Duration) (response, error) {
	asked := time.Now()
	var took time.Duration
	defer func() { call.RecordWait(ctx, max(time.Since(asked)-took, 0)) }()
	select {
	case s.places <- struct{}{}:
		defer func() { <-s.places }()
	case <-ctx.Done():
		return response{}, &evidence.ApparatusError{Err: ctx.Err()}
	}
	c := &sharedCall{id: id, relayed: relay.From(ctx), admitted: make(chan struct{}), done: make(chan struct{})}
	s.enqueue(c)
	defer context.AfterFunc(ctx, func() { s.cancel(c, ctx.Err()) })()
	<-c.admitted
	if c.process == nil {
		return response{}, c.err
	}
	sent := time.Now()
	defer c.relayed.AfterFunc(limit, func() { s.timeOut(c) })()
	c.process.proc.send(line, false)
	<-c.done
	took = cmp.Or(time.Duration(c.response.Took*float64(time.Second)), time.Since(sent))
	return c.response, c.err
}

func (s *sharing) enqueue(c *sharedCall) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.queue = append(s.queue, c)
	s.dispatch()
}

// dispatch gives waiting calls to the processes that are ready. It follows every change, with mu held.
func (s *sharing) dispatch() {
	switch {
	case s.lifetime.Err() != nil:
		s.refuse(&evidence.ApparatusError{Err: errClosed})
	case s.events.Stopped != "":
		s.refuse(errNotShared)
	}
	for len(s.queue) > 0 {
		p := s.leastBusy()
		if p == nil {
			break
		}
		p.admit(s.queue[0])
		s.queue = s.queue[1:]
		s.backlog.admitted++
	}
	switch {
	case len(s.queue) == 0:
		s.backlog.clear()
	case s.starting > 0:
	case len(s.processes) == 0:
		s.start()
	default:
		s.backlog.watch(s.processes, s.grow)
	}
}

// leastBusy returns the process with the fewest calls among those that are ready for another, or nil.
func (s *sharing) leastBusy() (best *sharedProcess) {
	for _, p := range s.processes {
		if p.unbegun == 0 && (best == nil || len(p.calls) < len(best.calls)) {
			best = p
		}
	}
	return best
}

// refuse ends every call in the queue.
func (s *sharing) refuse(err error) {
	for _, c := range s.queue {
		c.err = err
		close(c.admitted)
	}
	s.queue = nil
}

// start adds a process in the background.
func (s *sharing) start() {
	first := s.launched == 0
	s.starting++
	s.launched++
	go func() {
		proc, err := s.launch(s.lifetime, first)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.starting--
		s.backlog.clear()
		if err != nil {
			s.refuse(err)
			return
		}
		proc.shared = true
		p := &sharedProcess{proc: proc, calls: map[int64]*sharedCall{}, born: time.Now()}
		s.processes = append(s.processes, p)
		if s.lifetime.Err() != nil || s.events.Stopped != "" {
			s.retire(p)
		}
		go s.listen(p)
		s.dispatch()
	}()
}

// grow starts more processes if the queue has lasted, and they would shorten it.
func (s *sharing) grow() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.backlog.hasLasted() {
		return
	}
	if !slices.ContainsFunc(s.processes, (*sharedProcess).isWarming) {
		running := len(s.processes)
		more := min(s.backlog.processesNeeded(running, cap(s.places))-running, len(s.queue))
		for range more {
			s.start()
			s.events.Grown = max(s.events.Grown, running+more)
		}
	}
	s.backlog.clear()
	s.dispatch()
}

// cancel ends a call whose caller has gone. Its process ends too, once the others in it are done.
func (s *sharing) cancel(c *sharedCall, cause error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.Index(s.queue, c); i >= 0 {
		s.queue = slices.Delete(s.queue, i, i+1)
		c.err = &evidence.ApparatusError{Err: cause}
		close(c.admitted)
	} else if p := c.process; p != nil && p.calls[c.id] != nil {
		p.settle(c, response{}, &evidence.ApparatusError{Err: cause})
		p.abandoned = true
		s.retire(p)
	}
	s.dispatch()
}

// timeOut retires the process of a call that is overdue. The call lasts until the
// process has ended, so that it cannot still be acting when its case is run again.
func (s *sharing) timeOut(c *sharedCall) {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := c.process
	if p.calls[c.id] == nil || c.answered {
		return
	}
	if !p.hung {
		s.lose("a call in it ran out of time")
	}
	c.overdue, p.hung = true, true
	s.retire(p)
	s.dispatch()
}

func (s *sharing) lose(how string) {
	s.events.Lost++
	s.events.LastLoss = how
	if s.events.Lost >= mostLost {
		s.stop("it kept crashing or running out of time")
	}
}

// stop has all later calls made alone.
func (s *sharing) stop(reason string) {
	s.events.Stopped = cmp.Or(s.events.Stopped, reason)
	for _, p := range slices.Clone(s.processes) {
		s.retire(p)
	}
}

// retire gives a process no more calls, and ends it when those that it has are done.
func (s *sharing) retire(p *sharedProcess) {
	s.processes = slices.DeleteFunc(s.processes, func(other *sharedProcess) bool { return other == p })
	p.retired = true
	p.endIfDone()
}

// close stops the processes, and waits for those that are idle.
func (s *sharing) close() {
	s.mu.Lock()
	s.end()
	var idle []*process
	for _, p := range slices.Clone(s.processes) {
		if len(p.calls) == 0 {
			idle = append(idle, p.proc)
		}
		s.retire(p)
	}
	s.dispatch()
	s.mu.Unlock()
	for _, proc := range idle {
		<-proc.exited
	}
}
