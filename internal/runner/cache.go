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
	// grading is zero outside a run.
	grading evidence.ID

	mu     sync.Mutex
	effort store.Effort
	last   store.StoredVerdict
	// redone is true if any of the verdicts is.
	redone bool
}

// Through judges a key once, even when several units reach it at the same time.
func (c *verdictCache) Through(ctx context.Context, key evidence.ID, judge func(context.Context) (evidence.Verdict, error)) (evidence.Verdict, error) {
	shared, err, _ := c.job.runner.judging.Do(string(key[:]), func() (_ any, err error) {
		defer subprocess.RecoverWithStack(&err)
		stored, served, err := c.find(ctx, key)
		switch {
		case served || err != nil:
			return stored, err
		case c.job.runner.inTeam():
			return c.payAlone(ctx, key, judge)
		default:
			return c.pay(ctx, key, stored, judge)
		}
	})
	if err != nil {
		return evidence.Verdict{}, err
	}
	stored := shared.(store.StoredVerdict)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.last, c.redone = stored, c.redone || stored.Redone
	c.effort = store.Effort{Cost: c.effort.Cost + stored.Cost, Latency: c.effort.Latency + stored.Latency}
	return stored.Verdict, nil
}

// find returns the verdict under a key, if there is one, and whether it may be served.
func (c *verdictCache) find(ctx context.Context, key evidence.ID) (stored store.StoredVerdict, served bool, err error) {
	stored, err = c.job.runner.store.CachedVerdict(ctx, key)
	if errors.Is(err, store.ErrNotFound) {
		return store.StoredVerdict{}, false, nil
	}
	return stored, err == nil && !unsound(ctx, stored) && !c.job.rejudging.covers(stored), err
}

// unsound reports whether a verdict was stored under a fault of an earlier release.
func unsound(ctx context.Context, stored store.StoredVerdict) bool {
	return judge.Outdated(ctx, stored.Verdict) || judge.WasEmpty(stored.Verdict)
}

// payAlone pays unless another worker turns out to have been doing so.
func (c *verdictCache) payAlone(ctx context.Context, key evidence.ID, judge func(context.Context) (evidence.Verdict, error)) (store.StoredVerdict, error) {
	release, err := c.job.runner.claim(ctx, key)
	if err != nil {
		return store.StoredVerdict{}, fatal(err)
	}
	defer release()
	stored, served, err := c.find(ctx, key)
	if served || err != nil {
		return stored, err
	}
	return c.pay(ctx, key, stored, judge)
}

// pay asks the judge. Its verdict takes the place of the former one, if that has a row.
func (c *verdictCache) pay(ctx context.Context, key evidence.ID, former store.StoredVerdict, judge func(context.Context) (evidence.Verdict, error)) (stored store.StoredVerdict, err error) {
	ctx, meter := call.WithMeter(ctx)
	began := time.Now()
	stored.Verdict, err = judge(ctx)
	usage := meter.Usage()
	if err = c.job.runner.watchWaste(c.grading, usage, err); err != nil {
		c.job.spendBehind(usage)
		return stored, err
	}
	stored.Effort = store.Effort{Cost: usage.Cost, Latency: max(time.Since(began)-meter.Waited(), 0)}
	stored.Redone = former.Row != 0 && c.job.rejudging.scope == unreadableVerdicts && !unsound(ctx, former)
	err = c.job.runner.store.Write(func(tx *store.Tx) (err error) {
		tx.Spend(c.job.Run.Row, usage)
		if former.Row != 0 {
			if err := tx.SetVerdictAside(former.Row); err != nil {
				return err
			}
		}
		stored.Row, err = tx.PutVerdict(key, c.of, stored.Verdict, stored.Effort)
		if err == nil && stored.Redone {
			err = tx.MarkRedone(stored.Row)
		}
		return err
	})
	if err != nil {
		return stored, fatal(err)
	}
	return stored, nil
}

// Has reports whether a verdict that may be served is stored under key.
func (c *verdictCache) Has(ctx context.Context, key evidence.ID) bool {
	_, served, _ := c.find(ctx, key) // what cannot be read is not served
	return served
}

// rowOf returns the row that already holds a verdict's text, or 0.
func (c *verdictCache) rowOf(verdict evidence.Verdict) store.Row {
	if verdict == c.last.Verdict {
		return c.last.Row
	}
	return 0
}
