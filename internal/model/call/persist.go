package call

import (
	"context"
	"fmt"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model/outage"
)

// Persist runs work that makes calls of its own, such as a user's function, and
// treats an outage that its error carries as [Client.Do] treats a reply: a bad key
// stops the run, and what may pass is tried again, but only if work says that it can
// be repeated. A rate limit that is not tried again holds back later work of the
// same name. Any other result is returned as it is.
func (c *Client) Persist(ctx context.Context, name string, work func() (repeatable bool, err error)) error {
	to := c.endpoint(name)
	var tried tries
	for wait := to.untilResume(); ; {
		if wait > 0 {
			RecordWait(ctx, wait)
			if err := sleep(ctx, wait, c.draining); err != nil {
				return err
			}
		}
		repeatable, err := work()
		found := outage.In(err)
		to.note(found, err)
		if !found.Found() {
			return err
		}
		err = fmt.Errorf("stopped by %s: %s", found.Kind, Excerpt(outage.Gist(err.Error())))
		switch {
		case !found.Kind.Passes(), found.Wait > longestRetryAfter:
			return Failed(name, err, found.Kind != outage.Denied)
		case !repeatable:
			if c.waitsOut(to, found) {
				to.pause(func(pauses int) time.Duration { return c.backoff(pauses, found.Wait, found.Wait > 0) })
			}
			return Failed(name, err, false)
		case !c.another(&tried, to, found):
			err = to.gaveUp(err, tried.made, c.options.Concurrency)
			return Failed(name, err, isFatal(err))
		}
		wait = c.backoff(tried.made, found.Wait, found.Wait > 0)
	}
}

// Ask is [Spender.Spend] for code that only reads, as a judge's does, and so can be
// run again after an outage.
func (s *Spender) Ask(ctx context.Context, silent evidence.Usage, work func(context.Context) error) error {
	return s.client.Persist(ctx, s.name, func() (bool, error) { return true, outage.Judge(s.Spend(ctx, silent, work)) })
}

// note takes in how some work ended.
func (e *endpoint) note(found outage.Finding, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if err == nil {
		e.noteAnswer()
	} else if found.Kind == outage.RateLimit {
		e.noteLimit()
	}
}

// pause holds back new work, unless it is held back already.
func (e *endpoint) pause(length func(pauses int) time.Duration) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if time.Now().After(e.resume) {
		e.pauses++
		e.resume = time.Now().Add(length(e.pauses))
	}
}

func (e *endpoint) untilResume() time.Duration {
	e.mu.Lock()
	defer e.mu.Unlock()
	return time.Until(e.resume)
}
