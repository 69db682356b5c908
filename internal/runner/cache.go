package runner

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/assay-eval/assay/evidence"
	"github.com/assay-eval/assay/internal/adapter/judge"
	"github.com/assay-eval/assay/internal/adapter/subprocess"
	"github.com/assay-eval/assay/internal/model/call"
	"github.com/assay-eval/assay/internal/store"
)

// verdictCache is the store's cache of paid verdicts as one judgment sees it.
// It adds up the effort of the verdicts that went into that judgment.
type verdictCache struct {
	job *Job
	// of is the case that the verdicts' text belongs to.
	of store.Row
	// stage is zero outside a run.
	stage store.Stage

	mu     sync.Mutex
	effort store.Effort
	last   store.StoredVerdict
	// redone is true if any of the verdicts is.
	redone bool
	// taken counts the verdicts that were asked for, and paid those that were not in the store.
	taken, paid int
}

// paidCall asks a judge, and returns a verdict for each key of its lookup.
type paidCall = func(context.Context) ([]evidence.Verdict, error)

// Through implements [judge.Cache].
func (c *verdictCache) Through(ctx context.Context, lookup judge.Lookup, ask paidCall) (evidence.Verdict, error) {
	stored, err := c.findOrPayOnce(ctx, lookup, ask)
	if err != nil {
		return evidence.Verdict{}, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.taken++
	c.last, c.redone = stored, c.redone || stored.Redone
	c.effort = store.Effort{Cost: c.effort.Cost + stored.Cost, Latency: c.effort.Latency + stored.Latency}
	return stored.Verdict, nil
}

// findOrPayOnce makes a call once, even when several units reach it at the same time.
func (c *verdictCache) findOrPayOnce(ctx context.Context, lookup judge.Lookup, ask paidCall) (store.StoredVerdict, error) {
	type answer struct {
		store.StoredVerdict
		key evidence.ID
	}
	for {
		shared, err, _ := c.job.runner.judging.Do(string(lookup.Keys[0][:]), func() (_ any, err error) {
			defer subprocess.RecoverWithStack(&err)
			stored, err := c.findOrPay(ctx, lookup, ask)
			return answer{stored, lookup.Key()}, err
		})
		if err != nil {
			return store.StoredVerdict{}, err
		}
		// The unit that was waited for may have wanted another verdict of the call.
		if found := shared.(answer); found.key == lookup.Key() {
			return found.StoredVerdict, nil
		}
	}
}

func (c *verdictCache) findOrPay(ctx context.Context, lookup judge.Lookup, ask paidCall) (store.StoredVerdict, error) {
	found, err := c.find(ctx, lookup)
	if err == nil && !found.served && c.job.runner.inTeam() {
		// Another worker may be paying for it.
		var release func()
		if release, err = c.job.runner.claim(ctx, lookup.Keys[0]); err != nil {
			return store.StoredVerdict{}, fatal(err)
		}
		defer release()
		found, err = c.find(ctx, lookup)
	}
	switch {
	case err != nil:
		return store.StoredVerdict{}, err
	case !found.served:
		return c.pay(ctx, lookup, found, ask)
	case found.underFormerKey:
		c.copyBehind(lookup.Key(), found.StoredVerdict)
	}
	return found.StoredVerdict, nil
}

// cachedVerdict is what the store has for a lookup. Its Row is 0 if there is nothing.
type cachedVerdict struct {
	store.StoredVerdict
	// served is false if it must be asked for again.
	served         bool
	underFormerKey bool
}

// findVerdict returns the verdict that a lookup wants, and serves it if it is sound.
func findVerdict(ctx context.Context, s *store.Store, lookup judge.Lookup) (found cachedVerdict, err error) {
	found.StoredVerdict, err = s.CachedVerdict(ctx, lookup.Key())
	if errors.Is(err, store.ErrNotFound) && lookup.Former != nil {
		found.StoredVerdict, err = s.CachedVerdict(ctx, lookup.Former())
		found.underFormerKey = true
	}
	if errors.Is(err, store.ErrNotFound) {
		return cachedVerdict{}, nil
	}
	found.served = err == nil && !lookup.Unsound(found.Verdict)
	return found, err
}

// find is [findVerdict], but does not serve what the run is to ask for again.
func (c *verdictCache) find(ctx context.Context, lookup judge.Lookup) (cachedVerdict, error) {
	found, err := findVerdict(ctx, c.job.runner.store, lookup)
	found.served = found.served && !c.job.rejudging.covers(found.StoredVerdict)
	return found, err
}

// copyBehind keeps a verdict of the first release under its request too, so that it
// outlasts its criterion's name.
func (c *verdictCache) copyBehind(key evidence.ID, stored store.StoredVerdict) {
	c.job.runner.store.WriteBehind(func(tx *store.Tx) error {
		_, err := c.put(tx, key, stored)
		return err
	})
}

func (c *verdictCache) put(tx *store.Tx, key evidence.ID, stored store.StoredVerdict) (store.Row, error) {
	row, err := tx.PutVerdict(key, c.of, stored.Verdict, stored.Effort)
	if err == nil && stored.Redone {
		err = tx.MarkRedone(row)
	}
	return row, err
}

// vacancy is a verdict of a call that the cache does not serve.
type vacancy struct {
	// index is that of its key, and former the verdict that it replaces, if that has a row.
	index  int
	former store.StoredVerdict
}

// vacancies lists the verdicts that a call is to store, the wanted one first. The others
// that are served stay as they are, so asking again for one changes no other.
func (c *verdictCache) vacancies(ctx context.Context, lookup judge.Lookup, wanted cachedVerdict) ([]vacancy, error) {
	open := []vacancy{{lookup.Wanted, wanted.StoredVerdict}}
	for i := range lookup.Keys {
		if i == lookup.Wanted {
			continue
		}
		other := lookup
		other.Wanted = i
		found, err := c.find(ctx, other)
		if err != nil {
			return nil, err
		}
		if !found.served {
			open = append(open, vacancy{i, found.StoredVerdict})
		}
	}
	return open, nil
}

// pay asks the judge, and commits its verdicts as one. They share the cost.
func (c *verdictCache) pay(ctx context.Context, lookup judge.Lookup, wanted cachedVerdict, ask paidCall) (store.StoredVerdict, error) {
	open, err := c.vacancies(ctx, lookup, wanted)
	if err != nil {
		return store.StoredVerdict{}, err
	}
	ctx, batched := c.job.batchJudgment(ctx, c.of)
	defer batched.Close()
	ctx, meter := call.WithMeter(ctx)
	began := time.Now()
	verdicts, err := ask(ctx)
	usage := meter.Usage()
	if err = c.job.runner.watchWaste(c.stage.Grading, usage, err); err != nil {
		c.job.spendBehind(c.stage, usage)
		return store.StoredVerdict{}, err
	}
	latency := max(time.Since(began)-meter.Waited(), 0)
	if batched.Replied() {
		latency = 0 // which stands for none
	}
	// A judge does not look cheaper for having been asked in a batch.
	stored := make([]store.StoredVerdict, len(open))
	for i, v := range open {
		share := shareOf(usage.Cost+usage.Saved.Batch, i, len(open))
		stored[i] = store.StoredVerdict{
			Verdict: verdicts[v.index], Effort: store.Effort{Cost: share, Latency: latency},
			Redone: v.former.Row != 0 && c.job.rejudging.scope == unreadableVerdicts && !lookup.Unsound(v.former.Verdict),
		}
	}
	err = c.job.runner.store.Write(func(tx *store.Tx) (err error) {
		c.spendOnVerdicts(tx, metered(usage, meter), lookup, open)
		for i, v := range open {
			if v.former.Row != 0 {
				if err := tx.SetVerdictAside(v.former.Row); err != nil {
					return err
				}
			}
			if stored[i].Row, err = c.put(tx, lookup.Keys[v.index], stored[i]); err != nil {
				return err
			}
		}
		return batched.Consume(tx)
	})
	if err != nil {
		return store.StoredVerdict{}, fatal(err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.paid++
	return stored[0], nil
}

// Has implements [judge.Cache].
func (c *verdictCache) Has(ctx context.Context, lookup judge.Lookup) bool {
	found, _ := c.find(ctx, lookup) // what cannot be read is not served
	return found.served
}

// rowOf returns the row that already holds a verdict's text, or 0.
func (c *verdictCache) rowOf(verdict evidence.Verdict) store.Row {
	if verdict == c.last.Verdict {
		return c.last.Row
	}
	return 0
}
