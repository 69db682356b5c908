// Package batch makes model calls through OpenAI's and Anthropic's batch APIs.
//
// Work goes in rounds. In each, a call whose reply is stored gets that reply, and any
// other is put in a batch and fails with [call.ErrDeferred]. The batches are then
// awaited, and the work that was put off is done again. A reply therefore becomes a
// result by the same code as one that came at once.
//
// Three rules keep a call from being paid for twice, wherever a process dies. A batch
// is stored before it is sent. One whose ID was never heard is looked for at the
// provider, and not sent again. A reply is deleted in the commit that stores its result.
package batch

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/model"
	"github.com/assay-eval/assay/internal/model/call"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/notice"
)

// Config is what [Batches] works with.
type Config struct {
	Store  *store.Store
	Models *model.Models
	Calls  *call.Client
	Ledger call.Ledger
	// Send puts new calls in batches. Without it, only earlier batches are collected.
	Send bool
	// Retries is how often a call is sent again after its batch has ended without a reply.
	Retries int
	// Notify may be nil.
	Notify func(notice.Notice)
}

// Batches does one command's work with providers' batches. During a round, its callers
// may be on any goroutine.
type Batches struct {
	config Config

	mu sync.Mutex
	// drafts are the batches that are not sent yet, and drafted the keys of their calls.
	drafts  []*draft
	drafted map[evidence.ID]bool
	// awaited holds what each batch that the work waits for counts against the cap.
	awaited map[store.Row]evidence.Microunits
	// inUse holds the keys whose replies are being turned into results.
	inUse    map[evidence.ID]bool
	services map[*model.Model]*service
	// unsent says why sending failed, for this command's batches that may not have arrived.
	unsent map[store.Row]error
	// firstMissed holds when, by its provider's clock, a batch was first looked for in vain.
	firstMissed map[store.Row]time.Time
	// shortReads counts the downloads of a batch's results that lacked some replies.
	shortReads map[store.Row]int
	// cancelled is set once an awaited batch has been cancelled.
	cancelled bool
	// roundless is set if no call can be put off.
	roundless bool
	// replies counts those of each batch that this command has collected.
	replies map[store.Row]int64

	telling sync.Mutex
	said    map[string]bool

	waiting, answered atomic.Int64
	// held is the part of the ledger's spending that is only reserved.
	held atomic.Int64
}

// New returns the batches of a command. It makes no request.
func New(config Config) *Batches {
	return &Batches{
		config: config, drafted: map[evidence.ID]bool{}, awaited: map[store.Row]evidence.Microunits{}, inUse: map[evidence.ID]bool{},
		services: map[*model.Model]*service{}, unsent: map[store.Row]error{}, firstMissed: map[store.Row]time.Time{},
		shortReads: map[store.Row]int{}, replies: map[store.Row]int64{}, said: map[string]bool{},
	}
}

// ErrCancelled means that a batch which the work waited for was cancelled.
var ErrCancelled = errors.New("a batch was cancelled")

// Run calls round until it reports that it put nothing off, and between the calls waits
// for the batches.
func (b *Batches) Run(ctx context.Context, round func() (putOff bool, err error)) error {
	if err := b.collectEarlier(ctx); err != nil {
		return err
	}
	for {
		putOff, err := b.play(ctx, round)
		switch {
		case err != nil && ctx.Err() == nil:
			// What was refused cost nothing, and must not be shown again once the cause is mended.
			return errors.Join(err, b.config.Store.Write((*store.Tx).DeleteRefusedCalls))
		case err != nil || !putOff:
			return err
		case b.cancelled:
			return ErrCancelled
		}
		if err := b.wait(ctx); err != nil {
			return err
		}
	}
}

// play does one round and sends its batches. Commands that send take turns, so that
// each finds in the store the calls that the other has sent.
func (b *Batches) play(ctx context.Context, round func() (bool, error)) (putOff bool, err error) {
	if b.config.Send {
		release, err := b.lock(ctx)
		if err != nil {
			return false, err
		}
		defer release()
	}
	for _, s := range b.services {
		s.roundBytes = 0
	}
	if putOff, err = round(); err != nil {
		return false, err
	}
	for len(b.drafts) > 0 && err == nil {
		err = b.send(context.WithoutCancel(ctx), b.drafts[0])
	}
	return putOff, err
}

// Pending reports whether the round so far has left any call to a batch.
func (b *Batches) Pending() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.drafts)+len(b.awaited) > 0
}

// lock waits for the lock under which a store's batches are sent and collected.
func (b *Batches) lock(ctx context.Context) (release func(), err error) {
	const pause, noticeable = 100 * time.Millisecond, 5 * time.Second
	for began := time.Now(); ; {
		if release, err = b.config.Store.Lock(ctx, "batches"); !errors.Is(err, store.ErrLocked) {
			return release, err
		}
		if time.Since(began) > noticeable {
			b.say(notice.New(notice.Locked, "", "Another assay is sending or collecting batches. This one waits for its turn."))
		}
		if err := sleep(ctx, pause); err != nil {
			return nil, err
		}
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// say gives a notice unless it has been given before, and reports whether it did.
func (b *Batches) say(n notice.Notice) bool {
	b.telling.Lock()
	defer b.telling.Unlock()
	if b.said[n.Message] {
		return false
	}
	b.said[n.Message] = true
	if b.config.Notify != nil {
		b.config.Notify(n)
	}
	return true
}

// Progress is how far the awaited batches have come.
type Progress struct {
	// Calls counts those in the batches, and Answered those that the provider says are done.
	Calls, Answered int64
	// Held is the part of the ledger's spending that is only reserved for batches.
	Held evidence.Microunits
}

// Progress may be called from any goroutine.
func (b *Batches) Progress() Progress {
	return Progress{b.waiting.Load(), b.answered.Load(), evidence.Microunits(b.held.Load())}
}

// hold counts an amount as spent, until a negative one takes it back. A reservation
// would not do: other calls would wait for it to settle, and it settles only after them.
func (b *Batches) hold(amount evidence.Microunits) {
	b.config.Ledger.Add(amount)
	b.held.Add(int64(amount))
}
