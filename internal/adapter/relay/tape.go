package relay

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model"
)

// Recordings keeps the model calls of one repeat of one case.
type Recordings interface {
	// Find returns what was kept under a key, or nil.
	Find(ctx context.Context, key evidence.ID) ([]byte, error)
	// Keep records a call that was paid for.
	Keep(key evidence.ID, recording []byte)
	// Drop deletes a recording.
	Drop(key evidence.ID)
	// Pass is told of a call that would have been kept, had the function asked for that.
	Pass(ctx context.Context, key evidence.ID, usage evidence.Usage)
}

type recordingsKey struct{}

// WithRecordings returns a context in which [NewTape] finds the recordings of an execution.
// Without them, every call is asked and none is kept.
func WithRecordings(ctx context.Context, r Recordings) context.Context {
	return context.WithValue(ctx, recordingsKey{}, r)
}

// ErrStale means that a call referred to a reused reply, which its provider no longer
// keeps. The execution's reused recordings have been dropped.
var ErrStale = errors.New("the provider no longer has a reply that was reused")

// Tape follows the model calls of one execution through its turns. A nil Tape follows
// nothing. It is safe for concurrent use.
type Tape struct {
	recordings Recordings
	reuses     bool

	mu sync.Mutex
	// calls are those of the present turn, in order of arrival.
	calls []*taped
	// earlier counts each request's occurrences in earlier turns, and asked in this one too.
	earlier, asked map[evidence.ID]int
	// given has the call that gave each of the provider's IDs.
	given map[string]*taped
	// reusedKeys are those of all the execution's reused calls.
	reusedKeys []evidence.ID
}

// taped is one call on a [Tape].
type taped struct {
	// request is zero for a call that cannot be reused. The key adds its occurrence.
	request, key evidence.ID
	began, ended time.Time
	// exchange is nil for a call that shows nothing of tools.
	exchange *model.Exchange
	// recording is nil unless the call was reused or may be kept.
	recording *recording
	reused    bool
	// continued means that a later call went on from this one's reply.
	continued bool
}

// NewTape starts a tape. If reuses is set, it answers calls from the context's recordings and adds to them.
func NewTape(ctx context.Context, reuses bool) *Tape {
	recordings, _ := ctx.Value(recordingsKey{}).(Recordings)
	return &Tape{
		recordings: recordings, reuses: reuses && recordings != nil,
		earlier: map[evidence.ID]int{}, asked: map[evidence.ID]int{}, given: map[string]*taped{},
	}
}

type tapeKey struct{}

// WithTape returns a context whose relayed calls go on a tape.
func WithTape(ctx context.Context, t *Tape) context.Context {
	return context.WithValue(ctx, tapeKey{}, t)
}

// rewoundTape returns the context's tape, without what an earlier attempt at this turn put on it.
func rewoundTape(ctx context.Context) *Tape {
	t, _ := ctx.Value(tapeKey{}).(*Tape)
	if t != nil {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.calls, t.asked = nil, maps.Clone(t.earlier)
	}
	return t
}

// begin enters a call that has just arrived.
func (t *Tape) begin(r request) *taped {
	now := time.Now()
	c := &taped{began: now, ended: now}
	if t == nil {
		return c
	}
	if t.recordings != nil && r.mayBeReused() {
		c.request = r.identity()
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.calls = append(t.calls, c)
	if !c.request.IsZero() {
		c.key = keyOf(c.request, t.asked[c.request])
		t.asked[c.request]++
	}
	return c
}

func keyOf(request evidence.ID, occurrence int) evidence.ID {
	return evidence.Hash("recorded call", []any{request, occurrence})
}

// find returns the recording that answers a call, or nil.
func (t *Tape) find(ctx context.Context, c *taped) (*recording, error) {
	if t == nil || !t.reuses || c.key.IsZero() {
		return nil, nil
	}
	kept, err := t.recordings.Find(ctx, c.key)
	return decodeRecording(kept), err
}

// end enters what came of a call, and when the application was given the last of it.
func (t *Tape) end(c *taped, at time.Time, exchange *model.Exchange, r *recording, reused bool) {
	if t == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	c.ended, c.exchange, c.recording, c.reused = at, exchange, r, reused
	if reused {
		t.reusedKeys = append(t.reusedKeys, c.key)
	}
	if exchange != nil {
		for _, id := range exchange.IDs {
			t.given[id] = c
		}
	}
}

// dropIfStale takes a request that the provider has turned down. If that may be for want of
// a reply that was reused, it drops every recording that was, and reports true.
func (t *Tape) dropIfStale(asked model.Asked) bool {
	if t == nil {
		return false
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	wasReused := func(id string) bool { return t.given[id] != nil && t.given[id].reused }
	if !wasReused(asked.Continues) && !slices.ContainsFunc(asked.Refers, wasReused) {
		return false
	}
	for _, key := range t.reusedKeys {
		t.recordings.Drop(key)
	}
	return true
}

// Turn is what a tape holds of one call of a function.
type Turn struct {
	// Calls are those in which a model could ask for a tool, in the order in which they were made.
	Calls []Call
	// Skipped is how much longer the turn would have taken without recordings.
	Skipped time.Duration
}

// Call is one model call of a [Turn].
type Call struct {
	model.Exchange
	// Burst counts up through the turn. It is equal for calls that overlapped, or did when they were recorded.
	Burst int
}

// EndTurn returns the calls since the last turn. If keep is set, it records those that may be reused.
func (t *Tape) EndTurn(ctx context.Context, keep bool) (turn Turn) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for number, b := range burstsOf(t.calls) {
		turn.Skipped += b.settle()
		for _, c := range b.calls {
			if c.exchange != nil {
				turn.Calls = append(turn.Calls, Call{*c.exchange, number})
			}
		}
	}
	t.excludeStateful()
	if keep {
		t.keep(ctx)
	}
	t.calls, t.asked = nil, maps.Clone(t.earlier)
	return turn
}

// excludeStateful marks the calls that turned out to rest on the provider's state, or to make it.
func (t *Tape) excludeStateful() {
	for _, c := range t.calls {
		if c.exchange == nil {
			continue
		}
		// An item that this execution was given is as good as its content.
		if slices.ContainsFunc(c.exchange.Asked.Refers, func(id string) bool { return t.given[id] == nil }) {
			c.recording = nil
		}
		// The provider must hold a reply that is gone on from, so that is asked for each time.
		if source := t.given[c.exchange.Asked.Continues]; source != nil {
			source.continued = true
			if t.reuses && !source.key.IsZero() {
				t.recordings.Drop(source.key)
			}
		}
	}
}

// keep numbers the occurrences afresh, since a call that failed takes no place among them.
func (t *Tape) keep(ctx context.Context) {
	for _, c := range t.calls {
		if c.recording == nil || c.request.IsZero() {
			continue
		}
		key := keyOf(c.request, t.earlier[c.request])
		t.earlier[c.request]++
		switch {
		case c.reused, c.continued:
		case t.reuses:
			c.key = key
			t.recordings.Keep(key, c.recording.encode())
		default:
			t.recordings.Pass(ctx, key, c.recording.Usage)
		}
		c.recording, c.exchange = nil, nil // only its key is needed from here on
	}
}
